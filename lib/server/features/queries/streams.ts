// Which streams a workspace takes: the present ones when it starts, and an older one by its name.
import { setImmediate as nextTick } from 'node:timers/promises';
import { PAUSE_KINDS } from '@/lib/domain/asks';
import { LOOKED_BACK, REFUSING } from '@/lib/domain/concerns/refused';
import type { Records } from '@/lib/domain/model';
import { id as idSchema } from '@/lib/domain/model/values';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import { CLOSED_TASK_STATUSES, OPEN_TASK_STATUSES } from '@/lib/domain/tasks';
import type { Nameable, PresentResponse } from '@/lib/protocol/sync';
import { feedPosition } from '../../events/feed';
import { database, db, inProject, type Prisma } from '../../store/db';
import { beginningWith, recordsOf } from '../../store/records/read';
import { TABLES } from '../../store/records/tables';

const RECENT_RUNS = 100;
/** Of closed tasks, handoffs, failed runs and sessions that nobody ended, which all pile up. */
const RECENT = 50;
/** Enough to tell that a prefix is ambiguous, and to show how. */
const MATCHES = 10;
const ROWS_AT_ONCE = 2000;
const IDS_AT_ONCE = 500;

const NEWEST = [{ at: 'desc' }, { seq: 'desc' }] as const;
const OF_TASK = { stream: true, taskId: true } as const;

interface Found {
  stream: string;
  taskId?: string | null;
  runId?: string | null;
}

const streamsOf = (rows: Found[]): string[] => [
  ...new Set(
    rows.flatMap(({ stream, taskId, runId }) => [stream, taskId ?? [], runId ?? []].flat()),
  ),
];

/** The runs and handoffs of tasks. */
async function workOn(projectId: string, taskIds: string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (let start = 0; start < taskIds.length; start += IDS_AT_ONCE) {
    const where = { projectId, taskId: { in: taskIds.slice(start, start + IDS_AT_ONCE) } };
    found.push(...(await db().run.findMany({ where, select: OF_TASK })));
    found.push(...(await db().handoff.findMany({ where, select: OF_TASK })));
  }
  return found;
}

/** All that is unfinished, and a fixed amount of what is not. */
export async function presentStreams(projectId: string): Promise<PresentResponse> {
  // Read first: whatever changes while the lists are made comes after this cursor.
  const position = await feedPosition(projectId);
  const select = { stream: true } as const;
  const runs = (where: Prisma.RunWhereInput, take?: number): Promise<(Found & { at: Date })[]> =>
    db().run.findMany({
      where: { projectId, ...where },
      select: { ...OF_TASK, at: true },
      ...(take && { orderBy: [...NEWEST], take }),
    });
  const newest = (status: string, take?: number) =>
    ({ where: { projectId, status }, select, orderBy: { seq: 'desc' }, take }) as const;
  const handoffs = (automatic: boolean): Promise<Found[]> =>
    db().handoff.findMany({
      where: { projectId, automatic },
      select: OF_TASK,
      orderBy: [...NEWEST],
      take: RECENT,
    });

  const recentRuns = await runs({}, RECENT_RUNS);
  const recent = await Promise.all([
    ...CLOSED_TASK_STATUSES.map((status) => db().task.findMany(newest(status, RECENT))),
    handoffs(false),
    handoffs(true),
  ]);
  if (recentRuns.length < RECENT_RUNS && recent.every(({ length }) => length < RECENT))
    return { ...position, whole: true, streams: [] };

  const where = { projectId, status: { in: [...OPEN_TASK_STATUSES] } };
  const openTasks = await db().task.findMany({ where, select });
  const others = await Promise.all([
    workOn(projectId, streamsOf(openTasks)),
    runs({ watched: true, status: { in: OPEN_STATUSES } }),
    runs({ status: 'running' }, RECENT),
    runs({ status: 'failed' }, RECENT),
    db().approval.findMany(newest('open')),
    // A new approval is compared with the work that people lately said no to.
    runs({ status: 'aborted' }, LOOKED_BACK),
    ...REFUSING.map((status) =>
      db().approval.findMany({
        ...newest(status, LOOKED_BACK),
        where: { projectId, status, kind: { in: [...PAUSE_KINDS] } },
      }),
    ),
    db().lesson.findMany({ where: { projectId }, select }),
  ]);
  return {
    ...position,
    whole: false,
    streams: streamsOf([recentRuns, openTasks, ...recent, ...others].flat()),
    runsAfter: recentRuns[RECENT_RUNS - 1]?.at.toISOString(),
  };
}

