// Reads the tokens of a conversation from its client's transcripts, only what is new each time.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Tokens } from '@/lib/domain/model';
import { FIGURES, mergeTokens, type Figures } from '@/lib/domain/tokens';
import { claude } from './claude';
import { codex } from './codex';
import { nameOf, type Answer, type Notes, type TranscriptFormat } from './format';
import { gemini } from './gemini';
import { bytesAt, visitLines, withFile } from './lines';

const FORMATS: Partial<Record<string, TranscriptFormat>> = { claude, codex, gemini };

/** How many answers of a file are remembered. Any that is older than them all is a repeat. */
const RECENT = 8;
/** How many of a parent's answers are recognised when a subagent starts with copies of them. */
const INHERITED = 1000;
const MARK_BYTES = 512;
/** What skipping reads, to learn the model and the latest answers. */
const TAIL_BYTES = 256 * 1024;

interface FileCursor {
  offset: number;
  mtimeMs?: number;
  /** A hash of the bytes before `offset`, which tells whether this is still the same file. */
  mark?: string;
  /** With the figures that were counted, in the order of `FIGURES`. */
  recent: { id: string; at: number | null; counted: number[] }[];
  notes: Notes;
}

/** Plain JSON. */
export interface TranscriptCursor {
  /** An answer from before this time is another conversation's, also if it is written later. */
  since?: number;
  /** By name, since Claude Code moves a transcript when its agent enters a work tree. */
  files: Record<string, FileCursor>;
}

const markAt = (fd: number, offset: number): string =>
  createHash('sha256')
    .update(bytesAt(fd, Math.max(0, offset - MARK_BYTES), Math.min(offset, MARK_BYTES)))
    .digest('base64')
    .slice(0, 16);

/** The part of an answer that has not been counted, which from now on it has. */
function countOnce({ recent }: FileCursor, answer: Answer, since = 0): Figures | undefined {
  let seen = recent.find(({ id }) => id === answer.id);
  if (!seen) {
    const at = (typeof answer.timestamp === 'string' && Date.parse(answer.timestamp)) || null;
    const oldest = recent.length < RECENT ? 0 : Math.min(...recent.map((one) => one.at ?? 0));
    if (at !== null && at < Math.max(since, oldest)) return undefined;
    seen = { id: answer.id, at, counted: [] };
    if (recent.push(seen) > RECENT) recent.shift();
  }
  const more = { ...answer.figures };
  for (const [index, key] of FIGURES.entries()) {
    const counted = seen.counted[index] ?? 0;
    more[key] = Math.max(0, more[key] - counted);
    seen.counted[index] = counted + more[key];
  }
  return more;
}

function answerIn(format: TranscriptFormat, line: Buffer, notes: Notes): Answer | undefined {
  if (!format.markers.some((marker) => line.includes(marker))) return undefined;
  try {
    return format.read(JSON.parse(line.toString()) as never, notes);
  } catch {
    // Half written, or not what it seemed.
    return undefined;
  }
}

/** Visits the lines that a file has gained, up to `mostBytes` from its end, and moves its cursor. */
function advance(
  path: string,
  file: FileCursor,
  mostBytes: number,
  visit: (line: Buffer) => void,
): void {
  try {
    const { size, mtimeMs } = statSync(path);
    if (size === file.offset && mtimeMs === file.mtimeMs) return;
    withFile(path, (fd) => {
      const isSame = size >= file.offset && file.mark === markAt(fd, file.offset);
      const from = Math.max(isSame ? file.offset : 0, size - mostBytes);
      const offset = visitLines(fd, from, size, visit);
      Object.assign(file, { offset, mtimeMs, mark: markAt(fd, offset) });
    });
  } catch {
    // Not written yet, or not readable: its tokens stay unknown.
  }
}

function read(client: string, path: string, cursor: TranscriptCursor, mostBytes: number): Tokens[] {
  const format = FORMATS[client];
  if (!format) return [];
  let tokens: Tokens[] = [];
  const fileAt = (at: string): FileCursor =>
    (cursor.files[basename(at)] ??= { offset: 0, recent: [], notes: {} });
  const main = fileAt(path);
  const parentsIds = main.recent.map(({ id }) => id);

  const readFile = (at: string, subagent?: string): void => {
    const file = fileAt(at);
    advance(at, file, mostBytes, (line) => {
      const answer = answerIn(format, line, file.notes);
      if (!answer) return;
      if (file === main && parentsIds.push(answer.id) > INHERITED) parentsIds.shift();
      if (file !== main && format.copiesParent && parentsIds.includes(answer.id)) return;
      const figures = countOnce(file, answer, cursor.since);
      const spent = { model: answer.model, subagent: subagent ?? answer.subagent };
      if (figures) tokens = mergeTokens(tokens, [{ ...spent, ...figures }]);
    });
  };
  readFile(path);
  for (const { id, path: at } of format.subagents(path, main.notes)) readFile(at, nameOf(id));
  return tokens;
}

/**
 * The tokens since `cursor`, or since the start, for each model and subagent. None means that they
 * are unknown: the client keeps no transcript, or one that cannot be read. Never throws.
 */
export function readNewTokens(
  client: string,
  path: string | undefined,
  cursor: TranscriptCursor = { files: {} },
): { tokens: Tokens[]; cursor: TranscriptCursor } {
  if (!path) return { tokens: [], cursor };
  try {
    const next = structuredClone(cursor);
    return { tokens: read(client, path, next, Infinity), cursor: next };
  } catch {
    // The cursor is damaged. To read from the start would count everything twice.
    return { tokens: [], cursor: skipTranscript(client, path) };
  }
}

/** A cursor at the transcript's end and at this moment, which costs the same whatever its size. */
export function skipTranscript(client: string, path: string | undefined): TranscriptCursor {
  const cursor: TranscriptCursor = { files: {} };
  if (typeof path === 'string') read(client, path, cursor, TAIL_BYTES);
  return { ...cursor, since: Date.now() };
}
