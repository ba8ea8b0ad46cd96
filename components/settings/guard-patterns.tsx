import type { ReactNode } from 'react';
import { GUARD_LISTS } from '@/lib/domain/guards/check';
import type { Guard } from '@/lib/domain/model';

const SHOWN = 5;

export function GuardPatterns({ guard }: { guard: Guard }): ReactNode {
  const chips = GUARD_LISTS.flatMap((list) =>
    (guard[list] ?? []).map((pattern, index) => (
      <code key={`${list}${index}`} className="rounded border bg-subtle px-1.5 py-0.5 font-mono">
        {list !== 'command' && <span className="font-sans text-muted">{list} </span>}
        <span className="text-ink">{pattern}</span>
      </code>
    )),
  );
  return (
    <>
      <div className="mt-1.5 flex flex-wrap gap-1">{chips.slice(0, SHOWN)}</div>
      {chips.length > SHOWN && (
        <details>
          <summary className="w-fit cursor-pointer py-1.5">{chips.length - SHOWN} more</summary>
          <div className="flex flex-wrap gap-1">{chips.slice(SHOWN)}</div>
        </details>
      )}
    </>
  );
}
