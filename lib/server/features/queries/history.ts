// A project's runs, newest first. Each filter but `personId` has an index that ends in the list's
// order, so a page costs the same however long the history is.
import type { Run } from '@/lib/domain/model';
import {
  activityOf,
  IDLE_AFTER_MS,
  runState,
  type Activity,
  type RunState,
} from '@/lib/domain/presence';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import { isLiveNow } from '@/lib/domain/shown-state';
import { isConversation } from '@/lib/domain/turns';
import { REVIEW_AGENT } from '@/lib/domain/verify/states';
import { database, db, inProject, type Prisma } from '../../store/db';
import { badCursor, positionBefore } from '../../store/records/cursor';
import { beginningWith, recordOf } from '../../store/records/read';
import { runsUnder, storedPath } from './changed-paths';
import { commitEntries, pullRequestEntries } from './shipped';

const FILTER_VALUES = 200;
/** Of the runs that changed a path, or that are live, so many of the newest are listed. */
const RUNS_BY_ID = 900;

/** States that no column holds, since silence decides between them. */
export const STUCK_STATES: RunState[] = ['needs_you', 'lost'];

const isStuck = (status?: string): boolean => STUCK_STATES.some((state) => state === status);

export interface RunFilter {
  /** A run's status, or one of `STUCK_STATES`. */
  status?: string;
  kind?: string;
  /** Only what `isLiveNow`. */
  live?: boolean;
  agent?: string;
  person?: string;
  /** The account behind the run. */
  personId?: string;
  branch?: string;
  taskId?: string;
  /** The id, or its beginning, of a commit that the run began on or that carries its work. */
  commit?: string;
  /** An address, or `#12`. */
  pullRequest?: string;
  /** A file that the run changed, or a folder above one, from the top of the workspace. */
  path?: string;
  from?: Date;
  /** Not included. */
  to?: Date;
  /** An earlier page's `next`. */
  cursor?: string;
  limit?: number;
}

export type ListedRun = Run & { listedAt: string; lastSeenAt?: string; activity?: Activity };

export function listedRun(row: { data: string; at: Date; lastSeenAt: Date | null }): ListedRun {
  const run = {
    ...recordOf('run', row),
    listedAt: row.at.toISOString(),
    lastSeenAt: row.lastSeenAt?.toISOString(),
  };
  return isConversation(run) ? { ...run, activity: activityOf(run) } : run;
}

function olderThan(cursor: string): Prisma.RunWhereInput {
  const [, ms, seq] = /^(\d{1,14})-(\d+)$/.exec(cursor) ?? [];
  if (seq === undefined) throw badCursor();
  const at = new Date(Number(ms));
  return { at: { lte: at }, OR: [{ at: { lt: at } }, { seq: { lt: positionBefore(seq) } }] };
}

async function runsThatChanged(projectId: string, path: string): Promise<string[]> {
  const ofFile = await db().changedPath.findMany({
    where: { projectId, path: storedPath(path) },
    select: { stream: true },
    orderBy: { seq: 'desc' },
    take: RUNS_BY_ID,
  });
  const rows = ofFile.length > 0 ? ofFile : await runsUnder(projectId, path, RUNS_BY_ID);
  const ids = rows.map(({ stream }) => stream);
  // A branch's review only shows what others changed.
  const where = { projectId, id: { in: ids }, agent: REVIEW_AGENT };
  const reviews = (await db().run.findMany({ where, select: COLUMNS })).map(listedRun);
  return ids.filter((id) => !reviews.some((run) => run.review && run.id === id));
}

async function liveRuns(projectId: string): Promise<string[]> {
  const lastSeenAt = { gt: new Date(Date.now() - IDLE_AFTER_MS) };
  const rows = await db().run.findMany({
    where: { projectId, status: { in: OPEN_STATUSES }, lastSeenAt },
    select: COLUMNS,
  });
  const live = rows.map(listedRun).filter((run) => isLiveNow(run));
  return live.slice(-RUNS_BY_ID).map(({ id }) => id);
}

async function stuckRuns(projectId: string, state: string): Promise<string[]> {
  const signal = { in: ['working', ...STUCK_STATES] };
  const rows = await db().run.findMany({ where: { projectId, signal }, select: COLUMNS });
  const stuck = rows
    .sort((a, b) => a.seq - b.seq)
    .map(listedRun)
    .filter((run) => runState(run) === state);
  return stuck.slice(-RUNS_BY_ID).map(({ id }) => id);
}

/** Nothing if it carries no run's work, since a column then answers alone. */
async function runsOfCommit(projectId: string, commit: string): Promise<string[] | undefined> {
  const carriers = await commitEntries(projectId, commit);
  if (carriers.length === 0) return undefined;
  const where = { projectId, commit: beginningWith(commit.toLowerCase()) };
  const based = await db().run.findMany({ where, select: { id: true, seq: true } });
  const newest = based.sort((a, b) => b.seq - a.seq).map(({ id }) => id);
  return [...carriers.map(({ stream }) => stream), ...newest].slice(0, RUNS_BY_ID);
}

