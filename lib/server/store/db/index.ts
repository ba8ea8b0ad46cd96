import { WaypostError } from '@/lib/domain/errors';
import { databaseFile, perProcess, serverConfig } from '../../config';
import type { Database } from './database';
import type { LockedProject } from './event-store';
import { openPostgres } from './postgres';
import type { Db, Tx } from './prisma';
import { openSqlite } from './sqlite';

export { isUnavailable, isUniqueViolation } from './errors';
export type { DialectName } from './migrations';
export type { Database, Db, Tx };
export type { Prisma } from '../../generated/sqlite/client';

const shared = perProcess<{ database?: Database }>('database', () => ({}));

/** `file:<path>` or `postgres://…`. Nothing is opened until the first query. */
export function connect(url: string): Database {
  const file = databaseFile(url);
  return file ? openSqlite(file) : openPostgres(url);
}

/** The database that `DATABASE_URL` names. It is opened and migrated on first use. */
export function database(): Database {
  return (shared.database ??= connect(serverConfig().databaseUrl));
}

export function db(): Db {
  return database().client;
}

/** The condition for one project's rows in raw SQL. It takes the id as its value. */
export function inProject(table?: string): string {
  return `${table ? `${table}.` : ''}"projectId" = ${database().dialect.project}`;
}

/** Applies the migrations now, so that a bad address or a newer database is reported at start-up. */
export function migrate(): Promise<void> {
  return database().migrate();
}

/** Inside, use only `tx`: SQLite has one writer, so a write through `db()` would wait for this. */
export function transaction<T>(work: (tx: Tx) => Promise<T>, timeoutMs?: number): Promise<T> {
  return database().transaction(work, timeoutMs);
}

export function projectIsGone(): WaypostError {
  return new WaypostError('not_found', 'This project no longer exists.');
}

/** Holds off the project's other writers until the transaction ends. */
export async function lockProject(
  tx: Tx,
  projectId: string,
  brief = false,
): Promise<LockedProject> {
  const project = await database().events.lockProject(tx, projectId, brief);
  if (!project) throw projectIsGone();
  return project;
}

/** The next use opens the configured database again. */
export async function closeDatabase(): Promise<void> {
  const open = shared.database;
  shared.database = undefined;
  await open?.close();
}
