import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Sqlite } from '@/lib/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { emptyDatabase } from '@/test/support/database';
import { hasPostgres } from '@/test/support/services';
import { databaseFile } from '../../config';
import { MIGRATIONS } from '../../generated/migrations';
import { connect, type Database, type DialectName } from '.';

const MODELS = new URL('../../../../prisma/models/', import.meta.url);

const COLUMN_TYPES: Record<string, Record<DialectName, string>> = {
  String: { sqlite: 'text', postgres: 'text' },
  Int: { sqlite: 'integer', postgres: 'integer' },
  BigInt: { sqlite: 'bigint', postgres: 'bigint' },
  Float: { sqlite: 'real', postgres: 'double precision' },
  Boolean: { sqlite: 'boolean', postgres: 'boolean' },
  DateTime: { sqlite: 'datetime', postgres: 'timestamp without time zone' },
};

/** One line for each column, index and foreign key that the models declare. */
function declaredFacts(dialect: DialectName): string[] {
  const source = readdirSync(MODELS).map((file) => readFileSync(new URL(file, MODELS), 'utf8'));
  const facts = [];
  for (const [, table, body] of source.join('\n').matchAll(/^model (\w+) \{([^]*?)^\}/gm)) {
    for (const [, kind, columns] of body!.matchAll(/^ {2}@@(id|unique|index)\(\[(.*?)\]/gm)) {
      facts.push(`${table} ${kind === 'index' ? 'index' : 'unique'} ${columns}`);
    }
    for (const [, column, type, optional, rest] of body!.matchAll(/^ {2}(\w+) +(\w+)(\??)(.*)/gm)) {
      const [, from, onDelete] = /fields: \[(\w+)\].*onDelete: (\w+)/.exec(rest!) ?? [];
      if (from) facts.push(`${table}.${from} references ${type} ${onDelete!.toLowerCase()}`);
      const sqlType = COLUMN_TYPES[type!]?.[dialect];
      if (sqlType) facts.push(`${table}.${column} ${sqlType} ${optional ? 'null' : 'not null'}`);
      if (/@(id|unique)\b/.test(rest!)) facts.push(`${table} unique ${column}`);
    }
  }
  return facts.sort();
}

const ACTUAL_FACTS: Record<DialectName, string> = {
  sqlite: `
    WITH t AS (SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%')
    SELECT t.name || '.' || c.name || ' ' || lower(c.type) || iif(c."notnull", ' not null', ' null') AS fact
      FROM t, pragma_table_info(t.name) c
    UNION ALL SELECT t.name || ' unique ' || c.name FROM t, pragma_table_info(t.name) c
      WHERE c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk')
    UNION ALL SELECT t.name || iif(i."unique", ' unique ', ' index ')
        || (SELECT group_concat(name, ', ' ORDER BY seqno) FROM pragma_index_info(i.name))
      FROM t, pragma_index_list(t.name) i
    UNION ALL SELECT t.name || '.' || k."from" || ' references ' || k."table" || ' '
        || replace(lower(k.on_delete), ' ', '')
      FROM t, pragma_foreign_key_list(t.name) k`,
  postgres: `
    SELECT table_name || '.' || column_name || ' ' || data_type
        || CASE is_nullable WHEN 'YES' THEN ' null' ELSE ' not null' END AS fact
      FROM information_schema.columns WHERE table_schema = 'public'
    UNION ALL SELECT tablename || CASE WHEN indexdef LIKE 'CREATE UNIQUE%' THEN ' unique ' ELSE ' index ' END
        || replace(substring(indexdef FROM 'btree \\((.*)\\)'), '"', '')
      FROM pg_indexes WHERE schemaname = 'public' AND indexname <> 'SearchIndex'
    UNION ALL SELECT k.table_name || '.' || k.column_name || ' references ' || u.table_name || ' '
        || replace(lower(r.delete_rule), ' ', '')
      FROM information_schema.referential_constraints r
      JOIN information_schema.key_column_usage k USING (constraint_name)
      JOIN information_schema.constraint_column_usage u USING (constraint_name)`,
};

function opened(url: string): Database {
  const database = connect(url);
  onTestFinished(() => database.close());
  return database;
}

async function newUrl(dialect: DialectName): Promise<string> {
  const { url, drop } = await emptyDatabase(dialect);
  onTestFinished(drop);
  return url;
}

for (const dialect of ['sqlite', 'postgres'] as const) {
  describe.skipIf(dialect === 'postgres' && !hasPostgres)(`on ${dialect}`, () => {
    test('replicas that start together migrate once, to exactly what the models declare', async () => {
      const url = await newUrl(dialect);
      const replicas = [opened(url), opened(url), opened(url)];
      await Promise.all(replicas.map((replica) => replica.migrate()));

      const { query } = replicas[0]!;
      expect(await query('SELECT "name" FROM "_migrations" ORDER BY "name"')).toEqual(
        MIGRATIONS[dialect].map(({ name }) => ({ name })),
      );
      const facts = (await query<{ fact: string }>(ACTUAL_FACTS[dialect])).map(({ fact }) => fact);
      expect(facts.filter((fact) => !fact.startsWith('_migrations')).sort()).toEqual(
        declaredFacts(dialect),
      );
    });

    test('a database from a newer version is refused and left as it is', async () => {
      const url = await newUrl(dialect);
      const newer = opened(url);
      await newer.transaction((tx) =>
        tx.$executeRawUnsafe(
          `UPDATE "_migrations" SET "name" = '9999_future' WHERE "name" = '0002_events'`,
        ),
      );

      const older = opened(url);
      await expect(older.migrate()).rejects.toThrow(/newer version.*9999_future/);
      const write = older.client.project.create({ data: { id: 'p', slug: 'p', name: 'p' } });
      await expect(write).rejects.toThrow(/newer version/);
      expect(await newer.client.project.count()).toBe(0);
    });
  });
}

test('both databases have the same migrations', () => {
  const names = (dialect: DialectName) => MIGRATIONS[dialect].map(({ name }) => name);
  expect(names('postgres')).toEqual(names('sqlite'));
});

test('a file that is no database is named, and not overwritten', async () => {
  const url = await newUrl('sqlite');
  const [database, file] = [opened(url), databaseFile(url)!];
  const text = 'Notes, not a database. '.repeat(20);
  writeFileSync(file, text);
  await expect(database.migrate()).rejects.toThrow(`Cannot open the database ${file}`);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('while another connection holds the SQLite file, reads go on and a write waits its turn', async () => {
  const url = await newUrl('sqlite');
  const [database, file] = [opened(url), databaseFile(url)!];
  await database.migrate();
  const other = new Sqlite(file);
  other.exec('BEGIN IMMEDIATE');

  const { project } = database.client;
  const write = Promise.resolve(project.create({ data: { id: 'p', slug: 'p', name: 'p' } }));
  for (let read = 0; read < 5; read += 1) expect(await project.count()).toBe(0);
  other.close();
  await write;
  expect(await project.count()).toBe(1);
});
