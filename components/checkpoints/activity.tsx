import clsx from 'clsx';
import type { ReactNode } from 'react';
import { entryHref } from '@/components/runs/links';
import type { RunView } from '@/components/runs/run-view';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { isAsk } from '@/lib/domain/asks';
import type { Checkpoint } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import { RunCommentForm } from './comment-form';
import { ApprovalEntry, AskEntry, CheckpointEntry, CommentEntry, MessageEntry } from './entries';

const SHOWN = 50;

interface Listed {
  id: string;
  seq: number;
  node: ReactNode;
}

/** These checkpoints with the run's decisions and notes, in the server's order. */
export function entriesOf(view: RunView, checkpoints: readonly Checkpoint[]): Listed[] {
  const entry = ({ id, seq }: Omit<Listed, 'node'>, node: ReactNode): Listed => ({ id, seq, node });
  return [
    ...checkpoints.map((record) =>
      entry(record, <CheckpointEntry view={view} checkpoint={record} />),
    ),
    ...view.approvals.map((record) =>
      entry(
        record,
        isAsk(record) ? (
          <AskEntry view={view} ask={record} />
        ) : (
          <ApprovalEntry view={view} approval={record} />
        ),
      ),
    ),
    ...view.comments.map((record) =>
      entry(
        record,
        record.toAgent ? (
          <MessageEntry view={view} message={record} />
        ) : (
          <CommentEntry view={view} comment={record} />
        ),
      ),
    ),
  ].sort((a, b) => a.seq - b.seq);
}

interface EntryListProps {
  entries: Listed[];
  linked: string | undefined;
  className?: string;
}

export function EntryList({ entries, linked, className }: EntryListProps): ReactNode {
  return (
    <ol className={className}>
      {entries.map(({ id, node }) => (
        <li key={id} id={id} className={clsx(id === linked && 'bg-accent-soft')}>
          {node}
        </li>
      ))}
    </ol>
  );
}

export function Activity({
  view,
  linked,
}: {
  view: RunView;
  linked: string | undefined;
}): ReactNode {
  const entries = entriesOf(view, view.checkpoints);
  const newest = Math.max(0, entries.length - SHOWN);
  const linkedAt = entries.findIndex(({ id }) => id === linked);
  const first = linkedAt < 0 ? newest : Math.min(newest, linkedAt);
  const earlier = first > 0 && entries[Math.max(0, first - SHOWN)];

  return (
    <Card flush title="Checkpoints and notes" aria-label="Checkpoints and notes">
      {earlier && (
        <p className="border-b px-4 py-2 text-xs">
          <Link href={entryHref(view.href, earlier.id)} className="link">
            Show {plural(Math.min(first, SHOWN), 'earlier entry', 'earlier entries')}
          </Link>
        </p>
      )}
      {entries.length === 0 ? (
        <EmptyState title="No checkpoints yet" command={'waypost checkpoint save "<message>"'} />
      ) : (
        <EntryList entries={entries.slice(first)} linked={linked} className="py-2" />
      )}
      {view.mayWrite && <RunCommentForm project={view.project} runId={view.run.id} />}
    </Card>
  );
}
