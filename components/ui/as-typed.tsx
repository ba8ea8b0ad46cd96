import clsx from 'clsx';
import type { ReactNode } from 'react';
import { plainText } from '@/lib/domain/text';

/** Code between backticks, or a web address without the punctuation that follows it. */
const MARKED = /(`[^`\n]{1,500}`|https?:\/\/[^\s<>"'`]{0,2000}[^\s<>"'`.,;:!?)\]}*])/;
/** Each mark is an element to draw. Past so many, and one for so many characters, the rest is plain. */
const MARKS = { least: 20, chars: 100 };

function marked(part: string, index: number): ReactNode {
  if (index % 2 === 0) return part;
  return part.startsWith('`') ? (
    <code key={index} className="font-mono text-[0.92em]">
      {part}
    </code>
  ) : (
    <a key={index} href={part} target="_blank" rel="noreferrer noopener" className="link">
      {part}
    </a>
  );
}

export interface AsTypedProps {
  children: string;
  /** Stands before the text, on its first line: who said it, say. */
  lead?: ReactNode;
  /** Stands after it, on its last line. */
  tail?: ReactNode;
  className?: string;
}

/**
 * A note, comment, question, answer or prompt, with every character and line break. These are full
 * of paths and globs, which Markdown would eat, so `Markdown` is only for what was written as it.
 */
export function AsTyped({ children, lead, tail, className }: AsTypedProps): ReactNode {
  const text = plainText(children).trimEnd();
  const parts = text.split(MARKED, 2 * Math.ceil(MARKS.least + text.length / MARKS.chars));
  return (
    <p className={clsx('min-w-0 whitespace-pre-wrap wrap-anywhere', className)}>
      {lead}
      {parts.map(marked)}
      {text.slice(parts.join('').length)}
      {tail}
    </p>
  );
}
