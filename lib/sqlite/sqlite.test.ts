import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { Sqlite } from '.';

const folder = mkdtempSync(join(tmpdir(), 'waypost-sqlite-'));
afterAll(() => rmSync(folder, { recursive: true }));

const notes = (path = ':memory:'): Sqlite =>
  new Sqlite(path).exec('CREATE TABLE notes (text TEXT NOT NULL UNIQUE)');
const add = (db: Sqlite, text: unknown) => db.prepare('INSERT INTO notes VALUES (?)').run(text);
const texts = (db: Sqlite) => db.prepare('SELECT text FROM notes').pluck().all();
const failure = (code: string) => expect.objectContaining({ code });

test('a failed transaction leaves nothing, and a failed inner one leaves the outer', () => {
  const db = notes();
  const twice = db.transaction((text: string) => [add(db, text), add(db, text)]);
  expect(() => twice('a')).toThrow(failure('SQLITE_CONSTRAINT_UNIQUE'));
  db.transaction(() => {
    add(db, 'b');
    expect(() => twice('c')).toThrow();
    expect(db.inTransaction).toBe(true);
  }).immediate();
  expect([texts(db), db.inTransaction]).toEqual([['b'], false]);
});

test('a text keeps what follows a NUL', () => {
  const db = notes();
  for (const text of ['a', 'a\0b']) add(db, text);
  expect(texts(db)).toEqual(['a', 'a\ufffdb']);
});

test("failures carry SQLite's own codes", () => {
  const path = join(folder, 'codes.db');
  const db = notes(path);
  const reader = new Sqlite(path, { readonly: true, timeout: 0 });
  expect(() => add(reader, 'a')).toThrow(failure('SQLITE_READONLY'));
  db.pragma('max_page_count = 4');
  const fill = db.transaction(() => add(db, 'x'.repeat(100_000)));
  expect(fill).toThrow(failure('SQLITE_FULL'));
  db.exec('BEGIN EXCLUSIVE');
  expect(() => texts(reader)).toThrow(failure('SQLITE_BUSY'));
  expect(() => reader.exec('PRAGMA schema_version')).toThrow(failure('SQLITE_BUSY'));

  const other = join(folder, 'other.db');
  expect(() => new Sqlite(other, { fileMustExist: true })).toThrow(failure('SQLITE_CANTOPEN'));
  expect(() => new Sqlite(join(other, 'x.db'))).toThrow(failure('SQLITE_CANTOPEN'));
  writeFileSync(other, 'These are words, and no database.'.repeat(10));
  expect(() => new Sqlite(other).pragma('user_version')).toThrow(failure('SQLITE_NOTADB'));
});

test('closing lets go of the file at once, even in the middle of a read', () => {
  const own = mkdtempSync(join(folder, 'close-'));
  const db = notes(join(own, 'notes.db'));
  expect(db.pragma('journal_mode = WAL', { simple: true })).toBe('wal');
  for (const text of ['a', 'b']) add(db, text);
  expect(db.prepare('SELECT text FROM notes').iterate().next().value).toEqual({ text: 'a' });
  db.close();
  db.close();
  expect(readdirSync(own)).toEqual(['notes.db']);
});

test("on macOS a commit asks for the drive's own cache to be flushed", () => {
  expect(notes().pragma('fullfsync', { simple: true })).toBe(Number(process.platform === 'darwin'));
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  const db = notes();
  platform.mockRestore();
  expect(db.pragma('fullfsync', { simple: true })).toBe(1);
});
