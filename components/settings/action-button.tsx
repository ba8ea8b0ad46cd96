'use client';

import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useOnce } from '@/components/ui/use-once';

/** For a small step that needs no confirmation. */
export function ActionButton({
  action,
  label,
  children,
}: {
  action: (key: string) => Promise<ActionOutcome>;
  label?: string;
  children: ReactNode;
}): ReactNode {
  const once = useOnce();
  const { run, pending, error } = useAction(() => once(action));
  return (
    <>
      <Button size="sm" aria-label={label} pending={pending} onClick={() => run()}>
        {children}
      </Button>
      {error && (
        <span role="alert" className="text-xs text-danger">
          {error.message} {error.hint}
        </span>
      )}
    </>
  );
}
