/* eslint-disable no-control-regex -- logs are full of control characters */
import { plainText } from '@/lib/domain/text';

/** Sets colours or weight. Every other escape sequence is dropped. */
export const STYLE_SEQUENCE = /\x1b\[[\d;]*m/g;
const RESET = /^\x1b\[0*[;m]/;
const STYLES_KEPT = 8;

export interface LogLine {
  /** With the sequences that style it, those carried over from earlier lines included. */
  styled: string;
  plain: string;
}

/** The style sequences that are in force after `text`. */
function stylesAfter(before: string[], text: string): string[] {
  let styles = before;
  for (const [sequence] of text.matchAll(STYLE_SEQUENCE)) {
    styles = RESET.test(sequence)
      ? [sequence]
      : [...styles.filter((s) => s !== sequence), sequence].slice(-STYLES_KEPT);
  }
  return styles;
}

function toLine(raw: string, styles: string[]): LogLine {
  // A progress bar redraws its line after a carriage return, and only the last state counts.
  let end = raw.length;
  while (raw[end - 1] === '\r') end -= 1;
  const start = raw.lastIndexOf('\r', end - 1) + 1;
  const text = raw.slice(start, end);
  const inForce = start > 0 ? stylesAfter(styles, raw.slice(0, start)) : styles;
  return { styled: inForce.join('') + text, plain: plainText(text) };
}

/** A log as lines. It only grows, and each piece of text is read once. */
export class LogBuffer {
  readonly lines: LogLine[] = [];
  /** Characters taken so far: where the next piece starts. */
  length = 0;
  /** The text after the last line break, which the next piece may continue. */
  private unfinished = '';
  private styles: string[] = [];

  append(text: string): void {
    if (this.unfinished) this.lines.pop();
    const raws = (this.unfinished + text).split('\n');
    this.unfinished = raws.pop() ?? '';
    for (const raw of raws) {
      this.lines.push(toLine(raw, this.styles));
      if (raw.includes('\x1b')) this.styles = stylesAfter(this.styles, raw);
    }
    if (this.unfinished) this.lines.push(toLine(this.unfinished, this.styles));
    this.length += text.length;
  }

  /** The indexes of the lines that hold `words`, in any case. */
  find(words: string): number[] {
    if (!words) return [];
    const pattern = patternFor(words);
    const found: number[] = [];
    this.lines.forEach(({ plain }, index) => {
      if (plain.search(pattern) >= 0) found.push(index);
    });
    return found;
  }
}

export function patternFor(words: string): RegExp {
  return new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
}
