// The work on files' texts that may go to another thread.
import { passagesOf } from '@/lib/domain/blame/passages';
import { countLines, diffLines, splitLines, toHunks } from '@/lib/domain/diff/lines';
import { similarities } from '@/lib/domain/diff/renames';
import { checkPointer, type FileState } from '@/lib/domain/handoff/check-pointer';
import { outlineOf } from '@/lib/domain/handoff/outline';
import { lineBalance } from '@/lib/domain/verify/versions';
import type { Task } from '../../threads/task';
import { drawLines } from './draw-lines';
import type { ChangedFile } from './types';

/** Even in lines of one character, this is compared in some milliseconds. */
const INLINE_CHARS = 16 * 1024;

const lengthOf = (...texts: string[]): number => texts.reduce((sum, text) => sum + text.length, 0);
const textOf = (file: FileState): string => (file.kind === 'text' ? file.text : '');

function task<A extends unknown[], R>(
  name: string,
  run: (...args: A) => R | Promise<R>,
  size: (...args: NoInfer<A>) => number,
  inlineUpTo = INLINE_CHARS,
): Task<A, R> {
  return { name, run, size, inlineUpTo };
}

function count(before: string, after: string): { figures: Partial<ChangedFile>; read: number } {
  const [oldLines, newLines] = [splitLines(before), splitLines(after)];
  const edits = diffLines(oldLines, newLines);
  const counts = countLines(edits);
  const hunks = toHunks(edits, oldLines.length);
  const lines = hunks.reduce((sum, hunk) => sum + hunk.oldEnd - hunk.oldStart, counts.linesAdded);
  const foldsAfter = hunks.filter(({ oldEnd }) => oldEnd < oldLines.length).length;
  const folds = foldsAfter + (hunks[0]?.oldStart ? 1 : 0);
  return {
    figures: { ...counts, shown: { lines, folds } },
    read: oldLines.length + newLines.length,
  };
}

/** Whether a diff from `replaced` to `later` has all that one to `made` has. */
function showsEdit(replaced: string, made: string, later: string): boolean {
  const shown = lineBalance(replaced, later);
  return [...lineBalance(replaced, made)].every(
    ([line, times]) => (shown.get(line) ?? 0) / times >= 1,
  );
}

export const countTask = task('count', count, lengthOf);
export const editTask = task('edit', showsEdit, lengthOf);
export const passagesTask = task('passages', passagesOf, lengthOf);
export const similarityTask = task('similarity', similarities, (from, to) =>
  lengthOf(...from, ...to),
);
export const pointerTask = task(
  'pointer',
  checkPointer,
  (_, then, now) => lengthOf(textOf(then), textOf(now)),
  1024,
);
export const outlineTask = task('outline', outlineOf, ({ markdown }, _lessons) => markdown.length);
/** As the bytes of its JSON, which is all that the server's thread needs of it. */
export const linesTask = task(
  'lines',
  async (...args: Parameters<typeof drawLines>) =>
    new TextEncoder().encode(JSON.stringify(await drawLines(...args))),
  ({ before, after }, _how) => lengthOf(before, after),
  0,
);

export const TEXT_TASKS = [
  countTask,
  editTask,
  linesTask,
  outlineTask,
  passagesTask,
  pointerTask,
  similarityTask,
];
