'use client';

import clsx from 'clsx';
import { ListFilter, LoaderCircle } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { AddressState, useAddress } from './address';

interface FilterBarProps {
  /** The address's keys that narrow the list. "Clear" removes them. */
  keys: readonly string[];
  /** On a phone, the controls wait behind a button. */
  folds?: boolean;
  children: ReactNode;
}

function Bar({ keys, folds = false, children }: FilterBarProps): ReactNode {
  const { query, pending, change } = useAddress();
  const [expanded, setExpanded] = useState(false);
  const active = keys.filter((key) => query[key]).length;
  const clear = (): void =>
    change(Object.fromEntries([...keys, 'tz'].map((key) => [key, undefined])));
  return (
    <div role="group" aria-label="Filters" aria-busy={pending} className="flex flex-col gap-2">
      {folds && (
        <Button
          className="self-start md:hidden"
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          <ListFilter /> Filters{active > 0 && ` (${active})`}
        </Button>
      )}
      <div
        className={clsx('flex flex-wrap items-center gap-2', folds && !expanded && 'max-md:hidden')}
      >
        {children}
        {active > 0 && (
          <Button variant="ghost" onClick={clear}>
            Clear
          </Button>
        )}
        {pending && <LoaderCircle className="size-4 animate-spin text-muted" />}
      </div>
    </div>
  );
}

/** A page's filters: `FilterSelect`, `FilterText`, `FilterChip` and `FilterDays`. */
export function FilterBar(props: FilterBarProps): ReactNode {
  return (
    <AddressState>
      <Bar {...props} />
    </AddressState>
  );
}
