// The days that a list is narrowed to, as its address holds them. They begin at midnight in the
// address's own time zone, so that everyone who opens it sees the same list.
import { isTimeZone } from './periods';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const OFFSET = /^(?:GMT|UTC)([+-])(\d\d):(\d\d)$/;

/** `first` and `last` count days back from today. */
export const DAY_PRESETS = {
  today: { label: 'Today', first: 0, last: 0 },
  yesterday: { label: 'Yesterday', first: 1, last: 1 },
  week: { label: 'Last 7 days', first: 6, last: 0 },
  month: { label: 'Last 30 days', first: 29, last: 0 },
} as const;
export type DayPreset = keyof typeof DAY_PRESETS;
export const DAY_PRESET_NAMES = Object.keys(DAY_PRESETS) as DayPreset[];

export interface Days {
  /** A `DayPreset`. It wins over `from` and `to`. */
  when?: string;
  /** YYYY-MM-DD, both included. */
  from?: string;
  to?: string;
  /** A name such as `Europe/Paris`, or an offset such as `UTC+05:30`. */
  tz?: string;
}

export const presetOf = ({ when }: Days): DayPreset | undefined =>
  DAY_PRESET_NAMES.find((name) => name === when);

export const isBackwards = (days: Days): boolean =>
  !presetOf(days) && (dayOf(days.from) ?? -Infinity) > (dayOf(days.to) ?? Infinity);

/** An unknown zone counts as UTC. */
export const zoneOf = ({ tz }: Days): string =>
  tz && (OFFSET.test(tz) || isTimeZone(tz)) ? tz : 'UTC';

/** The zone that is so many minutes behind UTC, as `Date.getTimezoneOffset` counts them. */
export function zoneBehind(minutes: number): string {
  const clock = new Date(Math.abs(minutes) * MINUTE_MS).toISOString().slice(11, 16);
  return `UTC${minutes > 0 ? '-' : '+'}${clock}`;
}

/** How far ahead of UTC a zone is at an instant. */
function offsetAt(instant: number, timeZone: string): number {
  const name = OFFSET.test(timeZone)
    ? timeZone
    : new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
        .formatToParts(instant)
        .find(({ type }) => type === 'timeZoneName')?.value;
  const [, sign, hours = 0, minutes = 0] = OFFSET.exec(name ?? '') ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** Days since 1970, or nothing for a date that makes no sense. */
function dayOf(date: string | undefined): number | undefined {
  const ms = date && /^[1-8]\d{3}-\d\d-\d\d$/.test(date) ? Date.parse(date) : NaN;
  return Number.isNaN(ms) ? undefined : ms / DAY_MS;
}

function startOf(day: number, zone: string): Date {
  const utc = day * DAY_MS;
  // Twice, since the clocks may change between midnight in UTC and midnight there.
  return new Date(utc - offsetAt(utc - offsetAt(utc, zone), zone));
}

/** When the days begin, and the first moment after them. */
export function spanOf(days: Days, now: number = Date.now()): { from?: Date; to?: Date } {
  const zone = zoneOf(days);
  const preset = presetOf(days);
  const today = Math.floor((now + offsetAt(now, zone)) / DAY_MS);
  const [first, last] = preset
    ? [today - DAY_PRESETS[preset].first, today - DAY_PRESETS[preset].last]
    : [dayOf(days.from), dayOf(days.to)];
  return {
    from: first === undefined ? undefined : startOf(first, zone),
    to: last === undefined ? undefined : startOf(last + 1, zone),
  };
}
