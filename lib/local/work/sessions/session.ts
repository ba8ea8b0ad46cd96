// A session is a run that the agent drives. These functions find one, or open one.
import { WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { meansLatest, onlyMatch } from '@/lib/domain/references';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { latestRun } from '../../store/workspace/references';
import type { Workspace } from '../../store/workspace/workspace';
import { requireOlder } from '../older';
import { startSession, type SessionDetails } from './start';

/** A name is also the name of the session's folder. */
export function isSessionName(name: string): boolean {
  // The first pattern is a shortcut: the second takes a millisecond to compile.
  const isPlain =
    /^[a-z\d][\w.-]*$/i.test(name) || /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._ -]*$/u.test(name);
  return isPlain && Buffer.byteLength(name) <= 200;
}

/** Two people can give one name to two sessions. Each then means their own. */
function matchSessions(workspace: Workspace, reference: string): Run[] {
  const { journal } = workspace;
  const where = { name: reference };
  const named = meansLatest(reference)
    ? latestRun(workspace, { kind: 'session' })
    : (journal.latest('run', { where: { ...where, owner: workspace.id } }) ??
      journal.latest('run', { where }));
  if (named) return [named];
  return reference ? journal.list('run', { idPrefix: reference.toLowerCase(), limit: 10 }) : [];
}

/** A session by its name, or any run by its id or a prefix of it. */
export function findSession(workspace: Workspace, reference: string): Run {
  return onlyMatch(matchSessions(workspace, reference), {
    reference,
    noun: 'session',
    listCommand: 'waypost runs list',
    describe: (run) => oneLine(run.name ?? run.title, 60),
  });
}

/** The same, also among those that are only on the server. */
export async function fetchSession(workspace: Workspace, reference: string): Promise<Run> {
  await requireOlder(workspace, reference, ['run'], () => matchSessions(workspace, reference));
  return findSession(workspace, reference);
}

/** How commands name a run. */
export function sessionLabel(run: Run): string {
  return run.name !== undefined && /^[\w.-]+$/.test(run.name) ? run.name : run.id.slice(0, 8);
}

/** Undefined when the reference is the name of a session that a write would open. */
function existingSession(workspace: Workspace, reference: string): Run | undefined {
  // A short name such as `a1` may also be the start of some run's id.
  const isId = /^[0-9a-f]{8}[0-9a-f-]*$/i.test(reference);
  const [match] = matchSessions(workspace, reference);
  // Only its owner reports on a session, so a teammate's name is free for one's own.
  if (match?.name === reference) return match.owner === workspace.id ? match : undefined;
  if ((match && isId) || meansLatest(reference)) return findSession(workspace, reference);
  if (isSessionName(reference)) return undefined;
  throw new WaypostError(
    'usage',
    `"${oneLine(reference, 80)}" cannot be a session's name.`,
    'Use letters, digits, ".", "_" and "-", as in 20260610-rate-limit.',
  );
}

/** Enough of the session that a write would go to for finding its folder. It opens nothing. */
export function sessionToBe(workspace: Workspace, reference: string): Pick<Run, 'id' | 'name'> {
  return existingSession(workspace, reference) ?? { id: '', name: reference };
}

/**
 * The session to write to, which a first write opens and a later one reopens. Call it inside the
 * transaction of that write: many processes may name a new session at once.
 */
export function sessionForWriting(
  workspace: Workspace,
  reference: string,
  details: SessionDetails = {},
): Run {
  const run = existingSession(workspace, reference);
  if (!run) return startSession(workspace, { ...details, name: reference });
  if (run.kind !== 'session' || run.status === 'aborted') {
    const problem = run.kind === 'session' ? 'was aborted' : 'is a pipeline, not a session';
    const hint = 'Give a new name to open a new session.';
    throw new WaypostError('conflict', `${sessionLabel(run)} ${problem}.`, hint);
  }
  if (!isOpen(run)) workspace.record([{ type: 'run.resumed', stream: run.id, data: {} }]);
  if (details.taskId && details.taskId !== run.taskId) {
    workspace.record([{ type: 'run.updated', stream: run.id, data: { taskId: details.taskId } }]);
  }
  return run;
}
