import clsx from 'clsx';
import type { ReactNode } from 'react';
import { entryHref } from '@/components/runs/links';
import type { RunView } from '@/components/runs/run-view';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { isAsk } from '@/lib/domain/asks';
import type { Approval, Checkpoint, Comment } from '@/lib/domain/model';
import { inOrder, placeOfRecord, placeOfReview, type Place } from '@/lib/domain/order';
import { plural } from '@/lib/domain/text';
import { RunCommentForm } from './comment-form';
import { ApprovalEntry, AskEntry, CheckpointEntry, CommentEntry, MessageEntry } from './entries';

const SHOWN = 50;

export interface Listed extends Place {
  id: string;
  node: ReactNode;
}

/** These checkpoints with the run's decisions and notes, oldest first. */
export function entriesOf(view: RunView, checkpoints: readonly Checkpoint[]): Listed[] {
  const entry = (record: Checkpoint | Comment | Approval, node: ReactNode): Listed => {
    const { id, stream, seq, at } = record;
    if (!('votes' in record)) return { id, node, ...placeOfRecord(record) };
    return { id, node, ...(isAsk(record) ? { stream, seq, at } : placeOfReview(record)) };
  };
  // An ask comes with a checkpoint of its own, which says nothing more unless files changed.
  const ofAsks = new Set(view.approvals.filter(isAsk).map(({ checkpointId }) => checkpointId));
  const telling = checkpoints.filter(
    ({ id, snapshot }) => !ofAsks.has(id) || snapshot?.filesChanged,
  );
  const entries = [
    ...telling.map((record) => entry(record, <CheckpointEntry view={view} checkpoint={record} />)),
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
  ];
  return inOrder(entries, (listed) => listed);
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
  if (entries.length === 0 && !view.mayWrite) return null;

  return (
    <Card flush title="Checkpoints and notes" aria-label="Checkpoints and notes">
      {earlier && (
        <p className="border-b px-4 py-2 text-xs">
          <Link href={entryHref(view.href, earlier.id)} className="link">
            Show {plural(Math.min(first, SHOWN), 'earlier entry', 'earlier entries')}
          </Link>
        </p>
      )}
      {entries.length > 0 && (
        <EntryList entries={entries.slice(first)} linked={linked} className="py-2" />
      )}
      {view.mayWrite && <RunCommentForm project={view.project} runId={view.run.id} />}
    </Card>
  );
}
