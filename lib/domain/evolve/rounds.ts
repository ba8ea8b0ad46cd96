// A run goes back to an earlier stage.
import type { Round, Stage } from '../model';
import { getIn, type Ledger } from '../model/ledger';
import { LIMITS } from '../model/limits';
import { made, pick, type Sequenced } from './reducer';
import { putStage, stageNamed, updateRun } from './run-changes';

export function stagesFrom(ledger: Ledger, runId: string, from: number): Stage[] {
  const planned = ledger.get('run', runId)?.plan?.stages.slice(from) ?? [];
  return planned.flatMap(({ name }) => stageNamed(ledger, runId, name) ?? []);
}

export const UNCOUNTED = { failures: undefined, loopsUsed: undefined };

export function toRunAgain(stage: Stage): Stage {
  const rework = { reworkOf: undefined, reworkFor: undefined, earlierApprovalId: undefined };
  const results = { checkpointId: undefined, approvalId: undefined };
  return { ...stage, ...rework, ...results, ...UNCOUNTED, status: 'pending' };
}

/** `loop` is set where a failure goes back by itself. A person's word gives the loops afresh. */
export type Cause = Pick<Round, 'from' | 'approvalId' | 'attemptId' | 'commentId' | 'loop'> &
  Partial<Pick<Round, 'by'>>;

/**
 * Gives the stage `to` its work to do over. It and all later stages run again, and each of their
 * pauses asks again. The run's status is the caller's to move.
 */
export function sendBack(ledger: Ledger, event: Sequenced, to: string, cause: Cause): void {
  const { from, approvalId, loop } = cause;
  const [target, source] = [to, from].map((name) => stageNamed(ledger, event.stream, name));
  if (!target || !source || target.index > source.index) return;
  const isRound = !approvalId || to !== from;
  for (const stage of [target, ...stagesFrom(ledger, event.stream, target.index + 1)]) {
    const next = toRunAgain(stage);
    // Its page links to the request until the stage starts again.
    if (!isRound && stage.name === to)
      Object.assign(next, pick(stage, 'checkpointId', 'approvalId'));
    if (isRound)
      next.earlierApprovalId = stage.approvalId ?? stage.reworkOf ?? stage.earlierApprovalId;
    if (loop) next.loopsUsed = stage.name === from ? loop : stage.loopsUsed;
    if (stage.name === to && approvalId) next.reworkOf = approvalId;
    else if (stage.name === to) next.reworkFor = pick(cause, 'attemptId', 'commentId');
    putStage(ledger, event, next);
  }
  if (!isRound) return;
  updateRun(ledger, event, ({ rounds = [] }) => {
    const round = { ...made(event), ...cause, to, number: (rounds.at(-1)?.number ?? 1) + 1 };
    return { rounds: [...rounds, round].slice(-LIMITS.rounds) };
  });
}

/** The stage gets the failure's output and the retry's comment, and the round is the asker's. */
export function sendBackForRetry(
  ledger: Ledger,
  event: Sequenced,
  to: string,
  retryId: string,
): void {
  const { retry, currentStage: from = to } = ledger.get('run', event.stream) ?? {};
  const failed = stageNamed(ledger, event.stream, from);
  sendBack(ledger, event, to, {
    from,
    attemptId: failed?.status === 'failed' ? failed.lastAttemptId : undefined,
    ...(retry?.id === retryId && {
      by: retry.by,
      commentId: getIn(ledger, event.stream, 'comment', retryId)?.id,
    }),
  });
}
