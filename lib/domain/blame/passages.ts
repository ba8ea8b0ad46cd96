// A change as the few lines around it, and where those stand in a file that has moved on since.
import { diffLines } from '../diff/lines';
import type { Passage } from '../model/blame';

const CONTEXT = 3;
const EDGE = '\n';

/** Git may convert line ends on the way into a commit, so they never count. */
export const bareLines = (text: string): string[] =>
  text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];

/** Unlike a blank line or a bracket, it can say something of who wrote it. */
export const isWorded = (line: string): boolean => /[\w\x80-\uffff]/.test(line);

export function passagesOf(beforeText: string, afterText: string): Passage[] {
  const [before, after] = [bareLines(beforeText), bareLines(afterText)];
  const framed = [EDGE, ...after, EDGE];
  return diffLines(before, after).map(({ oldStart, oldEnd, newStart, newEnd }) => ({
    above: framed.slice(Math.max(0, newStart + 1 - CONTEXT), newStart + 1),
    removed: before.slice(oldStart, oldEnd),
    added: after.slice(newStart, newEnd),
    below: framed.slice(newEnd + 1, newEnd + 1 + CONTEXT),
  }));
}

/** Lines of a passage, from `start` to before `end`, that stand together `shift` further on. */
interface Stretch {
  start: number;
  end: number;
  shift: number;
}

export class PresentFile {
  private readonly framed: string[];
  /** Where each worded line stands, or -1 if the file has it several times. */
  private readonly places = new Map<string, number>();

  constructor(readonly lines: readonly string[]) {
    this.framed = [EDGE, ...lines, EDGE];
    this.framed.forEach((line, at) => {
      if (isWorded(line)) this.places.set(line, this.places.has(line) ? -1 : at);
    });
  }

  isDistinct(line: string): boolean {
    return (this.places.get(line) ?? -1) >= 0;
  }

  /**
   * Where the lines that a passage added are now, counting from 0. A line that the file has several
   * times is found only by its neighbours. `foreign` lines were in the passage but are not its author's.
   */
  find({ above, added, below }: Passage, foreign?: ReadonlySet<string>): number[] {
    if (added.length === 0) return [];
    const all = [...above, ...added, ...below];
    const [first, last] = [above.length, above.length + added.length];
    const isForeign = (line = ''): boolean => !!foreign?.has(line) && isWorded(line);
    const found = new Map<number, number>();
    for (const { start, end, shift } of this.stretchesOf(all)) {
      const isWhole = start < first && end > last && !added.some(isForeign);
      const hasSurroundings = end - start > 1;
      // Each group is a row of the passage's own lines.
      let group: number[] = [];
      for (let at = Math.max(start, first); at <= Math.min(end, last); at++) {
        if (at < Math.min(end, last) && !isForeign(all[at])) group.push(at);
        else {
          const texts = group.map((index) => all[index] ?? '');
          const isSure = texts.some(
            (line) => this.isDistinct(line) || (hasSurroundings && isWorded(line)),
          );
          if (isSure || isWhole)
            for (const index of group) if (!found.has(index)) found.set(index, index + shift - 1);
          group = [];
        }
      }
    }
    return [...found.values()];
  }

  private around(all: string[], at: number, place: number): Stretch {
    const shift = place - at;
    let [start, end] = [at, at + 1];
    while (start > 0 && all[start - 1] === this.framed[start - 1 + shift]) start--;
    while (end < all.length && all[end] === this.framed[end + shift]) end++;
    return { start, end, shift };
  }

  /** Longest first. */
  private stretchesOf(all: string[]): Stretch[] {
    const stretches: Stretch[] = [];
    for (let at = 0; at < all.length; at++) {
      const place = this.places.get(all[at] ?? '') ?? -1;
      if (place < 0) continue;
      const stretch = this.around(all, at, place);
      stretches.push(stretch);
      at = stretch.end - 1;
    }
    if (stretches.length > 0) return stretches.sort((a, b) => b.end - b.start - (a.end - a.start));
    const whole = this.framed
      .flatMap((line, place) => (line === all[0] ? this.around(all, 0, place) : []))
      .filter(({ end }) => end === all.length);
    return whole.length === 1 ? whole : [];
  }
}
