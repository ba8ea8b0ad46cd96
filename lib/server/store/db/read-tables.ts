// Reads whole tables as they stood at one moment, while others go on writing.
import { Sqlite } from '@/lib/sqlite';
import pg from 'pg';
import { databaseFile } from '../../config';
import type { Cell } from './event-store';
import { connectPostgres } from './postgres-connect';
import type { Table } from './schema';

export type Row = Record<string, Cell>;

export interface Snapshot {
  /** In the same form from either database. */
  rows(table: Table): AsyncIterable<Row>;
  close(): Promise<void>;
}

/** An event can be 4 MB. */
const FETCH_ROWS = 100;

function selectAll({ name, columns }: Table): string {
  return `SELECT ${columns.map((column) => `"${column.name}"`).join(', ')} FROM "${name}"`;
}

/** Both databases keep times in UTC, and neither always says so. */
function parseTime(text: string): Date {
  const iso = text.replace(' ', 'T');
  return new Date(/(Z|[+-]\d\d:\d\d)$/.test(iso) ? iso : `${iso}Z`);
}

function normalise({ columns }: Table, row: Row): Row {
  for (const { name, type } of columns) {
    const value = row[name];
    if (value === null) continue;
    if (type === 'BOOLEAN') row[name] = Boolean(value);
    else if (type === 'DATETIME') row[name] = parseTime(String(value));
    else if (type !== 'TEXT') row[name] = Number(value);
  }
  return row;
}

function sqliteSnapshot(file: string): Snapshot {
  const connection = new Sqlite(file, { fileMustExist: true });
  connection.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
  return {
    async *rows(table) {
      for (const row of connection.prepare<[], Row>(selectAll(table)).iterate()) {
        yield normalise(table, row);
      }
    },
    close: async () => void connection.close(),
  };
}

async function postgresSnapshot(url: string): Promise<Snapshot> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.TIMESTAMP, String);
  const { client } = await connectPostgres(url, { types });
  await client.query(
    `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL DateStyle = ISO; SELECT 1`,
  );
  return {
    async *rows(table) {
      await client.query(`DECLARE "rows" NO SCROLL CURSOR FOR ${selectAll(table)}`);
      for (let more = true; more;) {
        const { rows } = await client.query<Row>(`FETCH ${FETCH_ROWS} FROM "rows"`);
        for (const row of rows) yield normalise(table, row);
        more = rows.length === FETCH_ROWS;
      }
      await client.query('CLOSE "rows"');
    },
    close: () => client.end(),
  };
}

export async function withSnapshot<T>(
  url: string,
  work: (snapshot: Snapshot) => Promise<T>,
): Promise<T> {
  const file = databaseFile(url);
  const snapshot = file ? sqliteSnapshot(file) : await postgresSnapshot(url);
  try {
    return await work(snapshot);
  } finally {
    await snapshot.close();
  }
}
