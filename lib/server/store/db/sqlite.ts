// A Prisma client has one connection to SQLite, so a statement of one request would land in the open
// transaction of another. Hence two clients: one reads what is committed, and writers take turns on
// the other.
import { PrismaClient } from '../../generated/sqlite/client';
import { breathe } from '../../threads/breathe';
import type { Database, Dialect } from './database';
import { guarded, once, rawQueries, TRANSACTION_MS, type Db, type Tx } from './prisma';
import { sqliteAdapter } from './sqlite-adapter';
import { sqliteEvents } from './sqlite-events';
import { migrateFile, sqliteUpkeep, whenUnlocked } from './sqlite-file';

const DIALECT: Dialect = {
  project: '?',
  inJsonList: (column) => `${column} IN (SELECT "value" FROM json_each(?))`,
  epochMs: (column) => `CAST(round(unixepoch(${column}, 'subsec') * 1000) AS INTEGER)`,
};

const READER_PRAGMAS = ['cache_size = -32000', 'query_only = ON'];
const WRITER_PRAGMAS = [
  'cache_size = -32000',
  // An acknowledged event must survive a power cut, and deleted content must not linger.
  'synchronous = FULL',
  'secure_delete = ON',
  'journal_size_limit = 67108864',
  'temp_store = MEMORY',
  'busy_timeout = 0',
];

/** Changes nothing, but takes the write lock: a transaction that read first could not wait for it. */
const TAKE_LOCK = 'DELETE FROM "_migrations" WHERE 0';

const isRead = (operation: string): boolean =>
  operation.startsWith('find') || ['count', 'aggregate', 'groupBy'].includes(operation);

/** A model's operation, by the names that a client extension is given. */
function operate(tx: Tx, model: string, operation: string, args: unknown): Promise<unknown> {
  const name = `${model.charAt(0).toLowerCase()}${model.slice(1)}` as 'user';
  return tx[name][operation as 'create'](args as never);
}

export function openSqlite(file: string): Database {
  const open = (): Db => new PrismaClient({ adapter: sqliteAdapter(file) });
  const [reader, bareWriter] = [open(), open()];
  const prepare = once(async () => {
    await migrateFile(file);
    for (const pragma of READER_PRAGMAS) await reader.$queryRawUnsafe(`PRAGMA ${pragma}`);
    for (const pragma of WRITER_PRAGMAS) await bareWriter.$queryRawUnsafe(`PRAGMA ${pragma}`);
  });
  let isClosed = false;
  // Prisma would connect again, without the pragmas.
  const migrate = async (): Promise<void> => {
    // SQLite answers at once, so one request's queries would follow each other without a break.
    await breathe();
    if (isClosed) throw new Error('The database has been closed.');
    return prepare();
  };
  const writer = guarded(bareWriter, migrate);

  let lastTurn = Promise.resolve();
  const transaction: Database['transaction'] = async (work, timeout = TRANSACTION_MS) => {
    await migrate();
    const before = lastTurn;
    let endTurn = (): void => {};
    lastTurn = new Promise((resolve) => (endTurn = resolve));
    await before;
    // Prisma ends a transaction whose time is up, even if its work never returns.
    let hasTurn = true;
    const timer = setTimeout(() => {
      hasTurn = false;
      endTurn();
    }, timeout);
    const locked = async (tx: Tx): ReturnType<typeof work> => {
      await whenUnlocked(() => tx.$executeRawUnsafe(TAKE_LOCK));
      return work(tx);
    };
    try {
      return await writer.$transaction(locked, { timeout, maxWait: TRANSACTION_MS });
    } catch (error) {
      // It leaves one open whose COMMIT has failed, and then no other could begin.
      if (hasTurn) await bareWriter.$executeRawUnsafe('ROLLBACK').catch(() => {});
      throw error;
    } finally {
      clearTimeout(timer);
      endTurn();
    }
  };

  const client = guarded(reader, migrate).$extends({
    query: {
      $allModels: {
        $allOperations: ({ model, operation, args, query }) =>
          isRead(operation)
            ? query(args)
            : transaction((tx) => operate(tx, model, operation, args)),
      },
    },
  }) as unknown as Db;
  const query = rawQueries(reader, migrate);

  return {
    client,
    dialect: DIALECT,
    events: sqliteEvents(query),
    upkeep: sqliteUpkeep(file),
    hasReplicas: false,
    query,
    migrate,
    transaction,
    async close() {
      isClosed = true;
      await lastTurn;
      await Promise.all([reader.$disconnect(), bareWriter.$disconnect()]);
    },
  };
}
