'use client';

import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { deleteOwnComment, editOwnComment } from '@/app/[project]/comment-actions';
import { textOf } from '@/components/forms/fields';
import { FormDialog } from '@/components/forms/form-dialog';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { useDraftStore } from '@/components/ui/drafts';
import { Textarea } from '@/components/ui/field';
import type { Comment } from '@/lib/domain/model';

interface Props extends Pick<Comment, 'id' | 'authorId' | 'editedAt' | 'deletedAt'> {
  /** Without it, the comment cannot be edited here. */
  body?: string;
  /** See `mayBeWithAgent`. */
  isWithAgent?: boolean;
}

const LOOK = { variant: 'ghost', size: 'sm' } as const;

/** Says that a comment was edited, and lets its author edit or delete it. */
export function CommentControls({
  id: commentId,
  body,
  authorId,
  editedAt,
  deletedAt,
  isWithAgent,
}: Props): ReactNode {
  const { project } = useParams<{ project: string }>();
  const { userId } = useDraftStore();
  const isOwn = authorId !== undefined && authorId === userId;
  if (deletedAt || !(isOwn || editedAt)) return null;
  return (
    <div className="-my-1 -ml-2 flex items-center text-xs text-muted">
      {editedAt && <span className="px-2 py-1">Edited</span>}
      {isOwn && !isWithAgent && body !== undefined && (
        <FormDialog
          name="comment"
          about={commentId}
          action={editOwnComment.bind(null, project)}
          input={(data, seen) => ({
            commentId,
            body: textOf(data, 'body'),
            seen: textOf(seen, 'body'),
          })}
          trigger="Edit"
          triggerProps={{ ...LOOK, 'aria-label': 'Edit your comment' }}
          title="Edit your comment"
          submitLabel="Save"
        >
          <Textarea name="body" required rows={5} aria-label="Comment" defaultValue={body} />
        </FormDialog>
      )}
      {isOwn && (
        <ConfirmDialog
          trigger="Delete"
          triggerProps={{ ...LOOK, 'aria-label': 'Delete your comment' }}
          title="Delete this comment?"
          confirmLabel="Delete comment"
          action={deleteOwnComment.bind(null, project, { commentId })}
        >
          Its text leaves the server now, and each laptop at its next sync.{' '}
          {isWithAgent
            ? 'An agent may have read it already, and the prompt that quoted it stays. To take it back, write a new comment too.'
            : 'What quoted it, such as a handoff or an agent’s prompt, stays.'}
        </ConfirmDialog>
      )}
    </div>
  );
}
