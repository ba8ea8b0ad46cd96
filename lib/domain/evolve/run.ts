import { authorOf } from '../comment-changes';
import { accountOf, creditOf, driverOf } from '../identity';
import type { EventType, Round, Run, RunStatus, Stage } from '../model';
import { getIn, stageId, type Ledger } from '../model/ledger';
import { LIMITS } from '../model/limits';
import { isDone, isFinished, nextStatus } from '../run-state';
import { isConversation } from '../turns';
import { made, pick, via, type Reducers, type Sequenced } from './reducer';
import type { Shipping } from './shipping';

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

function without(ids: readonly string[] = [], gone: readonly string[]): string[] | undefined {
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
function cancelApprovals(ledger: Ledger, event: Sequenced): void {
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
function interruptCurrentAttempt(ledger: Ledger, event: Sequenced): void {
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

function drivenBy(event: Sequenced, earlier: string[] = []): Pick<Run, 'drivers' | 'account'> {
  const driver = driverOf(event.origin);
  return driver ? { drivers: [...earlier, driver], account: accountOf(event) } : {};
}

function stagesFrom(ledger: Ledger, runId: string, from: number): Stage[] {
  const planned = ledger.get('run', runId)?.plan?.stages.slice(from) ?? [];
  return planned.flatMap(({ name }) => stageNamed(ledger, runId, name) ?? []);
}

const UNCOUNTED = { failures: undefined, loopsUsed: undefined };

function toRunAgain(stage: Stage): Stage {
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
function sendBackForRetry(ledger: Ledger, event: Sequenced, to: string, retryId: string): void {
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

function addMessage(ledger: Ledger, event: Sequenced, body: string): void {
  const run = ledger.get('run', event.stream);
  if (!run) return;
  const { by, ...rest } = made(event);
  ledger.put('comment', {
    ...rest,
    // Whatever holds a token may be an agent, and its words must not pass for a person's.
    by: event.origin?.via === 'token' ? { ...by, kind: 'agent' } : by,
    subject: 'run',
    body,
    via: via(event),
    toAgent: true,
    // A retry's comment is part of a decision, and stays.
    ...(event.type === 'run.told' && authorOf(event)),
  });
  // An archive's messages are history: whoever takes its run up must not be given them.
  if (run.source && !run.takenUp) return updateRun(ledger, event);
  updateRun(ledger, event, ({ unheardIds = [] }) => ({ unheardIds: [...unheardIds, event.id] }));
}

export const runReducers: Reducers<Exclude<Extract<EventType, `run.${string}`>, Shipping>> = {
  'run.started'(ledger, event) {
    const { data, stream, seq } = event;
    ledger.put('run', {
      ...pick(data, 'kind', 'agent', 'title', 'name', 'taskId', 'authority', 'owner', 'person'),
      ...pick(data, 'machine', 'branch', 'commit', 'remote', 'client', 'conversation'),
      ...pick(data, 'plan', 'mode', 'source', 'review'),
      empty: isConversation(data) || undefined,
      id: stream,
      stream,
      seq,
      status: 'running',
      epoch: 1,
      personId: event.origin?.userId,
      ...drivenBy(event),
      stageCount: 0,
      stagesDone: 0,
      openApprovalIds: [],
      unknownCosts: 0,
      startedAt: event.at,
      updatedAt: event.at,
    });
    data.plan?.stages.forEach(({ name }, index) => {
      const id = stageId(stream, name);
      putStage(ledger, event, { id, stream, seq, name, index, status: 'pending', attempts: 0 });
    });
  },

  'run.updated'(ledger, event) {
    updateRun(ledger, event, () =>
      pick(event.data, 'title', 'taskId', 'branch', 'commit', 'authority', 'source'),
    );
  },

  'run.paused'(ledger, event) {
    moveRun(ledger, event, event.type, 'paused', { pauseReason: event.data.reason });
    updateRun(ledger, event, () => ({ runnerLeft: true }));
  },

  'run.resumed'(ledger, event) {
    updateRun(ledger, event, ({ source, authority }) => ({
      ...pick(event.data, 'mode'),
      // Only a runner states its mode.
      ...(source && authority === 'server' && event.data.mode && { takenUp: true }),
      runnerLeft: undefined,
    }));
    // Resuming does not answer a question.
    if (ledger.get('run', event.stream)?.openApprovalIds.length) return;
    moveRun(ledger, event, event.type, 'running');
  },

  'run.rewound'(ledger, event) {
    const planned = ledger.get('run', event.stream)?.plan?.stages ?? [];
    const from = planned.findIndex(({ name }) => name === event.data.stage);
    if (from < 0) return;
    cancelApprovals(ledger, event);
    const failed = getIn(ledger, event.stream, 'attempt', event.data.attemptId);
    const source = stageNamed(ledger, event.stream, failed?.stage);
    if (failed && source) {
      const loop = (source.loopsUsed ?? 0) + 1;
      sendBack(ledger, event, event.data.stage, { from: source.name, attemptId: failed.id, loop });
    } else if (event.data.retryId) {
      sendBackForRetry(ledger, event, event.data.stage, event.data.retryId);
    } else {
      for (const stage of stagesFrom(ledger, event.stream, from))
        putStage(ledger, event, toRunAgain(stage));
    }
    moveRun(ledger, event, event.type, 'paused', { pauseReason: 'interrupted' });
  },

  'run.finished'(ledger, event) {
    const { status, error } = event.data;
    cancelApprovals(ledger, event);
    // Whoever resumes a failed run gives it its loops afresh, and the failed stage runs first.
    for (const stage of stagesFrom(ledger, event.stream, 0)) {
      if (stage.failures ?? stage.loopsUsed) putStage(ledger, event, { ...stage, ...UNCOUNTED });
    }
    moveRun(ledger, event, event.type, status, { endedAt: event.at, error });
  },

  'run.aborted'(ledger, event) {
    abortRun(ledger, event, event.data.reason);
  },

  'run.dismissed'(ledger, event) {
    const { stream, at } = event;
    const run = ledger.get('run', stream);
    if (run) ledger.put('run', { ...run, dismissed: { by: creditOf(event), at } });
  },

  'run.signalled'(ledger, event) {
    updateRun(ledger, event, () => ({
      signal: { ...pick(event.data, 'activity', 'asks'), at: event.at },
    }));
  },

  'run.told'(ledger, event) {
    addMessage(ledger, event, event.data.body);
  },

  'run.retried'(ledger, event) {
    const { comment } = event.data;
    if (comment?.trim()) addMessage(ledger, event, comment);
    const retry = { ...pick(event.data, 'backTo'), via: via(event), ...made(event) };
    updateRun(ledger, event, () => ({ retry, stalled: undefined }));
  },

  'run.stalled'(ledger, event) {
    const stalled = { reason: event.data.reason, at: event.at };
    updateRun(ledger, event, ({ status }) =>
      status === 'paused' || status === 'failed' ? { stalled } : {},
    );
  },

  'run.heard'(ledger, event) {
    const { stream, at } = event;
    const { commentIds = [], approvalIds = [], votesOf = [], abort } = event.data;
    for (const id of commentIds) {
      const comment = getIn(ledger, stream, 'comment', id);
      if (comment && !comment.heardAt) ledger.put('comment', { ...comment, heardAt: at });
    }
    for (const id of approvalIds) {
      const approval = getIn(ledger, stream, 'approval', id);
      if (approval?.decision && !approval.heardAt)
        ledger.put('approval', { ...approval, heardAt: at });
    }
    for (const id of votesOf) {
      const approval = getIn(ledger, stream, 'approval', id);
      if (approval && approval.status !== 'open' && !approval.votesHeardAt)
        ledger.put('approval', { ...approval, votesHeardAt: at });
    }
    updateRun(ledger, event, ({ unheardIds, status, abortHeardAt = at }) => ({
      unheardIds: without(unheardIds, commentIds),
      ...(abort && status === 'aborted' && { abortHeardAt }),
    }));
  },

  'run.taken_over'(ledger, event) {
    cancelAsks(ledger, event);
    interruptCurrentAttempt(ledger, event);
    if (ledger.get('run', event.stream)?.status === 'running') {
      moveRun(ledger, event, event.type, 'paused', { pauseReason: 'interrupted' });
    }
    updateRun(ledger, event, ({ drivers }) => ({
      ...pick(event.data, 'owner', 'person', 'machine', 'epoch'),
      // It told what the old machine saw.
      signal: undefined,
      stalled: undefined,
      ...drivenBy(event, drivers),
    }));
  },
};
