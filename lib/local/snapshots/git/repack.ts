// Upkeep of the packs, all under the store's lock. New packs are on disk before old ones go.
import fs, { mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { isWaypostError } from '@/lib/domain/errors';
import { Catalogue } from './catalogue';
import type { Objects } from './objects';
import type { Pack } from './pack';
import { LARGE_BYTES, parseEntryHeader } from './pack-format';

const SMALL_PACK_BYTES = 2 * 1024 * 1024;
const MAX_SMALL_PACKS = 24;
const MAX_UNCATALOGUED = 8;
/** A repack needs about this much room, however much it frees. */
const BATCH_BYTES = 32 * 1024 * 1024;

export function damagedFolder(objects: Objects): string {
  return join(objects.gitdir, 'waypost', 'damaged');
}

function removePack(path: string): void {
  for (const extension of ['pack', 'idx', 'rev', 'bitmap', 'mtimes']) {
    rmSync(`${path}.${extension}`, { force: true });
  }
}

/** Keeps a damaged pack for someone who wants to try harder. A prune removes it. */
function setAside(objects: Objects, path: string): void {
  mkdirSync(damagedFolder(objects), { recursive: true });
  renameSync(`${path}.pack`, join(damagedFolder(objects), `${basename(path)}.damaged`));
  removePack(path);
}

async function copyObject(
  objects: Objects,
  pack: Pack,
  position: number,
  id: string,
): Promise<void> {
  const offset = pack.offsetAt(position);
  const length = pack.endAt(position) - offset;
  if (length > 2 * LARGE_BYTES) {
    await objects.verify(id);
    const size = await objects.sizeOf(id);
    await objects.writer.addLarge({ size, chunks: () => objects.stream(id) });
    return;
  }
  const entry = pack.read(offset, Math.max(0, length));
  if (entry.length > 0 && crc32(entry) === pack.crcAt(position) && parseEntryHeader(entry).type) {
    objects.writer.addEntry(id, [entry]);
  } else {
    const { type, content } = await objects.readObject(id);
    objects.writer.add(id, type, content);
  }
}

async function replacePacks(
  objects: Objects,
  packs: Pack[],
  isWanted: (id: string) => boolean,
  copied: Set<string>,
): Promise<void> {
  const lossy = new Set<Pack>();
  for (const pack of packs) {
    for (const [position, id] of pack.ids().entries()) {
      if (copied.has(id) || !isWanted(id)) continue;
      try {
        await copyObject(objects, pack, position, id);
        copied.add(id);
      } catch (error) {
        if (!isWaypostError(error)) throw error;
        lossy.add(pack);
      }
    }
  }
  objects.writer.flush();
  objects.unclaimed.clear();
  for (const pack of packs) {
    // A pack is named by its content, so a new one may have taken the old one's place.
    if (objects.packs.get(basename(pack.path)) !== pack) continue;
    objects.forget(pack);
    if (lossy.has(pack)) setAside(objects, pack.path);
    else removePack(pack.path);
  }
}

/**
 * Replaces packs with new ones that hold their readable objects, or just those to `keep`. The disk
 * may be nearly full, so those with nothing to keep go first, and the others a few at a time.
 */
export async function repack(objects: Objects, packs: Pack[], keep?: Set<string>): Promise<void> {
  objects.writer.flush();
  const isWanted = (id: string): boolean => !keep || keep.has(id);
  const spent = new Set(packs.filter((pack) => !pack.ids().some(isWanted)));
  const batches = [[...spent]];
  let bytes = Infinity;
  for (const pack of packs.filter((one) => !spent.has(one))) {
    if (bytes + pack.bytes > BATCH_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(pack);
    bytes += pack.bytes;
  }
  const copied = new Set<string>();
  for (const batch of batches) await replacePacks(objects, batch, isWanted, copied);
}

/** Gives back the room that a write took before it failed. */
export function dropUnclaimed(objects: Objects): void {
  objects.writer.discard();
  for (const pack of objects.unclaimed) {
    objects.forget(pack);
    removePack(pack.path);
  }
}

/**
 * Saves what can be read from damaged packs and drops the rest. The store then knows that it lacks
 * those objects, so the next save writes them again and older snapshots that share them heal.
 */
export async function repair(objects: Objects): Promise<void> {
  objects.strayIndexes.splice(0).forEach(removePack);
  if (objects.unindexed.length > 0) {
    const { indexPack } = await import('./isomorphic-git');
    for (const path of objects.unindexed) {
      const pack = { dir: dirname(path), filepath: `${basename(path)}.pack` };
      rmSync(`${path}.idx`, { force: true });
      // A pack that it cannot index is still unindexed after the refresh below.
      await indexPack({ fs, gitdir: objects.gitdir, ...pack }).catch(() => undefined);
    }
    objects.refresh();
    for (const path of objects.unindexed.splice(0)) setAside(objects, path);
  }
  if (objects.suspect.size > 0) await repack(objects, [...objects.suspect]);
}

/** Every save adds a pack, and every lookup asks each of them. */
export async function mergeSmallPacks(objects: Objects): Promise<void> {
  const small = [...objects.packs.values()].filter((pack) => pack.bytes < SMALL_PACK_BYTES);
  if (small.length > MAX_SMALL_PACKS) await repack(objects, small);
}

/** A new catalogue, once enough of the packs that are past merging are missing from the last. */
export function catalogueIfDue(objects: Objects): Buffer | undefined {
  const isSettled = (pack: Pack): boolean => pack.bytes >= SMALL_PACK_BYTES && pack.isWhole;
  if ([...objects.uncatalogued].filter(isSettled).length <= MAX_UNCATALOGUED) return undefined;
  return Catalogue.serialize([...objects.packs.values()].filter(isSettled));
}
