import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { codeOf, isWaypostError, messageOf, WaypostError } from '@/lib/domain/errors';
import { PrismaClient } from '../../generated/postgres/client';
import type { Database, Dialect } from './database';
import { MIGRATION_TABLE, pendingMigrations } from './migrations';
import { connectPostgres, enterSchema, type Connection } from './postgres-connect';
import { postgresEvents } from './postgres-events';
import { guarded, once, rawQueries, TRANSACTION_MS, type Db } from './prisma';

const POOL_SIZE = 10;
/** The number is arbitrary, and the same in every version. */
const MIGRATION_LOCK = 'SELECT pg_advisory_xact_lock(43104310)';

const DIALECT: Dialect = {
  // This keeps the id from the planner, which then plans for a project of average size. It takes one
  // that is newer than its statistics for empty, and would read all its rows for each lookup.
  project: '(SELECT ?::text)',
  inJsonList: (column) => `${column} = ANY (ARRAY(SELECT json_array_elements_text(?::json)))`,
  epochMs: (column) => `CAST(extract(epoch FROM ${column}) * 1000 AS BIGINT)`,
};

/** One transaction, so that a replica that waited for the lock finds all of it done or none. */
async function applyMigrations({ client, schema }: Connection): Promise<void> {
  await client.query('BEGIN');
  await client.query(MIGRATION_LOCK);
  // IF NOT EXISTS would need the right to create schemas even where this one exists.
  const found = await client.query('SELECT 1 FROM pg_namespace WHERE nspname = $1', [schema]);
  if (found.rowCount === 0) await client.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`);
  await client.query(MIGRATION_TABLE);
  const { rows } = await client.query<{ name: string }>('SELECT "name" FROM "_migrations"');
  const applied = rows.map(({ name }) => name);
  for (const { name, text } of pendingMigrations('postgres', applied)) {
    await client.query(text);
    const values = [name, new Date().toISOString()];
    await client.query('INSERT INTO "_migrations" VALUES ($1, $2)', values);
  }
  await client.query('COMMIT');
}

async function connectAndMigrate(url: string): Promise<Omit<Connection, 'client'>> {
  const connection = await connectPostgres(url);
  try {
    await applyMigrations(connection);
    return connection;
  } catch (error) {
    if (isWaypostError(error)) throw error;
    throw new WaypostError(
      'failed',
      `Cannot migrate the PostgreSQL database: ${messageOf(error) || codeOf(error)}.`,
      `Check that its user may create tables in the schema ${connection.schema}, or name another with ?schema=.`,
      { cause: error },
    );
  } finally {
    await connection.client.end();
  }
}

export function openPostgres(url: string): Database {
  // The first connection finds out how to connect and where the tables are. Every query waits for it.
  const found = { schema: '' };
  const pool = new pg.Pool({
    max: POOL_SIZE,
    onConnect: (client) => enterSchema(client, found.schema),
    // Bulk writes send a statement before the last one is answered.
    pipeline: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    allowExitOnIdle: true,
  });
  // When the database restarts, whoever was using a connection gets the error and the pool opens
  // new ones. Without these listeners the error would also end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  const migrate = once(async () => {
    const { config, schema } = await connectAndMigrate(url);
    Object.assign(pool.options, config);
    found.schema = schema;
  });
  const client = guarded(
    new PrismaClient({ adapter: new PrismaPg(pool, found) }) as unknown as Db,
    migrate,
  );
  const query = rawQueries(client, migrate);
  return {
    client,
    dialect: DIALECT,
    events: postgresEvents(query),
    upkeep: {
      // PostgreSQL has tools of its own for these two.
      problems: () => [],
      eraseOldPages: async () => false,
      async catchUpIds(tx, { name, serial }) {
        const sequence = `pg_get_serial_sequence('"${name}"', 'id')`;
        if (serial) await query(`SELECT setval(${sequence}, max("id")) FROM "${name}"`, [], tx);
      },
    },
    hasReplicas: true,
    query,
    migrate,
    async transaction(work, timeout = TRANSACTION_MS) {
      await migrate();
      return client.$transaction(work, { timeout, maxWait: TRANSACTION_MS });
    },
    async close() {
      await client.$disconnect();
      await pool.end();
    },
  };
}
