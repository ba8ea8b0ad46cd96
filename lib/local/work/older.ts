// Finding work, be it here or only on the server. Quick commands load this, so it loads little.
import { WaypostError } from '@/lib/domain/errors';
import type { Records, Run, Subject } from '@/lib/domain/model';
import { meansLatest } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import type { Nameable } from '@/lib/protocol/sync';
import { olderWork } from '../store/workspace/older';
import { matchReference, resolveReference } from '../store/workspace/references';
import type { Workspace } from '../store/workspace/workspace';

/** A shorter prefix may well mean an older record too. */
const SURE_CHARS = 8;
const MAX_NAME_CHARS = 1000;

/**
 * Fetches what a reference could mean, with the tasks, runs and handoffs that go with it, unless
 * the journal has everything. Returns what kept the server away, if anything.
 */
export async function fetchOlder(
  workspace: Workspace,
  reference: string,
  kinds: readonly Nameable[],
): Promise<string | undefined> {
  const isName = reference !== '' && reference.length <= MAX_NAME_CHARS && !meansLatest(reference);
  if (!isName || !olderWork(workspace)) return undefined;
  return (await import('../sync/older')).fetchNamed(workspace, reference, kinds);
}

/**
 * After this, the journal has what the reference means, if there is such a thing. `away` is why the
 * server did not answer just now, which spares a second wait for it.
 */
export async function requireOlder(
  workspace: Workspace,
  reference: string,
  kinds: readonly Nameable[],
  matches: () => readonly { id: string }[],
  away?: string,
): Promise<void> {
  if (!olderWork(workspace) || meansLatest(reference)) return;
  const [match] = matches();
  const isShort = reference.length < SURE_CHARS && match?.id.startsWith(reference.toLowerCase());
  if (match && !isShort) return;
  const problem = away ?? (await fetchOlder(workspace, reference, kinds));
  if (!problem || match) return;
  throw new WaypostError(
    'unreachable',
    `"${oneLine(reference, 80)}" is not on this machine. Older ${kinds.length === 1 ? `${kinds[0]}s are` : 'work is'} on the server. ${problem}`,
    'Try again when the server answers.',
  );
}

/** `resolveReference`, for a reference that a person or an agent gave. */
export async function findAnywhere<S extends Subject>(
  workspace: Workspace,
  subject: S,
  reference: string,
  away?: string,
): Promise<Records[S]> {
  const matches = (): Records[S][] => matchReference(workspace, subject, reference);
  // Every journal has all lessons.
  if (subject !== 'lesson') await requireOlder(workspace, reference, [subject], matches, away);
  return resolveReference(workspace, subject, reference);
}

/** The same, with its task and all the runs and handoffs of that, as far as the server answers. */
export async function findWithRelated<S extends 'task' | 'handoff'>(
  workspace: Workspace,
  subject: S,
  reference: string,
  away?: string,
): Promise<Records[S]> {
  const found = await findAnywhere(workspace, subject, reference, away);
  if (!away) await fetchOlder(workspace, found.id, [subject]);
  return found;
}

const timeOf = (record: Records['run' | 'task' | 'handoff']): number =>
  Date.parse('startedAt' in record ? record.startedAt : record.at);

/** Completes a list from the journal, newest first. `warning` says that it may lack older ones. */
export async function listWithOlder<S extends 'run' | 'task' | 'handoff'>(
  workspace: Workspace,
  subject: S,
  here: Records[S][],
  options: { filter?: Record<string, string | undefined>; limit?: number; away?: string } = {},
): Promise<{ records: Records[S][]; warning?: string }> {
  const { filter = {}, limit = Infinity, away } = options;
  const older = olderWork(workspace);
  if (!older) return { records: here };
  if (subject === 'run') {
    const last = here[limit - 1];
    if (!older.runsAfter || (last && timeOf(last) > Date.parse(older.runsAfter)))
      return { records: here };
  }
  const { records, problem } = away
    ? { records: [], problem: away }
    : await (await import('../sync/older')).listLacking(workspace, subject, filter, limit);
  return {
    records: [...here, ...records].sort((a, b) => timeOf(b) - timeOf(a)).slice(0, limit),
    warning: problem && `Older ${subject}s are on the server, and are not listed. ${problem}`,
  };
}

/** A conversation's steps are counted from its stages, which a list from the server lacks. */
export async function fetchSteps(workspace: Workspace, runs: readonly Run[]): Promise<void> {
  for (const { id, turnCount, stageCount } of runs) {
    const isNeeded = turnCount && stageCount > turnCount && workspace.journal.outbox.lacks(id);
    if (isNeeded && (await fetchOlder(workspace, id, ['run']))) return;
  }
}
