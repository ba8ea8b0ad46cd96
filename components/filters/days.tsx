'use client';

import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Input } from '@/components/ui/field';
import {
  DAY_PRESET_NAMES,
  DAY_PRESETS,
  isBackwards,
  presetOf,
  zoneOf,
  type Days,
} from '@/lib/domain/days';
import { useAddress } from './address';
import { Choice } from './controls';
import { readersZone, ZoneNote } from './zone';

const RANGE = 'range';
const OPTIONS = [
  ...DAY_PRESET_NAMES.map((value) => ({ value, label: DAY_PRESETS[value].label })),
  { value: RANGE, label: 'From and to' },
];

interface DayFieldProps {
  label: string;
  value?: string;
  onChange: (date: string) => void;
}

/** Uncontrolled, since a date is typed in parts and is empty until it is whole. */
function DayField({ label, value = '', onChange }: DayFieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [initial] = useState(value);
  useEffect(() => {
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);
  return (
    <span className="w-34 pointer-coarse:w-40">
      <Input
        ref={input}
        type="date"
        aria-label={label}
        max="2999-12-31"
        defaultValue={initial}
        onChange={({ target }) => {
          if (!target.validity.badInput && !target.value.startsWith('0')) onChange(target.value);
        }}
      />
    </span>
  );
}

/** One control for `when`, `from`, `to` and `tz`, which `spanOf` reads. */
export function FilterDays(): ReactNode {
  const { query, change } = useAddress();
  const { from, to } = query;
  const preset = presetOf(query);
  const isRange = !preset && Boolean(query.when === RANGE || from || to);
  const isSet = Boolean(preset ?? (from || to));
  const set = (days: Days): void => {
    // The zone of a shared address stays until its reader asks for their own.
    const tz = days.when ? (isSet ? zoneOf(query) : readersZone()) : undefined;
    change({ from: undefined, to: undefined, ...days, tz });
  };
  return (
    <>
      <Choice
        label="Date"
        any="Any time"
        options={OPTIONS}
        value={isRange ? RANGE : (preset ?? '')}
        onChange={(when) => set({ when })}
      />
      {isRange && (
        <span className="flex items-center gap-1.5 text-muted">
          <DayField
            label="From"
            value={from}
            onChange={(day) => set({ when: RANGE, from: day, to })}
          />
          –
          <DayField label="To" value={to} onChange={(day) => set({ when: RANGE, from, to: day })} />
        </span>
      )}
      {isBackwards(query) && (
        <span role="alert" className="text-xs text-danger">
          The first day is after the last.
        </span>
      )}
      {isSet && <ZoneNote />}
    </>
  );
}
