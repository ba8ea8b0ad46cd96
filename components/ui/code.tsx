import clsx from 'clsx';
import { Children, type ReactNode } from 'react';
import { Unbroken } from './unbroken';

/** A name, path or command inside a sentence. */
export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="rounded bg-hover px-1 py-px font-mono text-[0.9em] text-ink wrap-anywhere">
      {Children.map(children, (child) =>
        typeof child === 'string' ? <Unbroken>{child}</Unbroken> : child,
      )}
    </code>
  );
}

/** Text as it is, in a box that scrolls when it is long. */
export function CodeBlock({
  children,
  className,
}: {
  children: ReactNode;
  className?: string;
}): ReactNode {
  return (
    <pre
      tabIndex={0}
      className={clsx(
        'max-h-96 overflow-auto rounded-md border bg-subtle p-3 font-mono text-xs leading-5 whitespace-pre-wrap text-ink wrap-anywhere',
        className,
      )}
    >
      {children}
    </pre>
  );
}
