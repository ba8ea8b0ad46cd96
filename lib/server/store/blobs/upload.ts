import { WaypostError } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { LIMITS } from '@/lib/domain/model/limits';
import { inGroups, mapConcurrently } from '../../concurrency';
import { numberSetting } from '../../config';
import { sha256 } from '../../hash';
import { breathe } from '../../threads/breathe';
import { db, transaction } from '../db';
import { objectStore, verified, writeObject, wrongHash } from './objects';
import type { Bytes, WrittenObject } from './objects';
import { checkQuota, lockStorage, readStorage } from './quota';

/** Spares a write for a blob that was asked about a moment ago. Collection waits far longer. */
export const TOUCH_INTERVAL_MS = 60_000;

/** Prisma holds the server's thread while it prepares them. */
const ROWS_AT_ONCE = 100;

/** Asking counts as using: a blob that is reported present is not collected for a day. */
export async function missingBlobs(projectId: string, hashes: string[]): Promise<string[]> {
  const missing: string[] = [];
  const recently = new Date(Date.now() - TOUCH_INTERVAL_MS);
  for (const group of inGroups([...new Set(hashes)].sort())) {
    const where = { projectId, hash: { in: group } };
    const find = () => db().blob.findMany({ where, select: { hash: true, touchedAt: true } });
    let rows = await find();
    if (rows.some(({ touchedAt }) => touchedAt < recently)) {
      await transaction(async (tx) => {
        await lockStorage(tx, projectId);
        await tx.blob.updateMany({ where, data: { touchedAt: new Date() } });
      });
      // Collection may have taken some of them before the lock.
      rows = await find();
    }
    const present = new Set(rows.map(({ hash }) => hash));
    missing.push(...group.filter((hash) => !present.has(hash)));
  }
  return missing;
}

function checkSize(bytes: number): void {
  const limit = numberSetting('WAYPOST_MAX_BLOB_BYTES', LIMITS.blobBytes);
  if (bytes <= limit) return;
  throw new WaypostError(
    'too_large',
    `This file is over the server's limit of ${formatBytes(limit)}.`,
    'It stays on your machine. An operator sets the limit with WAYPOST_MAX_BLOB_BYTES.',
  );
}

/** Makes written objects into blobs. Those that lose to another upload, or the quota, are removed. */
async function record(projectId: string, objects: WrittenObject[]): Promise<void> {
  const discard = (unused: WrittenObject[]) =>
    Promise.allSettled(unused.map(({ key }) => objectStore().remove(key)));
  for (const group of inGroups(objects)) {
    const unused = await transaction(async (tx) => {
      const storage = await lockStorage(tx, projectId);
      const where = { projectId, hash: { in: group.map(({ hash }) => hash) } };
      const rows = await tx.blob.findMany({ where, select: { hash: true } });
      const present = new Set(rows.map(({ hash }) => hash));
      const fresh = group.filter(({ hash }) => !present.has(hash));
      const bytes = fresh.reduce((sum, object) => sum + object.bytes, 0);
      checkQuota(storage, bytes);
      const now = new Date();
      const data = fresh.map((blob) => ({ ...blob, projectId, touchedAt: now, arrivedAt: now }));
      for (const some of inGroups(data, ROWS_AT_ONCE)) await tx.blob.createMany({ data: some });
      await tx.projectStorage.update({
        where: { projectId },
        data: { usedBytes: { increment: bytes } },
      });
      return group.filter(({ hash }) => present.has(hash));
    }).catch(async (error: Error) => {
      // After any other error the rows may have been committed all the same.
      if (error.name === 'WaypostError') await discard(group);
      throw error;
    });
    await discard(unused);
  }
}

/** Many small blobs at once. If one is not what its hash says, none is stored. */
export async function putBlobs(
  projectId: string,
  blobs: { hash: string; content: Uint8Array }[],
): Promise<void> {
  for (const { hash, content } of blobs) {
    await breathe();
    checkSize(content.length);
    if (sha256(content) !== hash) throw wrongHash(hash, sha256(content));
  }
  const hashes = blobs.map(({ hash }) => hash);
  const missing = new Set(await missingBlobs(projectId, hashes));
  // Deleting also drops a blob that the batch holds twice.
  const fresh = blobs.filter(({ hash }) => missing.delete(hash));
  const bytes = fresh.reduce((sum, { content }) => sum + content.length, 0);
  checkQuota(await readStorage(projectId), bytes);
  const store = objectStore();
  const objects = await mapConcurrently(fresh, ({ hash, content }) =>
    writeObject(store, projectId, [content], { hash, bytes: content.length }),
  );
  await record(projectId, objects);
}

/** Stores a blob without holding it in memory. A stream needs its `hash`, which is checked. */
export async function putBlob(
  projectId: string,
  source: Uint8Array | AsyncIterable<Uint8Array>,
  expected: { hash?: string; bytes?: number } = {},
): Promise<{ hash: string; bytes: number }> {
  if (source instanceof Uint8Array) {
    const hash = expected.hash ?? sha256(source);
    await putBlobs(projectId, [{ hash, content: source }]);
    return { hash, bytes: source.length };
  }
  const { hash } = expected;
  if (!hash) throw new Error('A streamed blob needs its hash.');
  checkSize(expected.bytes ?? 0);
  const isNew = (await missingBlobs(projectId, [hash])).length > 0;
  const storage = isNew ? await readStorage(projectId) : undefined;
  if (storage) checkQuota(storage, expected.bytes ?? 0);

  let bytes = 0;
  async function* limited(chunks: Bytes): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      checkSize((bytes += chunk.length));
      if (storage) checkQuota(storage, bytes);
      yield chunk;
    }
  }
  if (isNew) {
    const object = await writeObject(objectStore(), projectId, limited(source), {
      ...expected,
      hash,
    });
    await record(projectId, [object]);
  } else {
    const chunks = verified(limited(source), hash, (actual) => wrongHash(hash, actual));
    while (!(await chunks.next()).done);
  }
  return { hash, bytes };
}
