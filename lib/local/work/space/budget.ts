// Brings Waypost back under the machine's budget, with the oldest spare saves of any repository.
import { join } from 'node:path';
import { messageOf } from '@/lib/domain/errors';
import { dropSpare } from '../../snapshots/cleanup/prune';
import { spareSnapshots } from '../../snapshots/cleanup/spare';
import { Scale } from '../../snapshots/cleanup/weigh';
import { readStore } from '../../snapshots/repository/open';
import { refOf } from '../../snapshots/repository/refs';
import { diskBudget } from '../../store/workspace/disk-budget';
import { knownRepositories } from '../../store/workspace/locate';
import { openWorkspace, type Workspace } from '../../store/workspace/workspace';
import { tryLock } from '../../system/lock';
import { repositoryUse, totalOf } from './usage';

/** It frees more than it must, so that the next save does not start it again. */
const AIM = 0.9;

interface Spare {
  holder: Workspace;
  ref: string;
  stamp: number;
  /** What it frees once all older spare ones have gone. */
  bytes: number;
}

export interface CleanUp {
  /** How many automatic saves go. */
  saves: number;
  freedBytes: number;
  /** Repositories that could not be looked at. */
  problems: string[];
}

export const machineUse = (home: string): number =>
  totalOf(repositoryUse(home).map(({ bytes }) => bytes));

function sparesOf(holder: Workspace): Promise<Spare[]> {
  return readStore(holder, async (store) => {
    const spare = await spareSnapshots(store, holder);
    if (spare.length === 0) return [];
    const scale = new Scale(store);
    const going = new Set(spare.map(refOf));
    for (const listed of store.list({ all: true }))
      if (!going.has(refOf(listed))) await scale.weigh(listed);
    const weighed: Spare[] = [];
    for (const listed of spare.toReversed()) {
      const bytes = await scale.weigh(listed);
      weighed.push({ holder, ref: refOf(listed), stamp: listed.stamp, bytes });
    }
    return weighed;
  });
}

function oldestWorth(spares: Spare[], bytes: number): Spare[] {
  let owed = bytes;
  return spares
    .sort((a, b) => a.stamp - b.stamp)
    .filter((spare) => {
      const isTaken = owed > 0;
      owed -= spare.bytes;
      return isTaken;
    });
}

export async function cleanUpFor(
  workspace: Workspace,
  budget: number,
  { dryRun = false } = {},
): Promise<CleanUp> {
  const { home } = workspace;
  const result: CleanUp = { saves: 0, freedBytes: 0, problems: [] };
  const used = machineUse(home);
  if (used <= budget) return result;

  // A server that the environment names is this workspace's alone.
  const env = { ...workspace.env, WAYPOST_URL: '', WAYPOST_TOKEN: '', WAYPOST_PROJECT: '' };
  const others = knownRepositories(home, env).filter(
    ({ dataDir }) => dataDir !== workspace.dataDir,
  );
  const holders = [workspace];
  const noting = async (folder: string, work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((error: unknown) => result.problems.push(`${folder}: ${messageOf(error)}`));
  try {
    for (const { anchor: dir } of others)
      await noting(dir, async () => holders.push(openWorkspace({ dir, env })));
    let spares: Spare[] = [];
    for (const holder of holders)
      await noting(holder.root, async () => (spares = spares.concat(await sparesOf(holder))));
    const chosen = oldestWorth(spares, used - budget * AIM);
    if (dryRun) {
      const freedBytes = totalOf(chosen.map(({ bytes }) => bytes));
      return { ...result, saves: chosen.length, freedBytes };
    }
    for (const holder of new Set(chosen.map((spare) => spare.holder))) {
      const refs = new Set(chosen.flatMap((spare) => (spare.holder === holder ? spare.ref : [])));
      await noting(holder.root, async () => (result.saves += await dropSpare(holder, refs)));
    }
    return { ...result, freedBytes: Math.max(0, used - machineUse(home)) };
  } finally {
    for (const holder of holders.slice(1)) holder.close();
  }
}

/** For a process that nobody watches. One at a time is enough. */
export async function keepToBudget(workspace: Workspace): Promise<void> {
  const budget = diskBudget(workspace.home);
  const lock = budget && tryLock(join(workspace.home, 'locks', 'disk-budget.lock'));
  if (lock) await cleanUpFor(workspace, budget).finally(() => lock.release());
}
