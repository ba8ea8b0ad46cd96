// The journal's side of sync: what is still to send, and taking in what the server says.
import { isDeepStrictEqual } from 'node:util';
import {
  changedId,
  isCommentChange,
  rewritten,
  type CommentChange,
} from '@/lib/domain/comment-changes';
import { evolve } from '@/lib/domain/evolve';
import type { Run, WaypostEvent } from '@/lib/domain/model';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import { isAskedAgain } from '@/lib/domain/resending';
import type { PushResult, StoredEvent } from '@/lib/protocol/sync';
import { inState, type EventState } from './event-state';
import { COUNTS, type RecordStore } from './records';
import { parseStored, type Tables } from './tables';
import type { UploadQueue } from './upload-queue';
import type { LocalWords } from './words';

export interface Refused {
  id: string;
  type: string;
  stream: string;
  state: EventState;
  reason: string;
}

const PENDING = inState('pending');
const EXPECTED_KEY = 'sync.expected';
const MOST_EXPECTED = 100;
const REFUSED = `state <> 'sent' AND state IN ('superseded', 'rejected', 'unsupported', 'waiting') AND own`;

interface Held {
  state: EventState;
  stream: string;
  own: number;
  body: string;
}

/**
 * One id may stand for two events, and then the server's is the real one: a decision whose answer
 * was lost is recorded twice, and after a restore anyone can use a lost event's id. The server has
 * ours with secrets redacted, and one that was passed on with another origin.
 */
function isSameEvent({ own, stream, body }: Held, event: Omit<StoredEvent, 'seq'>): boolean {
  const held = parseStored<WaypostEvent>(body);
  if (held?.at !== event.at || held.type !== event.type || stream !== event.stream) return false;
  return own === 1 || isDeepStrictEqual(held.data, event.data);
}

export class Outbox {
  constructor(
    private readonly tables: Tables,
    private readonly records: RecordStore,
    private readonly words: LocalWords,
    private readonly uploads: UploadQueue,
  ) {}

  /** The oldest unsent events, up to a count and about a size. */
  nextBatch(maxEvents: number, maxBytes: number): WaypostEvent[] {
    const rows = this.tables.all<{ pos: number; id: string; bytes: number }>(
      `SELECT pos, id, octet_length(body) AS bytes FROM events WHERE ${PENDING} ORDER BY pos LIMIT ?`,
      maxEvents,
    );
    const batch: WaypostEvent[] = [];
    let bytes = 0;
    for (const { pos, id, bytes: size } of rows) {
      if (batch.length > 0 && (bytes += size) > maxBytes) break;
      if (batch.length === 0) bytes = size;
      const row = this.tables.one<{ body: string }>('SELECT body FROM events WHERE pos = ?', pos);
      const event = row && parseStored<WaypostEvent>(row.body);
      if (event) batch.push(event);
      else this.mark(id, 'rejected', undefined, 'Its stored text is damaged.');
    }
    return batch.length === 0 && rows.length > 0 ? this.nextBatch(maxEvents, maxBytes) : batch;
  }

  hasPending(): boolean {
    return this.tables.one(`SELECT 1 FROM events WHERE ${PENDING} LIMIT 1`) !== undefined;
  }

  /** Events and uploads that the server does not have yet. With no link, that is all of them. */
  unsent(stream?: string): { events: number; uploads: number } {
    const count = (state: EventState): number =>
      this.tables.one<{ n: number }>(
        `SELECT count(*) AS n FROM events WHERE ${inState(state)} ${stream === undefined ? '' : 'AND stream = ?'}`,
        ...(stream === undefined ? [] : [stream]),
      )?.n ?? 0;
    return { events: count('pending') + count('waiting'), uploads: this.uploads.count(stream) };
  }

  /** Whether a server that is meant to have the run lacks any of it. */
  owes({ id, authority }: Run, isLinked: boolean): boolean {
    if (!isLinked && authority !== 'server') return false;
    const { events, uploads } = this.unsent(id);
    return events + uploads > 0 || this.wasRefused(id);
  }