/** What else people call a record by. No column holds these. */
const IS_CALLED: { [K in Nameable]: (record: Records[K], name: string) => boolean } = {
  run: (run, name) => run.name === name,
  task: (task, name) => task.ref === name,
  handoff: (handoff, name) => handoff.path === name,
  checkpoint: ({ snapshot }, name) => !!snapshot?.id.startsWith(name.toLowerCase()),
};

/** Reads the table a slice at a time, since SQLite answers nobody else during a query. */
async function called<K extends Nameable>(
  projectId: string,
  kind: K,
  name: string,
): Promise<Records[K][]> {
  if (kind === 'checkpoint' && !/^[0-9a-f]{4,40}$/i.test(name)) return [];
  const { query } = database();
  const text = kind === 'checkpoint' ? `"${name.toLowerCase()}` : JSON.stringify(name);
  const pattern = `%${text.replace(/[\\%]/g, '_')}%`;
  const rest = `FROM "${TABLES[kind]}" WHERE ${inProject()} AND "id" > ?`;
  let found: Records[K][] = [];
  for (let after: string | undefined = ''; after !== undefined; await nextTick()) {
    const [last]: { id: string }[] = await query(
      `SELECT "id" ${rest} ORDER BY "id" LIMIT 1 OFFSET ${ROWS_AT_ONCE}`,
      [projectId, after],
    );
    const rows = await query<{ data: string }>(
      `SELECT "data" ${rest} ${last ? 'AND "id" <= ?' : ''} AND "data" LIKE ?`,
      [projectId, after, ...(last ? [last.id] : []), pattern],
    );
    found = [...found, ...recordsOf(kind, rows).filter((record) => IS_CALLED[kind](record, name))]
      .sort((a, b) => b.seq - a.seq)
      .slice(0, MATCHES);
    after = last?.id;
  }
  return found;
}

async function beginning<K extends Nameable>(
  projectId: string,
  kind: K,
  prefix: string,
): Promise<Records[K][]> {
  if (!idSchema.safeParse(prefix).success) return [];
  const { gte, lt } = beginningWith(prefix);
  const rows = await database().query<{ data: string }>(
    `SELECT "data" FROM "${TABLES[kind]}" WHERE ${inProject()} AND "id" >= ? AND "id" < ?
     AND substr("id", 1, ${prefix.length}) = ? LIMIT ${MATCHES}`,
    [projectId, gte, lt, prefix],
  );
  return recordsOf(kind, rows);
}

/** The streams of whatever a reference could mean, with the tasks, runs and handoffs that go with them. */
export async function namedStreams(
  projectId: string,
  { name, of: kinds }: { name: string; of: Nameable[] },
): Promise<{ streams: string[] }> {
  const each = async (find: typeof beginning, text: string): Promise<Found[]> =>
    (await Promise.all([...new Set(kinds)].map((kind) => find(projectId, kind, text)))).flat();
  const found = await each(beginning, name.toLowerCase());
  if (found.length === 0 || name.length < 8) found.push(...(await each(called, name)));
  const ids = streamsOf(found);
  const where = { projectId, runId: { in: ids } };
  const handoffs = await db().handoff.findMany({ where, select: OF_TASK });
  return { streams: streamsOf([...found, ...handoffs, ...(await workOn(projectId, ids))]) };
}
