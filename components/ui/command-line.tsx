import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';
import { Unbroken } from './unbroken';

/** A command to run in a terminal, with a button that copies it. */
export function CommandLine({
  command,
  className,
}: {
  command: string;
  className?: string;
}): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex max-w-full items-center gap-2 rounded-md border bg-subtle py-0.5 pr-0.5 pl-2.5 text-left font-mono text-xs text-ink',
        className,
      )}
    >
      <span aria-hidden className="text-muted select-none">
        $
      </span>
      <code className="min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">
        <Unbroken>{command}</Unbroken>
      </code>
      <CopyButton text={command} label="Copy the command" />
    </span>
  );
}
