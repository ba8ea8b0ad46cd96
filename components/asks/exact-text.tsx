import { Fragment, type ReactNode } from 'react';
import { splitAtUnseen } from '@/lib/domain/diff/visible';

/** Every character in the order in which it was typed, with the invisible ones spelled out. */
export function Exact({ children }: { children: string }): ReactNode {
  return (
    <span
      dir="ltr"
      className="font-mono whitespace-break-spaces [font-variant-ligatures:none] [unicode-bidi:isolate-override] wrap-anywhere"
    >
      {splitAtUnseen(children).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} className="rounded bg-danger-soft text-danger">
            {part}
          </mark>
        ),
      )}
    </span>
  );
}

/** Never cut and never scrolled within, so that no part of it can pass unread. */
export function ExactBlock({ label, text }: { label: string; text: string }): ReactNode {
  const lines = text.trimEnd().split('\n').length;
  const hasUnseen = splitAtUnseen(text).length > 1;
  return (
    <figure className="flex flex-col gap-1">
      <figcaption className="text-xs text-muted">
        {label}
        {lines > 1 && `, ${lines} lines`}
        {hasUnseen && <b className="font-medium text-danger">, with invisible characters</b>}
      </figcaption>
      <pre className="overflow-clip rounded-md border bg-subtle p-3 text-sm whitespace-pre-wrap">
        {/* Empty lines could pass for the end of the command, so each line feed is drawn. */}
        {text.split('\n').map((line, index, { length }) => (
          <Fragment key={index}>
            <Exact>{line}</Exact>
            {index < length - 1 && (
              <span className="text-muted before:content-['↵'/'']">{'\n'}</span>
            )}
          </Fragment>
        ))}
      </pre>
    </figure>
  );
}
