// Markdown as a list of lines. Files that people type bend the standard too often (`##Goal`, a
// fence that never closes) for a strict parser to find their outline.

import { plainText } from '../text';

export interface Line {
  text: string;
  /** Inside a code fence or an HTML comment, or one of its marks. */
  literal: boolean;
}

const FENCE = /^\s*(`{3,}|~{3,}(?!~))([^`]*)$/;

export function isFence(text: string): boolean {
  return FENCE.test(text);
}

export function normalizeText(text: string): string {
  return text
    .replace(/^\ufeff+/, '')
    .replace(/\r{1,3}\n|\r/g, '\n')
    .replaceAll('\0', '');
}

/** The index of the line that closes the block which opens at `start`, or -1. */
function endOfLiteral(lines: string[], start: number, neverClosed: Set<string>): number {
  const first = lines[start] ?? '';
  const mark = FENCE.exec(first)?.[1] ?? /^\s*(<!--)/.exec(first)?.[1];
  if (!mark || neverClosed.has(mark)) return -1;
  const isComment = mark === '<!--';
  for (let index = isComment ? start : start + 1; index < lines.length; index += 1) {
    const line = lines[index]?.trim() ?? '';
    if (isComment ? line.includes('-->') : line.startsWith(mark) && /^[`~]+$/.test(line))
      return index;
  }
  neverClosed.add(mark);
  return -1;
}

/** A block that never closes counts as ordinary text, so it cannot swallow what follows. */
export function scanLines(text: string): Line[] {
  const lines = plainText(text)
    .replace(/[\u00a0\u202f]/g, ' ')
    .split('\n');
  const neverClosed = new Set<string>();
  let literalUntil = -1;
  return lines.map((line, index) => {
    if (index > literalUntil) literalUntil = endOfLiteral(lines, index, neverClosed);
    return { text: line, literal: index <= literalUntil };
  });
}

export function joinLines(lines: readonly Line[]): string {
  return lines
    .map((line) => line.text)
    .join('\n')
    .replace(/^\s*\n/, '')
    .trimEnd();
}

/** A `#` heading. Only deeper ones may omit the space, since `#12` is a reference. */
export function hashHeading({ text, literal }: Line): { depth: number; title: string } | undefined {
  const match = literal ? null : /^ {0,3}(#{1,6}(?=\s)|#{2,6}(?=[^#]*\p{L})(?!#))(.*)$/u.exec(text);
  if (!match) return undefined;
  const title = (match[2] ?? '').trim().replace(/\s#+$/, '');
  return { depth: match[1]?.length ?? 1, title: title.trim() };
}

export function isRule(text: string): boolean {
  return /^ {0,3}([-*_])(?: *\1){2,}\s*$/.test(text);
}

/** Wrapped text on one line. */
export function unwrap(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

/** The same, but it keeps a break that is meant: two spaces, and then an indented line. */
export function unwrapSoftly(text: string): string {
  return text.split('  \n    ').map(unwrap).filter(Boolean).join('\n');
}
