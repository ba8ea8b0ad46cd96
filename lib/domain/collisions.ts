// Two live runs that change the same file will undo or conflict with each other's work.
import { personOf } from './identity';
import type { Checkpoint, Run } from './model';
import { ownChangesOf, pathsIn } from './own-changes';
import { shortId } from './references';
import { isOpen } from './run-state';
import { oneLine } from './text';
import { coveredSaves } from './turns';

/** A run that has been silent for this long no longer counts, unless a person is holding it up. */
export const LIVE_FOR_MS = 4 * 60 * 60_000;

const PATHS_NAMED = 3;

type Activity = Pick<
  Run,
  'id' | 'status' | 'updatedAt' | 'openApprovalIds' | 'source' | 'empty' | 'review'
>;
type Changes = Pick<Checkpoint, 'id' | 'seq' | 'fine' | 'kind' | 'snapshot' | 'git' | 'previousId'>;

export interface Collision<R> {
  /** The other run. */
  run: R;
  /** The files that both changed, sorted. */
  paths: string[];
}

export function isLive(run: Activity, now: number = Date.now()): boolean {
  if (!isOpen(run) || run.source || run.empty || run.review) return false;
  return run.openApprovalIds.length > 0 || now - Date.parse(run.updatedAt) < LIVE_FOR_MS;
}

/**
 * The files that a run itself changed. Its first snapshot is only a baseline, and a `start` checkpoint
 * holds what others did while the run was not working. A file that came and went within a turn
 * is none.
 */
export function pathsChangedIn(checkpoints: readonly Changes[]): Set<string> {
  const paths = new Set<string>();
  const covered = coveredSaves(checkpoints);
  for (const checkpoint of checkpoints) {
    if (checkpoint.kind === 'start' || !checkpoint.previousId || covered.has(checkpoint)) continue;
    for (const path of pathsIn(ownChangesOf(checkpoint))) paths.add(path);
  }
  return paths;
}

/**
 * The live runs among `others` that changed a file which `run` changed too. `others` may hold any
 * runs, `run` included; `checkpointsOf` is asked only about live ones.
 */
export function findCollisions<R extends Activity>(
  run: Activity,
  others: readonly R[],
  checkpointsOf: (runId: string) => readonly Changes[],
  now: number = Date.now(),
): Collision<R>[] {
  return collisionsByPath(run, others, (id) => pathsChangedIn(checkpointsOf(id)), now);
}

/** The same, for a caller that knows each run's paths without its checkpoints. */
export function collisionsByPath<R extends Activity>(
  run: Activity,
  others: readonly R[],
  pathsOf: (runId: string) => ReadonlySet<string>,
  now: number = Date.now(),
): Collision<R>[] {
  const rivals = others.filter((other) => other.id !== run.id && isLive(other, now));
  if (!isLive(run, now) || rivals.length === 0) return [];
  const own = pathsOf(run.id);
  if (own.size === 0) return [];
  return rivals
    .map((other) => ({
      run: other,
      paths: [...pathsOf(other.id)].filter((path) => own.has(path)).sort(),
    }))
    .filter(({ paths }) => paths.length > 0);
}

/** One line for a brief or a terminal. */
export function describeCollision({
  run,
  paths,
}: Collision<Pick<Run, 'id' | 'agent' | 'person'>>): string {
  const more = paths.length - PATHS_NAMED;
  const files = paths.slice(0, PATHS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
  return oneLine(
    `Run ${shortId(run.id)} (${run.agent}, ${personOf(run)}) is also changing ${files}.`,
  );
}
