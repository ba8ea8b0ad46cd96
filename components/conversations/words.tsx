import clsx from 'clsx';
import type { ReactNode } from 'react';
import { PageText } from '@/components/ui/page-text';
import { PageMarkdown } from '@/components/ui/page-markdown';

/** A text of more than so many lines gets a box that scrolls. A line is a phone's. */
const LONG = { lines: 14, tallLines: 150, lineChars: 45 };

function Bounded({
  text,
  isTall,
  children,
}: {
  text: string;
  isTall?: boolean;
  children: ReactNode;
}): ReactNode {
  const lines = text.split('\n').length + text.length / LONG.lineChars;
  if (lines <= (isTall ? LONG.tallLines : LONG.lines)) return children;
  return (
    <div tabIndex={0} className={clsx('overflow-y-auto', isTall ? 'max-h-[80vh]' : 'max-h-80')}>
      {children}
    </div>
  );
}

export function Prompt({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <Bounded text={text}>
      <PageText className={clsx('text-base', className)}>{text}</PageText>
    </Bounded>
  );
}

export function Answer({ text, isBounded }: { text: string; isBounded?: boolean }): ReactNode {
  return (
    <Bounded text={text} isTall={!isBounded}>
      <PageMarkdown>{text}</PageMarkdown>
    </Bounded>
  );
}
