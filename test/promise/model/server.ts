// The server's ways in, over records in memory. Every rule comes from the product.
import { admit } from '@/lib/domain/admit';
import { openIdsOf } from '@/lib/domain/asks';
import { decide } from '@/lib/domain/decide';
import { settlement } from '@/lib/domain/decide-approval';
import { evolve } from '@/lib/domain/evolve';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import { withEdits } from './edits';
import { Violation, type Oracle } from './oracle';

export const RUN = 'the-run-1';

export interface Token {
  id: string;
  person?: string;
}

let ids = 0;
export const newId = () => `event-${(ids += 1)}`;

export class Server {
  readonly ledger = new MemoryLedger();
  readonly log: any[] = [];
  private owner?: string;
  private readonly known = new Map<string, string>();

  constructor(private readonly oracle: Oracle) {}

  /** Every machine's clock is right. */
  get at() {
    return new Date(this.oracle.now).toISOString();
  }

  private get context() {
    return { rules: this.oracle.rules, roleOf: (id: string) => this.oracle.roles.get(id) };
  }

  /** Someone started another run under this id, before its laptop was linked. */
  get isForestalled() {
    const run = this.ledger.get('run', RUN);
    return !!run && !run.plan;
  }

  mayWrite({ person }: Token) {
    return !person || ['member', 'admin'].includes(this.oracle.roles.get(person) ?? '');
  }

  append(event: any, status = 'accepted') {
    const stored = { ...event, seq: this.log.length + 1, superseded: status !== 'accepted' };
    this.log.push(stored);
    this.known.set(event.id, status);
    if (stored.superseded) return;
    const before = this.ledger.get('run', RUN);
    const wasOpen = this.ledger.get('approval', event.data.approvalId)?.status === 'open';
    evolve(this.ledger, stored);
    if (event.stream !== RUN) return;
    const { type, origin } = event;
    if (type === 'run.started' || type === 'run.taken_over') this.oracle.drivers.add(origin.userId);
    const driver = origin.userId ?? origin.tokenId;
    if (type === 'run.started' || type === 'run.taken_over') this.owner = driver;
    if (/^(attempt\.|run\.finished|approval\.requested)/.test(type) && driver !== this.owner) {
      throw new Violation(`${driver} reported on a run of ${this.owner}.`);
    }
    if (type === 'subject.deleted' && before && event.data.subject !== 'run')
      throw new Violation('A run went with a task.');
    const approval =
      wasOpen && !this.isForestalled && this.ledger.get('approval', event.data.approvalId);
    if (!approval || approval.status !== 'approved' || approval.decision?.withoutServer) return;
    const { id, kind, call, guards = [], decision } = approval;
    if (kind === 'guard')
      this.oracle.shownAsAllowed(id, call!.command!, guards, !!decision?.bypass);
    if (kind === 'guard' || kind === 'question') return;
    const isPause = this.oracle.stages.some(
      ({ name, approval: asks }) => asks && name === approval.stage,
    );
    if (kind === 'interactive' && !isPause) return;
    const files = this.ledger.get('checkpoint', approval.checkpointId)?.snapshot?.tree;
    this.oracle.shownAsApproved(id, approval.stage, withEdits(files, approval), !!decision?.bypass);
  }

  /** `POST /events`. */
  push(token: Token, sent: any): string {
    if (this.known.has(sent.id)) return this.known.get(sent.id)!;
    const event = { ...sent, origin: { via: 'token', tokenId: token.id, userId: token.person } };
    const { status } = admit(this.ledger, event);
    if (status === 'accepted' || status === 'superseded') this.append(event, status);
    return status;
  }

  /** `POST /decisions`, and the pages' actions. */
  decide(who: Token | string, command: any): boolean {
    const role = typeof who === 'string' ? this.oracle.roles.get(who) : undefined;
    if (typeof who === 'string' ? !role : !this.mayWrite(who)) return false;
    const [principal, origin] =
      typeof who === 'string'
        ? [
            { kind: 'person', userId: who, role },
            { via: 'web', userId: who },
          ]
        : [{ kind: 'terminal' }, { via: 'token', tokenId: who.id, userId: who.person }];
    const actor = { kind: 'person', name: 'anyone' };
    if (command.choice === 'approve' && typeof who === 'string')
      this.oracle.press(command.approvalId, who, command.seenEdit);
    else if (command.choice === 'approve' && this.ledger.get('run', RUN)?.authority === 'local') {
      this.append({
        id: newId(),
        at: this.at,
        actor,
        origin,
        stream: RUN,
        type: 'run.updated',
        data: { authority: 'server' },
      });
    }
    const verdict = decide(this.ledger, { key: newId(), ...command }, {
      ...this.context,
      principal,
    } as any);
    if (verdict.ok && verdict.event) this.append({ ...verdict.event, at: this.at, actor, origin });
    return verdict.ok;
  }

  /** After a change of rules or roles. */
  settle() {
    const run = this.ledger.get('run', RUN);
    for (const id of run ? openIdsOf(run) : []) {
      const settled = settlement(this.ledger, id, newId(), this.context);
      const origin = { via: 'web', userId: settled?.vote.userId };
      if (settled) this.append({ ...settled.event, at: this.at, actor: settled.vote.by, origin });
    }
  }
}
