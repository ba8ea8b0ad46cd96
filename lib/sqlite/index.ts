// A connection to SQLite, for the journal, the locks and the server alike.
import { existsSync } from 'node:fs';
import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { addon } from './addon';

export interface SqliteOptions {
  /** How long to wait for another connection's lock, in milliseconds. */
  timeout?: number;
  readonly?: boolean;
  fileMustExist?: boolean;
}

/** The extended result codes that callers tell apart. Any other goes by its primary code's name. */
const EXTENDED_CODES: Record<number, string> = {
  778: 'SQLITE_IOERR_WRITE',
  787: 'SQLITE_CONSTRAINT_FOREIGNKEY',
  1299: 'SQLITE_CONSTRAINT_NOTNULL',
  1555: 'SQLITE_CONSTRAINT_PRIMARYKEY',
  2067: 'SQLITE_CONSTRAINT_UNIQUE',
  4874: 'SQLITE_IOERR_SHMSIZE',
};

/** The addon gives every failure of SQLite one `code`. This puts SQLite's own there. */
function named(error: unknown): unknown {
  const failure = error as { code?: string; errcode?: number; sqliteCodeName?: string };
  if (failure.code === 'ERR_SQLITE_ERROR')
    failure.code = EXTENDED_CODES[failure.errcode ?? 0] ?? failure.sqliteCodeName ?? 'SQLITE_ERROR';
  return error;
}

function call<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw named(error);
  }
}

/** The addon would end a text at its first NUL, which loses the rest and makes two keys one. */
function bindable(values: readonly unknown[]): never[] {
  return values.map((value) =>
    typeof value === 'string' && value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value,
  ) as never[];
}

export class Statement<Values extends unknown[] = unknown[], Row = unknown> {
  private isPlucked = false;

  constructor(private readonly native: StatementSyncInstance) {}

  /** From now on a row is its first column's value. */
  pluck(): this {
    this.isPlucked = true;
    return this.raw();
  }

  /** From now on a row is a list of values. */
  raw(): this {
    this.native.setReturnArrays(true);
    return this;
  }

  /** From now on integers are read as bigints. Otherwise one above 2^53 is an error. */
  bigInts(): this {
    this.native.setReadBigInts(true);
    return this;
  }

  /** `type` is the declared one, which an expression lacks. */
  columns(): { name: string; type: string | null }[] {
    return this.native.columns();
  }

  run(...values: Values): { changes: number; lastInsertRowid: number | bigint } {
    const { changes, lastInsertRowid } = call(() => this.native.run(...bindable(values)));
    return { changes: Number(changes), lastInsertRowid };
  }

  get(...values: Values): Row | undefined {
    const row = call(() => this.native.get(...bindable(values)));
    return this.isPlucked ? row?.[0] : row;
  }

  all(...values: Values): Row[] {
    const rows = call(() => this.native.all(...bindable(values)));
    return this.isPlucked ? rows.map((row) => row[0]) : rows;
  }

  *iterate(...values: Values): Generator<Row> {
    try {
      for (const row of this.native.iterate(...bindable(values)))
        yield this.isPlucked ? row[0] : row;
    } catch (error) {
      throw named(error);
    }
  }

  /** Frees it now, where the garbage collector or the connection's end would later. */
  close(): void {
    this.native.close();
  }
}

type Work<Args extends unknown[], T> = (...args: Args) => T;

export class Sqlite {
  private readonly native: DatabaseSyncInstance;

  constructor(path: string, options: SqliteOptions = {}) {
    const { timeout = 5000, readonly = false, fileMustExist = false } = options;
    if (fileMustExist && !existsSync(path))
      throw Object.assign(new Error(`There is no database ${path}`), { code: 'SQLITE_CANTOPEN' });
    const { DatabaseSync } = addon();
    this.native = call(() => new DatabaseSync(path, { timeout, readOnly: readonly }));
    // A plain fsync on macOS leaves the data in the drive's cache.
    if (process.platform === 'darwin') this.exec('PRAGMA fullfsync = ON');
  }

  get inTransaction(): boolean {
    return this.native.isOpen && this.native.isTransaction;
  }

  exec(sql: string): this {
    call(() => this.native.exec(sql));
    return this;
  }

  prepare<Values extends unknown[] = unknown[], Row = unknown>(
    sql: string,
  ): Statement<Values, Row> {
    return new Statement(call(() => this.native.prepare(sql)));
  }

  /** Its rows, or with `simple` the first value of the first. */
  pragma(text: string, { simple = false } = {}): unknown {
    const statement = this.prepare(`PRAGMA ${text}`);
    try {
      return simple ? statement.pluck().all()[0] : statement.all();
    } finally {
      statement.close();
    }
  }

  /** `work` as one transaction, or as a savepoint within one. `immediate` takes the write lock first. */
  transaction<Args extends unknown[], T>(
    work: Work<Args, T>,
  ): Work<Args, T> & { immediate: Work<Args, T> } {
    const begunWith =
      (begin: string): Work<Args, T> =>
      (...args) => {
        const isNested = this.inTransaction;
        this.exec(isNested ? 'SAVEPOINT nested' : begin);
        try {
          const result = work(...args);
          this.exec(isNested ? 'RELEASE nested' : 'COMMIT');
          return result;
        } catch (error) {
          // After some failures, such as a full disk, SQLite has rolled back already.
          if (this.inTransaction)
            this.exec(isNested ? 'ROLLBACK TO nested; RELEASE nested' : 'ROLLBACK');
          throw error;
        }
      };
    return Object.assign(begunWith('BEGIN'), { immediate: begunWith('BEGIN IMMEDIATE') });
  }

  close(): void {
    if (this.native.isOpen) call(() => this.native.close());
  }
}
