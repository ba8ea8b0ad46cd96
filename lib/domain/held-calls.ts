// Whether a guarded call goes ahead: the one rule of the guard's hook, which the model of the
// promise plays too.
import { letsRunGoOn } from './approval-rules';
import { LATE_YES_MS } from './asks';
import type { LedgerReader } from './model';
import { isOpen } from './run-state';

/**
 * What the hook noted when it asked about exactly this call. It is never sent or pulled, since
 * whatever holds the run's token can put any ask, and any mark on one, before the server.
 */
export interface OwnAsk {
  approvalId: string;
  /** When up-to-date records last showed it unanswered, by this machine's clock. */
  seenOpenAt?: number;
  /** Its answer has been acted on. */
  isSpent?: boolean;
}

/** After `go` and `refuse`, the hook marks its ask as spent, in the transaction that read it. */
export type CallVerdict = 'go' | 'refuse' | 'wait' | 'ask';

/** `guards` are those that the call meets now, which may be more than when it was asked about. */
export function verdictOnCall(
  ledger: LedgerReader,
  own: OwnAsk | undefined,
  guards: readonly string[],
  now: number,
): CallVerdict {
  const ask = own && !own.isSpent ? ledger.get('approval', own.approvalId) : undefined;
  const run = ask && ledger.get('run', ask.stream);
  if (!ask || !run || !guards.every((name) => ask.guards?.includes(name))) return 'ask';
  if (ask.status === 'open') return 'wait';
  if (!ask.decision) return 'ask';
  if (ask.status !== 'approved' || !isOpen(run)) return 'refuse';
  // The server's clock may be behind this one, and a yes is no older than the last look for it.
  const givenAt = Math.max(Date.parse(ask.decision.at), own?.seenOpenAt ?? 0);
  return letsRunGoOn(run, ask) && now - givenAt <= LATE_YES_MS ? 'go' : 'ask';
}
