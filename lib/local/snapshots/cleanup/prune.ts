import { rmSync } from 'node:fs';
import { WaypostError } from '@/lib/domain/errors';
import { shortId } from '@/lib/domain/references';
import type { Workspace } from '../../store/workspace/workspace';
import { diskUse } from '../../system/disk-use';
import { damagedFolder } from '../git/repack';
import { readStore, writeStore } from '../repository/open';
import { describe, isLandmark, latest, resolveListed } from '../repository/references';
import { LATEST_REF, refOf } from '../repository/refs';
import type { Listed } from '../repository/refs';
import type { Store } from '../repository/store';
import type { PruneResult, RemovalResult } from '../repository/types';
import { collectGarbage, markReachable } from './garbage';
import { neededSnapshots } from './needed';
import { spareSnapshots } from './spare';
import { fineSavesOf, noteThinned, savesToThin } from './thin';

const DAY_MS = 24 * 60 * 60 * 1000;

async function remove(
  store: Store,
  workspace: Workspace,
  chosen: readonly Listed[],
  options: { cautious: boolean; dryRun?: boolean },
): Promise<RemovalResult> {
  const result: RemovalResult = { removed: [], kept: [] };
  const needed = neededSnapshots(store, workspace, options);
  const going: Listed[] = [];
  for (const listed of chosen) {
    const checkpoint = await describe(store, listed);
    const isOurs = listed.gitdir === store.gitdir;
    const reason = isOurs ? needed.get(listed.id) : 'this sandbox cannot write to its store';
    if (reason) result.kept.push({ checkpoint, reason });
    else result.removed.push(checkpoint);
    if (!reason) going.push(listed);
  }
  if (!options.dryRun) await drop(store, workspace, going);
  return result;
}

async function drop(store: Store, workspace: Workspace, going: readonly Listed[]): Promise<void> {
  if (going.length === 0) return;
  await store.deleteRefs(going.map(refOf));
  // Only a workspace with no server has these. A later link must not wait for files that are gone.
  const { uploads } = workspace.journal;
  const gone = new Set(going.map(({ id }) => id));
  for (const { kind, record } of uploads.all()) {
    if (kind === 'checkpoint' && gone.has(record.snapshot?.id ?? '')) uploads.finish(record.id);
  }
  const newest = store.list({ all: true }).find(({ gitdir }) => gitdir === store.gitdir);
  if (newest) store.writeRef(LATEST_REF, store.commitOf(newest));
  else await store.deleteRefs([LATEST_REF]);
}

async function thin(store: Store, workspace: Workspace, dryRun?: boolean): Promise<Listed[]> {
  const { listed, checkpoints } = await savesToThin(store, workspace);
  if (dryRun) return listed;
  noteThinned(workspace, checkpoints);
  await drop(store, workspace, listed);
  return listed;
}

/** For work beside an agent, whose hooks wait whenever this holds the lock. */
async function freeSpace(workspace: Workspace): Promise<void> {
  const live = new Set<string>();
  // A save may move objects meanwhile. A walk that this cuts short is begun again under the lock.
  await readStore(workspace, (store) => markReachable(store, live)).catch(() => live.clear());
  await writeStore(workspace, (store) => collectGarbage(store, live));
}

export async function thinSnapshots(workspace: Workspace): Promise<void> {
  const gone = await writeStore(workspace, (store) => thin(store, workspace));
  if (gone.length > 0) await freeSpace(workspace);
}

/** Deletes those of `refs` that are still spare, frees their space, and returns how many. */
export async function dropSpare(workspace: Workspace, refs: ReadonlySet<string>): Promise<number> {
  const gone = await writeStore(workspace, async (store) => {
    const going = (await spareSnapshots(store, workspace)).filter((one) => refs.has(refOf(one)));
    noteThinned(workspace, await fineSavesOf(store, workspace, going));
    await drop(store, workspace, going);
    return going.length;
  });
  await freeSpace(workspace);
  return gone;
}

/** Deletes one checkpoint, or all of this folder's. `pruneSnapshots` then frees their space. */
export function deleteSnapshots(
  workspace: Workspace,
  { reference, dryRun }: { reference?: string; dryRun?: boolean } = {},
): Promise<RemovalResult> {
  return writeStore(workspace, async (store) => {
    const chosen =
      reference === undefined ? store.list() : [await resolveListed(store, workspace, reference)];
    const result = await remove(store, workspace, chosen, { cautious: false, dryRun });
    const [kept] = result.kept;
    if (reference === undefined || !kept) return result;
    throw new WaypostError(
      'conflict',
      `Checkpoint ${shortId(kept.checkpoint.id)} is still needed: ${kept.reason}.`,
      'Settle that first. `waypost status` shows what is open or unsent.',
    );
  });
}

export interface PruneOptions {
  /** Also delete all but this many of the newest checkpoints. */
  keep?: number;
  /** Also delete those older than this many days. With `keep`, one must meet both to go. */
  olderThanDays?: number;
  dryRun?: boolean;
}

/** Frees the space that no checkpoint uses. Without options it deletes only old fine saves. */
export function pruneSnapshots(
  workspace: Workspace,
  options: PruneOptions = {},
): Promise<PruneResult> {
  const { keep, olderThanDays, dryRun } = options;
  for (const [name, value] of Object.entries({ keep, olderThanDays })) {
    if (value === undefined || value >= 0) continue;
    throw new WaypostError('usage', `${name} is ${value}.`, 'Give a number from 0 up.');
  }
  return writeStore(workspace, async (store) => {
    const bytesBefore = diskUse(store.gitdir);
    const thinned = new Set(await thin(store, workspace, dryRun).then((all) => all.map(refOf)));
    const listed = store.list().filter((one) => !thinned.has(refOf(one)));
    // Safety snapshots and fine saves do not count towards `keep`, and go with those around them.
    const oldestKept = listed.filter(isLandmark).slice(0, keep).at(-1);
    const before = Math.min(
      keep === undefined ? Infinity : (oldestKept?.stamp ?? Infinity),
      olderThanDays === undefined ? Infinity : Date.now() - olderThanDays * DAY_MS,
    );
    const spared = keep === 0 ? undefined : latest(store)?.id;
    const isAsked = keep !== undefined || olderThanDays !== undefined;
    const old = listed.filter(({ stamp, id }) => isAsked && stamp < before && id !== spared);
    const result = await remove(store, workspace, old, { cautious: true, dryRun });
    if (!dryRun) {
      await collectGarbage(store);
      rmSync(damagedFolder(store.objects), { recursive: true, force: true });
    }
    return { ...result, thinned: thinned.size, bytesBefore, bytesAfter: diskUse(store.gitdir) };
  });
}
