// The changes to a run that events of several kinds make.
import { creditOf } from '../identity';
import type { EventType, Run, RunStatus, Stage } from '../model';
import { getIn, stageId, type Ledger } from '../model/ledger';
import { isDone, isFinished, nextStatus } from '../run-state';
import { type Sequenced } from './reducer';

/** Whether an event is more than talk, and more than the files as a turn found them. */
function isWork({ type, data }: Sequenced): boolean {
  if (type === 'attempt.started') return data.turn === undefined;
  if (type === 'approval.requested') return data.kind !== 'prompt';
  if (type !== 'checkpoint.saved') return type === 'artifact.saved' || type === 'gate.recorded';
  const isRoutine = data.kind === 'turn' || data.atPrompt;
  return isRoutine ? !!data.snapshot?.filesChanged : data.kind !== 'start';
}

function emptiness(run: Run, event: Sequenced): Partial<Run> {
  if (!run.empty) return {};
  if (isWork(event)) return { empty: undefined };
  return event.type === 'attempt.started' ? { workFrom: event.at } : {};
}

export function updateRun(
  ledger: Ledger,
  event: Sequenced,
  change: (run: Run) => Partial<Run> = () => ({}),
): void {
  const run = ledger.get('run', event.stream);
  if (!run) return;
  ledger.put('run', { ...run, ...change(run), ...emptiness(run, event), updatedAt: event.at });
}

/** Moves the run along its state machine. `change` applies only if it gets to `status`. */
export function moveRun(
  ledger: Ledger,
  event: Sequenced,
  type: EventType,
  status: RunStatus,
  change: Partial<Run> = {},
): void {
  updateRun(ledger, event, (run) =>
    nextStatus(run.status, type, status) === status
      ? {
          status,
          pauseReason: undefined,
          endedAt: undefined,
          error: undefined,
          dismissed: undefined,
          retry: undefined,
          stalled: undefined,
          ...change,
        }
      : {},
  );
}

/** Stores a stage and keeps the run's counts in step with it. */
export function putStage(ledger: Ledger, event: Sequenced, stage: Stage): void {
  const before = ledger.get('stage', stage.id);
  ledger.put('stage', stage);
  updateRun(ledger, event, (run) => ({
    stageCount: run.stageCount + (before ? 0 : 1),
    stagesDone: run.stagesDone + Number(isDone(stage)) - Number(isDone(before)),
  }));
}

export function stageNamed(ledger: Ledger, runId: string, name?: string): Stage | undefined {
  return name === undefined ? undefined : ledger.get('stage', stageId(runId, name));
}

export function without(
  ids: readonly string[] = [],
  gone: readonly string[],
): string[] | undefined {
  const left = ids.filter((id) => !gone.includes(id));
  return left.length > 0 ? left : undefined;
}

export function closeAsk(ledger: Ledger, event: Sequenced, id: string): void {
  updateRun(ledger, event, ({ openAskIds }) => ({ openAskIds: without(openAskIds, [id]) }));
}

/** The agent that asked is gone, so an answer would reach nobody. */
export function cancelAsks(ledger: Ledger, event: Sequenced): void {
  for (const id of ledger.get('run', event.stream)?.openAskIds ?? []) {
    const approval = getIn(ledger, event.stream, 'approval', id);
    if (approval) ledger.put('approval', { ...approval, status: 'cancelled' });
    closeAsk(ledger, event, id);
  }
}

/** Nobody is left to ask, so nothing stays in the inbox. The stage would have to ask again. */
export function cancelApprovals(ledger: Ledger, event: Sequenced): void {
  cancelAsks(ledger, event);
  for (const id of ledger.get('run', event.stream)?.openApprovalIds ?? []) {
    const approval = getIn(ledger, event.stream, 'approval', id);
    if (!approval) continue;
    ledger.put('approval', { ...approval, status: 'cancelled' });
    const stage = stageNamed(ledger, event.stream, approval.stage);
    if (stage?.approvalId === id) {
      putStage(ledger, event, { ...stage, status: 'completed', approvalId: undefined });
    }
  }
  updateRun(ledger, event, () => ({ openApprovalIds: [] }));
}

/** Closes the attempt of a runner that can no longer report on it. */
export function interruptCurrentAttempt(ledger: Ledger, event: Sequenced): void {
  const stage = stageNamed(ledger, event.stream, ledger.get('run', event.stream)?.currentStage);
  const attempt = getIn(ledger, event.stream, 'attempt', stage?.lastAttemptId);
  if (!stage || attempt?.status !== 'running') return;
  ledger.put('attempt', { ...attempt, status: 'interrupted', endedAt: event.at });
  putStage(ledger, event, { ...stage, status: 'pending' });
}

export function abortRun(ledger: Ledger, event: Sequenced, reason?: string): void {
  const run = ledger.get('run', event.stream);
  if (run && isFinished(run)) return;
  cancelApprovals(ledger, event);
  interruptCurrentAttempt(ledger, event);
  moveRun(ledger, event, 'run.aborted', 'aborted', {
    endedAt: event.at,
    abortedBy: creditOf(event),
    error: reason,
  });
}
