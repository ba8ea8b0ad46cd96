// Reading what a caller sent, within the limits.
import type { z } from 'zod';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { describeIssues } from '@/lib/domain/model/events';
import { LIMITS, nestsDeeperThan } from '@/lib/domain/model/limits';
import { plural } from '@/lib/domain/text';
import { flatten } from '../../json';
import { breathe } from '../../threads/breathe';

export async function readBytes(request: Request, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): WaypostError =>
    new WaypostError(
      'too_large',
      `The request is larger than ${formatBytes(maxBytes)}.`,
      'Send it in smaller parts.',
    );
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge();
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    size += part.value.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(part.value);
  }
  return Buffer.concat(chunks, size);
}

/** An empty body reads as `{}`. The content type is not checked, since `curl -d` sends another. */
export function parseJson(
  bytes: Uint8Array,
  maxNesting: number = LIMITS.nesting,
  maxValues: number = LIMITS.requestValues,
): unknown {
  if (bytes.length === 0) return {};
  if (flatten(bytes, maxNesting) > maxValues) {
    const message = `The request has more than ${plural(maxValues, 'value')}.`;
    throw new WaypostError('too_large', message, 'Send it in smaller parts.');
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new WaypostError(
      'invalid',
      `The request is not valid JSON: ${messageOf(error)}`,
      'Send one JSON value in UTF-8.',
    );
  }
}

export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const bytes = await readBytes(request, maxBytes);
  await breathe();
  return parseJson(bytes);
}

export function parseInput<S extends z.ZodType>(
  schema: S,
  value: unknown,
  maxNesting: number = LIMITS.nesting,
  /** For people. A program is told every fault, by its field's name. */
  word?: (issue: z.core.$ZodIssue) => string,
): z.output<S> {
  if (Number.isFinite(maxNesting) && nestsDeeperThan(value, maxNesting)) {
    const message = `The request nests deeper than ${maxNesting} levels.`;
    throw new WaypostError('too_large', message, 'Flatten it, or send it as an artifact.');
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const tooMany = parsed.error.issues.some(
    (issue) => issue.code === 'too_big' && issue.origin === 'array' && issue.path.length <= 1,
  );
  // A message that ends in a full stop was written for people, and needs no field name before it.
  const sentence = parsed.error.issues.find((issue) => issue.message.endsWith('.'))?.message;
  const [first] = parsed.error.issues;
  const message = sentence ?? (first && word?.(first)) ?? describeIssues(parsed.error);
  throw new WaypostError(tooMany ? 'too_large' : 'invalid', message);
}
