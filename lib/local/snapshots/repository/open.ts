// The two ways into a store. Readers take no lock; writers take turns.
import fs from 'node:fs';
import { join } from 'node:path';
import { isDiskFull } from '@/lib/domain/errors';
import { sha256 } from '../../store/journal/blobs';
import { spoolFolder } from '../../store/workspace/spool';
import type { Workspace } from '../../store/workspace/workspace';
import { waitForLock } from '../../system/lock';
import { isInside } from '../../system/paths';
import { makeIgnoredFolder, writeFileAtomic } from '../../system/write';
import { catalogueIfDue, dropUnclaimed, mergeSmallPacks, repair } from '../git/repack';
import { CATALOGUE } from '../git/catalogue';
import { takeInStore } from './copy-in';
import { OWN_FOLDER, placeOf, type Place } from './place';
import { LATEST_REF } from './refs';
import { Store } from './store';

function namesIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Snapshots hold whatever the folder does, so these findings of `git fsck` are no faults here. */
const UNCHECKED = ['Symlink', 'Blob', 'Large', 'Name', 'Parse', 'Path', 'Update', 'Url']
  .map((what) => `gitmodules${what}`)
  .concat('hasDotgit');

/** HEAD comes last: a store without it is made again. */
function create({ storeDir: gitdir, root }: Place): void {
  if (isInside(root, gitdir)) makeIgnoredFolder(gitdir);
  for (const folder of ['objects/info', 'objects/pack', 'refs/heads', 'refs/tags'])
    fs.mkdirSync(join(gitdir, folder), { recursive: true });
  const lines = UNCHECKED.map((name) => `\t${name} = ignore\n`).join('');
  const core = '[core]\n\trepositoryformatversion = 0\n\tbare = true\n';
  writeFileAtomic(join(gitdir, 'config'), `${core}[fsck]\n${lines}`);
  writeFileAtomic(join(gitdir, 'HEAD'), `ref: ${LATEST_REF}\n`);
}

/** Every store that this repository's folders have used. Each may have its own `storageDir`. */
export function knownStores({ dataDir }: Pick<Workspace, 'dataDir'>): string[] {
  const others = namesIn(join(dataDir, 'snapshot-stores'));
  return [join(dataDir, 'snapshots'), ...others.map((file) => fs.readFileSync(file, 'utf8'))];
}

function remember({ dataDir }: Workspace, storeDir: string): void {
  if (storeDir === join(dataDir, 'snapshots')) return;
  const file = join(dataDir, 'snapshot-stores', sha256(storeDir).slice(0, 16));
  if (!fs.existsSync(file)) writeFileAtomic(file, storeDir);
}

/** Stores that sandboxed commands left. */
function spooledStores(workspace: Workspace): string[] {
  if (workspace.isSpooling) return [];
  if (fs.existsSync(join(spoolFolder(workspace.root), 'data'))) workspace.takeInSpool();
  return namesIn(join(workspace.dataDir, 'spooled-snapshots'));
}

/** For work that can wait. It must not fail a save that is done, or a prune that would make room. */
async function ifThereIsRoom(store: Store, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    dropUnclaimed(store.objects);
  }
}

async function tidy(store: Store): Promise<void> {
  store.packRefsIfDue();
  await mergeSmallPacks(store.objects);
  const catalogue = catalogueIfDue(store.objects);
  if (catalogue) store.writeOwnFile(CATALOGUE, catalogue);
}

async function workOn<T>(store: Store, work: (store: Store) => Promise<T>): Promise<T> {
  await ifThereIsRoom(store, () => tidy(store));
  const finish = async (): Promise<void> => {
    if (store.objects.suspect.size > 0) await repair(store.objects);
    store.flush();
  };
  try {
    const result = await work(store);
    store.objects.writer.flush();
    store.objects.unclaimed.clear();
    await ifThereIsRoom(store, finish);
    return result;
  } catch (error) {
    if (!isDiskFull(error)) await ifThereIsRoom(store, finish);
    throw error;
  }
}

export async function writeStore<T>(
  workspace: Workspace,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const place = await placeOf(workspace);
  const temporary = join(place.storeDir, OWN_FOLDER);
  fs.mkdirSync(temporary, { recursive: true, mode: 0o700 });
  const lock = await waitForLock(join(place.storeDir, 'waypost', 'lock'));
  const removeLeftovers = (): void => {
    for (const leftover of namesIn(temporary)) fs.rmSync(leftover, { force: true });
  };
  let store: Store | undefined;
  try {
    removeLeftovers();
    const parts = ['HEAD', 'refs', 'objects/pack'];
    if (!parts.every((part) => fs.existsSync(join(place.storeDir, part)))) create(place);
    remember(workspace, place.storeDir);
    store = new Store(place);
    await repair(store.objects);
    for (const spooled of spooledStores(workspace)) {
      await takeInStore(store, spooled);
    }
    return await workOn(store, work);
  } catch (error) {
    if (store && isDiskFull(error)) dropUnclaimed(store.objects);
    throw error;
  } finally {
    store?.objects.close();
    try {
      removeLeftovers();
    } finally {
      lock?.release();
    }
  }
}

export async function readStore<T>(
  workspace: Workspace,
  work: (store: Store) => Promise<T>,
  storeDir?: string,
): Promise<T> {
  const mend = (): Promise<void> => writeStore(workspace, async () => {});
  if (spooledStores(workspace).length > 0) await mend();
  const place = await placeOf(workspace);
  const store = new Store({ ...place, storeDir: storeDir ?? place.storeDir });
  try {
    if (store.objects.unindexed.length > 0 && !storeDir) await mend();
    return await work(store);
  } finally {
    store.objects.close();
  }
}