async function runsOfPullRequest(projectId: string, text: string): Promise<string[]> {
  const entries = await pullRequestEntries(projectId, text.trim().replace(/^\d+$/, '#$&'));
  return entries.map(({ stream }) => stream);
}

/** The runs that pass the filters which no column holds, if any of those is set. */
async function candidates(
  projectId: string,
  filter: RunFilter,
  ofCommit?: string[],
): Promise<string[] | undefined> {
  const { path, pullRequest, live, status = '' } = filter;
  const [first, ...others] = await Promise.all([
    ...(path ? [runsThatChanged(projectId, path)] : []),
    ...(ofCommit ? [ofCommit] : []),
    ...(pullRequest ? [runsOfPullRequest(projectId, pullRequest)] : []),
    ...(live ? [liveRuns(projectId)] : []),
    ...(isStuck(status) ? [stuckRuns(projectId, status)] : []),
  ]);
  return first?.filter((id) => others.every((ids) => ids.includes(id)));
}

function conditions(projectId: string, filter: RunFilter): Prisma.RunWhereInput {
  const { status, kind, agent, person, branch, taskId, commit, from, to, cursor } = filter;
  return {
    projectId,
    status: isStuck(status) ? undefined : status,
    kind,
    agent,
    person,
    data: filter.personId && { contains: `"personId":${JSON.stringify(filter.personId)}` },
    branch,
    taskId,
    commit: commit ? beginningWith(commit.toLowerCase()) : undefined,
    at: from || to ? { gte: from, lt: to } : undefined,
    AND: cursor ? olderThan(cursor) : undefined,
  };
}

type RunRow = { data: string; at: Date; seq: number; lastSeenAt: Date | null };
const COLUMNS = { data: true, at: true, seq: true, lastSeenAt: true } as const;

/** Sorted here: asked for an order, SQLite would walk the whole history to find these few. */
async function newestAmong(
  ids: string[],
  where: Prisma.RunWhereInput,
  count: number,
): Promise<RunRow[]> {
  const newestFirst = (a: { at: Date; seq: number }, b: typeof a): number =>
    b.at.getTime() - a.at.getTime() || b.seq - a.seq;
  const rows = await db().run.findMany({ where: { ...where, id: { in: ids } }, select: COLUMNS });
  return rows.sort(newestFirst).slice(0, count);
}

export async function listRuns(
  projectId: string,
  filter: RunFilter = {},
): Promise<{ runs: ListedRun[]; next?: string }> {
  const { limit = 50 } = filter;
  const ofCommit = filter.commit ? await runsOfCommit(projectId, filter.commit) : undefined;
  const ids = await candidates(projectId, filter, ofCommit);
  const where = conditions(projectId, ofCommit ? { ...filter, commit: undefined } : filter);
  const rows = ids
    ? await newestAmong(ids, where, limit + 1)
    : await db().run.findMany({
        where,
        select: COLUMNS,
        orderBy: [{ at: 'desc' }, { seq: 'desc' }],
        take: limit + 1,
      });
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const runs = rows.slice(0, limit).map(listedRun);
  return last ? { runs, next: `${last.at.getTime()}-${last.seq}` } : { runs };
}

/** Hops along the column's index from one value to the next, where DISTINCT would read every run. */
async function distinct(projectId: string, column: 'agent' | 'person'): Promise<string[]> {
  const least = `SELECT min("${column}") FROM "Run" WHERE ${inProject()}`;
  const rows = await database().query<{ value: string }>(
    `WITH RECURSIVE hop("value", "count") AS (
       SELECT (${least}), 1
       UNION ALL
       SELECT (${least} AND "${column}" > hop."value"), "count" + 1 FROM hop
       WHERE hop."value" IS NOT NULL AND "count" < ${FILTER_VALUES})
     SELECT "value" FROM hop WHERE "value" IS NOT NULL`,
    [projectId, projectId],
  );
  return rows.map(({ value }) => value);
}

/** What the history's filters offer. Branches come and go, so only those of recent runs. */
export async function runFilterValues(
  projectId: string,
): Promise<{ agents: string[]; people: string[]; branches: string[] }> {
  const [agents, people, branches] = await Promise.all([
    distinct(projectId, 'agent'),
    distinct(projectId, 'person'),
    database().query<{ branch: string }>(
      `SELECT DISTINCT "branch" FROM (
         SELECT "branch" FROM "Run" WHERE ${inProject()}
         ORDER BY "at" DESC, "seq" DESC LIMIT ${FILTER_VALUES}) AS recent
       WHERE "branch" IS NOT NULL ORDER BY "branch"`,
      [projectId],
    ),
  ]);
  return { agents, people, branches: branches.map(({ branch }) => branch) };
}
