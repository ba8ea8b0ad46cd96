// Sixteen clients push over HTTP. Then the bare driver inserts the very rows that this stored into
// an empty database with the same tables, indexes and durability.
import { setImmediate as nextTick } from 'node:timers/promises';
import { Sqlite } from '@/lib/sqlite';
import pg from 'pg';
import { closeDatabase } from '@/lib/server/store/db';
import { TABLES } from '@/lib/server/store/records/tables';
import { createInstallation, jsonOf } from '../test/support/installation';
import { EVENTS_PER_RUN, finishedRun, onEachEngine, type Engine } from './support/history';
import { QUICK, type Row } from './support/measure';

const CLIENTS = 16;
const WRITTEN = [
  'Event',
  ...Object.values(TABLES),
  'ChangedPath',
  'Spending',
  'BlobReference',
  'SearchEntry',
];

type Stored = Record<string, unknown>;
type Statement = { sql: string; values: unknown[] };

/** Seconds for `clients` of them to work through the items. */
async function timeClients<T>(items: T[], work: (item: T) => unknown, clients = CLIENTS) {
  const queue = items.values();
  const start = performance.now();
  const client = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: clients }, client));
  return (performance.now() - start) / 1000;
}

function bareDriver(url: string) {
  if (url.startsWith('file:')) {
    const sqlite = new Sqlite(url.slice('file:'.length));
    for (const setting of ['synchronous = FULL', 'cache_size = -32000', 'temp_store = MEMORY']) {
      sqlite.pragma(setting);
    }
    const prepared = new Map<string, ReturnType<Sqlite['prepare']>>();
    const waiting: Statement[] = [];
    let committed: Promise<void> | undefined;
    const commit = sqlite.transaction(() => {
      committed = undefined;
      for (const { sql, values } of waiting.splice(0)) {
        if (!prepared.has(sql)) prepared.set(sql, sqlite.prepare(sql));
        prepared.get(sql)!.run(...values);
      }
    });
    return {
      placeholder: () => '?',
      read: async (sql: string) => sqlite.prepare(sql).all() as Stored[],
      // SQLite has one writer, so the clients that are waiting share a commit, as the server's do.
      write(statements: Statement[]) {
        waiting.push(...statements);
        return (committed ??= nextTick().then(() => commit()));
      },
      close: () => sqlite.close(),
    };
  }
  // Values stay text, so that writing them back costs the driver no conversion.
  const types = { getTypeParser: () => (text: string) => text } as any;
  const pool = new pg.Pool({ connectionString: url, max: CLIENTS, types });
  return {
    placeholder: (index: number) => `$${index + 1}`,
    read: async (sql: string) => (await pool.query(sql)).rows as Stored[],
    async write(statements: Statement[]) {
      const client = await pool.connect();
      await client.query('BEGIN');
      for (const { sql, values } of statements) await client.query(sql, values);
      await client.query('COMMIT');
      client.release();
    },
    close: () => pool.end(),
  };
}

/** For each batch, one multi-row INSERT for each table. */
async function storedStatements(url: string, batchOf: Map<unknown, number>, batches: number) {
  const driver = bareDriver(url);
  const statements = Array.from({ length: batches }, (): Statement[] => []);
  for (const table of WRITTEN) {
    const grouped = statements.map((): Stored[] => []);
    for (const row of await driver.read(`SELECT * FROM "${table}"`)) {
      if (table === 'SearchEntry') delete row.id;
      grouped[batchOf.get(row.stream)!]!.push(row);
    }
    grouped.forEach((rows, batch) => {
      if (rows.length === 0) return;
      const columns = Object.keys(rows[0]!);
      let count = 0;
      const tuples = rows.map(() => `(${columns.map(() => driver.placeholder(count++))})`);
      const sql = `INSERT INTO "${table}" (${columns.map((name) => `"${name}"`)}) VALUES ${tuples}`;
      statements[batch]!.push({ sql, values: rows.flatMap((row) => Object.values(row)) });
    });
  }
  await driver.close();
  return statements;
}

async function measure(engine: Engine, batchEvents: number, count: number): Promise<Row> {
  // The first tenth warms both sides up, and is not timed.
  const warmUp = Math.max(CLIENTS, Math.round(count / 10));
  const runsPerBatch = batchEvents / EVENTS_PER_RUN;
  const batchOf = new Map<unknown, number>();
  const bodies = Array.from({ length: warmUp + count }, (_, batch) => {
    const runs = Array.from({ length: runsPerBatch }, (_, i) =>
      finishedRun(batch * runsPerBatch + i),
    );
    for (const [started] of runs) batchOf.set(started!.stream, batch);
    return JSON.stringify({ events: runs.flat() });
  });
  async function eventsPerSecond<T>(batches: T[], work: (batch: T) => unknown) {
    await timeClients(batches.slice(0, warmUp), work);
    return (count * batchEvents) / (await timeClients(batches.slice(warmUp), work));
  }

  const served = await createInstallation(await engine.newUrl());
  const empty = await createInstallation(await engine.newUrl());
  await closeDatabase();
  try {
    const { agent, server } = await served.serve();
    const ours = await eventsPerSecond(bodies, async (body) => {
      const { results } = await jsonOf(agent('/events', body));
      const refused = results.find(({ status }: Stored) => status !== 'accepted');
      if (refused) throw new Error(`An event was refused: ${JSON.stringify(refused)}`);
    });
    await server.kill('SIGTERM');

    const statements = await storedStatements(served.databaseUrl, batchOf, bodies.length);
    const driver = bareDriver(empty.databaseUrl);
    const bare = await eventsPerSecond(statements, (batch) => driver.write(batch));
    await driver.close();

    const target = engine.name === 'PostgreSQL' && batchEvents === 100 ? 0.5 : 0.33;
    const rate = (value: number) => `${Math.round(value).toLocaleString('en-US')} events/s`;
    return {
      work: `Ingest on ${engine.name}, ${CLIENTS} clients, batches of ${batchEvents}`,
      measured: rate(ours),
      beside: `bare driver: ${rate(bare)}`,
      result: `${(ours / bare).toFixed(2)}×`,
      target: `at least ${target}×`,
      met: ours / bare >= target,
    };
  } finally {
    await Promise.all([served.remove(), empty.remove()]);
  }
}

export default () =>
  onEachEngine(async (engine) => [
    await measure(engine, 500, QUICK ? 48 : 320),
    await measure(engine, 100, QUICK ? 160 : 1000),
  ]);
