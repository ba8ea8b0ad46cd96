import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Attempt } from '@/lib/domain/model';
import { cutAt } from '@/lib/domain/text';
import { readLogEnd } from '@/lib/server/features/queries/logs';
import { attemptHref } from '../links';
import { AnsiText } from '../log/ansi-text';
import { LogBuffer } from '../log/log-buffer';
import type { RunView } from '../run-view';
import { pickErrorLines } from './pick-lines';

const LINE_CHARS = 400;

export async function ErrorLines({
  view,
  attempt,
}: {
  view: RunView;
  attempt: Attempt;
}): Promise<ReactNode> {
  const { text, line: before } = await readLogEnd(view.access.project.id, attempt);
  const log = new LogBuffer();
  log.append(text);
  const picked = pickErrorLines(log.lines);
  if (picked.length === 0) return null;
  const hrefOf = (index: number): string =>
    `${attemptHref(view.href, attempt.id, 'log')}#L${before + index + 1}`;
  const followsGap = (index: number, previous = index): boolean =>
    log.lines.slice(previous + 1, index).some(({ plain }) => plain.trim());
  return (
    <div className="flex flex-col items-start gap-1.5">
      <pre
        tabIndex={0}
        role="group"
        aria-label="Lines of the error"
        className="terminal max-h-80 w-full overflow-auto rounded-md p-3 whitespace-pre-wrap wrap-anywhere"
      >
        {picked.map((index, at) => {
          const { styled = '', plain = '' } = log.lines[index] ?? {};
          const gap = followsGap(index, picked[at - 1]);
          return (
            <span
              key={index}
              className={clsx('block', gap && 'mt-2 border-t border-dashed border-white/25 pt-2')}
            >
              <AnsiText
                text={plain.length > LINE_CHARS ? `${cutAt(plain, LINE_CHARS)}…` : styled}
              />
            </span>
          );
        })}
      </pre>
      {/* Not a Link, which would change the hash without the log hearing of it. */}
      <a href={hrefOf(picked[0] ?? 0)} className="link text-xs">
        Show in the whole log
      </a>
    </div>
  );
}