  wasRefused(stream: string): boolean {
    const sql = `SELECT 1 FROM events WHERE ${REFUSED} AND +stream = ? LIMIT 1`;
    return this.tables.one(sql, stream) !== undefined;
  }

  stateOf(eventId: string): EventState | undefined {
    return this.tables.one<{ state: EventState }>('SELECT state FROM events WHERE id = ?', eventId)
      ?.state;
  }

  /** This workspace's events that the server did not apply. */
  refused(): Refused[] {
    return this.tables.all<Refused>(
      `SELECT id, stream, state, coalesce(reason, 'Another change came first.') AS reason,
         CASE WHEN json_valid(body) THEN json_extract(body, '$.type') ELSE 'unreadable' END AS type
       FROM events WHERE ${REFUSED} ORDER BY +pos`,
    );
  }

  /** Why the server first rejected an event of a stream, after a position. A log may be cut freely. */
  rejection(stream: string, after = 0): string | undefined {
    const sql = `SELECT reason FROM events WHERE state <> 'sent' AND state = 'rejected' AND +stream = ?
      AND pos > ? AND NOT instr(body, '"log.appended"') AND NOT coalesce(${COUNTS}, 0) ORDER BY pos LIMIT 1`;
    return this.tables.one<{ reason: string }>(sql, stream, after)?.reason;
  }

  /** Whether the server had another `run.started` for a run that began here, and so another plan. */
  wasForestalled(stream: string): boolean {
    const sql = `SELECT 1 FROM events WHERE state <> 'sent' AND state = 'superseded' AND +stream = ?
      AND own AND seq IS NOT NULL AND instr(body, '"type":"run.started"')`;
    return this.tables.one(sql, stream) !== undefined;
  }

  wasSuperseded(id: string): boolean {
    const sql = "SELECT 1 FROM events WHERE id = ? AND state = 'superseded' AND seq IS NOT NULL";
    return this.tables.one(sql, id) !== undefined;
  }

  /** The server wrote this event for a decision of ours. If it loses it, we send it like any other. */
  adopt(id: string): boolean {
    return this.tables.run('UPDATE events SET own = 1 WHERE id = ?', id).changes > 0;
  }

  /** The same in advance: if the server's answer never comes, the event arrives as anybody's does. */
  expect(ids: string[]): void {
    this.tables.transaction(() => {
      const expected = [...this.adoptExpected(), ...ids].slice(-MOST_EXPECTED);
      const sql = 'INSERT OR REPLACE INTO meta VALUES (?, ?)';
      this.tables.run(sql, EXPECTED_KEY, JSON.stringify(expected));
    });
  }

  /** Returns those that have not come, which a refused decision's never will. */
  private adoptExpected(): string[] {
    const sql = 'SELECT each.value AS id FROM meta, json_each(meta.value) each WHERE meta.key = ?';
    const ids = this.tables.all<{ id: string }>(sql, EXPECTED_KEY).map(({ id }) => id);
    return ids.filter((id) => !this.adopt(id));
  }

  /** Keeps an event as history that is never sent. */
  setAside(id: string, reason: string): void {
    this.mark(id, 'superseded', undefined, reason);
  }

  /** Takes back the unsent events that `matches` picks. */
  withdraw(matches: (event: WaypostEvent) => boolean, reason: string): void {
    this.tables.transaction(() => {
      const events = this.nextBatch(-1, Infinity).filter(matches);
      for (const { id } of events) this.setAside(id, reason);
      this.replay(new Set(events.map(({ stream }) => stream)));
    });
  }

  /** Version 1 left a rejected event's effect in the records. */
  undoRejected(stream: string): void {
    if (this.rejection(stream) !== undefined) this.replay(new Set([stream]));
  }

  retry(states: EventState[]): void {
    for (const state of states) {
      this.tables.run(
        `UPDATE events SET state = 'pending' WHERE state <> 'sent' AND state = ?`,
        state,
      );
    }
    this.uploads.retry();
  }

