import { ArrowUpDown, CircleCheck, CircleQuestionMark, CircleX, Pencil } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { changesHref, runHref } from '@/components/runs/links';
import { PageText } from '@/components/ui/page-text';
import { Badge, type Tone } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { describeVerdict } from '@/lib/domain/handoff/check-pointer';
import type { PointerState, PointerVerdict } from '@/lib/domain/handoff/check-pointer';
import { formatPointer } from '@/lib/domain/handoff/pointers';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff } from '@/lib/domain/model';
import type { PointerFiles } from '@/lib/server/features/diffs/pointers';
import { Beside } from './handoff-text';

const LOOKS: Record<PointerState, [LucideIcon, Tone, string]> = {
  unchanged: [CircleCheck, 'success', 'Unchanged'],
  moved: [ArrowUpDown, 'accent', 'Moved'],
  changed: [Pencil, 'warning', 'Changed'],
  gone: [CircleX, 'danger', 'Gone'],
  unknown: [CircleQuestionMark, 'neutral', 'Unknown'],
};

export function Verdict({ verdict }: { verdict: PointerVerdict }): ReactNode {
  const [Icon, tone, word] = LOOKS[verdict.state];
  return (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted wrap-anywhere">
      <Badge tone={tone}>
        <Icon /> {word}
      </Badge>{' '}
      {describeVerdict(verdict)}
    </span>
  );
}

function ComparedWith({
  project,
  files: { written, later },
}: {
  project: string;
  files: PointerFiles;
}): ReactNode {
  if (!written?.listing) return 'The files of this handoff are not on the server.';
  if (!later) return 'Not checked: there is no later work on this to compare with.';
  const run = runHref(project, later.stream);
  return (
    <>
      Compared with{' '}
      <Link
        href={later.stream === written.stream ? changesHref(run, later.id, written.id) : run}
        className="link"
      >
        the latest snapshot
      </Link>{' '}
      of this work, saved by {nameOf(later.by)} <Time at={later.at} />.
    </>
  );
}

interface PointerListProps {
  project: string;
  handoff: Handoff;
  files: PointerFiles;
  /** For the first pointers. A longer list is checked one at a time, on each pointer's page. */
  verdicts: PointerVerdict[];
  beside?: string;
}

export function PointerList({
  project,
  handoff,
  files,
  verdicts,
  beside,
}: PointerListProps): ReactNode {
  if (handoff.pointers.length === 0) return null;
  return (
    <Card
      flush
      title="File pointers"
      aria-label="File pointers"
      description={<ComparedWith project={project} files={files} />}
    >
      <Beside text={beside} />
      <ul className="divide-y">
        {handoff.pointers.map((pointer, index) => {
          const verdict = verdicts[index];
          return (
            <li key={index} className="flex flex-col gap-1.5 px-4 py-2.5">
              <Link
                href={`/${project}/handoffs/${handoff.id}/pointers/${index + 1}`}
                className="link self-start font-mono text-xs leading-6 wrap-anywhere"
              >
                {formatPointer(pointer)}
              </Link>
              {pointer.remark && <PageText>{pointer.remark}</PageText>}
              {verdict && <Verdict verdict={verdict} />}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
