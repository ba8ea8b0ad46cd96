import { dirname } from 'node:path';
import { admit, type Door } from '@/lib/domain/admit';
import { WaypostError } from '@/lib/domain/errors';
import { evolve } from '@/lib/domain/evolve';
import type { EventOf, EventType, Kind, Records, WaypostEvent } from '@/lib/domain/model';
import { MemoryLedger, type LedgerReader } from '@/lib/domain/model/ledger';
import { Outbox } from './outbox';
import { COUNTS, RecordStore, type OnRun, type Query } from './records';
import { Recovery } from './recovery';
import { parseStored, Tables } from './tables';
import { UploadQueue } from './upload-queue';
import { LocalWords } from './words';

export type { Query };

/** An event and its place in this journal. */
export type JournalEvent = WaypostEvent & { pos: number };

const field = (path: string): string => `CASE WHEN json_valid(body) THEN body ->> '$.${path}' END`;
const TYPE = field('type');

/** One repository's events and records, in SQLite. Any number of processes may share it. */
export class Journal implements LedgerReader {
  readonly outbox: Outbox;
  readonly uploads: UploadQueue;
  readonly recovery: Recovery;
  private readonly tables: Tables;
  private readonly records: RecordStore;

  constructor(
    readonly path: string,
    onRun?: OnRun,
  ) {
    this.tables = new Tables(path);
    this.records = new RecordStore(this.tables, onRun);
    this.uploads = new UploadQueue(this.tables);
    const words = new LocalWords(dirname(path));
    this.outbox = new Outbox(this.tables, this.records, words, this.uploads);
    this.recovery = new Recovery(this.tables, this.records);
  }

  /** What was found damaged since the journal was opened. The CLI prints it after any command. */
  get damage(): string[] {
    return [...this.records.damage];
  }

  get<K extends Kind>(kind: K, id: string): Records[K] | undefined {
    return this.records.get(kind, id);
  }

  list<K extends Kind>(kind: K, query?: Query): Records[K][] {
    return this.records.list(kind, query);
  }

  /** The newest record that matches. */
  latest<K extends Kind>(kind: K, query?: Query): Records[K] | undefined {
    return this.records.list(kind, { ...query, order: 'newest', limit: 1 })[0];
  }

  count(kind: Kind, query?: Query): number {
    return this.records.count(kind, query);
  }

  /** Reads and writes as one step: no other process writes in between. `work` is synchronous. */
  transaction<T>(work: () => T): T {
    return this.tables.transaction(work);
  }

  /**
   * For a process that goes on working. The result survives any crash at once, and a power cut
   * after about 100 ms or the next ordinary transaction.
   */
  quickTransaction<T>(work: () => T): T {
    return this.tables.quickTransaction(work);
  }

  /**
   * Prefer `workspace.record`, which also sends. Returns the events that took effect. If the policy
   * refuses one, it throws and adds none, except for the spool's, which are kept as history.
   */
  append(events: WaypostEvent[], door: Door): WaypostEvent[] {
    return this.transaction(() => {
      const ledger = new MemoryLedger(this.records);
      const added = events.filter(({ origin: _origin, resent: _resent, ...own }) => {
        const event = own as WaypostEvent;
        const { changes, lastInsertRowid } = this.tables.run(
          `INSERT OR IGNORE INTO events (id, stream, own, state, body) VALUES (?, ?, 1, 'pending', ?)`,
          event.id,
          event.stream,
          JSON.stringify(event),
        );
        if (changes === 0 || this.outbox.isForgotten(event.stream)) return changes > 0;
        const admission = admit(ledger, event, door);
        if (admission.status === 'accepted')
          evolve(ledger, { ...event, seq: Number(lastInsertRowid) });
        else if (admission.status === 'superseded' || door.by === 'spool')
          this.outbox.setAside(event.id, admission.reason);
        else throw new WaypostError('forbidden', admission.reason);
        return admission.status === 'accepted';
      });
      this.records.store(ledger);
      for (const { id, type } of added) {
        const artifact = type === 'artifact.saved' && ledger.get('artifact', id);
        if (artifact) this.uploads.add({ kind: 'artifact', record: artifact });
        const checkpoint = type === 'checkpoint.saved' && ledger.get('checkpoint', id);
        if (checkpoint && checkpoint.snapshot)
          this.uploads.add({ kind: 'checkpoint', record: checkpoint });
      }
      return added;
    });
  }

