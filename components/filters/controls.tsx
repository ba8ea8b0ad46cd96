'use client';

import clsx from 'clsx';
import { ChevronDown, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, buttonClass } from '@/components/ui/button';
import { Input } from '@/components/ui/field';
import { useAddress } from './address';

export interface Option {
  value: string;
  label: string;
}

interface ChoiceProps {
  label: string;
  /** What no choice means. */
  any?: string;
  options: Option[];
  /** The key that focuses it. */
  shortcut?: string;
}

/** The browser's own list, unseen, over a face that is exactly as wide as the choice. */
export function Choice({
  label,
  any = `Any ${label.toLowerCase()}`,
  options,
  shortcut,
  value,
  onChange,
}: ChoiceProps & { value: string; onChange: (value: string) => void }): ReactNode {
  const known = options.find((option) => option.value === value);
  const chosen = value ? (known ?? { value, label: value }) : undefined;
  return (
    <span
      className={buttonClass({
        className: clsx(
          'relative max-w-full pr-2! pl-2.5! font-normal! outline-accent has-focus-visible:outline-2',
          chosen && 'border-accent!',
        ),
      })}
    >
      <span aria-hidden className="truncate">
        <span className="text-muted">{label}</span>
        {chosen && <span className="ml-1.5 font-medium">{chosen.label}</span>}
      </span>
      <ChevronDown className="text-muted" />
      <select
        aria-label={label}
        data-shortcut={shortcut}
        value={value}
        onChange={({ target }) => onChange(target.value)}
        className="absolute inset-0 size-full cursor-pointer bg-surface opacity-0 pointer-coarse:text-[16px]"
      >
        <option value="">{any}</option>
        {[...options, ...(chosen && !known ? [chosen] : [])].map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </span>
  );
}

/** `name` is its key in the address. */
export function FilterSelect({ name, ...choice }: ChoiceProps & { name: string }): ReactNode {
  const { query, change } = useAddress();
  return (
    <Choice {...choice} value={query[name] ?? ''} onChange={(value) => change({ [name]: value })} />
  );
}

interface FilterTextProps {
  name: string;
  label: string;
  placeholder?: string;
  shortcut?: string;
  autoFocus?: boolean;
  className?: string;
  /** A button that applies it, as Enter does. */
  children?: ReactNode;
}

export function FilterText(props: FilterTextProps): ReactNode {
  const { name, label, placeholder = label, shortcut, autoFocus, className, children } = props;
  const { query, change } = useAddress();
  const value = query[name] ?? '';
  const [field, setField] = useState({ value, typed: value });
  if (field.value !== value) setField({ value, typed: value });
  return (
    <form
      className={clsx('flex gap-2', className ?? 'min-w-44 flex-1 md:max-w-80')}
      onSubmit={(event) => {
        event.preventDefault();
        change({ [name]: field.typed.trim() });
      }}
    >
      <Input
        name={name}
        type="search"
        aria-label={label}
        placeholder={placeholder}
        data-shortcut={shortcut}
        autoFocus={autoFocus}
        autoCapitalize="none"
        autoComplete="off"
        value={field.typed}
        onChange={({ target }) => {
          setField({ value, typed: target.value });
          // The cross in the field empties it without submitting.
          if (value && !target.value && !children) change({ [name]: undefined });
        }}
        className={clsx(value && !children && 'border-accent!')}
      />
      {children}
    </form>
  );
}

/** A filter that only links set, so it shows only while it is set. */
export function FilterChip({ name, label }: { name: string; label: string }): ReactNode {
  const { query, change } = useAddress();
  if (!query[name]) return null;
  return (
    <Button
      className="max-w-full border-accent!"
      title="Remove this filter"
      onClick={() => change({ [name]: undefined })}
    >
      <span className="truncate">{`${label} ${query[name]}`}</span> <X />
    </Button>
  );
}
