import { mkdir, open, readdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Sqlite } from '@/lib/sqlite';
import { WaypostError } from '@/lib/domain/errors';
import { serverConfig } from '../../../config';
import { diskStore, syncFolder } from '../../../store/blobs/disk';
import { objectStore } from '../../../store/blobs/objects';
import { database, db } from '../../../store/db';
import { holdingCollection } from '../turns';
import { copyBlobs } from './blobs';
import { BACKUP, hashFile, type Manifest } from './manifest';
import { copyTables } from './tables';

export interface BackupResult extends Manifest {
  path: string;
  /** Hashes of blobs that the server has lost. The backup holds everything else. */
  damagedBlobs: string[];
}

/** One consistent copy of the live database, as a SQLite file. Writers are not held up. */
async function copyDatabase(target: string): Promise<void> {
  const { copyToFile } = database().upkeep;
  if (copyToFile) copyToFile(target);
  else await copyTables(serverConfig().databaseUrl, `file:${target}`);
}

/** Leaves one self-contained file, without what only a running server needs. */
export function seal(file: string): Pick<Manifest, 'projects' | 'events'> {
  const connection = new Sqlite(file);
  try {
    connection.exec('DELETE FROM "JobTurn"; DELETE FROM "RateWindow"');
    connection.pragma('journal_mode = DELETE');
    const verdict = connection.pragma('quick_check', { simple: true });
    if (verdict !== 'ok')
      throw new WaypostError('damaged', `The database's copy is damaged: ${verdict}`);
    const count = (table: string): number =>
      connection.prepare(`SELECT count(*) FROM "${table}"`).pluck().get() as number;
    return { projects: count('Project'), events: count('Event') };
  } finally {
    connection.close();
  }
}

async function writeBackup(path: string): Promise<BackupResult> {
  const createdAt = new Date().toISOString();
  const file = join(path, BACKUP.database);
  // It holds password hashes and signing keys, and the folder may be one that others can read.
  await writeFile(file, '', { mode: 0o600 });
  await copyDatabase(file);
  const copied = await copyBlobs(file, objectStore(), diskStore(join(path, BACKUP.blobs)));
  const damagedBlobs: string[] = [];
  for (const where of copied.lost) {
    // One that was purged, or collected just as the backup began, is no loss.
    if ((await db().blob.count({ where })) > 0) damagedBlobs.push(where.hash);
  }
  const counts = seal(file);
  const written = await open(file, 'r+');
  await written.sync().finally(() => written.close());

  const manifest: Manifest = {
    format: BACKUP.format,
    version: BACKUP.version,
    createdAt,
    waypost: process.env.WAYPOST_VERSION ?? 'dev',
    databaseSha256: await hashFile(file),
    ...counts,
    blobs: copied.blobs,
    blobBytes: copied.bytes,
  };
  // Last, so that a folder with a manifest is a whole backup.
  await writeFile(join(path, BACKUP.manifest), `${JSON.stringify(manifest, null, 2)}\n`, {
    flush: true,
  });
  await syncFolder(path);
  return { path, ...manifest, damagedBlobs };
}

/** Backs up the open installation into a new or empty folder, while its servers keep running. */
export async function backUp(folder: string): Promise<BackupResult> {
  const path = resolve(folder);
  await objectStore().probe();
  await mkdir(path, { recursive: true, mode: 0o700 });
  if ((await readdir(path)).length > 0) {
    throw new WaypostError(
      'conflict',
      `${path} is not empty.`,
      'Name a new folder for each backup.',
    );
  }
  try {
    return await holdingCollection(() => writeBackup(path));
  } catch (error) {
    for (const name of await readdir(path)) await rm(join(path, name), { recursive: true });
    throw error;
  }
}
