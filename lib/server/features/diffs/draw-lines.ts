// A file's diff as a reviewer sees it.
import { diffLines, splitLines, toHunks } from '@/lib/domain/diff/lines';
import { colourLines } from '../highlight';
import { changedWords, markSpans, visibleText, type Range } from './spans';
import type { FileLines, Line, Span } from './types';

/** Colouring starts this far above a change, to learn whether it is in a comment or a string. */
const LEAD_LINES = 60;
/** A long file gets colours for its first changes only. */
const MAX_COLOURED_LINES = 1500;
const MAX_MARKED_LINES = 2000;

/** One version of a file. */
class Source {
  readonly raw: string[];
  private readonly coloured = new Map<number, Span[]>();

  constructor(bytes: string) {
    this.raw = splitLines(bytes);
  }

  text(index: number): string {
    return visibleText(this.raw[index] ?? '');
  }

  async colour(path: string, wanted: Range[]): Promise<void> {
    const ranges: Range[] = [];
    for (const [start, end] of wanted) {
      const last = ranges.at(-1);
      if (last && start - LEAD_LINES <= last[1]) last[1] = end;
      else ranges.push([Math.max(0, start - LEAD_LINES), end]);
    }
    for (const [start, end] of ranges) {
      const length = Math.min(end - start, MAX_COLOURED_LINES - this.coloured.size);
      if (length <= 0) break;
      const text = Array.from({ length }, (_, index) => this.text(start + index)).join('\n');
      const lines = await colourLines(text, path);
      lines.forEach((spans, index) => this.coloured.set(start + index, spans));
    }
  }

  line(index: number, words: Range[] = [], showReturn = false): Omit<Line, 'old' | 'new'> {
    const raw = this.raw[index] ?? '';
    const spans = markSpans(this.coloured.get(index) ?? [{ text: this.text(index) }], words);
    const ending = showReturn && raw.endsWith('\r\n') ? [{ text: '␍', changed: true }] : [];
    return { spans: [...spans, ...ending], noNewline: !raw.endsWith('\n') || undefined };
  }
}

/** The texts have one character for each byte. `isPlain` leaves out colours and changed words. */
export async function drawLines(
  file: { path: string; before: string; after: string; whole?: boolean },
  { isPlain }: { isPlain: boolean },
): Promise<FileLines> {
  const { path, whole } = file;
  const [before, after] = [new Source(file.before), new Source(file.after)];
  const hunks = toHunks(diffLines(before.raw, after.raw), before.raw.length);
  const removals = hunks.flatMap(({ edits }) => edits.filter((e) => e.oldEnd > e.oldStart));
  if (!isPlain) {
    await before.colour(
      path,
      removals.map((edit) => [edit.oldStart, edit.oldEnd]),
    );
    const showsAll = whole && after.raw.length <= MAX_COLOURED_LINES;
    await after.colour(
      path,
      showsAll ? [[0, after.raw.length]] : hunks.map((h) => [h.newStart, h.newEnd]),
    );
  }

  // Where line endings are what changed, two lines would otherwise look alike.
  const endings = new Set(
    [...before.raw, ...after.raw].flatMap((line) => /\r?\n$/.exec(line.slice(-2))?.[0] ?? []),
  );
  const showReturn = endings.size > 1;
  const lines: Line[] = [];
  let [oldAt, newAt] = [0, 0];
  const unchangedUpTo = (oldEnd: number, far?: true): void => {
    for (; oldAt < oldEnd; oldAt++, newAt++) {
      if (whole || !far) lines.push({ old: oldAt + 1, new: newAt + 1, ...after.line(newAt), far });
    }
  };
  let unmarked = isPlain ? 0 : MAX_MARKED_LINES;
  for (const hunk of hunks) {
    unchangedUpTo(hunk.oldStart, true);
    for (const { oldStart, oldEnd, newStart, newEnd } of hunk.edits) {
      unchangedUpTo(oldStart);
      const length = Math.min(oldEnd - oldStart, newEnd - newStart, unmarked);
      const words = Array.from({ length }, (_, pair) =>
        changedWords(before.text(oldStart + pair), after.text(newStart + pair)),
      );
      unmarked -= length;
      for (; oldAt < oldEnd; oldAt++) {
        lines.push({
          old: oldAt + 1,
          ...before.line(oldAt, words[oldAt - oldStart]?.[0], showReturn),
        });
      }
      for (; newAt < newEnd; newAt++) {
        lines.push({
          new: newAt + 1,
          ...after.line(newAt, words[newAt - newStart]?.[1], showReturn),
        });
      }
    }
    unchangedUpTo(hunk.oldEnd);
  }
  unchangedUpTo(before.raw.length, true);
  return { kind: 'text', lines, oldLength: before.raw.length, newLength: after.raw.length };
}
