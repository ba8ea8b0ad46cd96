import { rmSync } from 'node:fs';
import { WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { FINISHED_STATUSES, isOpen } from '@/lib/domain/run-state';
import type { Settings } from '../../store/settings';
import { olderWork } from '../../store/workspace/older';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision } from '../../sync/decisions';
import { waitForLock } from '../../system/lock';
import { removeSessionFolder } from '../sessions/folder';
import { RunFolder, scratchFolder } from './folder';
import { homeOf, lockRun, openHome, runnerLockPath, setHome } from './home';

const DAY_MS = 24 * 60 * 60 * 1000;
const RUNNER_EXIT_MS = 15_000;

function hasServer(workspace: Workspace, run: Run): boolean {
  return workspace.link !== undefined || run.authority === 'server';
}

/** The caller holds the run's lock. Returns the blobs that the run used. */
function removeLocalCopy(workspace: Workspace, settings: Settings, run: Run): string[] {
  const { journal } = workspace;
  const blobs = journal.list('artifact', { stream: run.id }).map(({ blob }) => blob);
  const home = homeOf(workspace, run.id);
  for (const holder of new Set([workspace, home && openHome(workspace, home)])) {
    if (holder) new RunFolder(holder, settings, run.id).remove();
  }
  rmSync(scratchFolder(workspace, run.id), { recursive: true, force: true });
  journal.transaction(() => {
    journal.forget(run.id, { keepUnsent: hasServer(workspace, run) });
    setHome(workspace, run.id, undefined);
  });
  rmSync(runnerLockPath(workspace, run.id), { force: true });
  return blobs;
}

/** Whether deleting it would also abort it. A teammate's run goes on without our copy. */
export function endsWhenDeleted(workspace: Workspace, run: Run): boolean {
  return isOpen(run) && run.owner === workspace.id;
}

export async function deleteRun(workspace: Workspace, settings: Settings, run: Run): Promise<void> {
  if (endsWhenDeleted(workspace, run)) {
    // Otherwise its approval would wait in the team's inbox for a runner that never comes.
    const reason = 'Deleted on the machine that ran it.';
    await submitDecision(workspace, { type: 'run.abort', runId: run.id, reason });
  }
  const lock = await waitForLock(runnerLockPath(workspace, run.id), RUNNER_EXIT_MS);
  if (!lock) {
    const message = `The runner of ${shortId(run.id)} has not stopped.`;
    throw new WaypostError('conflict', message, 'End it in its terminal, then delete the run.');
  }
  try {
    if (run.kind === 'session') await removeSessionFolder(workspace, run);
    workspace.blobs.collect(workspace.journal, removeLocalCopy(workspace, settings, run));
  } finally {
    lock.release();
  }
}

/**
 * Removes the local copies of pipelines that ended more than `cleanupAfterDays` ago, and returns how
 * many. A failed run can be resumed, so it counts as unfinished. An imported one was old on arrival.
 */
export function cleanUpRuns(workspace: Workspace, settings: Settings, now = Date.now()): number {
  const { journal } = workspace;
  const days = settings.execution.stages.cleanupAfterDays;
  const isOld = (time: string): boolean => Date.parse(time) < now - days * DAY_MS;
  const where = { status: FINISHED_STATUSES, kind: 'pipeline', source: null };
  const [oldest] = journal.list('run', { where, limit: 1 });
  if (days === 0 || !oldest || !isOld(oldest.startedAt)) return 0;

  const awaited = new Set(
    journal.list('handoff', { where: { pickedUp: null } }).map(({ runId }) => runId),
  );
  const released: string[][] = [];
  for (const run of journal.list('run', { where })) {
    if (!isOld(run.endedAt ?? run.updatedAt) || awaited.has(run.id)) continue;
    if (journal.outbox.owes(run, workspace.link !== undefined)) continue;
    const lock = lockRun(workspace, run.id);
    if (!lock) continue;
    try {
      released.push(removeLocalCopy(workspace, settings, run));
      // It may only be here because someone asked for it, and they may ask again.
      if (run.owner !== workspace.id && olderWork(workspace)) journal.outbox.allowBack(run.id);
    } finally {
      lock.release();
    }
  }
  if (released.length > 0) workspace.blobs.collect(journal, released.flat());
  return released.length;
}
