import { setImmediate } from 'node:timers/promises';
import { mapConcurrently } from '../../concurrency';
import { objectStore } from '../../store/blobs/objects';
import { lockStorage } from '../../store/blobs/quota';
import { database, db, lockProject, transaction } from '../../store/db';
import { dataTables, type Table } from '../../store/db/schema';
import { audit, type Author } from '../audit/record';
import { collectionIsHeld } from '../maintenance/turns';
import { noteDeletion } from './deletions';

const ROWS_AT_ONCE = 1000;
const OBJECTS_AT_ONCE = 500;

/** Every writer takes one of the two locks and then finds no project, so nothing comes after this. */
export async function deleteProject(projectId: string, by: Author): Promise<void> {
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    await lockStorage(tx, projectId);
    const { slug, name, memberships, tokens } = await tx.project.findUniqueOrThrow({
      where: { id: projectId },
      include: { memberships: true, tokens: true },
    });
    await audit(tx, projectId, by, 'project.deleted', `Deleted the project ${name}`);
    const traces = { members: memberships.map(({ userId }) => userId) };
    const live = tokens.filter(({ revokedAt }) => !revokedAt);
    await noteDeletion(tx, { id: projectId, kind: 'project', slug, traces }, live);
    // What would otherwise still be sent, or open a later project of this slug.
    await tx.delivery.deleteMany({ where: { projectId } });
    await tx.reminder.deleteMany({ where: { projectId } });
    await tx.notificationTarget.deleteMany({ where: { projectId } });
    await tx.deviceCode.deleteMany({ where: { project: slug } });
    await tx.project.delete({ where: { id: projectId } });
  });
}

async function deleteRows(
  { name, key }: Table,
  projectId: string,
  signal?: AbortSignal,
): Promise<void> {
  const columns = key.map((column) => `"${column}"`).join(', ');
  const sql = `DELETE FROM "${name}" WHERE (${columns}) IN (
    SELECT ${columns} FROM "${name}" WHERE "projectId" = ? LIMIT ${ROWS_AT_ONCE}) RETURNING 1 AS "one"`;
  for (let count = ROWS_AT_ONCE; count === ROWS_AT_ONCE; await setImmediate()) {
    signal?.throwIfAborted();
    count = (await transaction((tx) => database().query(sql, [projectId], tx))).length;
  }
}

/** By name and not by row, so that what a crashed upload left goes too. */
async function deleteObjects(projectId: string, signal?: AbortSignal): Promise<void> {
  const store = objectStore();
  const keys: string[] = [];
  const remove = (): Promise<unknown> =>
    mapConcurrently(keys.splice(0), (key) => store.remove(key));
  for await (const { key } of store.list(`${projectId}/`)) {
    signal?.throwIfAborted();
    if (keys.push(key) >= OBJECTS_AT_ONCE) await remove();
  }
  await remove();
  await store.removeFolder?.(`${projectId}/`);
}

/** False if the files must wait for a backup, which may have begun before the deletion. */
export async function sweepProject(projectId: string, signal?: AbortSignal): Promise<boolean> {
  for (const table of dataTables()) {
    const isOwn = table.columns.some(({ name }) => name === 'projectId');
    if (isOwn && table.name !== 'AuditEntry') await deleteRows(table, projectId, signal);
  }
  if (await collectionIsHeld(db())) return false;
  await deleteObjects(projectId, signal);
  return true;
}

export interface DeletedProject {
  id: string;
  slug: string;
  deletedAt: string;
}

/** Newest first. */
export async function listDeletedProjects(): Promise<DeletedProject[]> {
  const rows = await db().deletion.findMany({
    where: { kind: 'project' },
    orderBy: { at: 'desc' },
  });
  return rows.map(({ id, slug, at }) => ({ id, slug: slug ?? '', deletedAt: at.toISOString() }));
}
