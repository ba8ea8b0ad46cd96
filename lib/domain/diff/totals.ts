// One count of a change's lines, though the server cannot read every file that the laptop counted.
import { sumLines, type LineCounts } from './lines';

export interface CountedFile extends Partial<LineCounts> {
  before?: { withheld?: string; masked?: boolean };
  after?: { withheld?: string; masked?: boolean };
}

export interface LineTotal extends LineCounts {
  /** What the figures take in or leave out, where they are not the sum of the files' own. */
  remark?: string;
}

/** `recorded` is what the run's machine counted for just these files. It can only add to the sum. */
export function totalLines(files: CountedFile[], recorded?: Partial<LineCounts>): LineTotal {
  const sum = sumLines(files);
  const sides = files.flatMap(({ before, after }) => [before, after]);
  const isWithheld = sides.some((side) => side?.withheld);
  if (recorded?.linesAdded === undefined)
    return isWithheld ? { ...sum, remark: 'not counting withheld files' } : sum;
  const isPartial =
    sides.some((side) => side?.masked) || files.some(({ linesAdded }) => linesAdded === undefined);
  const linesAdded = Math.max(sum.linesAdded, recorded.linesAdded);
  const linesRemoved = Math.max(sum.linesRemoved, recorded.linesRemoved ?? 0);
  const unseen = linesAdded + linesRemoved - sum.linesAdded - sum.linesRemoved;
  if (!isPartial || unseen === 0) return sum;
  return {
    linesAdded,
    linesRemoved,
    remark: `${unseen.toLocaleString('en-US')} of them not shown`,
  };
}
