import type { Comment, Handoff, Run, Task, TaskStatus, WaypostEvent } from '@/lib/domain/model';
import type { SeenRun } from '@/lib/domain/presence';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import { changesOfTask, type TaskChange } from '@/lib/domain/evolve/task-history';
import { lastContact, TASK_CHANGES } from '@/lib/domain/tasks';
import { db } from '../../store/db';
import { positionBefore } from '../../store/records/cursor';
import {
  beginningWith,
  getRecord,
  getRecords,
  recordOf,
  recordsOf,
  streamComments,
} from '../../store/records/read';
import { seenRun } from './runs';

/** A task with the last sign of its claim's holder, by the server's clock. */
export type SeenTask = Task & { lastSeenAt?: string };

export const PAGE_SIZE = 50;
const TIMELINE_SIZE = 200;
const SCANNED_AT_ONCE = 500;

function seenTask(row: { data: string; lastSeenAt: Date | null }): SeenTask {
  const task = recordOf('task', row);
  return { ...task, lastSeenAt: lastContact(task, [row.lastSeenAt?.toISOString()]) };
}

/** The arguments for a page of a table, newest first, and one row more to tell if it goes on. */
export function pageQuery(cursor: string | undefined): {
  seq: { lt: number };
  orderBy: { seq: 'desc' };
  take: number;
} {
  return { seq: { lt: positionBefore(cursor) }, orderBy: { seq: 'desc' }, take: PAGE_SIZE + 1 };
}

export function pageOf<Row extends { seq: number }>(rows: Row[]): { rows: Row[]; next?: string } {
  const last = rows.length > PAGE_SIZE ? rows[PAGE_SIZE - 1] : undefined;
  return { rows: rows.slice(0, PAGE_SIZE), next: last && String(last.seq) };
}

/** The one row that a full id, or its first eight or more characters, means. */
export async function findByReference<Row extends { id: string }>(
  reference: string,
  find: (id: ReturnType<typeof beginningWith>) => Promise<Row[]>,
): Promise<Row | undefined> {
  const rows = /^[\w-]{8,64}$/.test(reference) ? await find(beginningWith(reference)) : [];
  return rows.length === 1 ? rows[0] : rows.find(({ id }) => id === reference);
}

export interface TaskFilter {
  statuses?: readonly TaskStatus[];
  /** A holder, or the person whose agent that is. Null asks for the tasks that nobody holds. */
  holder?: string | null;
  /** All of them are in its title, description or reference. */
  words?: string;
}

function matches({ claim, title, body, ref }: Task, { holder, words = '' }: TaskFilter): boolean {
  if (holder === null ? claim : holder && claim?.holder !== holder && claim?.account !== holder)
    return false;
  const text = [title, body, ref].join(' ').toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** Words and accounts have no column, so tasks are read in batches until a page is full. */
async function findTasks(
  projectId: string,
  filter: TaskFilter,
  cursor?: string,
): Promise<SeenTask[]> {
  const { statuses, holder, words } = filter;
  const { seq, orderBy, take: wanted } = pageQuery(cursor);
  const take = holder === undefined && !words ? wanted : SCANNED_AT_ONCE;
  const status = statuses && { in: [...statuses] };
  const found: SeenTask[] = [];
  for (let { lt } = seq; found.length < wanted;) {
    const rows = await db().task.findMany({
      where: { projectId, status, seq: { lt } },
      orderBy,
      take,
    });
    found.push(...rows.map(seenTask).filter((task) => matches(task, filter)));
    if (rows.length < take) break;
    lt = rows.at(-1)?.seq ?? 0;
  }
  return found;
}

export async function listTasks(
  projectId: string,
  { cursor, ...filter }: TaskFilter & { cursor?: string },
): Promise<{ tasks: (SeenTask & { note?: Comment })[]; next?: string }> {
  const { rows: tasks, next } = pageOf(await findTasks(projectId, filter, cursor));
  const noteIds = tasks.flatMap(({ lastNoteId }) => lastNoteId ?? []);
  const notes = await getRecords(projectId, 'comment', noteIds);
  return {
    tasks: tasks.map((task) => ({ ...task, note: notes.find(({ id }) => id === task.lastNoteId) })),
    next,
  };
}

export async function findTask(
  projectId: string,
  reference: string,
): Promise<SeenTask | undefined> {
  const row = await findByReference(reference, (id) =>
    db().task.findMany({ where: { projectId, id }, orderBy: { id: 'asc' }, take: 2 }),
  );
  return row && seenTask(row);
}

export interface TaskHistory {
  note?: Comment;
  changes: TaskChange[];
  /** Oldest first. Only the newest ones, unless all were asked for. */
  comments: Comment[];
  runs: SeenRun[];
  handoffs: Handoff[];
}

export async function loadTaskHistory(
  projectId: string,
  task: Task,
  { all = false } = {},
): Promise<TaskHistory> {
  const newest = { orderBy: { seq: 'desc' }, take: all ? undefined : TIMELINE_SIZE } as const;
  const where = { projectId, taskId: task.id };
  const [note, events, comments, runs, handoffs] = await Promise.all([
    task.lastNoteId ? getRecord(projectId, 'comment', task.lastNoteId) : undefined,
    db().event.findMany({
      where: { projectId, stream: task.id, type: { in: TASK_CHANGES }, superseded: false },
      orderBy: { seq: 'asc' },
    }),
    streamComments(projectId, task.id, newest.take),
    db().run.findMany({ where, ...newest }),
    db().handoff.findMany({ where: { ...where, automatic: false }, ...newest }),
  ]);
  return {
    note,
    changes: changesOfTask(events.map(({ data }) => JSON.parse(data) as WaypostEvent)),
    comments,
    runs: runs.map(seenRun).reverse(),
    handoffs: recordsOf('handoff', handoffs).reverse(),
  };
}

export async function openRunOfTask(projectId: string, taskId: string): Promise<Run | undefined> {
  const row = await db().run.findFirst({
    where: { projectId, taskId, imported: false, status: { in: OPEN_STATUSES } },
    orderBy: { updatedAt: 'desc' },
  });
  return row ? recordOf('run', row) : undefined;
}

/** The names that have held a task lately, to offer in a filter or when one is reassigned. */
export async function recentHolders(projectId: string): Promise<string[]> {
  const rows = await db().task.findMany({
    where: { projectId },
    select: { holder: true },
    orderBy: { seq: 'desc' },
    take: TIMELINE_SIZE,
  });
  return [...new Set(rows.flatMap(({ holder }) => holder ?? []))];
}
