import { LIMITS } from '@/lib/domain/model/limits';
import { Patience, runTask } from '../../threads/task';
import { hasTooManyLines, readText, type Text } from './text';
import { linesTask } from './text-tasks';
import type { ChangedFile } from './types';

export interface FileRequest {
  path: string;
  /** Blob hashes. An absent one stands for no file. */
  before?: string;
  after?: string;
  /** Also the lines that are far from any change. */
  whole?: boolean;
}

type Sources = { kind: 'text'; before: string; after: string } | Exclude<Text, { kind: 'text' }>;

async function readSources(projectId: string, request: FileRequest): Promise<Sources> {
  const before = await readText(projectId, request.before, LIMITS.shownBytes);
  const after = await readText(projectId, request.after, LIMITS.shownBytes);
  if (after.kind !== 'text') return after;
  if (before.kind !== 'text') return before;
  if (hasTooManyLines(before.text) || hasTooManyLines(after.text)) return { kind: 'too_large' };
  return { kind: 'text', before: before.text, after: after.text };
}

/** Whether `fileLines` would have lines to give. */
export async function canBeShown(projectId: string, file: ChangedFile): Promise<boolean> {
  const { path, before, after, linesAdded } = file;
  const bytes = Math.max(before?.bytes ?? 0, after?.bytes ?? 0);
  if (bytes > LIMITS.shownBytes) return false;
  // Its lines were counted, so it is text, and no longer than it says.
  if (linesAdded !== undefined && bytes <= LIMITS.shownLines) return true;
  const sources = await readSources(projectId, { path, before: before?.blob, after: after?.blob });
  return sources.kind === 'text';
}

/** `FileLines`, as JSON. If colours take too long, the same lines come without them. */
export async function fileLines(projectId: string, request: FileRequest): Promise<Response> {
  const sources = await readSources(projectId, request);
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  if (sources.kind !== 'text') return Response.json(sources, { headers });
  const file = { ...request, ...sources };
  const json =
    (await new Patience().try(linesTask, file, { isPlain: false })) ??
    (await runTask(linesTask, file, { isPlain: true }));
  return new Response(json, { headers });
}
