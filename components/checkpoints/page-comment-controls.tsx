import type { ReactNode } from 'react';
import { wholeTextHref } from '@/components/ui/page-text';
import type { Comment } from '@/lib/domain/model';
import { CommentControls } from './comment-controls';

interface Props {
  comment: Comment;
  isWithAgent?: boolean;
}

/** The browser gets a comment's text to edit only where the page shows all of it. */
export async function PageCommentControls({ comment, isWithAgent }: Props): Promise<ReactNode> {
  const { id, authorId, editedAt, deletedAt } = comment;
  if (authorId === undefined && !editedAt) return null;
  const body = (await wholeTextHref(comment.body)) ? undefined : comment.body;
  return <CommentControls {...{ id, body, authorId, editedAt, deletedAt, isWithAgent }} />;
}
