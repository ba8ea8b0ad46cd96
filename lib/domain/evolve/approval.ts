import { choiceMeant } from '../approval-rules';
import { isAsk } from '../asks';
import { stageForChanges } from '../going-back';
import { creditOf } from '../identity';
import type { Approval, Choice, EventOf, EventType, Ledger } from '../model';
import { getIn } from '../model/ledger';
import { isOpen } from '../run-state';
import { made, pick, via, type Reducers, type Sequenced } from './reducer';
import { sendBack } from './rounds';
import { abortRun, closeAsk, moveRun, putStage, stageNamed, updateRun } from './run-changes';

const REVIEW_REFUSED = 'Changes were requested. Commit them, then ask for a new review.';

const STATUS_AFTER: Record<Choice, Approval['status']> = {
  approve: 'approved',
  request_changes: 'changes_requested',
  abort: 'aborted',
};

function answer(
  event: EventOf<'approval.voted'> | EventOf<'approval.decided'>,
): Approval['votes'][number] {
  return {
    ...pick(event.data, 'comment'),
    by: creditOf(event),
    userId: event.origin?.userId,
    via: via(event),
    at: event.at,
  };
}

/** Only a server grants a bypass, so one from an archive or from a run that had none is no such thing. */
function isWithoutServer(
  ledger: Ledger,
  event: EventOf<'approval.decided'>,
  { kind }: Approval,
): boolean {
  const { data, origin, stream } = event;
  if (data.choice !== 'approve' || kind === 'interactive' || via(event) === 'web') return false;
  return !(data.bypass && origin && ledger.get('run', stream)?.authority === 'server');
}

function endPause(
  ledger: Ledger,
  event: Sequenced<EventOf<'approval.decided'>>,
  approval: Approval,
  backTo?: string,
): void {
  const stage = stageNamed(ledger, event.stream, approval.stage);
  if (stage?.approvalId === approval.id) {
    if (event.data.choice === 'request_changes') {
      sendBack(ledger, event, backTo ?? stage.name, { from: stage.name, approvalId: approval.id });
    } else {
      const reworked = { reworkOf: undefined, reworkFor: undefined };
      putStage(ledger, event, { ...stage, ...reworked, status: 'completed' });
    }
  }
  updateRun(ledger, event, (run) => {
    const openApprovalIds = run.openApprovalIds.filter((id) => id !== approval.id);
    if (openApprovalIds.length > 0 || run.status !== 'paused') return { openApprovalIds };
    // A pipeline stays paused until its runner goes on. A session has no runner to wait for.
    const status = run.kind === 'session' ? 'running' : 'paused';
    return { openApprovalIds, status, pauseReason: undefined };
  });
}

export const approvalReducers: Reducers<Extract<EventType, `approval.${string}`>> = {
  'approval.requested'(ledger, event) {
    const run = ledger.get('run', event.stream);
    if (!run) return;
    ledger.put('approval', {
      ...pick(event.data, 'kind', 'checkpointId', 'stage', 'question', 'sinceCheckpointId'),
      ...pick(event.data, 'guards', 'call', 'choices', 'questions', 'editable', 'receipts'),
      ...pick(event.data, 'hashed', 'goesBack'),
      ...made(event),
      status: isOpen(run) ? 'open' : 'cancelled',
      votes: [],
    });
    if (!isOpen(run)) return;
    if (isAsk(event.data)) {
      const openAskIds = [...(run.openAskIds ?? []), event.id];
      return updateRun(ledger, event, () => ({ openAskIds }));
    }
    const stage = stageNamed(ledger, event.stream, event.data.stage);
    if (stage && run.kind === 'pipeline') {
      putStage(ledger, event, { ...stage, status: 'waiting', approvalId: event.id });
    }
    moveRun(ledger, event, event.type, 'paused', { pauseReason: 'approval' });
    updateRun(ledger, event, () => ({ openApprovalIds: [...run.openApprovalIds, event.id] }));
  },

  'approval.voted'(ledger, event) {
    const approval = getIn(ledger, event.stream, 'approval', event.data.approvalId);
    if (approval?.status !== 'open') return;
    ledger.put('approval', { ...approval, votes: [...approval.votes, answer(event)] });
  },

  'approval.timed_out'(ledger, event) {
    const approval = getIn(ledger, event.stream, 'approval', event.data.approvalId);
    if (approval?.status !== 'open') return;
    ledger.put('approval', { ...approval, timedOutAt: event.at });
    if (isAsk(approval)) return updateRun(ledger, event);
    moveRun(ledger, event, 'run.paused', 'paused', { pauseReason: 'no_answer' });
    // A session's agent may ask again and go on waiting.
    updateRun(ledger, event, ({ kind }) => (kind === 'pipeline' ? { runnerLeft: true } : {}));
  },

  'approval.withdrawn'(ledger, event) {
    const approval = getIn(ledger, event.stream, 'approval', event.data.approvalId);
    if (approval?.status !== 'open' || !isAsk(approval)) return;
    ledger.put('approval', { ...approval, status: 'cancelled', withdrawn: event.data.reason });
    closeAsk(ledger, event, approval.id);
  },

  'approval.decided'(ledger, event) {
    const { comment } = event.data;
    const approval = getIn(ledger, event.stream, 'approval', event.data.approvalId);
    if (approval?.status !== 'open') return;
    const choice = choiceMeant(approval, event.data.choice);
    const run = ledger.get('run', event.stream);
    const to =
      run && choice === 'request_changes' && stageForChanges(run, approval, event.data.backTo);
    const backTo = to && to !== approval.stage ? to : undefined;
    ledger.put('approval', {
      ...approval,
      status: STATUS_AFTER[choice],
      decision: {
        ...answer(event),
        choice,
        seq: event.seq,
        ...pick(event.data, 'answers', 'bypass', 'counted'),
        ...(backTo && { backTo }),
        ...(isWithoutServer(ledger, event, approval) && {
          withoutServer: true,
          ...(run?.source && pick(event.data, 'imported')),
        }),
      },
    });
    if (isAsk(approval)) closeAsk(ledger, event, approval.id);
    else endPause(ledger, event, approval, backTo);
    if (choice === 'abort') abortRun(ledger, event, comment);
    // A branch's review has no agent to go on, whatever the answer.
    else if (approval.kind === 'merge') {
      if (choice === 'request_changes') abortRun(ledger, event, REVIEW_REFUSED);
      else moveRun(ledger, event, 'run.finished', 'completed', { endedAt: event.at });
    }
  },
};
