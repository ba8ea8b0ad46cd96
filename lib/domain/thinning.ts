// Which saves within a turn may go. The laptop and the server each hold their own copies to this.
import { openIdsOf } from './asks';
import { lastOfEach } from './collections';
import { WaypostError } from './errors';
import type { Checkpoint, Comment, Draft, Handoff, Run } from './model';
import { LIMITS } from './model/limits';
import { shortId } from './references';
import { coveredSaves } from './turns';

export const THIN_AFTER_MS = 7 * 24 * 60 * 60_000;

export interface RunToThin {
  run: Pick<Run, 'openApprovalIds' | 'openAskIds'>;
  /** All of the run's, oldest first. */
  checkpoints: readonly Checkpoint[];
  comments: readonly Pick<Comment, 'anchor' | 'extra'>[];
  handoffs: readonly Pick<Handoff, 'checkpointId'>[];
}

/** The fine saves that nothing in the records needs, whatever their age. */
export function spareSaves({ run, checkpoints, comments, handoffs }: RunToThin): Checkpoint[] {
  if (openIdsOf(run).length > 0) return [];
  const saved = checkpoints.filter(({ snapshot }) => snapshot);
  const byId = new Map(saved.map((checkpoint) => [checkpoint.id, checkpoint]));
  const needed = new Set<unknown>(handoffs.map(({ checkpointId }) => checkpointId));
  // A comment is on a diff, which has two sides.
  for (const { anchor, extra } of comments) {
    if (!anchor) continue;
    needed.add(anchor.checkpointId);
    needed.add(extra?.fromCheckpointId ?? byId.get(anchor.checkpointId)?.previousId);
  }
  // A review counts from a run's first snapshot, and flags what that had on top of its commit.
  needed.add(saved[0]?.id).add(saved.find(({ footing }) => footing)?.id);
  // Both sides of the diff of each turn, and of each checkpoint that stays.
  const begun = new Set<string | undefined>();
  for (const { fine, attemptId, previousId } of saved) {
    if (!fine || !begun.has(attemptId)) needed.add(previousId);
    begun.add(attemptId);
  }
  for (const { id, attemptId } of lastOfEach(saved, ({ attemptId = '' }) => attemptId))
    if (attemptId) needed.add(id);
  const covered = coveredSaves(saved);
  return saved.filter((save, index) => {
    const next = saved[index + 1];
    // Nothing covers the saves of a killed turn. The last is its files, and undoing it takes
    // others' commits out step by step, which needs both ends of such a step.
    const isOvertaken =
      next && next.attemptId === save.attemptId && !save.git?.step && !next.git?.step;
    return save.fine && (covered.has(save) || isOvertaken) && !needed.has(save.id);
  });
}

export function thinningEvents(stream: string, ids: readonly string[], shared?: true): Draft[] {
  const size = LIMITS.thinnedAtOnce;
  return Array.from({ length: Math.ceil(ids.length / size) }, (_, index) => ({
    type: 'checkpoint.thinned',
    stream,
    data: { checkpointIds: ids.slice(index * size, (index + 1) * size), shared },
  }));
}

/** For someone who asks for the files of a save that has gone. */
export function thinnedError({ id, snapshot }: Checkpoint, hint: string): WaypostError {
  const name = shortId(snapshot?.id ?? id);
  const message = `Checkpoint ${name} was a save within a turn, and was thinned to save space.`;
  return new WaypostError('not_found', message, hint);
}

/** Names the checkpoint that holds the files as a fine save's turn left them. */
export function restoreTurnInstead(
  { attemptId, seq }: Checkpoint,
  checkpoints: readonly Checkpoint[],
): string {
  const later = checkpoints.filter((one) => one.snapshot && one.seq > seq);
  const end = later.findLast((one) => one.attemptId === attemptId) ?? later[0];
  return `For the files as that turn left them: waypost checkpoint restore ${shortId(end?.snapshot?.id ?? '')}`;
}
