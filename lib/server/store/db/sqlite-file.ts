// What is done to the file as a whole, each on a connection of its own.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Sqlite } from '@/lib/sqlite';
import { codeOf, isWaypostError, messageOf, WaypostError } from '@/lib/domain/errors';
import type { Upkeep } from './database';
import { isBusy } from './errors';
import { MIGRATION_TABLE, pendingMigrations } from './migrations';

const LOCK_PATIENCE_MS = 30_000;

/** Waits for another process's lock between tries: SQLite's own wait would stop the event loop. */
export async function whenUnlocked<T>(attempt: () => T | PromiseLike<T>): Promise<T> {
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  for (let pause = 1; ; pause = Math.min(pause * 2, 20)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      await sleep(pause);
    }
  }
}

async function applyMigrations(file: string): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const native = new Sqlite(file, { timeout: 0 });
  const pending = (): ReturnType<typeof pendingMigrations> => {
    const begun = native.prepare(`SELECT 1 FROM sqlite_master WHERE name = '_migrations'`).get();
    const applied = begun ? native.prepare('SELECT "name" FROM "_migrations"').pluck().all() : [];
    return pendingMigrations('sqlite', applied as string[]);
  };
  const apply = native.transaction(() => {
    native.exec(MIGRATION_TABLE);
    // Asked again under the lock, since another process may have been first.
    for (const { name, text } of pending()) {
      native.exec(text);
      native.prepare('INSERT INTO "_migrations" VALUES (?, ?)').run(name, new Date().toISOString());
    }
  });
  try {
    const behind = (await whenUnlocked(pending)).length > 0;
    await whenUnlocked(() => native.pragma('journal_mode = WAL'));
    if (behind) await whenUnlocked(() => apply.immediate());
  } finally {
    native.close();
  }
}

export async function migrateFile(file: string): Promise<void> {
  try {
    await applyMigrations(file);
  } catch (error) {
    if (isWaypostError(error)) throw error;
    throw new WaypostError(
      'failed',
      `Cannot open the database ${file}: ${messageOf(error)}.`,
      'Check the path, its permissions and the free space, or restore a backup.',
      { cause: error },
    );
  }
}

function problemsOf(file: string): string[] {
  // A new connection: one that has searched before checks the search index as it last saw it.
  const connection = new Sqlite(file, { fileMustExist: true });
  const column = (sql: string): string[] => connection.prepare(sql).pluck().all() as string[];
  try {
    const dangling = column('SELECT DISTINCT "table" FROM pragma_foreign_key_check');
    return [
      ...column('PRAGMA integrity_check').filter((result) => result !== 'ok'),
      ...dangling.map((table) => `Rows of ${table} refer to rows that do not exist.`),
    ];
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_CORRUPT')) throw error;
    return [`${file} cannot be read: ${messageOf(error)}.`];
  } finally {
    connection.close();
  }
}

function using<T>(file: string, work: (connection: Sqlite) => T): T {
  const connection = new Sqlite(file, { fileMustExist: true, timeout: 0 });
  try {
    return work(connection);
  } finally {
    connection.close();
  }
}

export function sqliteUpkeep(file: string): Upkeep {
  return {
    problems: () => problemsOf(file),
    // SQLite zeroes what it deletes, but its write-ahead log keeps old pages until it is emptied.
    async eraseOldPages() {
      for (let attempt = 0; attempt < 100; attempt += 1) {
        if (!using(file, (db) => db.pragma('wal_checkpoint(TRUNCATE)', { simple: true })))
          return true;
        await sleep(100);
      }
      return false;
    },
    catchUpIds: async () => {},
    copyToFile: (target) => void using(file, (db) => db.prepare('VACUUM INTO ?').run(target)),
  };
}
