import type { Comment, Handoff, Lesson, Run, Task } from '@/lib/domain/model';
import { oldestFirst } from '@/lib/domain/order';
import { db, type Prisma } from '../../store/db';
import { getRecord, recordOf, recordsOf, streamRecords } from '../../store/records/read';
import { findByReference, pageOf, pageQuery } from './tasks';

const FILTERS = {
  written: { automatic: false },
  waiting: { OR: [{ waiting: true }, { needsAnswer: true }] },
  automatic: { automatic: true },
} satisfies Record<string, Prisma.HandoffWhereInput>;

export type HandoffFilter = keyof typeof FILTERS;

export async function listHandoffs(
  projectId: string,
  { filter, cursor }: { filter: HandoffFilter; cursor?: string },
): Promise<{ handoffs: Handoff[]; next?: string }> {
  const { seq, ...order } = pageQuery(cursor);
  const where = { projectId, seq, ...FILTERS[filter] };
  const { rows, next } = pageOf(await db().handoff.findMany({ where, ...order }));
  return { handoffs: recordsOf('handoff', rows), next };
}

export async function listLessons(
  projectId: string,
  { status, cursor }: { status?: Lesson['status']; cursor?: string },
): Promise<{ lessons: Lesson[]; next?: string }> {
  const { seq, ...order } = pageQuery(cursor);
  const { rows, next } = pageOf(
    await db().lesson.findMany({ where: { projectId, seq, status }, ...order }),
  );
  return { lessons: recordsOf('lesson', rows), next };
}

export async function findLesson(
  projectId: string,
  reference: string,
): Promise<Lesson | undefined> {
  const row = await findByReference(reference, (id) =>
    db().lesson.findMany({ where: { projectId, id }, orderBy: { id: 'asc' }, take: 2 }),
  );
  return row && recordOf('lesson', row);
}

export async function countWaiting(
  projectId: string,
): Promise<{ handoffs: number; lessons: number }> {
  const [handoffs, lessons] = await Promise.all([
    db().handoff.count({ where: { projectId, ...FILTERS.waiting } }),
    db().lesson.count({ where: { projectId, status: 'proposed', imported: false } }),
  ]);
  return { handoffs, lessons };
}

export async function findHandoff(
  projectId: string,
  reference: string,
): Promise<Handoff | undefined> {
  const row = await findByReference(reference, (id) =>
    db().handoff.findMany({ where: { projectId, id }, orderBy: { id: 'asc' }, take: 2 }),
  );
  return row && recordOf('handoff', row);
}

export async function loadHandoffContext(
  projectId: string,
  { id, runId, taskId }: Handoff,
): Promise<{ run?: Run; task?: Task; comments: Comment[]; lessons: Lesson[] }> {
  const [run, task, comments, lessons] = await Promise.all([
    runId ? getRecord(projectId, 'run', runId) : undefined,
    taskId ? getRecord(projectId, 'task', taskId) : undefined,
    streamRecords(projectId, 'comment', id),
    db().lesson.findMany({ where: { projectId, handoffId: id }, orderBy: { seq: 'asc' } }),
  ]);
  return { run, task, comments: oldestFirst(comments), lessons: recordsOf('lesson', lessons) };
}
