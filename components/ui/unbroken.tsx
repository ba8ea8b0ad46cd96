import type { ReactNode } from 'react';

/** A browser breaks a line after any hyphen. These words stay whole, unless one is wider than a line. */
export function Unbroken({ children }: { children: string }): ReactNode {
  return children.split(/(\s+)/).map((word, index) =>
    word.includes('-') ? (
      <span key={index} className="inline-block max-w-full">
        {word}
      </span>
    ) : (
      word
    ),
  );
}
