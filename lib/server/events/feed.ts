// The changes feed: events for workspaces, and a summary of them for open pages.
import { WaypostError } from '@/lib/domain/errors';
import { LIMITS } from '@/lib/domain/model/limits';
import type { ChangesResponse } from '@/lib/protocol/sync';
import { database, inProject } from '../store/db';
import { storedEvent, type EventRow } from '../store/records/tables';
import { pagesTurn } from './turnstile';
import { changesBetween, nextChange, positionsOf } from './watch';
import type { Change, Position, WaitOptions } from './watch';

const SUMMARY_LENGTH = 500;
/** What a conversation writes every few seconds. Its own watcher has these already. */
const REPORTS = /^(attempt\.(told|metered)|checkpoint\.(saved|shared)|run\.signalled)$/;

export interface FeedQuery {
  after: number;
  limit: number;
  stream?: string;
  streams?: string[];
  logs: boolean;
  reports?: boolean;
}

export interface ChangeSummary extends Position {
  changed: Change[];
  /** The list is not whole: anything may have changed. */
  more: boolean;
}

/** Where the project's history ends now. */
export async function feedPosition(projectId: string): Promise<Position> {
  const position = (await positionsOf([projectId])).get(projectId);
  if (!position) throw new WaypostError('not_found', 'This project no longer exists.');
  return position;
}

/** From a sender that has not heard of a restore, new work would arrive before what it follows. */
export async function requireGeneration(projectId: string, known?: string): Promise<void> {
  if (known === undefined || known === (await feedPosition(projectId)).generation) return;
  const message = 'This server was restored from a backup since you last read it.';
  throw new WaypostError('conflict', message, 'Read its changes from the start, then send again.');
}

/** The first of these events that fit in one request's worth of memory, and always at least one. */
export function fitting<T extends { chars: number }>(events: readonly T[]): T[] {
  let total = 0;
  return events.filter(({ chars }, index) => (total += chars) <= LIMITS.bodyBytes || index === 0);
}

async function readEvents(
  projectId: string,
  { after, limit, stream, streams, logs }: FeedQuery,
): Promise<ChangesResponse> {
  // Read first: every event up to this position has committed, so the cursor skips none.
  const head = await feedPosition(projectId);
  const nothing = { ...head, events: [], more: false };
  if (after >= head.cursor) return nothing;

  const { query, dialect } = database();
  const [only, value] = stream
    ? ['"stream" = ?', stream]
    : streams
      ? [dialect.inJsonList('"stream"'), JSON.stringify(streams)]
      : [];
  // With streams, the `+ 0` stops SQLite from taking the index of the whole project instead.
  const range = only ? `${only} AND "seq" + 0 <= ?` : '"seq" <= ?';
  const order = only && !stream ? '"seq" + 0' : '"seq"';
  const select = <Row>(columns: string, upTo: number): Promise<Row[]> =>
    query(
      `SELECT ${columns} FROM "Event" WHERE ${inProject()} AND "seq" > ? AND ${range}
       ${logs ? '' : `AND "type" <> 'log.appended'`} ORDER BY ${order} LIMIT ${limit + 1}`,
      [projectId, after, ...(only ? [value] : []), upTo],
    );
  const sizes = await select<{ seq: number; chars: number }>('"seq", "chars"', head.cursor);
  const page = fitting(sizes.slice(0, limit));
  const last = page.at(-1)?.seq;
  if (last === undefined) return nothing;
  const rows = await select<EventRow>('"seq", "superseded", "data"', last);
  const more = page.length < sizes.length;
  return { ...head, events: rows.map(storedEvent), cursor: more ? last : head.cursor, more };
}

/** The events after a cursor. While there are none, it waits for as long as it may. */
export async function waitForEvents(
  projectId: string,
  query: FeedQuery,
  { timeoutMs, signal }: WaitOptions,
): Promise<ChangesResponse> {
  const deadline = Date.now() + timeoutMs;
  const wants = ({ stream, type }: Change): boolean =>
    (query.stream === undefined || stream === query.stream) &&
    (query.streams?.includes(stream) ?? true) &&
    (query.logs || type !== 'log.appended') &&
    (query.reports !== false || !REPORTS.test(type));

  let page = await readEvents(projectId, query);
  const { generation } = page;
  // A cursor beyond the end comes from before a restore, which its sender must hear of at once.
  if (query.after > page.cursor) return page;
  while (page.events.length === 0 && page.generation === generation) {
    const options = { timeoutMs: deadline - Date.now(), signal };
    const { changed, cursor } = await nextChange(projectId, page, wants, options);
    if (!changed) return { ...page, cursor };
    page = await readEvents(projectId, { ...query, after: cursor });
  }
  return page;
}

/** Which streams have changed after a cursor, without the events themselves. */
export async function waitForChanges(
  projectId: string,
  after: number,
  options: WaitOptions,
): Promise<ChangeSummary> {
  const before = await feedPosition(projectId);
  if (before.cursor === after) {
    const { changed } = await nextChange(projectId, before, () => true, options);
    if (!changed) return { ...before, changed: [], more: false };
  }
  await pagesTurn(options);
  const head = await feedPosition(projectId);
  const continues = head.generation === before.generation && head.cursor >= after;
  const changes = continues ? await changesBetween(projectId, after, head.cursor) : undefined;
  const changed = (changes ?? [])
    .slice(0, SUMMARY_LENGTH)
    .map(({ stream, type }) => ({ stream, type }));
  return { ...head, changed, more: !changes || changes.length > changed.length };
}
