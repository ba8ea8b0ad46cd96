import clsx from 'clsx';
import { EyeOff, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { LineCounts } from '@/lib/domain/diff/lines';
import { totalLines, type CountedFile } from '@/lib/domain/diff/totals';
import { spellOutHidden } from '@/lib/domain/diff/visible';
import type { ChangedFile } from '@/lib/server/features/diffs/types';

const STATUSES = {
  added: { Icon: SquarePlus, colour: 'text-success' },
  modified: { Icon: SquareDot, colour: 'text-warning' },
  deleted: { Icon: SquareMinus, colour: 'text-danger' },
  renamed: { Icon: SquareArrowRight, colour: 'text-accent' },
};

export function StatusIcon({ status }: Pick<ChangedFile, 'status'>): ReactNode {
  const { Icon, colour } = STATUSES[status];
  return <Icon role="img" aria-label={status} className={clsx('size-3.5 shrink-0', colour)} />;
}

export function MaskedBadge({ before, after }: ChangedFile): ReactNode {
  if (!before?.masked && !after?.masked) return null;
  return (
    <Badge tone="warning">
      <EyeOff /> Secrets masked
    </Badge>
  );
}

export function LineTally({ linesAdded = 0, linesRemoved = 0 }: Partial<LineCounts>): ReactNode {
  if (linesAdded + linesRemoved === 0) return null;
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs">
      {linesAdded > 0 && (
        <span className="text-success">+{linesAdded.toLocaleString('en-US')}</span>
      )}
      {linesRemoved > 0 && (
        <span className="text-danger">−{linesRemoved.toLocaleString('en-US')}</span>
      )}
    </span>
  );
}

/** The lines of several files, as their checkpoint and the terminal count them. */
export function LinesInAll({
  files,
  recorded,
}: {
  files: CountedFile[];
  recorded?: Partial<LineCounts>;
}): ReactNode {
  const { remark, ...lines } = totalLines(files, recorded);
  return (
    <>
      <LineTally {...lines} />
      {remark && lines.linesAdded + lines.linesRemoved > 0 && (
        <span className="text-xs text-muted">({remark})</span>
      )}
    </>
  );
}

/** A name cannot reorder or hide its own letters. */
export function visibleName(name: string): string {
  return spellOutHidden(name).replaceAll('\n', '⟨U+000A⟩');
}
