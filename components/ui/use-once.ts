import { useRef } from 'react';
import type { Failure } from '@/lib/server/http/auth/failure';
import { useDraftStore } from './drafts';
import { randomKey } from './random-key';
import type { ActionOutcome } from './use-action';

type Once = <Outcome extends ActionOutcome>(
  send: (key: string) => Promise<Outcome>,
) => Promise<Outcome>;

export const sendingKey = (draft: string): string => `sending ${draft}`;

/** After these, the server may or may not have done it. */
function isUnsure(outcome: ActionOutcome): boolean {
  const code = 'error' in outcome && (outcome.error as Failure).code;
  return code === 'unreachable' || code === 'failed';
}

/**
 * Gives a request the key that a server action takes last. The key stays until an answer has come,
 * so that trying again does nothing twice. Beside a `draft`, it outlasts the page too.
 */
export function useOnce(draft?: string): Once {
  const store = useDraftStore();
  const held = useRef<string>(undefined);
  function hold(key: string | undefined): void {
    if (draft) store.set(sendingKey(draft), key);
    else held.current = key;
  }
  return async (send) => {
    const earlier = draft ? (store.get(sendingKey(draft)) as string | undefined) : held.current;
    const key = earlier ?? randomKey();
    hold(key);
    const outcome = await send(key);
    if (!isUnsure(outcome)) hold(undefined);
    return outcome;
  };
}
