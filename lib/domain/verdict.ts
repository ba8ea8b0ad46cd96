// What every decision is made from, and what comes of it.
import type { RoleOf } from './approval-rules';
import { nameOf } from './identity';
import type { ApprovalRule, Credit, Draft, LedgerReader, Refusal, Role } from './model';
import { type TellersOf } from './telling';

/**
 * Who asks. `terminal` is an agent's token on the server, or anyone at a workspace's own journal:
 * an agent shares its person's laptop, so the two cannot be told apart.
 */
export type Principal =
  | { kind: 'person'; userId: string; role: Role }
  /** `driver` is whom a token stands for. */
  | { kind: 'terminal'; driver?: string };

export interface DecideContext {
  principal: Principal;
  rules: readonly ApprovalRule[];
  roleOf: RoleOf;
  tellersOf?: TellersOf;
}

/** For a decision that a terminal makes with no server to ask. */
export const OFFLINE: DecideContext = {
  principal: { kind: 'terminal' },
  rules: [],
  roleOf: () => undefined,
};

/** No event means that things already are as the command wants them. */
export type Verdict = { ok: true; event?: Draft } | Refusal;

export function refuse(code: Refusal['code'], message: string, hint?: string): Refusal {
  return { ok: false, code, message, hint };
}

export function lost(by: Pick<Credit, 'name' | 'account'>, did: string, at: string): Refusal {
  const message = `${nameOf(by)} already ${did}.`;
  return { ok: false, code: 'lost', message, winner: { name: by.name, did, at } };
}

export function missing(ledger: LedgerReader, what: string, id: string): Refusal {
  return ledger.get('tombstone', id)
    ? refuse('gone', `This ${what} was deleted.`)
    : refuse('not_found', `There is no ${what} ${id.slice(0, 8)}.`);
}
