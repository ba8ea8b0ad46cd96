import { oneLine } from '@/lib/domain/text';
import { colours } from './colours';

/** Plain text, or text with the colour to give it once it has been cleaned and measured. */
export type Cell = string | number | undefined | { text: string; colour: (text: string) => string };

const GAP = 2;
const NARROWEST = 12;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{1f300}-\u{1faff}]/u;

function widthOf(text: string): number {
  let width = 0;
  for (const character of text) width += WIDE.test(character) ? 2 : 1;
  return width;
}

function fit(text: string, width: number): string {
  let fitted = oneLine(text, width);
  for (let max = width - 1; widthOf(fitted) > width; max -= 1) fitted = oneLine(text, max);
  return fitted;
}

export const screenWidth = (): number =>
  (process.stdout.isTTY && process.stdout.columns) || Infinity;

/** Aligned columns. Cells lose control characters; on a terminal the widest columns are cut to fit. */
export function table(rows: Cell[][], headings?: string[]): string {
  const { dim } = colours();
  const all = [...(headings ? [headings.map((text) => ({ text, colour: dim }))] : []), ...rows].map(
    (row) =>
      row.map((cell) =>
        typeof cell === 'object'
          ? { ...cell, text: oneLine(cell.text) }
          : { text: oneLine(String(cell ?? '')), colour: String },
      ),
  );
  const widths: number[] = [];
  for (const row of all) {
    row.forEach(
      ({ text }, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(text))),
    );
  }
  const total = widths.reduce((sum, width) => sum + width + GAP, -GAP);
  // A column in colour holds statuses or labels, which mean nothing by halves.
  const isKept = widths.map((_, column) => rows.every((row) => typeof row[column] === 'object'));
  for (let excess = total - screenWidth(); excess > 0; excess -= 1) {
    const room = widths.map((width, column) => (isKept[column] ? 0 : width));
    const widest = Math.max(...room);
    if (widest <= NARROWEST) break;
    widths[room.indexOf(widest)] = widest - 1;
  }

  const line = (row: (typeof all)[number]): string =>
    row
      .map(({ text, colour }, column) => {
        const width = widths[column] ?? 0;
        const fitted = widthOf(text) > width ? fit(text, width) : text;
        return (fitted && colour(fitted)) + ' '.repeat(width - widthOf(fitted) + GAP);
      })
      .join('')
      .trimEnd();
  return all.map(line).join('\n');
}
