import { isBinary } from '@/lib/domain/diff/lines';
import { LIMITS } from '@/lib/domain/model/limits';
import { readBlob } from '../../store/blobs';
import type { FileLines } from './types';

export type Text = { kind: 'text'; text: string } | Exclude<FileLines, { kind: 'text' }>;

export function hasTooManyLines(text: string): boolean {
  let start = 0;
  for (let line = 0; line < LIMITS.shownLines && start < text.length; line++) {
    start = text.indexOf('\n', start) + 1 || text.length;
  }
  return start < text.length;
}

/** One character for each byte, so that two lines are equal only when their bytes are. */
export async function readText(
  projectId: string,
  blob: string | undefined,
  maxBytes: number,
): Promise<Text> {
  const content = blob ? await readBlob(projectId, blob, maxBytes + 1) : Buffer.alloc(0);
  if (!content) return { kind: 'unavailable' };
  if (isBinary(content)) return { kind: 'binary' };
  if (content.length > maxBytes) return { kind: 'too_large' };
  return { kind: 'text', text: content.toString('latin1') };
}
