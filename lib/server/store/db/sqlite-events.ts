import { inGroups } from '../../concurrency';
import { breathe } from '../../threads/breathe';
import { allOf, idsOf, onConflict, quoted, RECENT_ENTRIES } from './event-store';
import type { Cell, EventStore, LockedProject, Rows, TermQuery } from './event-store';
import type { Query, Tx } from './prisma';

/** As Prisma's adapter stores a time. */
const stored = (cell: Cell = null): Cell =>
  cell instanceof Date ? cell.toISOString().replace('Z', '+00:00') : cell;

/** The rows travel as one JSON value: Prisma spends longer on each value than SQLite on each row. */
async function insertRows(tx: Tx, { table, rows, conflict }: Rows): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]);
  await tx.$executeRawUnsafe(
    `INSERT INTO "${table}" (${quoted(columns)})
     SELECT ${columns.map((_, index) => `"value" ->> ${index}`).join(', ')} FROM jsonb_each(?)
     WHERE true ${onConflict(table, conflict)}`,
    JSON.stringify(rows.map((row) => columns.map((column) => stored(row[column])))),
  );
}

// FTS5 streams whole words newest first, but for a beginning it first reads every entry that has
// it. So the newest entries with the whole words are checked for the beginning one by one. That
// settles the search unless those words are common and the beginning is rare among them.
async function newestMatches(
  query: Query,
  terms: TermQuery,
  before: number,
  limit: number,
): Promise<number[]> {
  const newest = (count: number): string =>
    `SELECT "rowid" AS "id" FROM "SearchIndex" WHERE "SearchIndex" MATCH ? AND "rowid" < ${before}
     ORDER BY "rowid" DESC LIMIT ${count}`;
  const match = (some: TermQuery): string => allOf(some, '"', ' AND ', ' OR ', '*');
  if (terms.prefix) {
    const words = match({ ...terms, prefix: undefined });
    const found = await query<{ id: number }>(
      `SELECT "id" FROM (${newest(RECENT_ENTRIES)}) AS recent
       WHERE (SELECT instr("terms", ?) FROM "SearchEntry" WHERE "id" = recent."id") > 0
       ORDER BY "id" DESC LIMIT ${limit}`,
      [words, ` ${terms.prefix}`],
    );
    if (found.length === limit) return idsOf(found);
    const unread = await query(`${newest(1)} OFFSET ${RECENT_ENTRIES}`, [words]);
    if (unread.length === 0) return idsOf(found);
  }
  return idsOf(await query(newest(limit), [match(terms)]));
}

export function sqliteEvents(query: Query): EventStore {
  return {
    groupEvents: 8000,
    writesBlock: true,
    // A transaction holds the whole file from its start, and the lock ends with the process.
    async lockProject(tx, projectId) {
      const sql =
        'SELECT "seq", "approvalRules", "sharePrompts", "shareCommands" FROM "Project" WHERE "id" = ?';
      return (await query<LockedProject>(sql, [projectId], tx))[0];
    },
    async writeRows(tx, tables) {
      for (const table of tables) {
        for (const rows of inGroups(table.rows)) {
          // A statement holds the server's thread until it is done.
          await breathe();
          await insertRows(tx, { ...table, rows });
        }
      }
    },
    newestMatches: (...args) => newestMatches(query, ...args),
  };
}
