// What a pipeline's runner does next. It follows from the records alone, so a runner that is
// killed between any two events is replaced by one that does the same thing.
import { afterFailure, isSentBack } from './going-back';
import type { Approval, Attempt, Checkpoint, Run, Stage } from './model';
import { getIn, type LedgerReader } from './model/ledger';
import { isReworkedByAgent, pausesBefore, placeAt, type Place } from './pauses';
import { isDone } from './run-state';

export type StopReason = 'deleted' | 'aborted' | 'taken_over' | 'completed';

export type Action =
  | { type: 'stop'; reason: StopReason }
  | { type: 'wait'; approval: Approval }
  | ({ type: 'attempt'; reason: NonNullable<Attempt['reason']> } & Place)
  /** With `forReview`, someone will decide on it, so it needs a snapshot whatever the mode. */
  | ({ type: 'checkpoint'; forReview: boolean } & Place)
  /** The working files must be `approved`'s, or what the run's attempts have since made of those. */
  | ({ type: 'verify'; approval: Approval; approved: Checkpoint } & Place)
  | ({
      type: 'ask';
      kind: Approval['kind'];
      checkpointId: string;
      sinceCheckpointId?: string;
    } & Place)
  /** This attempt failed at a stage that loops. With `fail`, its loops are used up. */
  | ({ type: 'go_back'; attempt: Attempt } & Place)
  | ({ type: 'fail'; attempt: Attempt } & Place)
  | { type: 'finish' };

export interface RunnerState {
  /** The epoch in which this runner got the run. */
  epoch: number;
  /** Pause after every stage. */
  pauses: boolean;
  /** Save a checkpoint after a stage even when nobody is to decide on it. */
  saves: boolean;
  /** The approval whose files were found unchanged a moment ago. */
  verified?: string;
  /** `Trail.begun`, when this runner got the run. */
  begun?: string;
}

/** The index of the first stage that is not done, or the number of stages. */
export function firstUnfinished(ledger: LedgerReader, run: Run): number {
  // Stages finish in order. Gaps come from another tool, or from an earlier stage that asks again.
  if (!run.source && run.openApprovalIds.length === 0) return run.stagesDone;
  for (let index = 0; ; index += 1) {
    const place = placeAt(ledger, run, index);
    if (!place || !isDone(place.stage)) return index;
  }
}

export function stopReason(run: Run | undefined, epoch: number): StopReason | undefined {
  if (!run) return 'deleted';
  if (run.status === 'aborted') return 'aborted';
  if (run.epoch !== epoch) return 'taken_over';
  return run.status === 'completed' ? 'completed' : undefined;
}

/** Pending though its last attempt ran to an end: after `--from`, or an earlier stage's rework. */
function wasRewound(stage: Stage, last: Attempt | undefined): boolean {
  return (
    stage.status === 'pending' && !isSentBack(stage) && !!last && last.status !== 'interrupted'
  );
}

/** Asks about a stage's files as they are now: first a checkpoint that nobody has answered for. */
function ask(ledger: LedgerReader, place: Place, kind: Approval['kind']): Action {
  const { stream, checkpointId, approvalId, reworkOf, earlierApprovalId } = place.stage;
  const earlier = getIn(ledger, stream, 'approval', approvalId);
  const checkpoint = getIn(ledger, stream, 'checkpoint', checkpointId);
  if (!checkpoint?.snapshot || checkpoint.id === earlier?.checkpointId) {
    return { type: 'checkpoint', ...place, forReview: true };
  }
  const seen = earlier ?? getIn(ledger, stream, 'approval', earlierApprovalId ?? reworkOf);
  const sinceCheckpointId = seen?.checkpointId;
  return { type: 'ask', ...place, kind, checkpointId: checkpoint.id, sinceCheckpointId };
}

/** Holds the files to an approval, and asks again once the stage has a newer checkpoint. */
function hold(
  ledger: LedgerReader,
  place: Place,
  approval: Approval,
  verified: boolean,
): Action | undefined {
  const approved = getIn(ledger, approval.stream, 'checkpoint', approval.checkpointId);
  if (!approved?.snapshot || place.stage.checkpointId !== approved.id) {
    // The terminal can always answer its own pause, so that one keeps its kind.
    return ask(ledger, place, approval.kind === 'interactive' ? 'interactive' : 'drift');
  }
  return verified ? undefined : { type: 'verify', ...place, approval, approved };
}

