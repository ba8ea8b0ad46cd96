// An author's edit or deletion of a comment. The old text leaves every event that held it.
import type { Checkpoint, EventOf, Note, WaypostEvent } from './model';
import { noteCheckpoint } from './note';

export const DELETED = 'This comment was deleted.';

export type CommentChange = EventOf<'comment.edited'> | EventOf<'comment.deleted'>;

export function isCommentChange(event: { type: string }): event is CommentChange {
  return event.type === 'comment.edited' || event.type === 'comment.deleted';
}

/** An agent's words are not its person's to rewrite. */
export function authorOf({ origin, actor }: WaypostEvent): { authorId?: string } {
  return origin?.userId && actor.kind === 'person' ? { authorId: origin.userId } : {};
}

/** The record that changes. Every event that held its old text has this id in it. */
export const changedId = ({ data }: CommentChange): string => data.copyId ?? data.commentId;

/** A deleted note's copy keeps its place on the run, but no longer says where the work stands. */
export function isDeletedCopy({
  kind,
  note,
  message,
}: Pick<Checkpoint, 'kind' | 'note' | 'message'>): boolean {
  return kind === 'note' && !note && message === DELETED;
}

export function wordsAfter(change: CommentChange): { body: string; note: Note | undefined } {
  if (change.type === 'comment.deleted') return { body: DELETED, note: undefined };
  return { body: change.data.body, note: change.data.note };
}

/** What a note's copy on a run says. */
export function copyAfter(change: CommentChange): Pick<Checkpoint, 'message' | 'note'> {
  const { body, note } = wordsAfter(change);
  return { message: note ? noteCheckpoint(note, change.data.commentId).message : body, note };
}

/** An earlier event of the change's stream, with the new text. Nothing, if it held none of the old. */
export function rewritten(event: WaypostEvent, change: CommentChange): WaypostEvent | undefined {
  const { commentId, copyId } = change.data;
  const words = wordsAfter(change);
  const saying = (fields: object): WaypostEvent =>
    ({ ...event, data: { ...event.data, ...fields } }) as WaypostEvent;
  if (event.type === 'checkpoint.saved' && event.id === copyId) return saying(copyAfter(change));
  if (event.type === 'run.told' && event.id === commentId) return saying({ body: words.body });
  const isOfIt =
    (event.type === 'comment.added' && event.id === commentId) ||
    (event.type === 'comment.edited' && event.data.commentId === commentId);
  return isOfIt ? saying(words) : undefined;
}
