// How much each run of a list changed, in the figures of its own page.
import type { LineCounts } from '@/lib/domain/diff/lines';
import { totalLines } from '@/lib/domain/diff/totals';
import type { Run } from '@/lib/domain/model';
import { log } from '../../log';
import { db } from '../../store/db';
import { Remembered } from './remembered';
import { totalChanges } from './total';

const REMEMBERED_RUNS = 5000;

export interface ChangeSize extends Partial<LineCounts> {
  files: number;
}

const remembered = new Remembered<ChangeSize>(REMEMBERED_RUNS);

async function sizeOf(projectId: string, run: Run): Promise<ChangeSize> {
  const { files = [], recorded } = (await totalChanges(projectId, run)) ?? {};
  const { remark, ...lines } = totalLines(files, recorded);
  // A row has no room to say that some lines are not counted, so it gives all or none.
  return { files: files.length, ...(remark ? {} : lines) };
}

/**
 * By run, for those that have files. A size takes a diff, so each comes when it is ready, one after
 * another, and is kept until its run saves or shares other files.
 */
export async function changeSizes(
  projectId: string,
  runs: readonly Run[],
): Promise<Map<string, Promise<ChangeSize | undefined>>> {
  const saved = runs.filter(({ lastSnapshot }) => lastSnapshot);
  const shared = await db().checkpoint.groupBy({
    by: ['stream'],
    where: { projectId, stream: { in: saved.map(({ id }) => id) } },
    _count: { listing: true },
  });
  const listings = new Map(shared.map(({ stream, _count }) => [stream, _count.listing]));
  const sizes = new Map<string, Promise<ChangeSize | undefined>>();
  let queue: Promise<unknown> = Promise.resolve();
  for (const run of saved) {
    const key = [projectId, run.id, run.lastSnapshot?.checkpointId, listings.get(run.id)].join(' ');
    const size = remembered.get(key, () => queue.then(() => sizeOf(projectId, run)));
    const known = size.catch((err: unknown) => {
      log.warn({ err }, "The size of a run's change could not be read, so its row has none");
      return undefined;
    });
    sizes.set(run.id, known);
    queue = Promise.all([queue, known]);
  }
  return sizes;
}
