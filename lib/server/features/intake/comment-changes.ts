// An author edits or deletes a comment.
import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import type { Checkpoint, Comment, Draft } from '@/lib/domain/model';
import { isCopyOf, parseNote } from '@/lib/domain/note';
import { oldestFirst } from '@/lib/domain/order';
import { mayBeWithAgent } from '@/lib/domain/remarks';
import type { Batch } from '../../events/batch';
import { db } from '../../store/db';
import { getRecord, recordsOf, streamRecords } from '../../store/records/read';
import { complete, write, type Author } from './write';

function ownComment(comment: Comment | undefined, { origin }: Author): Comment {
  if (!comment)
    throw new WaypostError('not_found', 'There is no such comment.', 'Reload the page.');
  if (comment.authorId && comment.authorId === origin?.userId) return comment;
  throw new WaypostError('forbidden', 'Only its author can edit or delete a comment.');
}

/** A note on a task is also a checkpoint of a run, which may have moved on to another task since. */
async function copiesOf(projectId: string, comment: Comment): Promise<Checkpoint[]> {
  if (!comment.note) return [];
  const OR = [{ data: { contains: comment.id } }, { at: new Date(comment.at) }];
  const rows = await db().checkpoint.findMany({ where: { projectId, kind: 'note', OR } });
  return recordsOf('checkpoint', rows).filter((copy) => isCopyOf(copy, comment));
}

type Change = Extract<Draft, { type: 'comment.edited' | 'comment.deleted' }>;

/** Only the server writes these, so they do not pass `admit`. */
function record(
  batch: Batch,
  author: Author,
  change: Change & { id: string },
  copies: Checkpoint[],
): void {
  batch.append(complete(author, change, batch.now));
  copies.forEach(({ id: copyId, stream }, index) => {
    if (!batch.ledger.get('run', stream)) return;
    const data = { ...change.data, subject: 'run', copyId };
    batch.append(
      complete(
        author,
        { ...change, id: `${change.id}-${index}`, stream, data } as Change,
        batch.now,
      ),
    );
  });
}

export async function editComment(
  author: Author,
  { commentId, body, seen }: { commentId: string; body: string; seen?: string },
): Promise<void> {
  const projectId = author.project.id;
  const found = ownComment(await getRecord(projectId, 'comment', commentId), author);
  const { stream, subject } = found;
  const note = found.note && parseNote(body);
  if (found.note && !note) {
    const hint = 'Keep its form: checkpoint: done …; open …; next …';
    throw new WaypostError('invalid', 'This is a note, and the new text is not one.', hint);
  }
  const copies = await copiesOf(projectId, found);
  const reviews = await streamRecords(projectId, 'approval', stream);
  const id = randomUUID();
  await write(projectId, {
    run(batch) {
      const { ledger } = batch;
      const comment = ownComment(ledger.get('comment', commentId), author);
      if (comment.deletedAt) throw new WaypostError('gone', 'This comment has been deleted.');
      if (!changesOf({ body: comment.body }, { body }, { body: seen ?? comment.body }).body) return;
      const approvals = reviews.map((review) => ledger.get('approval', review.id) ?? review);
      if (mayBeWithAgent(comment, { run: ledger.get('run', stream), approvals })) {
        const message = 'An agent may have read this already, and would not see the change.';
        throw new WaypostError('invalid', message, 'Write a new comment to correct it.');
      }
      record(
        batch,
        author,
        { id, type: 'comment.edited', stream, data: { subject, commentId, body, note } },
        copies,
      );
    },
  });
}

export async function deleteComment(author: Author, commentId: string): Promise<void> {
  const projectId = author.project.id;
  const found = ownComment(await getRecord(projectId, 'comment', commentId), author);
  const { stream, subject } = found;
  const copies = await copiesOf(projectId, found);
  const others = found.note ? await streamRecords(projectId, 'comment', stream) : [];
  const id = randomUUID();
  await write(projectId, {
    run(batch) {
      if (ownComment(batch.ledger.get('comment', commentId), author).deletedAt) return;
      const earlierNoteId = oldestFirst(others).findLast(
        (other) =>
          other.note && other.id !== commentId && batch.ledger.get('comment', other.id)?.note,
      )?.id;
      record(
        batch,
        author,
        { id, type: 'comment.deleted', stream, data: { subject, commentId, earlierNoteId } },
        copies,
      );
    },
  });
}
