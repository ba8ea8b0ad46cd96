// Whether one change carries another's work, by content alone.
import type { Edit } from './lines';

/** What was done to one file. */
export interface Piece {
  path: string;
  /** Git's id of the content that it left, and its kind. Absent if it deleted the file. */
  result?: string;
  isNew: boolean;
  /** `+` and a line that it added, or `-` and one that it removed with nothing in its place. */
  lines: Set<string>;
  /** Every line that went or came, if it is text. */
  whole?: string;
}

/** This many telling characters in common are no coincidence. */
const ENOUGH = 40;
const IMPORT = /^[+-](?:import\b|from \S+ import\b|#include\b|using [\w.]+;|use [\w:]+|package )/;
const KEYWORDS =
  /\b(?:if|then|else|elif|fi|do|done|end|try|catch|finally|except|return|break|continue|pass|default|null|nil|None|undefined|true|false|True|False|err|error|div|span)\b/g;

/** How much a line tells of who wrote it. */
function weightOf(line: string): number {
  if (IMPORT.test(line)) return 0;
  const { length } = line.replace(KEYWORDS, '').replace(/[^\w\x80-\uffff]/g, '');
  // However long, one line is not enough by itself.
  return length < 3 ? 0 : Math.min(length, ENOUGH - 1);
}

const weigh = (lines: Iterable<string>): number =>
  [...lines].reduce((sum, line) => sum + weightOf(line), 0);

/** Whether its lines are enough to know it by. */
export const isTelling = ({ lines }: Piece): boolean => weigh(lines) > 0;

/** A formatter's spaces, quotes and last semicolon do not count, nor does a line that only moved. */
export function linesOf(text: {
  before: string[];
  after: string[];
  edits: Edit[];
}): Pick<Piece, 'lines' | 'whole'> {
  const plain = (lines: string[], start: number, end: number): string[] =>
    lines.slice(start, end).flatMap(
      (line) =>
        line
          .trim()
          .replace(/\s+/g, ' ')
          .replace(/ ?([^\w ]) ?/g, (all, sign: string) =>
            /^(import|from) /.test(line) ? all : sign,
          )
          .replaceAll('"', "'")
          .replace(/[;,]$/, '') || [],
    );
  const hunks = text.edits.map((edit) => ({
    went: plain(text.before, edit.oldStart, edit.oldEnd),
    came: plain(text.after, edit.newStart, edit.newEnd),
  }));
  const went = new Set(hunks.flatMap((hunk) => hunk.went));
  const came = new Set(hunks.flatMap((hunk) => hunk.came));
  const signed = (sign: string, lines: Iterable<string>, unless: Set<string>): string[] =>
    [...lines].flatMap((line) => (unless.has(line) ? [] : sign + line));
  const added = signed('+', came, went);
  const cut = hunks.flatMap((hunk) => (hunk.came.length > 0 ? [] : hunk.went));
  return {
    lines: new Set([...added, ...signed('-', cut, came)]),
    whole: [...signed('-', went, came), ...added].join('\n'),
  };
}

function isSameChange(a: Piece, b: Piece): boolean {
  return a.result === b.result || (a.whole === b.whole && /\w/.test(a.whole ?? ''));
}

/** A new file that was given another name before it was committed. */
function isRenamed(piece: Piece, work: Piece): boolean {
  if (!piece.isNew || !work.isNew) return false;
  if (piece.whole === undefined) return piece.result === work.result;
  const shared = weigh([...work.lines].filter((line) => piece.lines.has(line)));
  return shared >= ENOUGH && shared >= 0.8 * Math.max(weigh(piece.lines), weigh(work.lines));
}

function holds(piece: Piece, work: Piece, earlier: readonly Piece[]): boolean {
  const before = earlier.filter(({ path }) => path === work.path);
  if (piece.path !== work.path) return before.length === 0 && isRenamed(piece, work);
  if (isSameChange(piece, work) && before.length === 0) return true;
  // Whoever rewrites the same lines removes them too, so those count only if nothing was added.
  const added = [...work.lines].filter((line) => line.startsWith('+'));
  const telling = weigh(added) > 0 ? added : [...work.lines];
  const left = telling.filter((line) => !before.some(({ lines }) => lines.has(line)));
  const shared = weigh(left.filter((line) => piece.lines.has(line)));
  if (shared > 0) return shared >= ENOUGH || shared * 2 >= weigh(left);
  return isSameChange(piece, work) && !before.some((other) => isSameChange(other, work));
}

/**
 * Those of the `work` that a commit carries. What its ancestors brought in is `earlier`: the same
 * lines once more are someone's copy.
 */
export function carried(
  commit: readonly Piece[],
  work: readonly Piece[],
  earlier: readonly Piece[] = [],
): Piece[] {
  const byPath = new Map(commit.map((piece) => [piece.path, piece]));
  const unknown = new Set(commit.filter(({ isNew }) => isNew));
  for (const { path } of work) unknown.delete(byPath.get(path) as Piece);
  return work.filter((one) => {
    const same = byPath.get(one.path);
    if (same) return holds(same, one, earlier);
    return one.isNew && [...unknown].some((piece) => holds(piece, one, earlier));
  });
}
