// Moves a SQLite installation to PostgreSQL, and its blobs to S3 if asked. The source is only read.
import { writeFile } from 'node:fs/promises';
import { Sqlite } from '@/lib/sqlite';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import { databaseFile, serverConfig } from '../../../config';
import { objectStore } from '../../../store/blobs/objects';
import { s3Store } from '../../../store/blobs/s3';
import { closeDatabase, db } from '../../../store/db';
import { movedMarker } from '../installation';
import { seal } from './backup';
import { copyBlobs } from './blobs';
import { requireUnusedStore, withScratchFile } from './restore';
import { copyTables, requireEmpty, withDatabase } from './tables';

export interface MoveOptions {
  databaseUrl: string;
  storageUrl?: string;
  reuseStorage?: boolean;
}

export interface MoveResult {
  projects: number;
  events: number;
  /** Copied to the new store. */
  blobs: number;
  damagedBlobs: string[];
}

/** Fails while a server has the file open, and keeps one from opening it. */
function openAlone(file: string): Sqlite {
  const connection = new Sqlite(file, { timeout: 1000 });
  try {
    connection.pragma('locking_mode = EXCLUSIVE');
    connection.exec('BEGIN EXCLUSIVE; COMMIT');
    return connection;
  } catch (error) {
    connection.close();
    if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
    throw new WaypostError(
      'conflict',
      'A server is using this database, and what it took during the move would be left behind.',
      'Stop it first. Workspaces keep their events until the new server is up.',
    );
  }
}

export async function moveToPostgres({
  databaseUrl,
  storageUrl,
  reuseStorage,
}: MoveOptions): Promise<MoveResult> {
  const file = databaseFile();
  if (!file) {
    const hint = 'Unset DATABASE_URL, and give the PostgreSQL address as the argument.';
    throw new WaypostError('invalid', 'This installation is on PostgreSQL already.', hint);
  }
  if (!/^postgres(ql)?:\/\//.test(databaseUrl)) {
    const hint = 'Use postgres://user:password@host/database.';
    throw new WaypostError('usage', 'The target is not a PostgreSQL address.', hint);
  }
  const projectIds = (await db().project.findMany()).map(({ id }) => id);
  await closeDatabase();
  const source = openAlone(file);
  try {
    await withDatabase(databaseUrl, ({ client }) => requireEmpty(client));
    const store = storageUrl ? s3Store(storageUrl) : undefined;
    if (store && !reuseStorage) await requireUnusedStore(store, projectIds);
    return await withScratchFile(serverConfig().dataDir, async (copy) => {
      source.prepare('VACUUM INTO ?').run(copy);
      const copied = store && (await copyBlobs(copy, objectStore(), store));
      const counts = seal(copy);
      await copyTables(`file:${copy}`, databaseUrl);
      await writeFile(movedMarker(file), `Moved to PostgreSQL at ${new Date().toISOString()}\n`);
      const damagedBlobs = copied?.lost.map(({ hash }) => hash) ?? [];
      return { ...counts, blobs: copied?.blobs ?? 0, damagedBlobs };
    });
  } finally {
    source.close();
  }
}
