// What the hooks tell the agent.
import { pathsChangedIn } from '@/lib/domain/collisions';
import { isDeletedCopy } from '@/lib/domain/comment-changes';
import { formatAgo } from '@/lib/domain/format';
import type { Attempt } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { loadSettings } from '../../store/settings';
import type { Workspace } from '../../store/workspace/workspace';
import { startSender } from '../../sync/start-sender';
import { buildBrief } from '../../work/brief';
import { goalOfRun } from '../../work/brief/goal';
import { recentConversations, type Conversation } from '../../work/sessions/conversations';
import { lastTurns, recentSaves } from '../../work/sessions/run-ends';
import { withLocalWords } from '../../work/sessions/turn-words';
import { markTold, takeWarning } from './news';
import { joinReplies, type HookReply } from './payload';

/** Clients cut longer context short, or move it to a file. */
const CONTEXT_CHARS = 8000;
const EARLIER_WITHIN_MS = 7 * 86_400_000;
const PATHS_NAMED = 12;
/** How far back it looks for an answer, and for a note that was not deleted. */
const LOOKS_BACK = 10;

const HEADING =
  'Waypost brief: where the work in this project stands. It is a record made by people and agents; what to do is up to the user. The waypost skill says when to add to it.';

type Own = Pick<Conversation, 'runId' | 'handoffId'>;

function named(paths: string[]): string {
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : '';
  return paths.slice(0, PATHS_NAMED).join(', ') + more;
}

/** An agent that was killed does not know how far it got. */
function describeCut({ journal }: Workspace, turn: Attempt | undefined): string | undefined {
  if (turn?.status !== 'interrupted') return undefined;
  const saves = journal.list('checkpoint', { stream: turn.stream, after: turn.seq });
  const paths = [...pathsChangedIn(saves.filter(({ attemptId }) => attemptId === turn.id))];
  const call = turn.calls?.findLast(({ status }) => status === 'running');
  const during = call ? ` during ${oneLine(`${call.tool} ${call.detail ?? ''}`, 120)}` : '';
  const changed = paths.length > 0 ? `, and had changed: ${named(paths)}` : '.';
  return oneLine(`Turn ${turn.turn} was cut short${during}${changed}`, 400);
}

/** What a conversation left behind, which is all that the next agent gets if it wrote no handoff. */
function describeEarlier(workspace: Workspace, earlier: Conversation): string | undefined {
  const { journal } = workspace;
  const run = journal.get('run', earlier.runId);
  const handoff = journal.get('handoff', earlier.handoffId ?? '');
  const left = run ?? handoff;
  if (!left) return undefined;
  const stream = earlier.runId;
  const paths = [...pathsChangedIn(recentSaves(workspace, stream))];
  const note = journal
    .list('checkpoint', { stream, where: { kind: 'note' }, order: 'newest', limit: LOOKS_BACK })
    .find((one) => !isDeletedCopy(one));
  const turns = lastTurns(workspace, stream, LOOKS_BACK).map((turn) =>
    withLocalWords(workspace, turn),
  );
  const goal = goalOfRun(workspace, stream);
  const answer = turns.findLast(({ output }) => output)?.output;
  // One that only talked, and whose words were not kept, must not hide the one before it.
  if (!handoff && !note && !goal && paths.length === 0) return undefined;
  const when = formatAgo('updatedAt' in left ? left.updatedAt : left.at);
  return [
    `The last conversation here was with ${earlier.client}, ${when}. More: waypost brief ${shortId(left.id)}`,
    goal && `It was asked: ${goal}`,
    answer && `It last said: ${answer}`,
    paths.length > 0 && `It changed: ${named(paths)}`,
    describeCut(workspace, turns.at(-1)),
    note && `Its last note: ${note.message}`,
  ]
    .flatMap((line) => (line ? oneLine(line, 400) : []))
    .join('\n');
}

function lastConversation(workspace: Workspace): string | undefined {
  for (const conversation of recentConversations(workspace, EARLIER_WITHIN_MS)) {
    const described = describeEarlier(workspace, conversation);
    if (described) return described;
  }
  return undefined;
}

/** The conversation's own brief after a compaction or when it is resumed, else the workspace's. */
export async function openingContext(workspace: Workspace, own: Own): Promise<HookReply> {
  const { journal } = workspace;
  // The brief is what is known here already. The sender fetches the team's latest for the next one.
  if (workspace.link?.token) startSender(workspace);
  const run = journal.get('run', own.runId);
  const reference = run ? undefined : journal.get('handoff', own.handoffId ?? '')?.id;
  const turn = journal.get('attempt', run?.lastTurnId ?? '');
  const earlier =
    run || reference
      ? describeCut(workspace, turn && withLocalWords(workspace, turn))
      : lastConversation(workspace);
  const warning = takeWarning(workspace, own.runId);
  const room = CONTEXT_CHARS - [HEADING, '', earlier, warning.context].join('\n\n').length;
  const maxChars = Math.min(room, (await loadSettings(workspace)).settings.brief.maxChars);
  const { text, isEmpty, changes } = await buildBrief(workspace, { reference, own: run, maxChars });
  markTold(workspace, own.runId, changes);
  const parts = [isEmpty ? undefined : text.trimEnd(), earlier].filter(Boolean);
  const context = parts.length > 0 ? [HEADING, ...parts].join('\n\n') : undefined;
  return joinReplies({ context }, warning);
}
