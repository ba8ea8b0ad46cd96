import { baseOf, carrierOf } from '@/lib/domain/concerns/footing';
import { statusOf, type Change } from '@/lib/domain/diff/changes';
import { countLines, diffLines, splitLines, toHunks } from '@/lib/domain/diff/lines';
import { findRenames } from '@/lib/domain/diff/renames';
import { WaypostError } from '@/lib/domain/errors';
import type { Checkpoint } from '@/lib/domain/model';
import { thinnedError } from '@/lib/domain/thinning';
import { sha256 } from '../../hash';
import { takesContents } from '../../store/blobs/contents';
import { getRecord } from '../../store/records/read';
import { markArrived } from './arrived';
import { isGenerated } from './generated';
import { compareListings, sameContent, type SharedVersion } from './listings';
import { recordedLines } from './recorded-lines';
import { Remembered } from './remembered';
import { readText } from './text';
import type { ChangedFile, Changes, DiffSummary, Side } from './types';

/** Lines are counted within these bounds, so that the list of files comes quickly. */
const COUNTED = { files: 1000, fileBytes: 512 * 1024, totalBytes: 24 * 1024 * 1024 };
const PARALLEL_READS = 16;
const REMEMBERED_DIFFS = 20;

/** Listings never change, and every reviewer of a run asks for the same few pairs. */
const remembered = new Remembered<Changes>(REMEMBERED_DIFFS);

function sideOf(version: SharedVersion | undefined): Side | undefined {
  if (!version) return undefined;
  const { type, mode, bytes, blob, masked, withheld = 'its machine did not send it' } = version;
  if (!blob && masked) return { type, mode, bytes, blob: masked.blob, masked: true };
  return { type, mode, bytes, ...(blob ? { blob } : { withheld }) };
}

async function findChanges(
  projectId: string,
  from: string | undefined,
  to: string,
): Promise<Changes> {
  let budget = COUNTED.totalBytes;
  const read = async (version?: SharedVersion): Promise<string | undefined> => {
    if (!version) return '';
    const { blob, bytes } = version.blob ? version : (version.masked ?? version);
    if (!blob || bytes > COUNTED.fileBytes || budget < bytes) return undefined;
    budget -= bytes;
    const content = await readText(projectId, blob, bytes);
    return content.kind === 'text' ? content.text : undefined;
  };

  const describe = async (change: Change<SharedVersion>, count: boolean): Promise<ChangedFile> => {
    const { path, oldPath, before, after } = change;
    const file: ChangedFile = {
      path,
      oldPath,
      status: statusOf(change),
      before: sideOf(before),
      after: sideOf(after),
      contentChanged: !sameContent(before, after),
      generated: isGenerated(path),
      // A rename also stands for the removal of its old path, which an earlier mark has not covered.
      version: after
        ? sha256([after.type, after.mode, after.id, after.version, oldPath].join())
        : 'none',
    };
    if (!count || !file.contentChanged) return file;
    const [oldText, newText] = await Promise.all([read(before), read(after)]);
    if (oldText === undefined || newText === undefined) return file;
    const oldLines = splitLines(oldText);
    const edits = diffLines(oldLines, splitLines(newText));
    const counts = countLines(edits);
    const hunks = toHunks(edits, oldLines.length);
    const lines = hunks.reduce((sum, hunk) => sum + hunk.oldEnd - hunk.oldStart, counts.linesAdded);
    const foldsAfter = hunks.filter(({ oldEnd }) => oldEnd < oldLines.length).length;
    const folds = foldsAfter + (hunks[0]?.oldStart ? 1 : 0);
    return { ...file, ...counts, shown: { lines, folds } };
  };

  const { changes: found, ...rest } = await compareListings(projectId, from, to);
  const changes = await findRenames(found, read);
  const files: ChangedFile[] = [];
  for (let start = 0; start < changes.length; start += PARALLEL_READS) {
    const batch = changes.slice(start, start + PARALLEL_READS);
    files.push(...(await Promise.all(batch.map((each) => describe(each, start < COUNTED.files)))));
  }
  return { files, ...rest };
}

export async function changesBetween(
  projectId: string,
  from: string | undefined,
  to: string,
): Promise<Changes> {
  const key = `${projectId} ${from} ${to} ${await takesContents(projectId)}`;
  return remembered.get(key, () => findChanges(projectId, from, to));
}

/** A checkpoint, or the commit that a run began on. */
export async function findCheckpoint(
  projectId: string,
  id: string,
): Promise<Checkpoint | undefined> {
  const carrier = carrierOf(id);
  const record = await getRecord(projectId, 'checkpoint', id);
  return (
    record ?? (carrier ? baseOf(await getRecord(projectId, 'checkpoint', carrier)) : undefined)
  );
}

export async function checkpointWithFiles(projectId: string, id: string): Promise<Checkpoint> {
  const checkpoint = await findCheckpoint(projectId, id);
  if (checkpoint?.snapshot) return checkpoint;
  const message = checkpoint ? 'This checkpoint has no snapshot.' : 'There is no such checkpoint.';
  throw new WaypostError('not_found', message, 'Choose another on the run’s Changes page.');
}

/** Without `fromId`, changes count from the run's previous snapshot, or else from no files. */
export async function diffSummary(
  projectId: string,
  toId: string,
  fromId?: string,
): Promise<DiffSummary> {
  const to = await checkpointWithFiles(projectId, toId);
  const baseId = fromId ?? to.previousId;
  const from = baseId === undefined ? undefined : await checkpointWithFiles(projectId, baseId);
  const thinned = [to, from].find((checkpoint) => checkpoint?.thinned);
  if (thinned) throw thinnedError(thinned, 'The diff of its whole turn is still there.');
  const range = { from: from?.id, to: to.id, skipped: to.snapshot?.skipped ?? [] };
  if (!to.listing || (from && !from.listing)) {
    return { ...range, state: 'waiting', files: [], truncated: false };
  }
  const { files, truncated } = await changesBetween(projectId, from?.listing, to.listing);
  return {
    ...range,
    state: 'ready',
    files: await markArrived(projectId, files, from, to),
    recorded: await recordedLines(projectId, from, to),
    truncated,
  };
}
