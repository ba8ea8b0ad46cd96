import type { RoleOf } from '@/lib/domain/approval-rules';
import type { Sequenced } from '@/lib/domain/evolve';
import type { ApprovalRule, WaypostEvent } from '@/lib/domain/model';
import type { TellersOf } from '@/lib/domain/telling';
import { keepChosen, type WordChoice } from '@/lib/domain/word-choice';
import type { StoredEvent } from '@/lib/protocol/sync';
import { Projection } from './projection';
import type { RecordCache } from './record-cache';

/** An event with the text that is stored for it, made once however often the rules are run. */
export interface Serialised {
  event: WaypostEvent;
  json: string;
}

export interface Appended {
  event: Sequenced & { superseded?: boolean };
  json: string;
}

/** What one transaction will add to a project. Nothing here touches the database. */
export class Batch {
  readonly ledger: Projection;
  readonly appended = new Map<string, Appended>();
  /** Runs whose runner or agent has just been heard from, without an event. */
  readonly seenRuns = new Set<string>();

  constructor(
    private readonly stored: RecordCache,
    /** The position of the project's newest event. */
    public seq: number,
    readonly rules: readonly ApprovalRule[],
    private readonly choice: WordChoice,
    readonly now: Date,
  ) {
    this.ledger = new Projection(stored);
  }

  readonly roleOf: RoleOf = (userId) => this.stored.roleOf(userId);

  readonly tellersOf: TellersOf = (userId) => this.stored.tellersOf(userId);

  /** The event that already has this id. */
  find(id: string): StoredEvent | undefined {
    const event = this.appended.get(id)?.event ?? this.stored.event(id);
    const purged = event && this.ledger.purged.has(event.stream);
    return purged && event.type !== 'subject.deleted' ? undefined : event;
  }

  /** Every way in ends here, under the project's lock, so no word arrives after its choice is off. */
  append(offered: Serialised, superseded = false): StoredEvent {
    const event = keepChosen(offered.event, this.choice, this.ledger);
    const json = event === offered.event ? offered.json : JSON.stringify(event);
    this.seq += 1;
    const sequenced: Appended['event'] = { seq: this.seq, ...event };
    if (superseded) sequenced.superseded = true;
    this.appended.set(event.id, { event: sequenced, json });
    if (!superseded) this.ledger.apply(sequenced, this.now);
    return sequenced;
  }
}
