// A server that was restored from a backup lacks the end of some streams, and the machines that
// hold the parts come back in any order. These rules put each stream together as it was.
import { isAsk } from './asks';
import type { Command, LedgerReader, WaypostEvent } from './model';
import { policyOf, type Writer } from './policy';

/** An event that a workspace holds and the server lacks. */
export interface Missing {
  event: WaypostEvent;
  own: boolean;
}

export interface Sender {
  ownsRun: boolean;
  /** False for a workspace that has only ever read, whose token may not write. */
  writes: boolean;
}

export interface ResendPlan {
  /** Others' events that go along, because what follows them would come out wrong without. */
  relay: string[];
  /** Own events that stay back, each with the teammate's event that must arrive first. */
  wait: Map<string, WaypostEvent>;
}

function writerOf(event: WaypostEvent): Writer | undefined {
  const writer = policyOf(event)?.writer;
  return typeof writer === 'function' ? writer(event) : writer;
}

export const beginsStream = (event: WaypostEvent): boolean => writerOf(event) === 'founder';

export const isFromWeb = ({ origin }: WaypostEvent): boolean => origin?.via !== 'token';

/** Events whose order decides what a run comes to. */
const steersRun = (event: WaypostEvent): boolean =>
  writerOf(event) === 'owner' ||
  event.type === 'run.taken_over' ||
  event.type === 'approval.decided';

const steersTask = (event: WaypostEvent): boolean =>
  event.type.startsWith('task.') && !beginsStream(event);

const aborts = ({ type, data }: WaypostEvent): boolean =>
  type === 'run.aborted' || (type === 'approval.decided' && data.choice === 'abort');

/** The ids of the events that this one makes no sense without. */
function namedBy(event: WaypostEvent): string[] {
  if (event.type === 'run.heard') return event.data.commentIds ?? [];
  const about = policyOf(event)?.about?.(event.data);
  return about ? [about[1]] : [];
}

/** Only what any token may write anyway, and nothing that lets work go ahead. */
function isRelayed(event: WaypostEvent, ownAfter: WaypostEvent[], sender: Sender): boolean {
  // The owner may never have heard of an abort from the web, which has no other way back.
  if (aborts(event)) return sender.ownsRun || (sender.writes && isFromWeb(event));
  if (event.type === 'task.created') return isFromWeb(event) && ownAfter.length > 0;
  if (steersTask(event)) return ownAfter.some(steersTask);
  const isNo = event.type === 'approval.decided' && event.data.choice !== 'approve';
  return isNo && !isFromWeb(event) && ownAfter.some(steersRun);
}

/** `missing` is of one stream, in the order in which the workspace came by it. */
export function planResend(missing: readonly Missing[], sender: Sender): ResendPlan {
  const plan: ResendPlan = { relay: [], wait: new Map() };
  /** By id: the teammate's event that it is, or that it waits for. */
  const awaited = new Map<string, WaypostEvent>();
  let beforeAll: WaypostEvent | undefined;
  let beforeSteering: WaypostEvent | undefined;
  let ownAfter = missing.filter(({ own }) => own).map(({ event }) => event);
  for (const { event, own } of missing) {
    const obstacle =
      beforeAll ??
      (steersRun(event) || (aborts(event) && !own) ? beforeSteering : undefined) ??
      namedBy(event).flatMap((id) => awaited.get(id) ?? [])[0];
    if (own) {
      ownAfter = ownAfter.slice(1);
      if (!obstacle) continue;
      plan.wait.set(event.id, obstacle);
      awaited.set(event.id, obstacle);
      // A late receipt holds nothing else up.
      if (steersRun(event) && event.type !== 'run.heard') beforeAll = obstacle;
    } else if (!obstacle && isRelayed(event, ownAfter, sender)) {
      plan.relay.push(event.id);
    } else if (beginsStream(event)) {
      beforeAll = event;
    } else if (!isFromWeb(event)) {
      // What was done on the web never comes back, so nothing waits for it.
      awaited.set(event.id, event);
      if (steersRun(event)) beforeSteering ??= event;
    }
  }
  return plan;
}

/**
 * Whether a workspace must give up an answer that cannot come back, and wait for a new one. A run
 * that came to its end keeps its past, and an agent has long had the answer to an ask.
 */
export function isAskedAgain(ledger: LedgerReader, event: WaypostEvent): boolean {
  const run = ledger.get('run', event.stream);
  if (!run || run.status === 'aborted') return false;
  if (run.status === 'completed' && !run.review) return false;
  if (event.type === 'artifact.saved') return event.data.edit !== undefined;
  if (event.type !== 'approval.decided' && event.type !== 'approval.voted') return false;
  const approval = ledger.get('approval', event.data.approvalId);
  return !!approval && !isAsk(approval);
}

/** A terminal's decision that only the server could make. Sent again, it is weighed again. */
export function commandRepeatedBy(event: WaypostEvent): Command | undefined {
  if (!event.resent) return undefined;
  const { id: key, stream: runId } = event;
  if (event.type === 'run.taken_over')
    return { ...event.data, type: 'run.take_over', key, runId, epoch: event.data.epoch - 1 };
  if (event.type !== 'approval.decided' || !event.data.bypass) return undefined;
  const { approvalId, choice, comment, answers } = event.data;
  return { type: 'approval.decide', key, approvalId, choice, comment, answers, bypass: true };
}
