// Events that a workspace pushes.
import { admit, isImportedHistory } from '@/lib/domain/admit';
import { decide } from '@/lib/domain/decide';
import type { Command, WaypostEvent } from '@/lib/domain/model';
import { commentOfIdleAnswer } from '@/lib/domain/remarks';
import { commandRepeatedBy } from '@/lib/domain/resending';
import type { PushResult } from '@/lib/protocol/sync';
import type { Batch, Serialised } from '../../events/batch';
import { checkEvent, checkPushed, type Pushed } from '../../events/check-event';
import { isTooHeavy } from '../../events/commit';
import { breathe } from '../../threads/breathe';
import { write, type Author } from './write';

/** An answer that was given offline and came second leaves its comment, like one given here. */
function keepWords(batch: Batch, { event }: Serialised): void {
  // What is sent again to a restored server brings that comment along.
  if (event.type !== 'approval.decided' || event.resent) return;
  const { id: key, at, actor, origin, data } = event;
  const words = commentOfIdleAnswer(batch.ledger, { ...data, type: 'approval.decide', key });
  const checked = words && !batch.find(words.id) && checkEvent({ ...words, at, actor }, origin);
  if (checked && checked.ok) offer(batch, checked);
}

/** It gets what the same token would get from the decisions route now, and no more. */
function decideAgain(batch: Batch, checked: Serialised, command: Command): PushResult {
  const { event } = checked;
  const { id, stream, origin } = event;
  const { ledger, rules, roleOf } = batch;
  const verdict = decide(ledger, command, { principal: { kind: 'terminal' }, rules, roleOf });
  if (!verdict.ok && verdict.code === 'lost')
    return {
      id,
      seq: batch.append(checked, true).seq,
      status: 'superseded',
      reason: verdict.message,
    };
  if (!verdict.ok)
    return { id, status: verdict.code === 'gone' ? 'gone' : 'rejected', reason: verdict.message };
  const made =
    verdict.event?.stream === stream && checkEvent({ ...event, ...verdict.event }, origin);
  return made && made.ok
    ? { id, seq: batch.append(made).seq, status: 'accepted' }
    : { id, status: 'rejected', reason: 'This run has no such approval.' };
}

function offer(batch: Batch, checked: Serialised): PushResult {
  const { id } = checked.event;
  const earlier = batch.find(id);
  if (earlier) {
    return { id, status: earlier.superseded ? 'superseded' : 'duplicate', seq: earlier.seq };
  }
  const command = commandRepeatedBy(checked.event);
  if (command && !isImportedHistory(batch.ledger.get('run', checked.event.stream)))
    return decideAgain(batch, checked, command);
  const admission = admit(batch.ledger, checked.event);
  if (admission.status === 'rejected' || admission.status === 'gone') return { id, ...admission };
  const { seq } = batch.append(checked, admission.status === 'superseded');
  if (admission.status === 'superseded') keepWords(batch, checked);
  return { id, seq, ...admission };
}

/** A heavy batch is stored in parts, between which others get their turn. */
function* partsOf(pushed: readonly Pushed[]): Generator<Pushed[]> {
  let [part, chars]: [Pushed[], number] = [[], 0];
  for (const one of pushed) {
    const size = 'json' in one ? one.json.length : 0;
    if (chars > 0 && isTooHeavy(part.length, chars + size)) {
      yield part;
      [part, chars] = [[], 0];
    }
    part.push(one);
    chars += size;
  }
  yield part;
}

const withEvent = (one: Pushed): Serialised | PushResult =>
  'status' in one || 'event' in one ? one : { ...one, event: JSON.parse(one.json) as WaypostEvent };

async function storePart(projectId: string, part: Pushed[]): Promise<PushResult[]> {
  const checks = part.map(withEvent);
  const valid = checks.filter((check) => 'json' in check);
  if (valid.length === 0) return checks.filter((check) => 'status' in check);
  return write(projectId, {
    events: valid.map(({ event }) => event),
    chars: valid.reduce((sum, { json }) => sum + json.length, 0),
    run: (batch) => checks.map((check) => ('json' in check ? offer(batch, check) : check)),
  });
}

/** Answers for each, in order. One that is refused leaves nothing behind and blocks no other. */
export async function storePushed(
  projectId: string,
  pushed: readonly Pushed[],
): Promise<PushResult[]> {
  const results: PushResult[] = [];
  for (const part of partsOf(pushed)) {
    await breathe();
    results.push(...(await storePart(projectId, part)));
  }
  return results;
}

/** Checks and stores events that are at hand as values. */
export function receiveEvents(
  { project, origin }: Omit<Author, 'actor'>,
  values: readonly unknown[],
): Promise<PushResult[]> {
  return storePushed(
    project.id,
    values.map((value) => checkPushed(value, origin)),
  );
}
