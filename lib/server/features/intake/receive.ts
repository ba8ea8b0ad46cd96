// Events that a workspace pushes.
import { admit } from '@/lib/domain/admit';
import { id as idSchema } from '@/lib/domain/model/values';
import { commentOfIdleAnswer } from '@/lib/domain/remarks';
import type { PushResult } from '@/lib/protocol/sync';
import type { Batch, Serialised } from '../../events/batch';
import { checkEvent, type Checked } from '../../events/check-event';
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

function offer(batch: Batch, checked: Serialised): PushResult {
  const { id } = checked.event;
  const earlier = batch.find(id);
  if (earlier) {
    return { id, status: earlier.superseded ? 'superseded' : 'duplicate', seq: earlier.seq };
  }
  const admission = admit(batch.ledger, checked.event);
  if (admission.status === 'rejected' || admission.status === 'gone') return { id, ...admission };
  const { seq } = batch.append(checked, admission.status === 'superseded');
  if (admission.status === 'superseded') keepWords(batch, checked);
  return { id, seq, ...admission };
}

/** Answers for each value, in order. One that is refused leaves nothing behind and blocks no other. */
export async function receiveEvents(
  { project, origin }: Omit<Author, 'actor'>,
  values: readonly unknown[],
): Promise<PushResult[]> {
  const checks = values.map((value) => checkEvent(value, origin));
  const valid = checks.filter((check) => check.ok);
  const refusal = (check: Extract<Checked, { ok: false }>, index: number): PushResult => ({
    id: idSchema.safeParse((values[index] as { id?: unknown } | null)?.id).data ?? null,
    status: check.status,
    reason: check.reason,
  });
  if (valid.length === 0) return checks.filter((check) => !check.ok).map(refusal);
  return write(project.id, {
    events: valid.map(({ event }) => event),
    chars: valid.reduce((sum, { json }) => sum + json.length, 0),
    run: (batch) => checks.map((check, i) => (check.ok ? offer(batch, check) : refusal(check, i))),
  });
}
