// The journal's side of a server's restore from a backup. `lib/domain/resending.ts` has the rules.
import { isAsk } from '@/lib/domain/asks';
import { creditOf, nameOf } from '@/lib/domain/identity';
import type { Approval, WaypostEvent } from '@/lib/domain/model';
import { isAskedAgain, isFromWeb, planResend, type Missing } from '@/lib/domain/resending';
import { inState } from './event-state';
import type { RecordStore } from './records';
import { parseStored, type Tables } from './tables';

const RESENT = `json_set(body, '$.resent', json('true'))`;
const ABORTS = `instr(body, '"choice":"abort"') OR instr(body, '"type":"run.aborted"')`;

function whyWaiting(awaited: WaypostEvent): string {
  const who = nameOf(creditOf(awaited));
  return `The server was restored from a backup, and work by ${who} must come back first. Ask them to run: waypost sync`;
}

export class Recovery {
  constructor(
    private readonly tables: Tables,
    private readonly records: RecordStore,
  ) {}

  /**
   * Once the server has been read anew, what it did not name is lost to it. Returns the asks that
   * are open there again although their agents have the answer.
   */
  takeStock(owner: string, isDecision: (event: WaypostEvent) => boolean): Approval[] {
    this.tables.run(
      `UPDATE events SET state = 'lost' WHERE NOT own AND state = 'sent' AND seq IS NULL`,
    );
    const answered: Approval[] = [];
    for (const stream of this.streams(inState('lost'))) {
      const missing = this.missing(stream);
      const again = missing.filter(
        ({ event, own }) => !own && isFromWeb(event) && isAskedAgain(this.records, event),
      );
      for (const { event } of again) this.put(event.id, 'superseded');
      if (again.length > 0) this.records.rebuild(stream);
      for (const { event, own } of missing) {
        // Work that was not sent yet may follow from a lost answer, too.
        if (own && !isDecision(event))
          this.tables.run(`UPDATE events SET body = ${RESENT} WHERE id = ?`, event.id);
        if (own || event.type !== 'approval.decided' || event.origin?.via !== 'web') continue;
        const approval = this.records.get('approval', event.data.approvalId);
        if (approval && isAsk(approval) && this.owns(owner, stream)) answered.push(approval);
      }
      this.plan(owner, stream);
    }
    return answered;
  }

  /** Lets go what need no longer wait, and holds back what is new on a stream with a gap. */
  review(owner: string): void {
    const isAnyLost = this.tables.one(`SELECT 1 FROM events WHERE ${inState('lost')} LIMIT 1`);
    const unsent = `SELECT stream FROM events WHERE ${inState('pending')}`;
    const streams = new Set([
      ...this.streams(inState('waiting')),
      ...(isAnyLost
        ? this.streams(`${inState('lost')} AND (+stream IN (${unsent}) OR ${ABORTS})`)
        : []),
    ]);
    for (const stream of streams) this.tables.transaction(() => this.plan(owner, stream));
  }

  /** Waits no longer for teammates who will not come back. Without its beginning, a stream still must. */
  giveUp(): void {
    this.tables.run(
      `UPDATE events SET state = 'sent' WHERE ${inState('lost')}
       AND +stream IN (SELECT stream FROM events WHERE ${inState('waiting')})
       AND pos > (SELECT min(pos) FROM events earlier WHERE earlier.stream = events.stream)`,
    );
  }

  private plan(owner: string, stream: string): void {
    const missing = this.missing(stream);
    const writes = this.tables.one('SELECT 1 FROM events WHERE own LIMIT 1') !== undefined;
    const { relay, wait } = planResend(missing, { ownsRun: this.owns(owner, stream), writes });
    for (const id of relay)
      this.tables.run(`UPDATE events SET state = 'pending', body = ${RESENT} WHERE id = ?`, id);
    for (const { event, own, state } of missing) {
      const awaited = wait.get(event.id);
      if (awaited && state === 'pending') this.put(event.id, 'waiting', whyWaiting(awaited));
      else if (own && !awaited && state === 'waiting') this.put(event.id, 'pending');
    }
  }

  private owns(owner: string, stream: string): boolean {
    return this.records.get('run', stream)?.owner === owner;
  }

  private put(id: string, state: string, reason?: string): void {
    const sql = 'UPDATE events SET state = ?, reason = ? WHERE id = ?';
    this.tables.run(sql, state, reason ?? null, id);
  }

  private streams(condition: string): string[] {
    const sql = `SELECT DISTINCT +stream AS stream FROM events WHERE ${condition}`;
    return this.tables.all<{ stream: string }>(sql).map(({ stream }) => stream);
  }

  private missing(stream: string): (Missing & { state: string })[] {
    const sql = `SELECT own, state, body FROM events WHERE stream = ? AND seq IS NULL
      AND (state = 'lost' OR (own AND state IN ('pending', 'waiting'))) ORDER BY pos`;
    return this.tables
      .all<{ own: number; state: string; body: string }>(sql, stream)
      .flatMap(({ own, state, body }) => {
        const event = parseStored<WaypostEvent>(body);
        return event?.data ? [{ event, own: own === 1, state }] : [];
      });
  }
}
