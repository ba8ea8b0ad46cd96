// All that a run changed itself, as the difference between its first files and its latest.
import type { LineCounts } from '@/lib/domain/diff/lines';
import type { CountedFile } from '@/lib/domain/diff/totals';
import type { ChangedPath, Checkpoint, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { indexedPath } from '../../events/columns';
import { log } from '../../log';
import { db } from '../../store/db';
import { recordOf } from '../../store/records/read';
import { firstSnapshot, lastMove, ownPaths } from '../queries/changed-paths';
import { recordedLines } from './recorded-lines';
import { changesBetween } from './summary';
import type { ChangedFile } from './types';

export interface Total {
  /** Lines are counted where the contents have reached the server. */
  files: (ChangedPath & CountedFile)[];
  recorded?: Partial<LineCounts>;
  /** What differs only by edits between turns, or by commits that arrived. */
  others: string[];
  /** The agent changed work tree, so the range does not have what it left in the earlier one. */
  hasMoved: boolean;
  range: { from: string; to: string };
}

/** The newest files may still be on their way, or have stayed on a machine that was shut. */
async function latestShared(projectId: string, stream: string): Promise<Checkpoint | undefined> {
  const where = { projectId, stream, listing: { not: null } };
  const row = await db().checkpoint.findFirst({ where, orderBy: { seq: 'desc' } });
  return row ? recordOf('checkpoint', row) : undefined;
}

async function differences(
  projectId: string,
  from: Checkpoint,
  to: Checkpoint | undefined,
): Promise<ChangedFile[] | undefined> {
  if (!from.listing || !to?.listing) return undefined;
  try {
    return (await changesBetween(projectId, from.listing, to.listing)).files;
  } catch (err) {
    log.warn({ err }, "A run's total diff could not be read, so only its paths are shown");
    return undefined;
  }
}

/** Nothing for a run that has changed no file. */
export async function totalChanges(projectId: string, run: Run): Promise<Total | undefined> {
  const [own, first, shared, movedAt] = await Promise.all([
    ownPaths(projectId, run.id),
    firstSnapshot(projectId, run.id),
    latestShared(projectId, run.id),
    lastMove(projectId, run.id),
  ]);
  if (own.length === 0 || !first || !run.lastSnapshot) return undefined;
  const known = await differences(projectId, first, shared);
  const paths = new Set(own.map(({ path }) => path));
  // A list that was cut short cannot say which files are not the run's.
  const isOwn = ({ path, oldPath = path }: ChangedFile): boolean =>
    paths.size >= LIMITS.changedPaths || [path, oldPath].some((one) => paths.has(indexedPath(one)));
  const compared = new Set(known?.map(({ path }) => path));
  const comparedUpTo = known && shared ? shared.seq : 0;
  const uncompared = own.filter(({ path }) => !compared.has(path));
  const newer = uncompared.filter(({ seq }) => seq > comparedUpTo);
  const left = uncompared.filter(({ seq }) => seq < movedAt && seq <= comparedUpTo);
  return {
    files: [...(known ?? []).filter(isOwn), ...newer, ...left],
    recorded: shared && (await recordedLines(projectId, first, shared)),
    hasMoved: movedAt > 0,
    others: (known ?? []).filter((file) => !isOwn(file)).map(({ path }) => path),
    range: { from: first.id, to: run.lastSnapshot.checkpointId },
  };
}
