'use client';

import { useRouter } from 'next/navigation';
import { useState, useTransition } from 'react';
import type { Problem } from './notice';

/** What a server action returns. A refused decision has this shape too. */
export type ActionOutcome =
  { ok: true } | { ok: false; error: Problem } | ({ ok: false } & Problem);

export interface Action<Args extends unknown[]> {
  run: (...args: Args) => void;
  pending: boolean;
  /** Show it with `ErrorNotice`. */
  error: Problem | undefined;
}

export const UNREACHABLE: Problem = {
  message: 'The server did not answer.',
  hint: 'Check your network, then try again.',
};

/** Calls a server action. When it succeeds, the page's data is read again. */
export function useAction<Args extends unknown[], Outcome extends ActionOutcome>(
  action: (...args: Args) => Promise<Outcome>,
  { onSuccess }: { onSuccess?: (outcome: Extract<Outcome, { ok: true }>) => void } = {},
): Action<Args> {
  const router = useRouter();
  const [pending, startTransition] = useTransition();
  const [error, setError] = useState<Problem>();

  function run(...args: Args): void {
    setError(undefined);
    startTransition(async () => {
      const outcome: ActionOutcome = await action(...args).catch(() => ({
        ok: false as const,
        error: UNREACHABLE,
      }));
      if (!outcome.ok) return setError('error' in outcome ? outcome.error : outcome);
      onSuccess?.(outcome as Extract<Outcome, { ok: true }>);
      router.refresh();
    });
  }

  return { run, pending, error };
}