  /** For a server that does not have our history: a new one, or one restored from a backup. */
  resendAll(): void {
    this.tables.transaction(() => {
      this.adoptExpected();
      this.tables.run(
        `UPDATE events SET body = json_set(body, '$.resent', json('true'))
         WHERE own AND state = 'sent' AND json_valid(body)`,
      );
      this.tables.run(`UPDATE events SET state = 'pending' WHERE own AND ${COUNTS}`);
      this.tables.run(`UPDATE events SET state = 'sent' WHERE NOT own AND ${COUNTS}`);
      this.tables.run('UPDATE events SET seq = NULL');
      this.uploads.addAllOwn();
    });
  }

  /** Records the server's answers to a batch. */
  settle(events: WaypostEvent[], results: PushResult[]): void {
    this.tables.transaction(() => {
      const reordered = new Set<string>();
      events.forEach((event, index) => {
        const { id, stream } = event;
        const result = results[index];
        if (!result) return;
        const { status, seq, reason } = result;
        if (status === 'gone') return this.erase(stream);
        const state = status === 'accepted' || status === 'duplicate' ? 'sent' : status;
        const isRefused = state === 'superseded' || state === 'rejected';
        if (isRefused || this.wasRejected(id) || this.holdsLater(stream, id, seq))
          reordered.add(stream);
        this.mark(id, state, seq, reason);
        // What an earlier server took still counts, but no run goes on with a bypass that this one forbids.
        if (state === 'rejected' && isAskedAgain(this.records, event))
          this.tables.run(
            `UPDATE events SET body = json_remove(body, '$.resent') WHERE id = ?`,
            id,
          );
      });
      this.replay(reordered);
      this.replayReturned(new Set(events.flatMap(({ resent, stream }) => (resent ? stream : []))));
    });
  }

  /** Takes in the server's events, given in its order. Returns how many were new. */
  absorb(events: StoredEvent[]): number {
    if (events.length === 0) return 0;
    return this.tables.transaction(() => {
      const ledger = new MemoryLedger(this.records);
      const reordered = new Set<string>();
      let added = 0;
      for (const { seq, superseded, ...event } of events) {
        const { id, stream } = event;
        const state = superseded ? 'superseded' : 'sent';
        const body = JSON.stringify(event);
        const known = this.tables.one<Held>(
          'SELECT state, stream, own, body FROM events WHERE id = ?',
          id,
        );
        if (known) {
          if (known.state !== 'sent' && known.state !== 'pending' && known.state !== state)
            reordered.add(stream);
          if (
            known.state === 'pending' &&
            (superseded || event.resent || this.wasRejected(id) || this.holdsLater(stream, id, seq))
          )
            reordered.add(stream);
          if (!isSameEvent(known, event)) {
            const sql = 'UPDATE events SET stream = ?, body = ? WHERE id = ?';
            this.tables.run(sql, stream, body, id);
            reordered.add(stream).add(known.stream);
          }
          this.mark(id, state, seq, undefined);
          continue;
        }
        if (this.isForgotten(stream)) continue;
        added += 1;
        if (event.type === 'subject.deleted') {
          ledger.purge(stream);
          this.erase(stream);
          continue;
        }
        if (!superseded && isCommentChange(event)) this.forgetOldWords(event);
        if (this.holdsLater(stream, id, seq) || this.holdsUnplaced(stream)) reordered.add(stream);
        const { lastInsertRowid } = this.tables.run(
          'INSERT INTO events (id, stream, own, state, seq, body) VALUES (?, ?, 0, ?, ?, ?)',
          id,
          stream,
          state,
          seq,
          body,
        );
        if (!superseded)
          evolve(ledger, { ...(event as WaypostEvent), seq: Number(lastInsertRowid) });
      }
      this.records.store(ledger);
      this.replay(reordered);
      return added;
    });
  }

  /** Adds up anew the streams that others wrote to. */
  replayPulled(): void {
    this.replay(new Set(this.pulledStreams()));
  }

  /** After a restore, for those to which this workspace has nothing more to give back. */
  replayReturned(streams: Iterable<string> = this.pulledStreams()): void {
    const sql = `SELECT 1 FROM events WHERE stream = ? AND seq IS NULL AND state = 'pending' AND instr(body, '"resent":true') LIMIT 1`;
    this.replay(new Set([...streams].filter((stream) => !this.tables.one(sql, stream))));
  }