/** What is owed for a stage that needs no approval, before the next one may first start. */
function afterPlainStage(
  ledger: LedgerReader,
  place: Place,
  next: Stage | undefined,
  state: RunnerState,
  isVerified: (approval: Approval) => boolean,
): Action | undefined {
  const { stream, approvalId, lastAttemptId, checkpointId, status } = place.stage;
  const approval = getIn(ledger, stream, 'approval', approvalId);
  const nextAttempt = getIn(ledger, stream, 'attempt', next?.lastAttemptId);
  const since = (approval ?? getIn(ledger, stream, 'attempt', lastAttemptId))?.seq ?? 0;
  const passed = !!next && !!nextAttempt && nextAttempt.seq > since;
  if (approval) {
    const isBehind = passed && !wasRewound(next, nextAttempt);
    return isBehind || !state.pauses
      ? undefined
      : hold(ledger, place, approval, isVerified(approval));
  }
  if (passed || status === 'skipped') return undefined;
  if (state.pauses) return ask(ledger, place, 'interactive');
  return state.saves && !checkpointId
    ? { type: 'checkpoint', ...place, forReview: false }
    : undefined;
}

/** An agent that was cut short left files that nobody can tell from a person's edits. */
function takesAnyFiles(
  ledger: LedgerReader,
  { planned, stage }: Place,
  approval: Approval,
  { begun }: RunnerState,
): boolean {
  if (planned.run !== undefined) return false;
  const last = getIn(ledger, stage.stream, 'attempt', stage.lastAttemptId);
  const wasCutShort =
    last?.status === 'interrupted' && last.id === begun && last.seq > approval.seq;
  return wasCutShort || isReworkedByAgent({ planned, stage });
}

/** What must happen before the stage at `index` starts, on every attempt, or before the run ends. */
function owedBefore(
  ledger: LedgerReader,
  run: Run,
  index: number,
  state: RunnerState,
): Action | undefined {
  const [previous, next] = [placeAt(ledger, run, index - 1), placeAt(ledger, run, index)];
  const pauses = pausesBefore(ledger, run, index);
  const unapproved = pauses.find(({ isApproved }) => !isApproved);
  if (unapproved) return ask(ledger, unapproved, 'stage');

  const pause = pauses.at(-1);
  const isHeld = state.verified !== undefined && state.verified === pause?.approval?.id;
  if (previous && !previous.planned.approval) {
    // The two checks come one after the other, and `verified` names only the later.
    const owed = afterPlainStage(
      ledger,
      previous,
      next?.stage,
      state,
      ({ id }) => isHeld || id === state.verified,
    );
    if (owed) return owed;
  }
  if (!pause?.approval) return undefined;
  const isFree = next
    ? takesAnyFiles(ledger, next, pause.approval, state)
    : pause.stage.index < index - 1;
  return hold(ledger, pause, pause.approval, isHeld || isFree);
}

export function nextAction(ledger: LedgerReader, runId: string, state: RunnerState): Action {
  const run = ledger.get('run', runId);
  const reason = stopReason(run, state.epoch);
  if (reason || !run) return { type: 'stop', reason: reason ?? 'deleted' };

  const approval = getIn(ledger, runId, 'approval', run.openApprovalIds[0]);
  if (approval) return { type: 'wait', approval };

  const index = firstUnfinished(ledger, run);
  const next = placeAt(ledger, run, index);
  const last = getIn(ledger, runId, 'attempt', next?.stage.lastAttemptId);
  // Neither starts a stage, so the files are checked only when one is about to.
  const turn = next && afterFailure(next.planned, next.stage);
  if (turn && last) return { type: turn, ...next, attempt: last };
  const owed = owedBefore(ledger, run, index, state);
  if (owed) return owed;
  if (!next) return { type: 'finish' };

  const { stage } = next;
  if (!last) return { type: 'attempt', ...next, reason: 'first' };
  if (wasRewound(stage, last)) return { type: 'attempt', ...next, reason: 'rerun' };
  const isRework = stage.status === 'pending' && last.status !== 'interrupted';
  return { type: 'attempt', ...next, reason: isRework ? 'feedback' : 'retry' };
}
