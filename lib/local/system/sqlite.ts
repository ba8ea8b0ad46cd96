import { codeOf } from '@/lib/domain/errors';
import { Sqlite, type SqliteOptions, type Statement } from '@/lib/sqlite';

export type { Sqlite, Statement };

export function openSqlite(path: string, options: SqliteOptions = {}): Sqlite {
  return new Sqlite(path, options);
}

export function isBusy(error: unknown): boolean {
  return codeOf(error)?.startsWith('SQLITE_BUSY') ?? false;
}
