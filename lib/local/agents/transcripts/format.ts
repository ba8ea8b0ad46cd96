// What each client's reader provides. The formats are the clients' own business and change without
// notice, so every field is checked, and a line that does not fit counts for nothing.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '@/lib/domain/model/limits';
import type { Figures } from '@/lib/domain/tokens';

/** One answer of a model. Another line with the same id tells of the same answer. */
export interface Answer {
  id: string;
  timestamp: unknown;
  model?: string;
  subagent?: string;
  figures: Figures;
}

/** What a reader remembers about one file, between lines and between hooks. */
export interface Notes {
  model?: string;
  session?: string;
  hasRecords?: true;
  lookedAt?: number;
  subagents?: SubagentFile[];
}

export interface SubagentFile {
  id: string;
  path: string;
}

export interface TranscriptFormat<Line = never> {
  /** Only a line that holds one of these is parsed. */
  markers: readonly string[];
  /** Whether a subagent's file may start with answers of its parent, under their own ids. */
  copiesParent?: true;
  read(line: Line, notes: Notes): Answer | undefined;
  subagents(path: string, notes: Notes): SubagentFile[];
}

/** No answer has this many, and their sum must still be a safe integer. */
const MOST_TOKENS = 1e12;

export const isCount = (value: unknown): value is number =>
  Number.isInteger(value) && Number(value) >= 0 && Number(value) < MOST_TOKENS;

export const countOf = (value: unknown): number => (isCount(value) ? value : 0);

export const nameOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value.trim() !== '' && value.length <= LIMITS.nameChars
    ? value
    : undefined;

/** The transcripts in a folder and below it, which need not exist. */
export function transcriptsIn(folder: string): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
