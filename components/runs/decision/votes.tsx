import type { ReactNode } from 'react';
import { Avatar } from '@/components/ui/avatar';
import type { Edit } from '@/lib/domain/edits';
import { nameOf } from '@/lib/domain/identity';
import type { Tally } from '@/lib/domain/review';
import { oneLine, plural } from '@/lib/domain/text';

interface Props extends Tally {
  required: number;
  edits?: Edit[];
}

export function Votes({ counted, lapsed, required, edits }: Props): ReactNode {
  const restart = edits?.findLast(({ cleared }) => cleared.length > 0);
  if (required === 1 && counted.length + lapsed.length === 0) return null;
  return (
    <ul aria-label="Approvals so far" className="flex flex-wrap items-center gap-x-4 gap-y-1">
      <li className="font-medium">
        {counted.length} of {plural(required, 'approval')}
      </li>
      {counted.map(({ by, userId, comment }) => (
        <li key={userId} className="flex items-center gap-1.5">
          <Avatar name={by.name} />
          {nameOf(by)} approved{comment && `: ${oneLine(comment, 120)}`}
        </li>
      ))}
      {lapsed.map(({ vote: { by, userId }, reason }) => (
        <li key={userId ?? by.name} className="text-muted">
          {nameOf(by)}’s approval no longer counts: {reason}
        </li>
      ))}
      {restart && (
        <li className="text-muted wrap-anywhere">
          The count started again when {nameOf(restart.by)} edited {restart.path}
        </li>
      )}
    </ul>
  );
}
