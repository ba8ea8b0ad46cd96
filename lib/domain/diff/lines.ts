// Line diffs, the same in the terminal and on the web.
import { matchLines } from './matching';

/** Old lines `[oldStart, oldEnd)` became new lines `[newStart, newEnd)`, counting from 0. */
export interface Edit {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** Edits that lie close together, with the unchanged lines around them. */
export interface Hunk extends Edit {
  edits: Edit[];
}

/** Git's rule: a NUL among the first 8,000 bytes. */
export function isBinary(content: Uint8Array): boolean {
  return content.subarray(0, 8000).includes(0);
}

/** Each line keeps its line break, so that a missing last one is a difference. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function diffLines(before: string[], after: string[]): Edit[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const left = before.slice(head, before.length - tail);
  const right = after.slice(head, after.length - tail);
  const pairs = matchLines(left, right);
  pairs.push([left.length, right.length]);

  const edits: Edit[] = [];
  let oldStart = head;
  let newStart = head;
  for (const [i, j] of pairs) {
    const edit = { oldStart, oldEnd: head + i, newStart, newEnd: head + j };
    if (edit.oldEnd > oldStart || edit.newEnd > newStart) edits.push(edit);
    oldStart = edit.oldEnd + 1;
    newStart = edit.newEnd + 1;
  }
  return edits;
}

export function toHunks(edits: Edit[], oldLength: number, context = 3): Hunk[] {
  const hunks: Hunk[] = [];
  for (const edit of edits) {
    const lead = Math.min(context, edit.oldStart);
    const trail = Math.min(context, oldLength - edit.oldEnd);
    const end = { oldEnd: edit.oldEnd + trail, newEnd: edit.newEnd + trail };
    const last = hunks.at(-1);
    if (last && edit.oldStart - lead <= last.oldEnd) {
      Object.assign(last, end).edits.push(edit);
    } else {
      const start = { oldStart: edit.oldStart - lead, newStart: edit.newStart - lead };
      hunks.push({ ...start, ...end, edits: [edit] });
    }
  }
  return hunks;
}

export interface LineCounts {
  linesAdded: number;
  linesRemoved: number;
}

export function countLines(edits: Edit[]): LineCounts {
  return sumLines(
    edits.map((edit) => ({
      linesAdded: edit.newEnd - edit.newStart,
      linesRemoved: edit.oldEnd - edit.oldStart,
    })),
  );
}

export function sumLines(parts: Partial<LineCounts>[]): LineCounts {
  return {
    linesAdded: parts.reduce((sum, part) => sum + (part.linesAdded ?? 0), 0),
    linesRemoved: parts.reduce((sum, part) => sum + (part.linesRemoved ?? 0), 0),
  };
}
