// Turns a diff, as the pages show it, into the steps that the check at the merge reads.
import type { Span } from '@/lib/domain/concerns/concerns';
import { isWaypostError } from '@/lib/domain/errors';
import type { Step, StepSide } from '@/lib/domain/model';
import { inGroups } from '../../concurrency';
import { db } from '../../store/db';
import { canBeShown } from '../diffs/file-lines';
import { changesBetween } from '../diffs/summary';
import type { ChangedFile, Changes, Side } from '../diffs/types';

function sideOf(side?: Side): StepSide | undefined {
  if (!side) return undefined;
  const { type, mode, bytes, blob, masked } = side;
  const kind = type === 'symlink' ? type : mode & 0o100 ? 'executable' : 'file';
  return blob && !masked ? { kind, hash: blob } : { kind, bytes, masked: blob };
}

function stepOf(
  { path, oldPath, before, after, contentChanged }: ChangedFile,
  runId: string,
): Step {
  const sides = { before: sideOf(before), after: sideOf(after) };
  return { runId, path, oldPath, ...sides, ...(!contentChanged && { keepsContent: true }) };
}

/** Nothing where a page has no diff to show either. */
async function changesIn(
  projectId: string,
  { from, to }: Span,
  paths: ReadonlySet<string>,
): Promise<Changes | undefined> {
  if (!to.listing || (from && !from.listing)) return undefined;
  try {
    const changes = await changesBetween(projectId, from?.listing, to.listing);
    const isAsked = ({ path, oldPath = path, after }: ChangedFile): boolean =>
      after?.type !== 'folder' && (paths.has(path) || paths.has(oldPath));
    return { ...changes, files: changes.files.filter(isAsked) };
  } catch (error) {
    if (isWaypostError(error) && ['invalid', 'not_found'].includes(error.code)) return undefined;
    throw error;
  }
}

export async function plainSteps(
  projectId: string,
  span: Span,
  paths: ReadonlySet<string>,
): Promise<Step[]> {
  const changes = await changesIn(projectId, span, paths);
  return changes?.files.map((file) => stepOf(file, span.to.stream)) ?? [];
}

/** A token could otherwise hold content back until people had answered without it. */
async function hereBy(projectId: string, hashes: string[], time: Date): Promise<Set<string>> {
  const here = new Set<string>();
  for (const group of inGroups(hashes)) {
    const where = { projectId, hash: { in: group }, key: { not: null } };
    for (const { hash, arrivedAt } of await db().blob.findMany({ where })) {
      if (!arrivedAt || arrivedAt <= time) here.add(hash);
    }
  }
  return here;
}

/** The steps of an approval's diff. Those that could be read in full at `readAt` say so. */
export async function reviewedSteps(
  projectId: string,
  span: Span,
  paths: ReadonlySet<string>,
  { approvalId, readAt }: { approvalId: string; readAt: Date },
): Promise<Step[]> {
  const { files = [], listings = [] } = (await changesIn(projectId, span, paths)) ?? {};
  const blobs = files.flatMap(({ before, after }) =>
    [before?.blob ?? [], after?.blob ?? []].flat(),
  );
  const here = await hereBy(projectId, [...listings, ...blobs], readAt);
  const wasListed = listings.every((hash) => here.has(hash));
  const isWhole = (side?: Side): boolean =>
    !side || (!!side.blob && !side.masked && here.has(side.blob));
  const steps: Step[] = [];
  for (const file of files) {
    const addsNoLine = !file.after || !file.contentChanged;
    const wasRead =
      wasListed &&
      (addsNoLine ||
        (isWhole(file.before) && isWhole(file.after) && (await canBeShown(projectId, file))));
    steps.push({ ...stepOf(file, span.to.stream), approvalId, ...(wasRead && { shown: 'read' }) });
  }
  return steps;
}
