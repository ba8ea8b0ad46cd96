import { baseOf, carrierOf } from '@/lib/domain/concerns/footing';
import { statusOf, type Change } from '@/lib/domain/diff/changes';
import { findRenames } from '@/lib/domain/diff/renames';
import { WaypostError } from '@/lib/domain/errors';
import type { Checkpoint } from '@/lib/domain/model';
import { thinnedError } from '@/lib/domain/thinning';
import { inGroups } from '../../concurrency';
import { sha256 } from '../../hash';
import { takesContents } from '../../store/blobs/contents';
import { getRecord } from '../../store/records/read';
import { breathe } from '../../threads/breathe';
import { runTask } from '../../threads/task';
import { markArrived } from './arrived';
import { isGenerated } from './generated';
import { compareListings, sameContent, type SharedVersion } from './listings';
import { recordedLines } from './recorded-lines';
import { Remembered } from './remembered';
import { readText } from './text';
import { countTask, similarityTask } from './text-tasks';
import type { ChangedFile, Changes, DiffSummary, Side } from './types';

/** Lines are counted within these bounds, so that the list of files comes quickly. */
const COUNTED = {
  files: 1000,
  fileBytes: 512 * 1024,
  totalBytes: 24 * 1024 * 1024,
  lines: 1_000_000,
};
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

function describe(change: Change<SharedVersion>): ChangedFile {
  const { path, oldPath, before, after } = change;
  return {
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

  const { changes: found, ...rest } = await compareListings(projectId, from, to);
  const changes = await findRenames(found, read, (...texts) => runTask(similarityTask, ...texts));
  const files: ChangedFile[] = [];
  let linesLeft = COUNTED.lines;
  for (const group of inGroups(changes, PARALLEL_READS)) {
    await breathe();
    const isCounted = files.length < COUNTED.files && linesLeft > 0;
    const texts = await Promise.all(
      group.map(async ({ before, after }) =>
        isCounted && !sameContent(before, after) ? Promise.all([read(before), read(after)]) : [],
      ),
    );
    for (const [index, change] of group.entries()) {
      const [before, after] = texts[index] ?? [];
      const canCount = before !== undefined && after !== undefined && linesLeft > 0;
      const counted = canCount ? await runTask(countTask, before, after) : undefined;
      linesLeft -= counted?.read ?? 0;
      files.push({ ...describe(change), ...counted?.figures });
    }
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
