import { Sqlite } from '@/lib/sqlite';
import { isWaypostError } from '@/lib/domain/errors';
import { mapConcurrently } from '../../../concurrency';
import { writeObject } from '../../../store/blobs/objects';
import type { ObjectStore } from '../../../store/blobs/store';

export interface BlobName {
  projectId: string;
  hash: string;
  key: string;
}

export interface CopiedBlobs {
  blobs: number;
  bytes: number;
  /** Absent from the source, or not what their hash says. They were left out. */
  lost: BlobName[];
}

type BlobRow = BlobName & { rowid: number; bytes: number };

/** The new object's key, or undefined if the source does not have the right bytes. */
async function copyOne(
  blob: BlobRow,
  from: ObjectStore,
  to: ObjectStore,
): Promise<string | undefined> {
  const source = await from.read(blob.key);
  if (!source) return undefined;
  try {
    return (await writeObject(to, blob.projectId, source, blob)).key;
  } catch (error) {
    if (isWaypostError(error) && error.code === 'invalid') return undefined;
    throw error;
  } finally {
    source.destroy();
  }
}

/** Copies the blobs that a private SQLite file names, checks each, and points the file at the copies. */
export async function copyBlobs(
  file: string,
  from: ObjectStore,
  to: ObjectStore,
): Promise<CopiedBlobs> {
  const copied: CopiedBlobs = { blobs: 0, bytes: 0, lost: [] };
  const connection = new Sqlite(file);
  try {
    const page = connection.prepare<[number], BlobRow>(
      'SELECT rowid, * FROM "Blob" WHERE rowid > ? AND "key" IS NOT NULL ORDER BY rowid LIMIT 500',
    );
    const move = connection.prepare('UPDATE "Blob" SET "key" = ? WHERE rowid = ?');
    const drop = connection.prepare('DELETE FROM "Blob" WHERE rowid = ?');
    connection.exec('BEGIN');
    for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)?.rowid ?? 0)) {
      await mapConcurrently(rows, async (blob) => {
        const key = await copyOne(blob, from, to);
        if (key) {
          move.run(key, blob.rowid);
          copied.blobs += 1;
          copied.bytes += blob.bytes;
        } else {
          drop.run(blob.rowid);
          copied.lost.push({ projectId: blob.projectId, hash: blob.hash, key: blob.key });
        }
      });
    }
    connection.exec(`UPDATE "ProjectStorage" SET "usedBytes" =
      (SELECT total("bytes") FROM "Blob" WHERE "projectId" = "ProjectStorage"."projectId"); COMMIT`);
    return copied;
  } finally {
    connection.close();
  }
}