  private pulledStreams(): string[] {
    const sql = 'SELECT DISTINCT stream FROM events WHERE own = 0';
    return this.tables.all<{ stream: string }>(sql).map(({ stream }) => stream);
  }

  /** Every stream that the journal has events of. */
  streams(): string[] {
    const sql = 'SELECT DISTINCT stream FROM events';
    return this.tables.all<{ stream: string }>(sql).map(({ stream }) => stream);
  }

  /**
   * Whether a stream is not here, and was not removed on purpose either. An older CLI stores news of
   * a stream whose beginning it lacks, so events alone do not count.
   */
  lacks(stream: string): boolean {
    const sql = `SELECT 1 FROM records WHERE kind IN ('run', 'task', 'handoff', 'lesson') AND id = ?`;
    return !this.tables.one(sql, stream) && !this.isForgotten(stream);
  }

  /** Lets a stream that was erased be fetched again. */
  allowBack(stream: string): void {
    this.tables.run('DELETE FROM forgotten WHERE stream = ?', stream);
  }

  isForgotten(stream: string): boolean {
    return this.tables.one('SELECT 1 FROM forgotten WHERE stream = ?', stream) !== undefined;
  }

  /** Removes a stream for good, so that no pull brings it back. */
  erase(stream: string, keepUnsent = false): void {
    this.tables.run('INSERT OR IGNORE INTO forgotten VALUES (?)', stream);
    this.records.remove(stream);
    this.words.remove(stream);
    const sql = `DELETE FROM events WHERE stream = ? AND NOT (? AND state = 'pending')`;
    this.tables.run(sql, stream, Number(keepUnsent));
    if (!keepUnsent) this.uploads.remove(stream);
  }

  private forgetOldWords(change: CommentChange): void {
    const rows = this.tables.all<{ id: string; body: string }>(
      'SELECT id, body FROM events WHERE stream = ? AND instr(body, ?)',
      change.stream,
      changedId(change),
    );
    for (const { id, body } of rows) {
      const earlier = parseStored<WaypostEvent>(body);
      const event = earlier && rewritten(earlier, change);
      if (event)
        this.tables.run('UPDATE events SET body = ? WHERE id = ?', JSON.stringify(event), id);
    }
  }

  private mark(id: string, state: EventState, seq?: number, reason?: string): void {
    this.tables.run(
      'UPDATE events SET state = ?, seq = ?, reason = CASE WHEN ? THEN coalesce(?, reason) END WHERE id = ?',
      state,
      seq ?? null,
      Number(state !== 'sent'),
      reason ?? null,
      id,
    );
    this.tables.run(
      `DELETE FROM events WHERE id = ? AND EXISTS (SELECT 1 FROM forgotten WHERE forgotten.stream = events.stream)`,
      id,
    );
  }

  /** A retry keeps the reason. */
  private wasRejected(id: string): boolean {
    return (
      this.tables.one('SELECT 1 FROM events WHERE id = ? AND reason IS NOT NULL', id) !== undefined
    );
  }

  /** Whether the records took in a teammate's or our own event that the server puts after this. */
  private holdsLater(stream: string, id: string, seq: number | undefined): boolean {
    if (seq === undefined) return false;
    const sql = `SELECT 1 FROM events WHERE stream = ? AND seq > ?
      AND pos < coalesce((SELECT pos FROM events WHERE id = ?), 1e18) LIMIT 1`;
    return this.tables.one(sql, stream, seq, id) !== undefined;
  }

  /** Whether the records took in an event that has no place in the server's order. */
  private holdsUnplaced(stream: string): boolean {
    const sql = `SELECT 1 FROM events WHERE stream = ? AND seq IS NULL AND ${COUNTS} LIMIT 1`;
    return this.tables.one(sql, stream) !== undefined;
  }

  private replay(streams: Set<string>): void {
    for (const stream of streams) if (!this.isForgotten(stream)) this.records.rebuild(stream);
  }
}
