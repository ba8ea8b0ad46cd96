'use client';

import { useSelectedLayoutSegment } from 'next/navigation';
import type { ReactNode } from 'react';
import { Tabs } from '@/components/ui/tabs';

const SECTIONS = [
  [null, 'General'],
  ['members', 'Members'],
  ['tokens', 'Tokens'],
  ['approvals', 'Rules'],
  ['guards', 'Guards'],
  ['prices', 'Prices'],
  ['notifications', 'Notifications'],
] as const;

export function SettingsTabs({ project }: { project: string }): ReactNode {
  const current = useSelectedLayoutSegment();
  const tabs = SECTIONS.map(([segment, label]) => ({
    label,
    href: `/${project}/settings${segment ? `/${segment}` : ''}`,
    current: segment === current,
  }));
  return (
    <div className="max-sm:[&_a]:px-1.5 max-sm:[&_nav]:flex-wrap max-sm:[&_nav]:gap-y-0">
      <Tabs label="Settings" tabs={tabs} />
    </div>
  );
}
