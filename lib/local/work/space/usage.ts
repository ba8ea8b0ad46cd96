// What Waypost takes of this machine's disk, and for which files.
import { join } from 'node:path';
import { Scale, type FileCost } from '../../snapshots/cleanup/weigh';
import { knownStores, readStore } from '../../snapshots/repository/open';
import { diskBudget } from '../../store/workspace/disk-budget';
import { dataFolders } from '../../store/workspace/locate';
import type { Workspace } from '../../store/workspace/workspace';
import { diskUse } from '../../system/disk-use';
import { isInside } from '../../system/paths';

const FILES_NAMED = 5;
/** Finding the costliest files reads every snapshot, so it waits until the store has changed by this. */
const RECOUNT_AT = 0.05;
const RECENT = { key: 'space-use', fromCheckpoints: 2000, forMs: 10 * 60_000 };

export interface RepositoryUse {
  /** Null if the data no longer says. */
  folder: string | null;
  data: string;
  bytes: number;
}

export interface SpaceUse {
  /** All repositories of this machine. */
  bytes: number;
  budget: number | null;
  /** This repository's part of it. */
  here: { bytes: number; snapshots: number; artifacts: number; other: number };
  costliestFiles: FileCost[];
  repositories: RepositoryUse[];
}

/** Largest first. A store that several repositories share counts once. */
export function repositoryUse(home: string): RepositoryUse[] {
  const counted = new Set<string>();
  const all = dataFolders(home).map(({ anchor = null, dataDir }) => {
    const stores = knownStores({ dataDir }).filter((store) => !isInside(dataDir, store));
    const folders = [dataDir, ...stores].filter((one) => !counted.has(one) && counted.add(one));
    return { folder: anchor, data: dataDir, bytes: totalOf(folders.map(diskUse)) };
  });
  return all.sort((a, b) => b.bytes - a.bytes);
}

export const totalOf = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);

function remember({ journal }: Workspace, key: string, value: unknown): void {
  try {
    journal.setMeta(key, value);
  } catch {
    // A full disk is when a person most wants the answer.
  }
}

const budgetOf = ({ isSpooling, home }: Workspace): number | null =>
  (!isSpooling && diskBudget(home)) || null;

function costliestFiles(workspace: Workspace): Promise<FileCost[]> {
  return readStore(workspace, async (store) => {
    const key = `costliest-files:${store.gitdir}`;
    const bytes = diskUse(join(store.gitdir, 'objects'));
    const known = workspace.journal.getMeta<{ bytes: number; files: FileCost[] }>(key);
    if (known && Math.abs(bytes - known.bytes) <= known.bytes * RECOUNT_AT) return known.files;
    const scale = new Scale(store);
    for (const listed of store.list({ all: true })) await scale.weigh(listed);
    const files = scale.costliest(FILES_NAMED);
    remember(workspace, key, { bytes, files });
    return files;
  });
}

export async function spaceUse(workspace: Workspace): Promise<SpaceUse> {
  const { home, homeDataDir } = workspace;
  const repositories = workspace.isSpooling ? [] : repositoryUse(home);
  const bytes = repositories.find(({ data }) => data === homeDataDir)?.bytes ?? 0;
  const snapshots = Math.min(bytes, totalOf(knownStores(workspace).map(diskUse)));
  const artifacts = diskUse(workspace.blobs.folder);
  return {
    bytes: totalOf(repositories.map((repository) => repository.bytes)),
    budget: budgetOf(workspace),
    here: { bytes, snapshots, artifacts, other: Math.max(0, bytes - snapshots - artifacts) },
    // Settings that cannot be read hide the store, and `doctor` says why.
    costliestFiles: await costliestFiles(workspace).catch(() => []),
    repositories,
  };
}

/** For `status`, which should stay quick: a long history has many files, so their count serves for a while. */
export async function recentSpaceUse(workspace: Workspace): Promise<SpaceUse> {
  const known = workspace.journal.getMeta<{ at: number; use: SpaceUse }>(RECENT.key);
  const at = Date.now();
  const isRecent = known && Math.abs(at - known.at) < RECENT.forMs;
  if (isRecent && known.use.budget === budgetOf(workspace)) return known.use;
  const use = await spaceUse(workspace);
  if (workspace.journal.count('checkpoint') >= RECENT.fromCheckpoints)
    remember(workspace, RECENT.key, { at, use });
  return use;
}
