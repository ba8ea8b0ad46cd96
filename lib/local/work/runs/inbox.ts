// What needs a person: the server's inbox, or what this machine knows of.
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import { isWaypostError } from '@/lib/domain/errors';
import { awaitsAnswer, awaitsPickUp, isWatched, oldestFirst } from '@/lib/domain/inbox';
import { summarizeItem, type Waiter } from '@/lib/domain/inbox';
import type { InboxEntry } from '@/lib/domain/model/inbox';
import { redactDeep } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { stoppedAt } from '@/lib/domain/retry';
import type { InboxResponse } from '@/lib/protocol/inbox';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { clientOf } from '../../sync/refresh';
import { knownSecrets } from '../../system/secrets';
import { openConversations } from './activity';
import { noticeDeadRunners } from './dead-runners';
import { catchUp } from './find-run';
import { commandToAnswer, ON_THE_DASHBOARD } from './open-asks';

const ASK_MS = 3000;

/** What `inbox --json` promises of each item. `next` is a command, an address, or where to go. */
export type Waiting = Omit<InboxEntry, 'page'> & { url?: string; next: string };

export interface Inbox {
  source: 'server' | 'machine';
  items: Waiting[];
  /** How many more wait for other people. */
  others: number;
  /** Why a linked workspace has only this machine's. */
  problem?: { message: string; hint?: string };
}

/** The command that settles it, where a terminal on this machine may. */
function commandFor(
  workspace: Workspace,
  { kind, id, runId = '' }: InboxEntry,
): string | undefined {
  const { journal, link } = workspace;
  if (kind === 'handoff') {
    const handoff = journal.get('handoff', id);
    return `waypost handoff ${handoff && awaitsAnswer(handoff) ? 'show' : 'pick-up'} ${shortId(id)}`;
  }
  if (kind === 'lesson') {
    const isLocal = !link || journal.get('lesson', id)?.authority === 'local';
    return isLocal ? `waypost lesson accept ${shortId(id)}` : undefined;
  }
  const run = journal.get('run', runId);
  if (run?.owner !== workspace.id) return undefined;
  if (kind === 'failed' || kind === 'disconnected' || kind === 'paused')
    return `waypost ${run.mode?.resumable === false ? 'logs' : 'resume'} ${shortId(runId)}`;
  const approval = journal.get('approval', id);
  return approval && terminalMayApprove(run, approval) ? commandToAnswer(run, approval) : undefined;
}

function withNextStep(workspace: Workspace, entry: InboxEntry): Waiting {
  const { page, ...rest } = entry;
  const url = workspace.link && pageUrl(workspace.link, page);
  // With no link, what is left is an agent's own prompt, or a decision of a server that was unlinked.
  const elsewhere =
    entry.kind === 'asking' ? `waypost logs ${shortId(entry.id)}` : ON_THE_DASHBOARD;
  return { ...rest, url, next: commandFor(workspace, entry) ?? url ?? elsewhere };
}

async function waitingRuns(workspace: Workspace): Promise<Waiter[]> {
  const { journal, id: owner } = workspace;
  const approvals = journal.list('approval', { where: { status: 'open' } }).flatMap((approval) => {
    const run = journal.get('run', approval.stream);
    if (run?.owner !== owner) return [];
    return { kind: 'approval', id: approval.id, since: approval.at, approval, run } as const;
  });
  const stopped = journal
    .list('run', { where: { status: ['failed', 'paused'], owner } })
    .filter((run) => isWatched(run) && (stoppedAt(run) || run.openApprovalIds.length === 0))
    .map((run): Waiter => {
      return { kind: stoppedAt(run) ? 'failed' : 'paused', id: run.id, since: run.updatedAt, run };
    });
  const asking = (await openConversations(workspace)).flatMap(({ id, activity }): Waiter[] => {
    const run = activity === 'needs_you' ? journal.get('run', id) : undefined;
    const isListed = approvals.some((item) => item.run.id === id);
    return run?.signal && !isListed ? [{ kind: 'asking', id, since: run.signal.at, run }] : [];
  });
  return [...approvals, ...stopped, ...asking];
}

function waitingNotes({ journal }: Workspace): Waiter[] {
  const handoffs = journal
    .list('handoff', { where: { automatic: null, source: null } })
    .filter((handoff) => awaitsPickUp(handoff) || awaitsAnswer(handoff))
    .map((handoff): Waiter => ({ kind: 'handoff', id: handoff.id, since: handoff.at, handoff }));
  const lessons = journal
    .list('lesson', { where: { status: 'proposed', source: null } })
    .map((lesson): Waiter => ({ kind: 'lesson', id: lesson.id, since: lesson.at, lesson }));
  return [...handoffs, ...lessons];
}

/** This workspace's runs, and the handoffs and lessons that its journal has. Oldest first. */
export async function inboxHere(workspace: Workspace): Promise<Waiting[]> {
  noticeDeadRunners(workspace);
  const items = [...(await waitingRuns(workspace)), ...waitingNotes(workspace)];
  // Before they are cut to a line, which could leave half of a secret.
  return redactDeep(items, knownSecrets())
    .sort(oldestFirst)
    .map((item) => withNextStep(workspace, summarizeItem(item)));
}

function askServer(workspace: Workspace, everyone = false): Promise<InboxResponse> {
  const path = everyone ? '/inbox?for=everyone' : '/inbox';
  return clientOf(workspace).json<InboxResponse>(path, { timeoutMs: ASK_MS });
}

/** The dashboard's inbox for the token's person, or this machine's if no server gives one. */
export async function readInbox(
  workspace: Workspace,
  { all, local }: { all?: boolean; local?: boolean },
): Promise<Inbox> {
  let problem: Inbox['problem'];
  if (workspace.link && !local) {
    try {
      await catchUp(workspace);
      const { items, others } = await askServer(workspace, all);
      return { source: 'server', items: items.map((one) => withNextStep(workspace, one)), others };
    } catch (error) {
      if (!isWaypostError(error)) throw error;
      problem = { message: error.message, hint: error.hint };
    }
  }
  return { source: 'machine', items: await inboxHere(workspace), others: 0, problem };
}

/** How many things the server's inbox has beside these. */
export async function moreOnServer(workspace: Workspace, here: Waiting[]): Promise<number> {
  try {
    const { items } = await askServer(workspace);
    return items.filter(({ id }) => !here.some((one) => one.id === id)).length;
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return 0;
  }
}
