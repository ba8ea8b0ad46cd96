// Takes the old text of an edited or deleted comment out of what is stored.
import { changedId, rewritten, type CommentChange } from '@/lib/domain/comment-changes';
import { database, inProject, type Tx } from '../store/db';

/** After the batch's rows are written, since the comment may be among them. */
export async function forgetOldWords(
  tx: Tx,
  projectId: string,
  change: CommentChange & { seq: number },
): Promise<void> {
  const { stream } = change;
  const recordId = changedId(change);
  const rows = await tx.event.findMany({
    where: { projectId, stream, seq: { lt: change.seq }, data: { contains: recordId } },
    select: { seq: true, data: true },
  });
  for (const { seq, data: stored } of rows) {
    const event = rewritten(JSON.parse(stored), change);
    if (!event) continue;
    const data = JSON.stringify(event);
    await tx.event.updateMany({ where: { projectId, seq }, data: { data, chars: data.length } });
  }
  // An edit has replaced its entry already.
  if (change.type === 'comment.edited') return;
  await database().query(
    `DELETE FROM "SearchEntry" WHERE ${inProject()} AND "stream" = ? AND "recordId" = ?`,
    [projectId, stream, recordId],
    tx,
  );
}
