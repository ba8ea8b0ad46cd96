// The states in which a run takes its owner's reports. Each gives the rule that the event would break.
import { isAsk } from './asks';
import { afterFailure } from './going-back';
import { driverOf } from './identity';
import type { EventData, EventOf, LedgerReader, Run } from './model';
import { getIn } from './model/ledger';
import { firstUnfinished } from './next-action';
import { hasPauses, pausesBefore, placeAt } from './pauses';
import { shortId } from './references';
import { isDone } from './run-state';
import { whyNotOwnRun, whyNotTeller } from './telling';
import { isConversation, isTurn } from './turns';

export type Condition<E> = (ledger: LedgerReader, event: E, run: Run) => string | undefined;

/** An import's history, and a run that an earlier server knew, went by decisions that are not here. */
const isHeldToPlan = (run: Run, { resent }: { resent?: true }): boolean =>
  run.kind === 'pipeline' && (!run.source || !!run.takenUp) && !resent;

const indexOf = ({ plan }: Run, stage?: string): number =>
  plan?.stages.findIndex(({ name }) => name === stage) ?? -1;

function whyNotPast(ledger: LedgerReader, run: Run, index: number): string | undefined {
  if (run.openApprovalIds.length > 0) return 'This run waits for an approval. Answer that first.';
  const owed = pausesBefore(ledger, run, index).find(({ isApproved }) => !isApproved);
  return (
    owed &&
    `Stage "${owed.stage.name}" has no approval. To ask for it: waypost resume ${shortId(run.id)}`
  );
}

export const mayStartAttempt: Condition<EventOf<'attempt.started'>> = (ledger, event, run) => {
  if (isTurn(event.data) && !isConversation(run)) return 'Only a conversation has turns.';
  if (!isHeldToPlan(run, event)) return undefined;
  const index = indexOf(run, event.data.stage);
  if (run.plan?.budget && run.plan.stages[index]?.run === undefined && !event.data.budgeted)
    return 'This run has a budget, which this version of Waypost cannot keep to. Upgrade it.';
  const obstacle = whyNotPast(ledger, run, index < 0 ? Infinity : index);
  // The count of stages that are done is what tells a runner which pause comes next.
  if (obstacle || !hasPauses(run) || index === firstUnfinished(ledger, run)) return obstacle;
  return `"${event.data.stage}" is not this run's next stage. To go on: waypost resume ${shortId(run.id)}`;
};

/** A reviewer reads what a stage said and spent, so that stands once the stage has finished. */
export const mayReportOnAttempt: Condition<
  | EventOf<'attempt.finished'>
  | EventOf<'attempt.updated'>
  | EventOf<'attempt.told'>
  | EventOf<'attempt.metered'>
> = (ledger, event, run) => {
  if (!isHeldToPlan(run, event)) return undefined;
  const attempt = getIn(ledger, run.id, 'attempt', event.data.attemptId);
  return attempt?.durationMs === undefined ? undefined : 'This attempt has finished already.';
};

/** A fine save is folded away and later thinned, which must not happen to a stage's files. */
export const maySaveCheckpoint: Condition<EventOf<'checkpoint.saved'>> = (
  _ledger,
  { data },
  run,
) =>
  data.fine && !(data.kind === 'turn' && isConversation(run))
    ? "Only a save within a conversation's turn is fine."
    : undefined;

export const mayFinishRun: Condition<EventOf<'run.finished'>> = (ledger, event, run) =>
  isHeldToPlan(run, event) && event.data.status === 'completed'
    ? whyNotPast(ledger, run, Infinity)
    : undefined;

/** A failure goes back only where the plan says, and only as often. */
export const mayRewind: Condition<EventOf<'run.rewound'>> = (ledger, event, run) => {
  const { stage, attemptId } = event.data;
  if (!attemptId || !isHeldToPlan(run, event)) return undefined;
  const failed = placeAt(
    ledger,
    run,
    indexOf(run, getIn(ledger, run.id, 'attempt', attemptId)?.stage),
  );
  const isDue =
    failed?.stage.lastAttemptId === attemptId &&
    failed.planned.backTo === stage &&
    afterFailure(failed.planned, failed.stage) === 'go_back';
  return isDue ? undefined : `The plan does not send this attempt back to "${stage}".`;
};

export const mayUpdateRun: Condition<EventOf<'run.updated'>> = (_ledger, { data }, run) =>
  data.source && !run.source ? 'A run is marked as imported only when it starts.' : undefined;

/**
 * A person's message is a decision, which the server weighs. This is for one that a token sends.
 * History may come when its run has ended, but any sender can call an event history.
 */
export const mayTell: Condition<EventOf<'run.told'>> = (_ledger, { origin, resent }, run) => {
  const driver = driverOf(origin);
  return resent || run.source ? whyNotOwnRun(driver, run) : whyNotTeller({ driver }, run, () => []);
};

/** A pause ends with an answer or with its run, and never because its runner says so. */
export const mayWithdraw: Condition<EventOf<'approval.withdrawn'>> = (ledger, { data }) => {
  const approval = ledger.get('approval', data.approvalId);
  return approval && isAsk(approval) ? undefined : 'Only a person ends a pause.';
};

/** A page shows an approval by its kind, so each kind brings what that page needs and no more. */
function whyMalformed(data: EventData<'approval.requested'>): string | undefined {
  const { kind, guards, call, choices, questions, question } = data;
  const isWhole = {
    guard: guards && call && !choices && !questions,
    question: question?.trim() && !guards && !call && !questions,
    prompt: (call ?? questions) && !guards && !choices,
  }[kind as string];
  return (isAsk(data) ? isWhole : !(guards ?? call ?? choices ?? questions))
    ? undefined
    : `These are not the fields of an approval of the kind "${kind}".`;
}

/** The kind and the stage choose who may answer, so the plan decides them and not the sender. */
export const mayRequestApproval: Condition<EventOf<'approval.requested'>> = (
  ledger,
  event,
  run,
) => {
  const { kind, stage, checkpointId } = event.data;
  if (ledger.get('checkpoint', checkpointId)?.fine)
    return 'A save within a turn is thinned later, so an approval needs a checkpoint of its own.';
  const malformed = whyMalformed(event.data);
  if (malformed) return malformed;
  if ((kind === 'merge') !== !!run.review || (event.data.hashed && kind !== 'merge'))
    return "A branch's review is a run of its own.";
  if (kind === 'merge' && run.kind !== 'session') return "A branch's review has no stages.";
  if (kind === 'prompt' && !isConversation(run)) return 'Only a conversation has prompts.';
  if (isAsk(event.data)) return undefined;
  if (kind === 'budget') {
    // With a stage, a yes would end that stage's pause.
    if (run.kind !== 'pipeline' || !run.plan?.budget || stage !== undefined)
      return 'Only a pipeline with a budget asks for more, and for none of its stages.';
    return isHeldToPlan(run, event) ? whyNotPast(ledger, run, 0) : undefined;
  }
  const planned = run.plan?.stages[indexOf(run, stage)];
  if (kind === 'interactive' && (run.kind === 'session' || planned?.approval)) {
    return "This needs an approval under the project's rules, not a pause of --interactive.";
  }
  if (!isHeldToPlan(run, event) || !run.plan) return undefined;
  if (!planned || kind === 'request') return 'A pipeline asks only after a stage of its plan.';
  if (!isDone(placeAt(ledger, run, indexOf(run, stage))?.stage))
    return `Stage "${stage}" has not finished.`;
  return whyNotPast(ledger, run, 0);
};
