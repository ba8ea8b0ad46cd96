// What a running conversation is told once: what changed under it, who else is in its files, and what
// a compaction put at risk.
import type { Change } from '@/lib/domain/brief/changes';
import { redact } from '@/lib/domain/redact';
import { loadSettings } from '../../store/settings';
import type { Workspace } from '../../store/workspace/workspace';
import { pullBriefly } from '../../sync/pull-briefly';
import { knownSecrets } from '../../system/secrets';
import { changesUnder } from '../../work/brief/changes';
import { collisionsOf } from '../../work/brief/collisions';
import { claimedTasks } from '../../work/claimed-tasks';
import type { Conversation } from '../../work/sessions/conversations';
import { joinReplies, type HookReply } from './payload';

const CHANGES_NAMED = 8;
const RUNS_NAMED = 5;

const toldKey = (runId: string): string => `conversation.told:${runId}`;
const warningKey = (runId: string): string => `conversation.warning:${runId}`;

/** Keeps a warning for the conversation's next hook that can be heard. */
export function warnLater({ journal }: Workspace, runId: string, warning: HookReply): void {
  journal.setMeta(warningKey(runId), warning);
}

export function takeWarning({ journal }: Workspace, runId: string): HookReply {
  const warning = journal.getMeta<HookReply>(warningKey(runId));
  if (warning) journal.setMeta(warningKey(runId), undefined);
  return warning ?? {};
}

export function markTold({ journal }: Workspace, runId: string, changes: Change[]): void {
  const told = journal.getMeta<number>(toldKey(runId)) ?? 0;
  const newest = changes.reduce((most, { pos }) => Math.max(most, pos), told);
  if (newest > told) journal.setMeta(toldKey(runId), newest);
}

/** Nothing pulls while an agent waits for its person, so this is the one place where a hook does. */
export async function pullAtPrompt(workspace: Workspace, runId: string): Promise<void> {
  if (!workspace.link) return;
  if (workspace.journal.get('run', runId) || claimedTasks(workspace).length > 0)
    await pullBriefly(workspace);
}

function takeChanges(workspace: Workspace, runId: string): HookReply {
  const { journal } = workspace;
  const told = journal.getMeta<number>(toldKey(runId)) ?? 0;
  const all = changesUnder(workspace, { run: journal.get('run', runId), isOwnWork: true });
  const changes = all.filter(({ pos }) => pos > told);
  if (changes.length === 0) return {};
  markTold(workspace, runId, changes);
  const more = changes.length - CHANGES_NAMED;
  const lines = [
    ...changes.slice(0, CHANGES_NAMED).map(({ text }) => `- ${redact(text, knownSecrets())}`),
    ...(more > 0 ? [`- And ${more} more: waypost brief`] : []),
  ].join('\n');
  return {
    context: `Waypost: this changed while you worked. It is a record of what others did; what to do is up to the user.\n${lines}`,
    message: `Waypost: this changed while the agent worked.\n${lines}`,
  };
}

/** A brief is read once, at the start, and another run may turn up at any time after. */
function collisionWarning(workspace: Workspace, conversation: Conversation): HookReply {
  const run = workspace.journal.get('run', conversation.runId);
  const told = run ? collisionsOf(workspace, run).slice(0, RUNS_NAMED).join('\n') : '';
  if (told === '' || told === conversation.told) return {};
  conversation.told = told;
  const warning = `Waypost: ${told}`;
  return { context: warning, message: warning };
}

async function settingsWarning(workspace: Workspace): Promise<HookReply> {
  const { problem } = await loadSettings(workspace);
  return problem
    ? {
        message: `Waypost still saves files, but ignores its settings until this is mended: ${problem}`,
      }
    : {};
}

export async function newsAtPrompt(
  workspace: Workspace,
  conversation: Conversation,
): Promise<HookReply> {
  const { client, runId } = conversation;
  // Cursor takes no context with a prompt.
  if (client === 'cursor') return {};
  return joinReplies(
    takeChanges(workspace, runId),
    takeWarning(workspace, runId),
    collisionWarning(workspace, conversation),
    await settingsWarning(workspace),
  );
}
