// Writes a projection into the tables that are derived from events.
import type { Kind } from '@/lib/domain/model';
import { ownChangesOf, pathsIn } from '@/lib/domain/own-changes';
import { inGroups } from '../concurrency';
import { database, inProject, type Tx } from '../store/db';
import type { Cell, Rows } from '../store/db/event-store';
import { recordsOf } from '../store/records/read';
import { KINDS, rowId, streamColumn, TABLES } from '../store/records/tables';
import { COLUMNS, indexedPath, listTime } from './columns';
import type { Projection } from './projection';
import { searchRows } from './search-entries';
import { spendingRows } from './spending-rows';

/** Set when a row is made, and kept from then on. */
const FIXED = ['projectId', 'id', 'stream', 'seq', 'at'];

function recordRows<K extends Kind>(projectId: string, projection: Projection, kind: K): Rows {
  const rows = projection.changes(kind).map(({ record, arrival }) => ({
    projectId,
    id: rowId(record.id),
    stream: record.stream,
    seq: record.seq,
    data: JSON.stringify(record),
    ...COLUMNS[kind](record, arrival),
  }));
  const changing = Object.keys(rows[0] ?? {}).filter((column) => !FIXED.includes(column));
  const conflict = {
    key: ['projectId', 'id'],
    update: changing.filter((column) => column !== 'lastSeenAt'),
    updateIfSet: changing.filter((column) => column === 'lastSeenAt'),
  };
  return { table: TABLES[kind], rows, conflict };
}

function changedPathRows(projectId: string, projection: Projection): Rows {
  const rows = new Map<string, Record<string, Cell>>();
  for (const { record, arrival } of projection.changes('checkpoint')) {
    const { id: checkpointId, stream, seq, kind } = record;
    // A `start` checkpoint holds what others did while the run was not working.
    if (kind === 'start' || projection.stored.peek('checkpoint', checkpointId)) continue;
    const at = listTime(record.at, arrival.first);
    for (const { status, ...change } of ownChangesOf(record)?.changes ?? []) {
      for (const name of change.oldPath ? [change.oldPath, change.path] : [change.path]) {
        const path = indexedPath(name);
        rows.set(`${stream}/${path}`, { projectId, stream, path, status, checkpointId, seq, at });
      }
    }
  }
  const key = ['projectId', 'stream', 'path'];
  const update = ['status', 'checkpointId', 'seq', 'at'];
  return { table: 'ChangedPath', rows: [...rows.values()], conflict: { key, update } };
}

function inheritedPathRows(projectId: string, projection: Projection): Rows {
  const rows = projection
    .changes('checkpoint')
    .flatMap(({ record: { stream, seq, footing } }) =>
      pathsIn(footing?.base).map((path) => ({ projectId, stream, path: indexedPath(path), seq })),
    );
  const key = ['projectId', 'stream', 'path'];
  return { table: 'InheritedPath', rows, conflict: { key, update: [] } };
}

function blobReferenceRows(projectId: string, projection: Projection): Rows {
  const rows = [
    ...projection
      .all('artifact')
      .map(({ stream, blob }) => ({ projectId, stream, hash: blob, kind: 'artifact' })),
    ...projection
      .all('checkpoint')
      .flatMap(({ stream, listing, baseListing }) =>
        [listing, baseListing].flatMap((hash) =>
          hash ? [{ projectId, stream, hash, kind: 'listing' }] : [],
        ),
      ),
  ];
  const key = ['projectId', 'stream', 'hash', 'kind'];
  return { table: 'BlobReference', rows, conflict: { key, update: [] } };
}

/** After the rows are written. A listing stays for as long as another checkpoint of its run has it. */
export async function releaseThinned(
  tx: Tx,
  projectId: string,
  projection: Projection,
): Promise<void> {
  const thinned = projection.all('checkpoint').filter((checkpoint) => checkpoint.thinned);
  for (const stream of new Set(thinned.map((checkpoint) => checkpoint.stream))) {
    const inRun = { projectId, stream };
    const rows = await tx.checkpoint.findMany({ where: { ...inRun, listing: { not: null } } });
    const used = new Set(
      recordsOf('checkpoint', rows).flatMap(({ listing, baseListing }) => [listing, baseListing]),
    );
    const where = { ...inRun, kind: 'listing' };
    const unused = (await tx.blobReference.findMany({ where })).filter(
      ({ hash }) => !used.has(hash),
    );
    for (const group of inGroups(unused)) {
      const hash = { in: group.map((reference) => reference.hash) };
      await tx.blobReference.deleteMany({ where: { ...where, hash } });
    }
  }
}

/** Deletes what was derived from these streams, or from the whole project. */
export async function deleteDerived(
  tx: Tx,
  projectId: string,
  streams?: readonly string[],
): Promise<void> {
  const { query, dialect } = database();
  const tables = [
    ...KINDS.map((kind) => [TABLES[kind], streamColumn(kind)]),
    ...['ChangedPath', 'InheritedPath', 'Spending', 'BlobReference', 'SearchEntry'].map((table) => [
      table,
      'stream',
    ]),
  ];
  for (const [table, column] of tables) {
    const only = streams ? `AND ${dialect.inJsonList(`"${column}"`)}` : '';
    const values = streams ? [projectId, JSON.stringify(streams)] : [projectId];
    await query(`DELETE FROM "${table}" WHERE ${inProject()} ${only}`, values, tx);
  }
}

/** A generator, so that the driver can write one table while the next is being made. */
export function* derivedRows(projectId: string, projection: Projection): Generator<Rows> {
  for (const kind of KINDS) yield recordRows(projectId, projection, kind);
  yield changedPathRows(projectId, projection);
  yield inheritedPathRows(projectId, projection);
  yield spendingRows(projectId, projection);
  yield blobReferenceRows(projectId, projection);
  yield searchRows(projectId, projection);
}
