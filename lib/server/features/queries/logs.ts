import { WaypostError } from '@/lib/domain/errors';
import type { Attempt } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { db } from '../../store/db';
import { getRecord, recordsOf } from '../../store/records/read';

export interface LogPage {
  text: string;
  /** The log goes on after this page. */
  more: boolean;
}

const PAGE_CHARS = 1024 * 1024;
const END_CHARS = 2 * LIMITS.logChunkChars;
const END_CHUNKS = 200;

/** About a megabyte of an attempt's log. `from` is 0 or where the previous page ended. */
export async function readLog(
  projectId: string,
  attemptId: string,
  from: number,
): Promise<LogPage> {
  const attempt = await getRecord(projectId, 'attempt', attemptId);
  if (!attempt)
    throw new WaypostError(
      'not_found',
      'There is no such attempt.',
      'Its run may have been deleted.',
    );
  if (from >= attempt.logChars) return { text: '', more: false };
  const rows = await db().logChunk.findMany({
    where: { projectId, attemptId, offset: { gte: from, lt: from + PAGE_CHARS } },
    orderBy: [{ offset: 'asc' }, { seq: 'asc' }],
    select: { data: true },
  });
  const text = recordsOf('log', rows)
    .map((chunk) => chunk.text)
    .join('');
  return { text, more: text !== '' && from + text.length < attempt.logChars };
}

/** The last stretch of an attempt's log, and how many lines come before it. */
export async function readLogEnd(
  projectId: string,
  { id: attemptId, logChars }: Attempt,
): Promise<{ text: string; line: number }> {
  const rows = await db().logChunk.findMany({
    where: { projectId, attemptId, offset: { gte: logChars - END_CHARS } },
    orderBy: [{ offset: 'desc' }, { seq: 'desc' }],
    select: { data: true },
    take: END_CHUNKS,
  });
  const chunks = recordsOf('log', rows).reverse();
  return { text: chunks.map(({ text }) => text).join(''), line: chunks[0]?.line ?? 0 };
}
