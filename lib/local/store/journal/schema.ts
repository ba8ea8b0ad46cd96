import { codeOf, WaypostError } from '@/lib/domain/errors';
import { isBusy, openSqlite, type Sqlite } from '../../system/sqlite';

const BUSY_TIMEOUT_MS = 60_000;

/** Applied in order; `user_version` counts those done. A released entry never changes. */
const MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  INSERT INTO meta VALUES ('id', json_quote(lower(hex(randomblob(16)))));

  CREATE TABLE events (
    pos INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    stream TEXT NOT NULL,
    own INTEGER NOT NULL,
    state TEXT NOT NULL,
    seq INTEGER,
    reason TEXT,
    body TEXT NOT NULL
  );
  CREATE INDEX events_by_stream ON events (stream, seq);
  CREATE INDEX events_unsent ON events (state, pos) WHERE state <> 'sent';

  CREATE TABLE records (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    stream TEXT NOT NULL,
    seq INTEGER NOT NULL,
    time INTEGER NOT NULL,
    key TEXT,
    parent TEXT,
    status TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, id)
  );
  CREATE INDEX records_by_stream ON records (stream, kind, seq);
  CREATE INDEX records_by_time ON records (kind, time, seq);
  CREATE INDEX records_by_key ON records (kind, key, stream, seq) WHERE key IS NOT NULL;
  CREATE INDEX records_by_parent ON records (kind, parent, status) WHERE parent IS NOT NULL;
  CREATE INDEX records_by_status ON records (kind, status, stream) WHERE status IS NOT NULL;

  CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    stream TEXT NOT NULL,
    kind TEXT NOT NULL,
    problem TEXT,
    body TEXT NOT NULL
  );

  CREATE TABLE forgotten (stream TEXT PRIMARY KEY) WITHOUT ROWID;
  `,
];

const versionOf = (db: Sqlite): number => db.pragma('user_version', { simple: true }) as number;

function migrate(db: Sqlite, path: string): void {
  const version = versionOf(db);
  if (version > MIGRATIONS.length) {
    throw new WaypostError(
      'conflict',
      `The journal ${path} was written by a newer Waypost.`,
      'Upgrade Waypost. The journal is unchanged.',
    );
  }
  if (version === MIGRATIONS.length) return;
  // Switching to WAL ignores the busy timeout when several processes create the file at once.
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      db.pragma('journal_mode = WAL');
      break;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
    }
  }
  db.transaction(() => {
    for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}

export function openJournalDatabase(path: string): Sqlite {
  const db = openSqlite(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    migrate(db, path);
    // FULL: what a command has reported as saved survives a power cut.
    db.exec('PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000');
    return db;
  } catch (error) {
    db.close();
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? '')) throw error;
    throw new WaypostError(
      'damaged',
      `The journal ${path} is damaged.`,
      'Move the file aside. Snapshots work without it, and `waypost sync` brings back what the server has.',
      { cause: error },
    );
  }
}
