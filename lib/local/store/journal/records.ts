import { evolve } from '@/lib/domain/evolve';
import type { Kind, Records, WaypostEvent } from '@/lib/domain/model';
import { MemoryLedger, type LedgerReader } from '@/lib/domain/model/ledger';
import { parseStored, type Tables } from './tables';

/** The one field of each kind, besides `stream` and `status`, that `where` finds by index. */
const INDEXED_FIELD: Partial<Record<Kind, string>> = {
  run: 'name',
  attempt: 'stage',
  log: 'attemptId',
  artifact: 'path',
  gate: 'name',
  checkpoint: 'kind',
  comment: 'approvalId',
  task: 'ref',
  handoff: 'path',
};

/** A second one, for what a record belongs to. */
const PARENT_FIELD: Partial<Record<Kind, string>> = {
  run: 'taskId',
  handoff: 'taskId',
  task: 'claim.holder',
};

type Value = string | number | boolean;

export interface Query {
  stream?: string;
  idPrefix?: string;
  /** Ids from the first up to, and without, the second. */
  idRange?: [string, string];
  /** Within a stream: only those that came after the record with this `seq`. */
  after?: number;
  /** Runs that changed after this time, or that were last known to wait or to be at work. */
  activeSince?: string;
  /** A field that must be there. */
  has?: string;
  /** Some field, however deep, is exactly this text. No index finds it. */
  mentions?: string;
  /**
   * Fields and the value, or one of the values, that each must have. A name may be a path such as
   * `claim.holder`. Null asks for a field that is absent.
   */
  where?: Record<string, Value | readonly Value[] | null | undefined>;
  /** Within a stream, by the order of events. Across streams, by time. Oldest first by default. */
  order?: 'oldest' | 'newest';
  limit?: number;
}

/** The events that have an effect. One that an earlier server took keeps it, whatever a later one says. */
export const COUNTS = `state <> 'superseded'
  AND (state <> 'rejected' OR CASE WHEN json_valid(body) THEN body ->> 'resent' END)`;

const decidedIn = (table: string): string =>
  `CASE WHEN NOT json_valid(${table}.body) THEN NULL WHEN ${table}.body ->> 'type' = 'approval.decided'
   THEN ${table}.body ->> '$.data.approvalId' END`;

/** An answer that a restored server lost keeps its place, but not against one that it was given since. */
const OVERRULED = `CASE WHEN seq IS NULL AND ${decidedIn('events')} IS NOT NULL THEN EXISTS (
  SELECT 1 FROM events given WHERE given.stream = events.stream AND given.seq IS NOT NULL
    AND given.state = 'sent' AND ${decidedIn('given')} = ${decidedIn('events')}) ELSE 0 END`;

/** Sees each run that is stored, within the transaction that stores it. */
export type OnRun = (run: Records['run']) => void;

interface Row {
  id: string;
  stream: string;
  body: string;
}

const FIELD = 'CASE WHEN json_valid(body) THEN json_extract(body, ?) END';

function conditions(
  kind: Kind,
  query: Query,
): { sql: string; values: unknown[]; isNarrow: boolean } {
  const { idPrefix, idRange } = query;
  const ids = idPrefix === undefined ? idRange : [idPrefix, `${idPrefix}\u{10ffff}`];
  let isNarrow = ids !== undefined;
  const clauses = ['kind = ?'];
  const values: unknown[] = [kind];
  if (query.stream !== undefined) {
    clauses.push('stream = ?');
    values.push(query.stream);
  }
  if (ids) {
    clauses.push('id >= ? AND id < ?');
    values.push(...ids);
  }
  if (query.after !== undefined) {
    clauses.push('seq > ?');
    values.push(query.after);
  }
  if (query.activeSince !== undefined) {
    clauses.push(`CASE WHEN json_valid(body)
      THEN body ->> 'updatedAt' > ? OR body ->> '$.signal.activity' IN ('working', 'needs_you')
        OR json_array_length(body, '$.openApprovalIds') OR json_array_length(body, '$.openAskIds')
      ELSE 1 END`);
    values.push(query.activeSince);
  }
  if (query.has !== undefined) {
    clauses.push(`${FIELD} IS NOT NULL`);
    values.push(`$.${query.has}`);
  }
  if (query.mentions !== undefined) {
    clauses.push('instr(body, ?) > 0');
    values.push(JSON.stringify(query.mentions));
  }
  for (const [field, wanted] of Object.entries(query.where ?? {})) {
    if (wanted === undefined) continue;
    const own =
      field === INDEXED_FIELD[kind] ? 'key' : field === PARENT_FIELD[kind] ? 'parent' : undefined;
    const column = own ?? (field === 'status' ? field : FIELD);
    if (column === FIELD) values.push(`$.${field}`);
    isNarrow ||= wanted !== null && (own !== undefined || (field === 'status' && !query.limit));
    const choices = wanted === null ? [] : [wanted].flat();
    clauses.push(
      wanted === null ? `${column} IS NULL` : `${column} IN (${choices.map(() => '?').join()})`,
    );
    values.push(...choices.map((value) => (typeof value === 'boolean' ? Number(value) : value)));
  }
  return { sql: clauses.join(' AND '), values, isNarrow };
}

