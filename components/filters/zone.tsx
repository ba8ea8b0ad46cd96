'use client';

import { Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNow } from '@/components/ui/use-now';
import { zoneOf } from '@/lib/domain/days';
import { useAddress } from './address';

export const readersZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Names the address's time zone to a reader who lives in another. */
export function ZoneNote(): ReactNode {
  const { query, change } = useAddress();
  const hydrated = useNow() !== undefined;
  const zone = zoneOf(query);
  if (!hydrated || zone === readersZone()) return null;
  return (
    <span className="flex flex-wrap items-center gap-x-1.5 text-xs text-muted">
      <Globe className="size-3.5" /> Days are in {zone.replaceAll('_', ' ')}.
      <button type="button" className="link min-h-8" onClick={() => change({ tz: readersZone() })}>
        Use my time zone
      </button>
    </span>
  );
}