  /** Whether this journal wrote such an event itself, as against hearing of it from the server. */
  wrote(
    stream: string,
    type: EventType,
    matches: (data: Record<string, unknown>) => boolean,
  ): boolean {
    const sql = `SELECT body FROM events WHERE stream = ? AND own AND instr(body, ?) AND ${COUNTS}`;
    return this.tables.all<{ body: string }>(sql, stream, `"${type}"`).some(({ body }) => {
      const event = parseStored<WaypostEvent>(body);
      return event?.type === type && matches(event.data);
    });
  }

  hasEvent(id: string): boolean {
    return this.outbox.stateOf(id) !== undefined;
  }

  /** The events that count, in the order in which they came here, after a `pos`. */
  events(
    query: {
      stream?: string;
      after?: number;
      limit?: number;
      types?: EventType[];
      lacks?: 'note';
    } = {},
  ): JournalEvent[] {
    const { types, lacks } = query;
    // With `after`, the few newest rows are quicker to filter than a long stream is to sort.
    const stream = query.after && !types ? '+stream' : 'stream';
    return this.tables
      .all<{ pos: number; body: string }>(
        `SELECT pos, body FROM events WHERE pos > ? AND ${COUNTS}
         ${query.stream === undefined ? '' : `AND ${stream} = ?`}
         ${lacks ? `AND ${field(`data.${lacks}`)} IS NULL` : ''}
         ${types ? `AND ${TYPE} IN (${types.map(() => '?').join()})` : ''} ORDER BY pos LIMIT ?`,
        query.after ?? 0,
        ...(query.stream === undefined ? [] : [query.stream]),
        ...(types ?? []),
        query.limit ?? -1,
      )
      .flatMap(({ pos, body }) => {
        const event = parseStored<WaypostEvent>(body);
        return event ? [{ ...event, pos }] : [];
      });
  }

  /** The claims that were ever made for a holder, of the tasks that changed after a time. */
  recentClaims(holder: string, after: string): (EventOf<'task.claimed'> & { pos: number })[] {
    const tasks = `SELECT id FROM records WHERE kind = 'task' AND ${field('updatedAt')} > ?`;
    const sql = `SELECT pos, body FROM events WHERE stream IN (${tasks}) AND ${COUNTS}
      AND instr(body, '"task.claimed"') AND ${TYPE} = 'task.claimed' AND ${field('data.holder')} = ?`;
    return this.tables
      .all<{ pos: number; body: string }>(sql, after, holder)
      .map(({ pos, body }) => ({ ...(JSON.parse(body) as EventOf<'task.claimed'>), pos }))
      .sort((a, b) => a.pos - b.pos);
  }

  /** The newest event's `pos`. It only grows. */
  position(): number {
    const sql = `SELECT seq FROM sqlite_sequence WHERE name = 'events'`;
    return this.tables.one<{ seq: number }>(sql)?.seq ?? 0;
  }

  /**
   * Removes the local copy of a run, task, handoff or lesson; the server keeps its own. With
   * `keepUnsent`, what the server lacks is still sent, and removed after.
   */
  forget(stream: string, options: { keepUnsent: boolean }): void {
    this.transaction(() => this.outbox.erase(stream, options.keepUnsent));
  }

  /** Small facts about this machine alone, which are never sent. */
  getMeta<T>(key: string): T | undefined {
    const row = this.tables.one<{ value: string }>('SELECT value FROM meta WHERE key = ?', key);
    return row && (JSON.parse(row.value) as T);
  }

  metaEntries(): [string, unknown][] {
    const rows = this.tables.all<{ key: string; value: string }>('SELECT key, value FROM meta');
    return rows.map(({ key, value }) => [key, JSON.parse(value)]);
  }

  setMeta(key: string, value: unknown): void {
    if (value === undefined) this.tables.run('DELETE FROM meta WHERE key = ?', key);
    else this.tables.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, JSON.stringify(value));
  }

  close(): void {
    this.tables.close();
  }
}
