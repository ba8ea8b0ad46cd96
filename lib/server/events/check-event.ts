import { formatBytes } from '@/lib/domain/format';
import { mapFreeText } from '@/lib/domain/free-text';
import type { Origin } from '@/lib/domain/model';
import { parseEvent, type ParsedEvent } from '@/lib/domain/model/events';
import { countValues, LIMITS, nestsDeeperThan } from '@/lib/domain/model/limits';
import { id as idSchema } from '@/lib/domain/model/values';
import { cutAt, plural } from '@/lib/domain/text';
import type { PushResult } from '@/lib/protocol/sync';
import type { Serialised } from './batch';
import { withoutSecrets } from './screening';

export type Checked = ({ ok: true } & Serialised) | Extract<ParsedEvent, { ok: false }>;

const rejected = (reason: string): Checked => ({ ok: false, status: 'rejected', reason });

function serialise(value: unknown): Checked {
  const parsed = parseEvent(value);
  if (!parsed.ok) return parsed;
  const json = JSON.stringify(parsed.event);
  if (Buffer.byteLength(json) > LIMITS.eventBytes) {
    return rejected(`The event is larger than ${formatBytes(LIMITS.eventBytes)}.`);
  }
  return { ok: true, event: parsed.event, json };
}

function redacted(checked: { ok: true } & Serialised): Checked {
  let found = 0;
  const event = mapFreeText(checked.event, (text) => {
    const kept = withoutSecrets(text);
    if (kept !== text) found += 1;
    return kept;
  });
  if (found === 0) return checked;
  const whole = serialise(event);
  if (whole.ok) return whole;
  // The mark is longer than a short secret, which must not cost an event that was within its limits.
  return serialise(mapFreeText(checked.event, (text) => cutAt(withoutSecrets(text), text.length)));
}

/**
 * Every event passes here, whoever wrote it. Checks its shape and size, and redacts its free text.
 * What only the server may say, the sender's word never sets.
 */
export function checkEvent(value: unknown, origin: Origin | undefined): Checked {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    return rejected('An event must be a JSON object.');
  }
  if (nestsDeeperThan(value, LIMITS.nesting)) {
    return rejected(`The event is nested more than ${LIMITS.nesting} levels deep.`);
  }
  if (countValues(value) > LIMITS.eventValues) {
    return rejected(`The event has more than ${plural(LIMITS.eventValues, 'value')}.`);
  }
  const sent: Record<string, unknown> = Object.assign({}, value, { origin });
  if ('seq' in sent) delete sent.seq;
  if ('superseded' in sent) delete sent.superseded;
  const checked = serialise(sent);
  return checked.ok ? redacted(checked) : checked;
}

/** An event that may be stored, perhaps as text alone, or the answer to one that may not. */
export type Pushed = Serialised | Pick<Serialised, 'json'> | PushResult;

export function checkPushed(value: unknown, origin: Origin | undefined): Pushed {
  const checked = checkEvent(value, origin);
  if (checked.ok) return checked;
  const id = idSchema.safeParse((value as { id?: unknown } | null)?.id).data ?? null;
  return { id, status: checked.status, reason: checked.reason };
}
