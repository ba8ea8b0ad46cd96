import { randomUUID } from 'node:crypto';
import type { Checkpoint, Run } from '@/lib/domain/model';
import { gitOfCheckpoint } from '../snapshots/own';
import { hasSnapshot } from '../snapshots/read';
import { takeSnapshot, workingTree } from '../snapshots/save';
import { surveyForReview } from '../snapshots/surroundings';
import { readRun, recordFacts, type HeldRun } from './driven-run';

/** One `forReview` has files whatever the mode. Undefined if the run stopped being this runner's meanwhile. */
export async function checkpointRun(
  run: HeldRun,
  about: Pick<Checkpoint, 'kind' | 'message' | 'attemptId'>,
  { forReview = false } = {},
): Promise<Checkpoint | undefined> {
  const { workspace, id: runId } = run;
  const { kind, message } = about;
  let snapshot: Checkpoint['snapshot'];
  if (forReview || run.mode.snapshots) {
    const last = readRun(run)?.lastSnapshot?.id;
    const since = last && (await hasSnapshot(workspace, last)) ? last : undefined;
    snapshot = await takeSnapshot(workspace, { kind, message, runId, since });
  }
  const git = await gitOfCheckpoint(workspace, runId, kind, snapshot);
  const record = forReview ? readRun(run) : undefined;
  const unseen = record && snapshot && (await surveyForReview(workspace, record, snapshot.id));
  const id = randomUUID();
  recordFacts(run, { id, type: 'checkpoint.saved', data: { ...about, snapshot, git, ...unseen } });
  return workspace.journal.get('checkpoint', id);
}

/**
 * Saves what people changed while the run was paused or had failed, so that the next stage is not
 * credited with it. After an attempt that was never saved, their work cannot be told from its own.
 */
export async function checkpointOthers(run: HeldRun, { lastSnapshot }: Run): Promise<void> {
  const { workspace, id: stream } = run;
  const attemptId = workspace.journal.latest('attempt', { stream })?.id;
  if (!attemptId || !lastSnapshot) return;
  if (!workspace.journal.latest('checkpoint', { stream, where: { kind: 'stage', attemptId } }))
    return;
  // If the files cannot be read, the stage's own checkpoint says why.
  const tree = await workingTree(workspace).catch(() => undefined);
  if (tree && tree !== lastSnapshot.tree)
    await checkpointRun(run, { kind: 'start', message: 'Changed between stages' });
}
