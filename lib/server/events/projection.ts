import { evolve, type Sequenced } from '@/lib/domain/evolve';
import type { Kind, Records } from '@/lib/domain/model';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import type { RecordCache } from './record-cache';

/** When the events behind a record reached the server. */
export interface Arrival {
  /** The one that made it. Only a new row takes a value from this. */
  first: Date;
  last: Date;
  /** The last one that showed its runner, agent or claim holder to be there. */
  seen: Date | null;
}

/** Anyone may send these, or any command, so they say nothing about a run's own runner. */
const FROM_ANYONE: readonly string[] = [
  'approval.decided',
  'run.aborted',
  'run.committed',
  'run.dismissed',
  'run.linked',
  'run.unlinked',
  'run.told',
];

function showsPresence(event: Sequenced, kind: Kind, record: Records[Kind]): boolean {
  const isToken = event.origin?.via === 'token';
  if (kind === 'run') return isToken && !('source' in record) && !FROM_ANYONE.includes(event.type);
  if (kind !== 'task') return false;
  const { claim } = record as Records['task'];
  return (claim?.eventId === event.id && !claim.assigned) || claim?.holder === event.actor.name;
}

/** What a series of events does to the stored records, held in memory until it is written. */
export class Projection extends MemoryLedger {
  /** The records of deleted streams, as they last stood. */
  readonly departed: MemoryLedger;
  private readonly arrivals = new Map<Kind, Map<string, Arrival>>();
  private current?: { event: Sequenced; receivedAt: Date };

  constructor(readonly stored: RecordCache) {
    super(stored);
    this.departed = new MemoryLedger(stored);
  }

  apply(event: Sequenced, receivedAt: Date): void {
    this.current = { event, receivedAt };
    evolve(this, event);
  }

  override put<K extends Kind>(kind: K, record: Records[K]): void {
    if (!this.current) throw new Error('Only an event changes a record.');
    super.put(kind, record);
    const { event, receivedAt } = this.current;
    let arrivals = this.arrivals.get(kind);
    if (!arrivals) this.arrivals.set(kind, (arrivals = new Map()));
    let arrival = arrivals.get(record.id);
    if (!arrival) {
      arrival = { first: receivedAt, last: receivedAt, seen: null };
      arrivals.set(record.id, arrival);
    }
    arrival.last = receivedAt;
    if (showsPresence(event, kind, record)) arrival.seen = receivedAt;
  }

  override purge(stream: string): void {
    for (const [kind, records] of this.changed) {
      for (const record of records.values()) {
        if (record.stream === stream) this.departed.put(kind, record);
      }
    }
    super.purge(stream);
  }

  /** Every record of one kind that changed. */
  changes<K extends Kind>(kind: K): { record: Records[K]; arrival: Arrival }[] {
    const arrivals = this.arrivals.get(kind);
    return this.all(kind).map((record) => ({
      record,
      arrival: arrivals?.get(record.id) as Arrival,
    }));
  }
}
