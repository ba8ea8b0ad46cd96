import { WaypostError } from '@/lib/domain/errors';
import type { Anchor } from '@/lib/domain/model';
import { arrivalOf, mayBeWithAgent, remarkOfComment } from '@/lib/domain/remarks';
import { getRecord, streamRecords } from '../../store/records/read';
import type { PersonAccess } from '../accounts/access';
import { recordFacts } from '../intake/facts';
import { checkpointWithFiles } from './summary';
import type { LineComment } from './types';

const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export async function lineComments(projectId: string, runId: string): Promise<LineComment[]> {
  const comments = await streamRecords(projectId, 'comment', runId);
  const run = comments.some(({ anchor }) => anchor) && (await getRecord(projectId, 'run', runId));
  if (!run) return [];
  const [approvals, artifacts, stages, attempts] = await Promise.all([
    streamRecords(projectId, 'approval', runId),
    streamRecords(projectId, 'artifact', runId),
    // A conversation may have thousands, and they say nothing about what it has heard.
    run.plan ? streamRecords(projectId, 'stage', runId) : [],
    run.plan ? streamRecords(projectId, 'attempt', runId) : [],
  ]);
  return comments.flatMap((comment) => {
    const { id, body, by, at, anchor, extra, authorId, editedAt, approvalId } = comment;
    if (!anchor || comment.deletedAt) return [];
    const seen = { fromCheckpointId: textOf(extra?.fromCheckpointId), quote: textOf(extra?.quote) };
    const { id: artifactId, blob } = artifacts.find((each) => each.id === extra?.artifactId) ?? {};
    const remark = remarkOfComment(comment, { approvals, comments });
    const arrival = remark && arrivalOf(remark, { run, stages, attempts });
    const changing = {
      authorId,
      editedAt,
      isWithAgent: mayBeWithAgent(comment, { run, approvals }),
    };
    return [
      { id, body, by, at, anchor, approvalId, ...seen, artifactId, blob, arrival, ...changing },
    ];
  });
}

export interface NewLineComment extends Pick<
  LineComment,
  'body' | 'fromCheckpointId' | 'quote' | 'artifactId'
> {
  /** Becomes its id, so that sending it again stores it once. */
  key?: string;
  anchor: Anchor;
  /** With it, the comment waits for that approval's answer before it goes to an agent. */
  approvalId?: string;
}

async function runOf(projectId: string, { anchor, artifactId }: NewLineComment): Promise<string> {
  if (!artifactId) return (await checkpointWithFiles(projectId, anchor.checkpointId)).stream;
  const artifact = await getRecord(projectId, 'artifact', artifactId);
  const checkpoint = await getRecord(projectId, 'checkpoint', anchor.checkpointId);
  if (artifact?.path === anchor.path && artifact.stream === checkpoint?.stream)
    return artifact.stream;
  throw new WaypostError('not_found', 'This run has no such document.', 'Reload the page.');
}

export async function addLineComment(access: PersonAccess, comment: NewLineComment): Promise<void> {
  const { key: id, body, anchor, approvalId, fromCheckpointId, quote, artifactId } = comment;
  const stream = await runOf(access.project.id, comment);
  if (
    approvalId &&
    (await getRecord(access.project.id, 'approval', approvalId))?.stream !== stream
  ) {
    throw new WaypostError('not_found', 'This run has no such approval.', 'Reload the page.');
  }
  const data = {
    subject: 'run' as const,
    body,
    anchor,
    approvalId,
    extra: { fromCheckpointId, quote, artifactId },
  };
  await recordFacts(access, [{ id, type: 'comment.added', stream, data }]);
}
