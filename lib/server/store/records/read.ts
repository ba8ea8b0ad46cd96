import { WaypostError } from '@/lib/domain/errors';
import type { Kind, Records } from '@/lib/domain/model';
import { id as idSchema } from '@/lib/domain/model/values';
import { oneLine } from '@/lib/domain/text';
import { inGroups } from '../../concurrency';
import { database, inProject, type Tx } from '../db';
import { rowId, streamColumn, TABLES } from './tables';

/** The record in a row of its table. */
export function recordOf<K extends Kind>(kind: K, row: { data: string }): Records[K] {
  try {
    return JSON.parse(row.data) as Records[K];
  } catch (cause) {
    const hint = 'Ask the operator to run: waypost admin rebuild';
    throw new WaypostError('damaged', `A stored ${kind} is damaged.`, hint, { cause });
  }
}

export function recordsOf<K extends Kind>(
  kind: K,
  rows: readonly { data: string }[],
): Records[K][] {
  return rows.map((row) => recordOf(kind, row));
}

/** Those that exist, in no particular order. */
export async function getRecords<K extends Kind>(
  projectId: string,
  kind: K,
  ids: readonly string[],
  tx?: Tx,
): Promise<Records[K][]> {
  const found = await getRecordsOfKinds(projectId, [{ kind, ids }], tx);
  return found.map(({ record }) => record as Records[K]);
}

/** The same for several kinds, in one query. */
export async function getRecordsOfKinds(
  projectId: string,
  wanted: readonly { kind: Kind; ids: readonly string[] }[],
  tx?: Tx,
): Promise<{ kind: Kind; record: Records[Kind] }[]> {
  const some = wanted.filter(({ ids }) => ids.length > 0);
  if (some.length === 0) return [];
  const { query, dialect } = database();
  const selects = some.map(
    ({ kind }) => `SELECT '${kind}' AS "kind", "data" FROM "${TABLES[kind]}"
      WHERE ${inProject()} AND ${dialect.inJsonList('"id"')}`,
  );
  const values = some.flatMap(({ ids }) => [projectId, JSON.stringify(ids.map(rowId))]);
  const rows = await query<{ kind: Kind; data: string }>(selects.join(' UNION ALL '), values, tx);
  return rows.map((row) => ({ kind: row.kind, record: recordOf(row.kind, row) }));
}

export async function getRecord<K extends Kind>(
  projectId: string,
  kind: K,
  id: string,
  tx?: Tx,
): Promise<Records[K] | undefined> {
  return (await getRecords(projectId, kind, [id], tx))[0];
}

/** A run's, task's or handoff's records of one kind, oldest first. */
export async function streamRecords<K extends Kind>(
  projectId: string,
  kind: K,
  stream: string,
): Promise<Records[K][]> {
  if (kind === 'comment') return (await streamComments(projectId, stream)) as Records[K][];
  const rows = await database().query<{ data: string }>(
    `SELECT "data" FROM "${TABLES[kind]}"
     WHERE ${inProject()} AND "${streamColumn(kind)}" = ? ORDER BY "seq"`,
    [projectId, stream],
  );
  const records = recordsOf(kind, rows);
  // A pipeline's stages all come from one event, so they share a `seq`.
  if (kind === 'stage') (records as Records['stage'][]).sort((a, b) => a.index - b.index);
  return records;
}

/** A comment may be 256 KB, and a query's rows are all read without a break. */
const COMMENTS_AT_ONCE = 16;

/** Oldest first: all of a stream's comments, or only the `newest` so many. */
export async function streamComments(
  projectId: string,
  stream: string,
  newest = Infinity,
): Promise<Records['comment'][]> {
  const from = `FROM "${TABLES.comment}" WHERE ${inProject()} AND "stream" = ?`;
  const { query } = database();
  const places = await query<{ seq: number }>(`SELECT DISTINCT "seq" ${from} ORDER BY "seq"`, [
    projectId,
    stream,
  ]);
  const comments: Records['comment'][] = [];
  for (const group of inGroups(places.slice(-newest), COMMENTS_AT_ONCE)) {
    const rows = await query<{ data: string }>(
      `SELECT "data" ${from} AND "seq" + 0 BETWEEN ? AND ? ORDER BY "seq"`,
      [projectId, stream, group[0]?.seq ?? 0, group.at(-1)?.seq ?? 0],
    );
    comments.push(...recordsOf('comment', rows));
  }
  return comments;
}

/** A Prisma filter for the values that begin so. Unlike `startsWith`, it can use an index. */
export function beginningWith(prefix: string): { gte: string; lt: string; startsWith: string } {
  return { gte: prefix, lt: `${prefix}${'z'.repeat(65)}`, startsWith: prefix };
}

/** The record with this id, or with the only id that begins so. Anything else is an error. */
export async function requireRecord<K extends Kind>(
  projectId: string,
  kind: K,
  reference = '',
): Promise<Records[K]> {
  const exact = await getRecord(projectId, kind, reference);
  if (exact) return exact;
  if (await getRecord(projectId, 'tombstone', reference)) {
    throw new WaypostError('gone', `This ${kind} was deleted.`);
  }
  const { gte, lt } = beginningWith(reference);
  const rows = !idSchema.safeParse(reference).success
    ? []
    : await database().query<{ data: string }>(
        `SELECT "data" FROM "${TABLES[kind]}" WHERE ${inProject()} AND "id" >= ? AND "id" < ?
         AND substr("id", 1, ${reference.length}) = ? LIMIT 2`,
        [projectId, gte, lt, reference],
      );
  const [first, second] = recordsOf(kind, rows);
  if (first && !second) return first;
  const shown = oneLine(reference, 70);
  throw second
    ? new WaypostError('ambiguous', `Several ${kind}s begin with ${shown}.`, 'Give the whole id.')
    : new WaypostError(
        'not_found',
        `There is no ${kind} ${shown}.`,
        'Check the id and the project.',
      );
}
