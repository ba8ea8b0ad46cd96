import { Sqlite } from '@/lib/sqlite';
import { pendingMigrations } from './migrations';

export interface Table {
  name: string;
  /** Types are SQLite's: TEXT, INTEGER, REAL, BOOLEAN or DATETIME. */
  columns: { name: string; type: string }[];
  /** The primary key's columns. */
  key: string[];
  /** Its `id` counts up by itself. */
  serial: boolean;
}

/**
 * Every table that holds data, each after those that it refers to. They are read off the migrations,
 * so a new table is backed up without anyone listing it. Search indexes fill themselves.
 */
export function dataTables(): Table[] {
  const scratch = new Sqlite(':memory:');
  try {
    for (const { text } of pendingMigrations('sqlite', [])) scratch.exec(text);
    const tables = scratch
      .prepare<[], { name: string; sql: string }>(
        `SELECT s.name, s.sql FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name
         WHERE l.type = 'table' AND s.name NOT LIKE 'sqlite_%' ORDER BY s.rowid`,
      )
      .all();
    const columnsOf = scratch.prepare<[string], Table['columns'][number]>(
      'SELECT name, type FROM pragma_table_info(?)',
    );
    const keyOf = scratch.prepare<[string], { name: string }>(
      'SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk',
    );
    return tables.map(({ name, sql }) => ({
      name,
      columns: columnsOf.all(name),
      key: keyOf.all(name).map((column) => column.name),
      serial: sql.includes('AUTOINCREMENT'),
    }));
  } finally {
    scratch.close();
  }
}
