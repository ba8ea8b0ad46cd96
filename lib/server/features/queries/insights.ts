// The figures of the Insights page. The database adds rows up, so few records are parsed here.
import { shortcutOf, type Shortcut } from '@/lib/domain/approval-rules';
import { PAUSE_KINDS } from '@/lib/domain/asks';
import type { RunStatus } from '@/lib/domain/model';
import { calendarOf, SLOT_MS, type Calendar, type Period } from '@/lib/domain/periods';
import { recordOf } from '../../store/records/read';
import type { Project } from '../accounts/projects';
import { atMs, countIf, selector, slot, type Select } from './period-rows';
import {
  breakDown,
  spendingBySubject,
  spendingOverTime,
  spentIn,
  unpricedIn,
  type Breakdowns,
  type Spent,
} from './spending';

/** How many stages or gates are listed, the busiest first. */
const TOP = 12;

export interface InsightsQuery {
  period: Period;
  timeZone: string;
  agent?: string;
}

export interface Spread {
  count: number;
  medianMs?: number;
  /** Nine in ten took no longer than this. */
  p90Ms?: number;
}

export interface Tries {
  attempts: number;
  retries: number;
  sentBack: number;
}

export interface Bucket extends Spent {
  day: string;
  runs: Record<RunStatus, number>;
  waits: Spread;
}

export interface Insights {
  buckets: Bucket[];
  durations: (Spread & { stage: string })[];
  retries: (Tries & { stage: string })[];
  gates: { name: string; passed: number; failed: number }[];
  spentBy: Breakdowns;
  /** Models that were used, and have no price. */
  unpriced: string[];
  totals: Spent &
    Tries & {
      runs: Record<RunStatus, number>;
      waits: Spread;
      waitedMs: number;
      stillWaiting: number;
      /** Each yes but those of `--interactive` pauses, by how it was given. */
      approved: Record<'reviewed' | Shortcut, number>;
      gatesPassed: number;
      gatesFailed: number;
    };
}

const sum = <T>(rows: T[], figure: (row: T) => number): number =>
  rows.reduce((total, row) => total + figure(row), 0);

/** As in `stageDurations`: the median lies between the middle two, and the 90th is by nearest rank. */
function spreadOf(times: number[]): Spread {
  const sorted = times.toSorted((a, b) => a - b);
  const { length: count } = sorted;
  const middle = sorted.slice(Math.ceil(count / 2) - 1, Math.floor(count / 2) + 1);
  const medianMs = count > 0 ? sum(middle, (ms) => ms) / middle.length : undefined;
  return { count, medianMs, p90Ms: sorted[Math.ceil((count * 90) / 100) - 1] };
}

const IS_STAGE = `("reason" IS NULL OR "reason" <> 'turn')`;

function stageDurations(select: Select): Promise<Insights['durations']> {
  return select(
    'Attempt',
    `SELECT "stage", count(*) AS "count",
       avg(CASE WHEN "place" * 2 BETWEEN "size" AND "size" + 2 THEN "durationMs" END) AS "medianMs",
       min(CASE WHEN "place" * 10 >= "size" * 9 THEN "durationMs" END) AS "p90Ms"
     FROM (
       SELECT "stage", "durationMs", count(*) OVER (PARTITION BY "stage") AS "size",
         row_number() OVER (PARTITION BY "stage" ORDER BY "durationMs") AS "place"
       FROM $rows AND ${IS_STAGE} AND "status" = 'completed' AND "durationMs" IS NOT NULL
     ) AS "ranked"
     GROUP BY "stage" ORDER BY 2 DESC, 1 LIMIT ${TOP}`,
  );
}

/** A session's steps give no reason, so any later attempt of theirs is a retry. */
function triesByStage(select: Select): Promise<Insights['retries']> {
  return select(
    'Attempt',
    `SELECT "stage", count(*) AS "attempts",
       ${countIf(`"reason" = 'retry' OR ("reason" IS NULL AND "number" > 1)`)} AS "retries",
       ${countIf(`"reason" = 'feedback'`)} AS "sentBack"
     FROM $rows AND ${IS_STAGE} AND "status" <> 'skipped'
     GROUP BY "stage" ORDER BY 3 DESC, 4 DESC, 1`,
  );
}

function gateResults(select: Select): Promise<Insights['gates']> {
  return select(
    'Gate',
    `SELECT "name", ${countIf(`"result" = 'pass'`)} AS "passed",
       ${countIf(`"result" = 'fail'`)} AS "failed"
     FROM $rows GROUP BY "name" ORDER BY count(*) DESC, 1`,
  );
}

