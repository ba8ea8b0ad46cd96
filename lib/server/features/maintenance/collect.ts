// Removes blobs that nothing refers to, while clients go on uploading.
//
// A client asks which blobs are missing, sends those, and only then tells of its snapshot. So a blob
// that was sent or asked about lately is kept, and with a listing so is all that it leads to.
import { inGroups, mapConcurrently } from '../../concurrency';
import { objectStore, parseKey } from '../../store/blobs/objects';
import { lockStorage } from '../../store/blobs/quota';
import { db, transaction, type Tx } from '../../store/db';
import { blobPages, type StoredBlob } from './pages';
import { reachableBlobs } from './reachable';
import { collectionIsHeld } from './turns';

export const GRACE_MS = 24 * 60 * 60_000;
const TRANSACTION_MS = 10 * 60_000;

export interface CollectOptions {
  graceMs?: number;
  dryRun?: boolean;
  signal?: AbortSignal;
}

export interface Collected {
  blobs: number;
  bytes: number;
  /** A backup was running, or a client took up an unused snapshot. The next round goes on. */
  postponed: boolean;
}

async function recentListings(projectId: string, cutoff: Date): Promise<string[]> {
  const where = { projectId, listing: true, touchedAt: { gte: cutoff } };
  return (await db().blob.findMany({ where, select: { hash: true } })).map(({ hash }) => hash);
}

async function findUnused(projectId: string, cutoff: Date): Promise<StoredBlob[]> {
  const needed = await reachableBlobs(projectId, await recentListings(projectId, cutoff));
  const unused: StoredBlob[] = [];
  for await (const page of blobPages(projectId, { touchedAt: { lt: cutoff } })) {
    unused.push(...page.filter(({ hash }) => !needed.has(hash)));
  }
  // A listing that was asked about meanwhile is not among those, but what it leads to is.
  const late = (await recentListings(projectId, cutoff)).filter((hash) => !needed.has(hash));
  if (late.length === 0 || unused.length === 0) return unused;
  const neededNow = await reachableBlobs(projectId, late);
  return unused.filter(({ hash }) => !neededNow.has(hash));
}

async function stillUnused(
  tx: Tx,
  projectId: string,
  blobs: StoredBlob[],
  cutoff: Date,
): Promise<StoredBlob[]> {
  const unused: StoredBlob[] = [];
  for (const group of inGroups(blobs)) {
    const where = { projectId, hash: { in: group.map(({ hash }) => hash) } };
    const references = await tx.blobReference.findMany({ where, select: { hash: true } });
    const old = await tx.blob.findMany({ where: { ...where, touchedAt: { lt: cutoff } } });
    const referenced = new Set(references.map(({ hash }) => hash));
    const keys = new Set(old.map(({ key }) => key));
    unused.push(...group.filter(({ hash, key }) => keys.has(key) && !referenced.has(hash)));
  }
  return unused;
}

/** Deletes the rows. The caller holds the storage lock, and removes the objects afterwards. */
export async function forgetBlobs(tx: Tx, projectId: string, blobs: StoredBlob[]): Promise<void> {
  for (const group of inGroups(blobs)) {
    await tx.blob.deleteMany({ where: { projectId, hash: { in: group.map(({ hash }) => hash) } } });
  }
  const usedBytes = { decrement: blobs.reduce((sum, { bytes }) => sum + bytes, 0) };
  await tx.projectStorage.update({ where: { projectId }, data: { usedBytes } });
}

export async function collectBlobs(
  projectId: string,
  { graceMs = GRACE_MS, dryRun, signal }: CollectOptions = {},
): Promise<Collected> {
  const cutoff = new Date(Date.now() - graceMs);
  const unused = await findUnused(projectId, cutoff);
  const collected: Collected = { blobs: 0, bytes: 0, postponed: false };
  // Listings go first and together: a client that finds one takes all below it to be there.
  const listings = unused.filter(({ listing }) => listing);
  const rounds = [listings, ...inGroups(unused.filter(({ listing }) => !listing))];

  for (const round of rounds.filter((blobs) => blobs.length > 0)) {
    signal?.throwIfAborted();
    const removed = dryRun
      ? round
      : await transaction(async (tx) => {
          await lockStorage(tx, projectId);
          if (await collectionIsHeld(tx)) return undefined;
          const blobs = await stillUnused(tx, projectId, round, cutoff);
          if (round === listings && blobs.length < round.length) return undefined;
          await forgetBlobs(tx, projectId, blobs);
          return blobs;
        }, TRANSACTION_MS);
    if (!removed) return { ...collected, postponed: true };
    if (!dryRun) await mapConcurrently(removed, ({ key }) => objectStore().remove(key));
    collected.blobs += removed.length;
    collected.bytes += removed.reduce((sum, { bytes }) => sum + bytes, 0);
  }
  return collected;
}

/**
 * Removes objects that have no row, which a crash during an upload leaves. It touches only projects
 * that this database knows, so the wrong database beside the right store removes nothing.
 */
export async function collectStrays({
  graceMs = GRACE_MS,
  dryRun,
  signal,
}: CollectOptions = {}): Promise<number> {
  const store = objectStore();
  const projects = await db().project.findMany({ select: { id: true } });
  const batches = new Map(projects.map(({ id }) => [id, [] as { key: string; hash: string }[]]));
  let count = 0;

  async function sweep(projectId: string, objects: { key: string; hash: string }[]): Promise<void> {
    const where = { projectId, hash: { in: objects.map(({ hash }) => hash) } };
    const rows = await db().blob.findMany({ where, select: { key: true } });
    const recorded = new Set(rows.map(({ key }) => key));
    const strays = objects.filter(({ key }) => !recorded.has(key));
    if (!dryRun) await mapConcurrently(strays, ({ key }) => store.remove(key));
    count += strays.length;
  }

  for await (const { key, modifiedAt } of store.list()) {
    signal?.throwIfAborted();
    const name = parseKey(key);
    const batch = name && batches.get(name.projectId);
    if (!batch || modifiedAt.getTime() >= Date.now() - graceMs) continue;
    if (batch.push({ key, hash: name.hash }) >= 500) await sweep(name.projectId, batch.splice(0));
  }
  for (const [projectId, batch] of batches) if (batch.length > 0) await sweep(projectId, batch);
  return count;
}
