import { authorOf } from '../comment-changes';
import { accountOf, creditOf, driverOf } from '../identity';
import type { EventType, Run } from '../model';
import { getIn, stageId, type Ledger } from '../model/ledger';
import { isConversation } from '../turns';
import { made, pick, via, type Reducers, type Sequenced } from './reducer';
import { sendBack, sendBackForRetry, stagesFrom, toRunAgain, UNCOUNTED } from './rounds';
import {
  abortRun,
  cancelApprovals,
  cancelAsks,
  interruptCurrentAttempt,
  moveRun,
  putStage,
  stageNamed,
  updateRun,
  without,
} from './run-changes';
import type { Shipping } from './shipping';

function drivenBy(event: Sequenced, earlier: string[] = []): Pick<Run, 'drivers' | 'account'> {
  const driver = driverOf(event.origin);
  return driver ? { drivers: [...earlier, driver], account: accountOf(event) } : {};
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
