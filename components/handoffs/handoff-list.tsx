import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Status, type StatusName } from '@/components/ui/status';
import { Tabs } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { countUnanswered } from '@/lib/domain/handoff/answers';
import { HEADER_CHARS } from '@/lib/domain/handoff/outline';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff } from '@/lib/domain/model';
import { oneLine, plural } from '@/lib/domain/text';
import type { HandoffFilter } from '@/lib/server/features/queries/handoffs';

const LOOKS = new Map<string, [StatusName, string?]>([
  ['in_progress', ['in_progress']],
  ['paused', ['paused']],
  ['ready-to-merge', ['done', 'Ready to merge']],
  ['unknown', ['todo', 'No status']],
]);

/** The author's own word, which may be any text. */
export function HandoffStatus({ status, pill }: { status: string; pill?: boolean }): ReactNode {
  const [look, label] = LOOKS.get(status) ?? [
    'todo',
    oneLine(status, pill ? HEADER_CHARS.status : 16),
  ];
  return <Status status={look} label={label} pill={pill} />;
}

interface HandoffTabsProps {
  project: string;
  current: HandoffFilter | 'lessons';
  waiting: { handoffs: number; lessons: number };
}

export function HandoffTabs({ project, current, waiting }: HandoffTabsProps): ReactNode {
  const path = `/${project}/handoffs`;
  const tabs = [
    { key: 'written', label: 'Written', href: path },
    { key: 'waiting', label: 'Waiting', href: `${path}?show=waiting`, count: waiting.handoffs },
    { key: 'automatic', label: 'Automatic', href: `${path}?show=automatic` },
    { key: 'lessons', label: 'Lessons', href: `${path}/lessons`, count: waiting.lessons },
  ];
  return (
    <Tabs
      label="Handoffs"
      tabs={tabs.map(({ key, ...tab }) => ({ ...tab, current: key === current }))}
    />
  );
}

function Row({ project, handoff }: { project: string; handoff: Handoff }): ReactNode {
  const { id, title, status, by, branch, goal, pickedUp, source } = handoff;
  const open = countUnanswered(handoff);
  return (
    <li className="relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-2.5 hover:bg-subtle lg:grid-cols-[9rem_minmax(0,1fr)_auto_4rem]">
      <span className="flex max-lg:text-xs">
        <HandoffStatus status={status} />
      </span>
      <div className="min-w-0 max-lg:order-2 max-lg:col-span-2">
        <Link href={`/${project}/handoffs/${id}`} className="row-link block truncate font-medium">
          {oneLine(title, 200) || 'Handoff'}
        </Link>
        <p className="truncate text-xs text-muted">
          {oneLine([nameOf(by), branch, goal].filter(Boolean).join(' · '), 240)}
        </p>
      </div>
      <div className="flex flex-wrap gap-2 max-lg:order-3 max-lg:col-span-2 max-lg:empty:hidden">
        {open > 0 && <Badge tone="warning">{plural(open, 'open question')}</Badge>}
        {pickedUp && <Badge>Picked up by {oneLine(nameOf(pickedUp.by), 64)}</Badge>}
        {source && <Badge>Imported</Badge>}
      </div>
      <Time at={handoff.at} className="text-right text-xs whitespace-nowrap text-muted" />
    </li>
  );
}

export function HandoffList({
  project,
  handoffs,
}: {
  project: string;
  handoffs: Handoff[];
}): ReactNode {
  return (
    <ul aria-label="Handoffs" className="divide-y">
      {handoffs.map((handoff) => (
        <Row key={handoff.id} project={project} handoff={handoff} />
      ))}
    </ul>
  );
}
