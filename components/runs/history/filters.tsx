'use client';

import clsx from 'clsx';
import { ListFilter, LoaderCircle, X } from 'lucide-react';
import { usePathname, useRouter } from 'next/navigation';
import { useEffect, useOptimistic, useRef, useState, useTransition, type ReactNode } from 'react';
import { withQuery, type Query } from '@/components/shell/page-props';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/field';
import { FILTER_KEYS } from './filter';

/** Those that show only while they are set. */
const LINKED_FILTERS = { path: 'Changed', commit: 'Commit', pullRequest: 'Pull request' };

export interface Option {
  value: string;
  label: string;
}

export interface Choices {
  key: string;
  label: string;
  options: Option[];
}

/** Uncontrolled, since a date is typed in parts and is empty until it is whole. */
function DateFilter({
  label,
  value = '',
  onChange,
}: {
  label: string;
  value?: string;
  onChange: (date: string) => void;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <label className="flex min-w-0 items-center gap-1.5 text-muted max-md:flex-col max-md:items-stretch max-md:gap-0.5">
      {label}
      <Input
        ref={input}
        type="date"
        max="2999-12-31"
        defaultValue={value}
        onChange={({ target }) => !target.value.startsWith('0') && onChange(target.value)}
        className="md:w-32"
      />
    </label>
  );
}

export function Filters({ query, choices }: { query: Query; choices: Choices[] }): ReactNode {
  const router = useRouter();
  const pathname = usePathname();
  const [shown, show] = useOptimistic(query);
  const [pending, startTransition] = useTransition();
  const [expanded, setExpanded] = useState(false);
  const active = FILTER_KEYS.filter((key) => shown[key]).length;

  function go(next: Query): void {
    const tz =
      next.from || next.to
        ? (next.tz ?? Intl.DateTimeFormat().resolvedOptions().timeZone)
        : undefined;
    startTransition(() => {
      show(next);
      router.push(withQuery(pathname, { ...next, tz, cursor: undefined }), { scroll: false });
    });
  }
  const set = (key: string, value: string): void => go({ ...shown, [key]: value });

  return (
    <div role="group" aria-label="Filters" className="flex flex-col gap-2">
      <Button
        className="self-start md:hidden"
        aria-expanded={expanded}
        onClick={() => setExpanded(!expanded)}
      >
        <ListFilter /> Filters{active > 0 && ` (${active})`}
      </Button>
      <div
        className={clsx(
          'grid-cols-2 items-center gap-2 md:flex md:flex-wrap',
          expanded ? 'grid' : 'hidden',
        )}
      >
        {choices.map(({ key, label, options }, index) => {
          const value = shown[key] ?? '';
          const offered = !value || options.some((option) => option.value === value);
          return (
            <Select
              key={key}
              aria-label={label}
              data-shortcut={index === 0 ? 'f' : undefined}
              value={value}
              onChange={(event) => set(key, event.target.value)}
              className={clsx(
                'md:w-28 max-md:first:col-span-2',
                value ? '*:first:border-accent' : '*:first:text-muted',
              )}
            >
              <option value="">Any {label.toLowerCase()}</option>
              {[...options, ...(offered ? [] : [{ value, label: value }])].map((option) => (
                <option key={option.value} value={option.value}>
                  {option.label}
                </option>
              ))}
            </Select>
          );
        })}
        <DateFilter label="From" value={shown.from} onChange={(date) => set('from', date)} />
        <DateFilter label="To" value={shown.to} onChange={(date) => set('to', date)} />
        {!shown.path && (
          <form
            className="max-md:col-span-2 md:w-36"
            action={(data) => set('path', String(data.get('path')).trim())}
          >
            <Input
              name="path"
              aria-label="Changed file"
              placeholder="Changed file"
              enterKeyHint="search"
              autoCapitalize="none"
              autoComplete="off"
            />
          </form>
        )}
        {Object.entries(LINKED_FILTERS).map(
          ([key, label]) =>
            shown[key] && (
              <Button
                key={key}
                className="max-w-full border-accent!"
                title="Remove this filter"
                onClick={() => set(key, '')}
              >
                <span className="truncate">{`${label} ${shown[key]}`}</span> <X />
              </Button>
            ),
        )}
        {active > 0 && (
          <Button variant="ghost" onClick={() => go({ compare: shown.compare })}>
            Clear
          </Button>
        )}
        {pending && <LoaderCircle className="size-4 animate-spin text-muted" />}
      </div>
    </div>
  );
}
