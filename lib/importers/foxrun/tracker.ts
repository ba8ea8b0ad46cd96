// A foxrun database as rows. Column sets and orders differ between installs, so all is read by name.
import { copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '@/lib/domain/collections';
import { openSqlite } from '@/lib/local/system/sqlite';
import type { Plain } from '../shared';

/** Every table's rows, by the table's name in lower case. */
export type Tracker = Map<string, Plain[]>;

/** Reads a copy: merely opening a database in WAL mode would write files beside it. */
export function readTracker(
  file: string,
  onDamage: (table: string, error: unknown) => void,
): Tracker {
  const folder = mkdtempSync(join(tmpdir(), 'waypost-import-'));
  try {
    for (const suffix of ['-wal', '-journal', '']) {
      if (existsSync(file + suffix)) copyFileSync(file + suffix, join(folder, `copy.db${suffix}`));
    }
    const db = openSqlite(join(folder, 'copy.db'));
    try {
      const names = db
        .prepare(`SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`)
        .pluck()
        .all() as string[];
      const tracker: Tracker = new Map();
      for (const name of names) {
        const rows: Plain[] = [];
        tracker.set(name.toLowerCase(), rows);
        try {
          const select = db.prepare(`SELECT * FROM "${name.replaceAll('"', '""')}"`).bigInts();
          for (const row of select.iterate()) rows.push(readable(row as Plain));
        } catch (error) {
          onDamage(name, error);
        }
      }
      return tracker;
    } finally {
      db.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function plainValue(value: unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'bigint' ? Number(value) : value;
}

function readable(row: Plain): Plain {
  const set = Object.entries(row).filter(([, value]) => value !== null);
  return Object.fromEntries(set.map(([key, value]) => [key.toLowerCase(), plainValue(value)]));
}

/** Rows by what they are about, as `<subject_type>:<subject_id>`. */
export function bySubject(rows: Plain[] = []): Map<string, Plain[]> {
  return groupBy(
    rows,
    (row) => `${String(row.subject_type).toLowerCase()}:${String(row.subject_id)}`,
  );
}
