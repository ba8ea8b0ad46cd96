// The history's filters, as its address holds them.
import type { Query } from '@/components/shell/page-props';
import type { RunFilter } from '@/lib/server/features/queries/history';

export const FILTER_KEYS = [
  'live',
  'status',
  'agent',
  'person',
  'branch',
  'task',
  'from',
  'to',
  'path',
  'commit',
  'pullRequest',
] as const;

const DAY_MS = 24 * 60 * 60_000;

/** How far ahead of UTC a zone is at an instant. An unknown zone counts as UTC. */
function offsetAt(instant: number, timeZone: string): number {
  try {
    const text = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(
      instant,
    );
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  } catch {
    return 0;
  }
}

/** When a calendar day, or one some days later, begins in the zone of whoever chose it. */
function startOfDay(date: string | undefined, zone: string, daysLater = 0): Date | undefined {
  const utc =
    date && /^[1-8]\d{3}-\d\d-\d\d$/.test(date) ? Date.parse(date) + daysLater * DAY_MS : NaN;
  if (Number.isNaN(utc)) return undefined;
  // Twice, since the clocks may change between midnight in UTC and midnight there.
  return new Date(utc - offsetAt(utc - offsetAt(utc, zone), zone));
}

export function filterOf(query: Query): RunFilter {
  const {
    status,
    agent,
    person,
    branch,
    task,
    path,
    commit,
    pullRequest,
    cursor,
    tz = 'UTC',
  } = query;
  const [from, to] = [startOfDay(query.from, tz), startOfDay(query.to, tz, 1)];
  const live = query.live === 'true' || undefined;
  return {
    live,
    status,
    agent,
    person,
    branch,
    taskId: task,
    path,
    commit,
    pullRequest,
    cursor,
    from,
    to,
  };
}
