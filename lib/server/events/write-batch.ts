import { isCommentChange } from '@/lib/domain/comment-changes';
import type { LedgerReader, WaypostEvent } from '@/lib/domain/model';
import { database, inProject, type Tx } from '../store/db';
import type { Rows } from '../store/db/event-store';
import type { Batch } from './batch';
import { forgetOldWords } from './old-words';
import { deleteDerived, derivedRows, releaseThinned } from './write-records';

export interface Committed {
  projectId: string;
  events: readonly WaypostEvent[];
  /** The records after the events. */
  ledger: LedgerReader;
}

function* rowsOf(projectId: string, { appended, ledger, now }: Batch): Generator<Rows> {
  const rows = [...appended.values()]
    .filter(({ event }) => event.type === 'subject.deleted' || !ledger.purged.has(event.stream))
    .map(({ event: { seq, id, stream, type, superseded = false }, json }) => ({
      projectId,
      seq,
      id,
      stream,
      type,
      superseded,
      receivedAt: now,
      chars: json.length,
      data: json,
    }));
  yield { table: 'Event', rows };
  yield* derivedRows(projectId, ledger);
}

async function writeEvents(tx: Tx, projectId: string, batch: Batch): Promise<void> {
  const { query, events, dialect } = database();
  const purged = [...batch.ledger.purged];
  if (purged.length > 0) {
    for (const table of ['Event', 'ViewedFile']) {
      await query(
        `DELETE FROM "${table}" WHERE ${inProject()} AND ${dialect.inJsonList('"stream"')}`,
        [projectId, JSON.stringify(purged)],
        tx,
      );
    }
    await deleteDerived(tx, projectId, purged);
  }
  // In turn: SQLite rolls back by itself on a full disk, and would then commit the other alone.
  await events.writeRows(tx, rowsOf(projectId, batch));
  for (const { event } of batch.appended.values()) {
    if (isCommentChange(event) && !event.superseded) await forgetOldWords(tx, projectId, event);
  }
  await releaseThinned(tx, projectId, batch.ledger);
  await query('UPDATE "Project" SET "seq" = ? WHERE "id" = ?', [batch.seq, projectId], tx);
}

/** A sign of life from a run is also one from the holder of the task that it works on. */
async function writeLastSeen(tx: Tx, projectId: string, batch: Batch): Promise<void> {
  const { query, dialect } = database();
  const { now, seenRuns, ledger } = batch;
  if (seenRuns.size > 0) {
    await query(
      `UPDATE "Run" SET "lastSeenAt" = ? WHERE ${inProject()} AND ${dialect.inJsonList('"id"')}`,
      [now, projectId, JSON.stringify([...seenRuns])],
      tx,
    );
  }
  const onTasks = ledger
    .changes('run')
    .filter(({ record, arrival }) => record.taskId && arrival.seen);
  const runIds = [...seenRuns, ...onTasks.map(({ record }) => record.id)];
  if (runIds.length === 0) return;
  await query(
    `UPDATE "Task" SET "lastSeenAt" = ? WHERE ${inProject()} AND "id" IN (
       SELECT t."id" FROM "Run" r
       JOIN "Task" t ON t."projectId" = r."projectId" AND t."id" = r."taskId"
       WHERE ${inProject('r')} AND ${dialect.inJsonList('r."id"')}
         AND (t."holder" = r."agent" OR t."holderOwner" = r."owner"))`,
    [now, projectId, projectId, JSON.stringify(runIds)],
    tx,
  );
}

export async function writeBatch(tx: Tx, projectId: string, batch: Batch): Promise<Committed> {
  if (batch.appended.size > 0) await writeEvents(tx, projectId, batch);
  await writeLastSeen(tx, projectId, batch);

  const events = [...batch.appended.values()]
    .map(({ event }) => event)
    .filter(({ superseded }) => !superseded);
  // The audit log names what was deleted, so it must still be able to read it.
  const ledger: LedgerReader = {
    get: (kind, id) => batch.ledger.get(kind, id) ?? batch.ledger.departed.get(kind, id),
  };
  return { projectId, events, ledger };
}