type RunRow = { slot: number; status: RunStatus; count: number };
type ApprovalRow = {
  at: number;
  kind: string;
  status: string;
  waitMs: number | null;
  shortcut?: Shortcut;
};

const IS_PAUSE = `"kind" IN (${PAUSE_KINDS.map((kind) => `'${kind}'`).join(', ')})`;

/** Asks are no reviews, and are left out. A bypass waited for nobody, so it has no part in the waits. */
async function approvalRows(select: Select): Promise<ApprovalRow[]> {
  const rows = await select<ApprovalRow & { data: string | null }>(
    'Approval',
    `SELECT ${atMs()} AS "at", "kind", "status", "waitMs",
       CASE WHEN "data" LIKE '%"via":"terminal"%' THEN "data" END AS "data"
     FROM $rows AND ${IS_PAUSE}`,
  );
  return rows.map(({ data, ...row }) => {
    const shortcut = data === null ? undefined : shortcutOf(recordOf('approval', { data }));
    return { ...row, shortcut, waitMs: shortcut === 'bypass' ? null : row.waitMs };
  });
}

/** However long ago they were asked for. */
async function openApprovals(projectId: string, agent?: string): Promise<number> {
  const [row] = await selector(
    projectId,
    undefined,
    agent,
  )<{ count: number }>(
    'Approval',
    `SELECT count(*) AS "count" FROM $rows AND "status" = 'open' AND ${IS_PAUSE}`,
  );
  return row?.count ?? 0;
}

function approvedOf(rows: ApprovalRow[]): Insights['totals']['approved'] {
  const approved = { reviewed: 0, bypass: 0, withoutServer: 0, imported: 0 };
  for (const { kind, status, shortcut } of rows) {
    if (status === 'approved' && kind !== 'interactive') approved[shortcut ?? 'reviewed'] += 1;
  }
  return approved;
}

function runsOf(rows: RunRow[]): Record<RunStatus, number> {
  const runs = { completed: 0, failed: 0, aborted: 0, paused: 0, running: 0 };
  for (const { status, count } of rows) runs[status] += count;
  return runs;
}

const waitsOf = (rows: ApprovalRow[]): number[] => rows.flatMap(({ waitMs }) => waitMs ?? []);

function byBucket<Row>(calendar: Calendar, rows: Row[], timeOf: (row: Row) => number): Row[][] {
  const buckets = calendar.days.map((): Row[] => []);
  for (const row of rows) buckets[calendar.bucketOf(timeOf(row))]?.push(row);
  return buckets;
}

export async function loadInsights(
  { id: projectId, prices }: Pick<Project, 'id' | 'prices'>,
  { period, timeZone, agent }: InsightsQuery,
  now: number = Date.now(),
): Promise<Insights> {
  const calendar = calendarOf(period, timeZone, now);
  const select = selector(projectId, calendar.from, agent);
  const [runs, costs, subjects, approvals, durations, tries, gates, stillWaiting] =
    await Promise.all([
      select<RunRow>(
        'Run',
        `SELECT ${slot()} AS "slot", "status", count(*) AS "count" FROM $rows GROUP BY 1, 2`,
      ),
      spendingOverTime(select),
      spendingBySubject(select),
      approvalRows(select),
      stageDurations(select),
      triesByStage(select),
      gateResults(select),
      openApprovals(projectId, agent),
    ]);

  const runsIn = byBucket(calendar, runs, (row) => row.slot * SLOT_MS);
  const costsIn = byBucket(calendar, costs, (row) => row.slot * SLOT_MS);
  const approvalsIn = byBucket(calendar, approvals, (row) => row.at);
  return {
    buckets: calendar.days.map((day, bucket) => ({
      day,
      runs: runsOf(runsIn[bucket] ?? []),
      waits: spreadOf(waitsOf(approvalsIn[bucket] ?? [])),
      ...spentIn(costsIn[bucket] ?? [], prices),
    })),
    durations,
    retries: tries.filter((row) => row.retries + row.sentBack > 0).slice(0, TOP),
    gates: gates.slice(0, TOP),
    spentBy: await breakDown(projectId, subjects, prices, TOP),
    unpriced: unpricedIn(subjects, prices),
    totals: {
      ...spentIn(subjects, prices),
      runs: runsOf(runs),
      attempts: sum(tries, (row) => row.attempts),
      retries: sum(tries, (row) => row.retries),
      sentBack: sum(tries, (row) => row.sentBack),
      waits: spreadOf(waitsOf(approvals)),
      waitedMs: sum(approvals, (row) => row.waitMs ?? 0),
      stillWaiting,
      approved: approvedOf(approvals),
      gatesPassed: sum(gates, (row) => row.passed),
      gatesFailed: sum(gates, (row) => row.failed),
    },
  };
}