/** The records table: what the events add up to, so any of it can be made again from them. */
export class RecordStore implements LedgerReader {
  /** What was found damaged since the journal was opened, in sentences. */
  readonly damage = new Set<string>();

  /** A runner reads its run at every step, and with its plan that is slow to parse. */
  private lastRun?: { body: string; record: Records['run'] };

  constructor(
    private readonly tables: Tables,
    private readonly onRun?: OnRun,
  ) {}

  get<K extends Kind>(kind: K, id: string): Records[K] | undefined {
    const sql = 'SELECT id, stream, body FROM records WHERE kind = ? AND id = ?';
    return this.read(kind, sql, [kind, id])[0];
  }

  list<K extends Kind>(kind: K, query: Query = {}): Records[K][] {
    const { sql, values, isNarrow } = conditions(kind, query);
    // With `+`, SQLite sorts the few matches instead of walking every record in order of time.
    const time = isNarrow ? '+time' : 'time';
    const direction = query.order === 'newest' ? 'DESC' : 'ASC';
    const order = `${query.stream === undefined ? `${time} ${direction}, ` : ''}seq ${direction}, rowid ${direction}`;
    const select = `SELECT id, stream, body FROM records WHERE ${sql} ORDER BY ${order} LIMIT ?`;
    return this.read(kind, select, [...values, query.limit ?? -1]);
  }

  count(kind: Kind, query: Query = {}): number {
    const { sql, values } = conditions(kind, query);
    const select = `SELECT count(*) AS n FROM records WHERE ${sql}`;
    return this.tables.one<{ n: number }>(select, ...values)?.n ?? 0;
  }

  store(changes: MemoryLedger): void {
    for (const stream of changes.purged) this.remove(stream);
    for (const [kind, records] of changes.changed) {
      for (const record of records.values()) {
        const fields = record as Record<string, unknown>;
        const body = JSON.stringify(record);
        if (kind === 'run') this.lastRun = { body, record: record as Records['run'] };
        this.tables.run(
          `INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (kind, id)
           DO UPDATE SET key = excluded.key, parent = excluded.parent,
             status = excluded.status, body = excluded.body`,
          kind,
          record.id,
          record.stream,
          record.seq,
          Date.parse(String(fields.startedAt ?? fields.at)) || 0,
          fields[INDEXED_FIELD[kind] ?? ''] ?? null,
          fields.taskId ?? (record as Partial<Records['task']>).claim?.holder ?? null,
          fields.status ?? null,
          body,
        );
        if (kind === 'run') this.onRun?.(record as Records['run']);
      }
    }
  }

  remove(stream: string): void {
    this.tables.run('DELETE FROM records WHERE stream = ?', stream);
  }

  /** Replays a stream in the server's order, then what the server has not taken yet. */
  rebuild(stream: string): void {
    this.tables.transaction(() => {
      const rows = this.tables.all<{ pos: number; id: string; body: string }>(
        `SELECT pos, id, body FROM events WHERE stream = ? AND ${COUNTS} AND NOT ${OVERRULED}
         ORDER BY seq IS NULL AND state = 'pending', coalesce(seq, (
           SELECT max(earlier.seq) FROM events earlier
           WHERE events.state <> 'pending' AND earlier.stream = events.stream AND earlier.pos < events.pos
         ), 0), pos`,
        stream,
      );
      // The same positions in the new order, so that records still sort before later ones.
      const positions = rows.map((row) => row.pos).sort((a, b) => a - b);
      const ledger = new MemoryLedger();
      rows.forEach((row, index) => {
        const event = parseStored<WaypostEvent>(row.body);
        if (event?.data) evolve(ledger, { ...event, seq: positions[index] ?? row.pos });
        else this.damage.add(`Event ${row.id} of ${stream} is damaged and was left out.`);
      });
      this.remove(stream);
      this.store(ledger);
    });
  }

  private read<K extends Kind>(kind: K, sql: string, values: unknown[]): Records[K][] {
    const rows = this.tables.all<Row>(sql, ...values);
    const records = rows.map(({ body }) =>
      body === this.lastRun?.body ? this.lastRun.record : parseStored<Records[K]>(body),
    );
    const damaged = rows.filter((_, index) => !records[index]);
    if (damaged.length === 0) return records as Records[K][];
    for (const { id, stream } of damaged) {
      this.damage.add(`The stored ${kind} ${id} was damaged, and was rebuilt from its events.`);
      this.rebuild(stream);
    }
    return this.tables
      .all<Row>(sql, ...values)
      .flatMap((row) => parseStored<Records[K]>(row.body) ?? []);
  }
}
