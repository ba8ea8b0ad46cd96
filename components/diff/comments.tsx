import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CommentControls } from '@/components/checkpoints/comment-controls';
import { ArrivalMark } from '@/components/runs/arrival';
import { Avatar } from '@/components/ui/avatar';
import { Button } from '@/components/ui/button';
import { CopyLink } from '@/components/ui/copy-button';
import { Textarea } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useAction } from '@/components/ui/use-action';
import { nameOf } from '@/lib/domain/identity';
import type { DiffSummary, LineComment } from '@/lib/server/features/diffs/types';
import { CommentText } from './comment-text';
import {
  hasWords,
  placeOf,
  useLineDraftActions,
  useLineDrafts,
  type LineDraft,
} from './line-drafts';
import { hasLines, isOnDiff, isOnDocument, useReview, type DocumentsAbove } from './review';

export function Place({ anchor, quote }: Pick<LineComment, 'anchor' | 'quote'>): ReactNode {
  return (
    <p className="mb-1 border-l-2 pl-2 font-mono text-xs wrap-anywhere text-muted">
      {anchor.path}:{anchor.line}
      {quote && <span className="block text-ink">{quote}</span>}
    </p>
  );
}

interface CommentProps {
  comment: LineComment;
  /** For a comment that stands away from its line. */
  withPlace?: boolean;
  selected?: boolean;
}

export function CommentCard({ comment, withPlace, selected }: CommentProps): ReactNode {
  const { href, to } = useReview();
  const { id, by, at, body, anchor } = comment;
  return (
    <article
      data-selected={selected || undefined}
      aria-label={`Comment by ${nameOf(by)}`}
      className={clsx('rounded-md border bg-surface px-3 pt-1 pb-2', selected && 'border-accent')}
    >
      <div className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <Avatar name={by.name} agent={by.kind === 'agent'} />
        <span className="font-medium text-ink">{nameOf(by)}</span>
        <Time at={at} />
        {anchor.checkpointId !== to && <span>on the earlier version</span>}
        <span className="ml-auto">
          <CopyLink href={`${href}#comment-${id}`} label="Copy a link to this comment" />
        </span>
      </div>
      {withPlace && <Place {...comment} />}
      <CommentText>{body}</CommentText>
      <ArrivalMark arrival={comment.arrival} />
      <CommentControls {...comment} />
    </article>
  );
}

interface FormProps {
  project: string;
  runId: string;
  approvalId?: string;
  draft: LineDraft;
  /** Only for one that was just started: a draft that comes back must not take the focus. */
  autoFocus?: boolean;
  withPlace?: boolean;
}

export function CommentForm(props: FormProps): ReactNode {
  const { project, runId, approvalId, draft, autoFocus, withPlace } = props;
  const { write, discard, send } = useLineDraftActions(project, runId);
  const { run, pending, error } = useAction(send);
  const submit = (): void => {
    if (!pending && hasWords(draft)) run([draft], approvalId);
  };
  return (
    <form
      className={clsx('flex flex-col gap-2', withPlace && 'rounded-md border bg-surface p-3')}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {withPlace && <Place {...draft} />}
      <Textarea
        autoFocus={autoFocus}
        required
        rows={2}
        aria-label={`Your comment on line ${draft.anchor.line}`}
        placeholder={
          approvalId ? 'The next agent gets this, whatever the answer' : 'Write a comment'
        }
        value={draft.body}
        onChange={({ target }) => write(draft, target.value)}
        onKeyDown={({ key, metaKey, ctrlKey }) => {
          if (key === 'Enter' && (metaKey || ctrlKey)) submit();
          if (key === 'Escape' && draft.body === '') discard(draft);
        }}
      />
      <ErrorNotice error={error} />
      <div className="flex justify-end gap-2">
        <Button size="sm" onClick={() => discard(draft)}>
          {hasWords(draft) ? 'Discard' : 'Cancel'}
        </Button>
        <Button size="sm" type="submit" variant="primary" pending={pending}>
          Add comment
        </Button>
      </div>
    </form>
  );
}

/** Drafts whose lines this diff does not show. A review and the full page list all of the run's. */
export function DraftsElsewhere({
  summary,
  fullPage,
  documents,
}: {
  summary: DiffSummary;
  fullPage: boolean;
  documents?: DocumentsAbove;
}): ReactNode {
  const { project, runId, approvalId } = useReview();
  const { from, to } = summary;
  const away = useLineDrafts(runId).filter((draft) => {
    const { path, checkpointId } = draft.anchor;
    if (isOnDocument(documents, draft)) return false;
    const isInPlace =
      isOnDiff(summary, draft) &&
      summary.files.some((file) => file.path === path && hasLines(file));
    return !isInPlace && (approvalId || fullPage || checkpointId === to || checkpointId === from);
  });
  return away.map((draft) => (
    <CommentForm key={placeOf(draft)} {...{ project, runId, approvalId, draft }} withPlace />
  ));
}
