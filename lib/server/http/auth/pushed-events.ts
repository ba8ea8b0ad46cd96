// The body of a push, which may be megabytes of anything, read and checked.
import type { z } from 'zod';
import type { Origin } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { pushRequestSchema } from '@/lib/protocol/sync';
import { checkPushed, type Pushed } from '../../events/check-event';
import { runTask, type Task } from '../../threads/task';
import { parseInput, parseJson } from './input';

/** The request's object and its list. */
const AROUND_EVENTS = 2;
const INLINE_BYTES = 64 * 1024;

type Push = Omit<z.infer<typeof pushRequestSchema>, 'events'> & { events: Pushed[] };

export const pushTask: Task<[Uint8Array, Origin | undefined], Push> = {
  name: 'push',
  size: (body) => body.length,
  inlineUpTo: INLINE_BYTES,
  run(body, origin) {
    // Each event has the limits to itself, so that one deep event does not block its batch.
    const value = parseJson(body, LIMITS.nesting + AROUND_EVENTS, Infinity);
    const { events, ...rest } = parseInput(pushRequestSchema, value, Infinity);
    const pushed = events.map((event) => checkPushed(event, origin));
    if (body.length <= INLINE_BYTES) return { ...rest, events: pushed };
    // Objects would all be copied in one go. Text can be parsed a little at a time.
    return { ...rest, events: pushed.map((one) => ('json' in one ? { json: one.json } : one)) };
  },
};

export function readPush(body: Uint8Array, origin: Origin | undefined): Promise<Push> {
  return runTask(pushTask, body, origin);
}
