'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { memo, useEffect, useRef, type ReactNode } from 'react';
import { cutAt } from '@/lib/domain/text';
import { AnsiText } from './ansi-text';
import { patternFor, type LogLine } from './log-buffer';
import { reveal } from './reveal';

const LINE_HEIGHT = 20;
const PADDING = 8;
const LINE_CHARS_SHOWN = 10_000;

const LEAD_CHARS = 200;

const Text = memo(function Text({ line, mark }: { line: LogLine; mark: string }): ReactNode {
  const { styled, plain } = line;
  const isLong = styled.length > LINE_CHARS_SHOWN;
  // Of a line that is too long to show whole, the part with the match is shown.
  const from = isLong && mark ? plain.search(patternFor(mark)) - LEAD_CHARS : 0;
  const text = from > 0 ? `…${plain.slice(from)}` : styled;
  return (
    <span className="min-w-0 flex-1 pr-4 whitespace-pre-wrap wrap-anywhere">
      <AnsiText text={cutAt(text, LINE_CHARS_SHOWN)} mark={mark} />
      {isLong && <i> … download the log for the rest of this line</i>}
    </span>
  );
});

interface LogLinesProps {
  label: string;
  lines: LogLine[];
  /** Changes whenever `lines` grows, which it does in place. */
  version: number;
  mark: string;
  /** The line to show and highlight. */
  target: number | undefined;
  /** Whenever this changes, `target` is brought into view again. */
  visit: unknown;
  /** Keeps the end in view. */
  following: boolean;
  onFollow: (following: boolean) => void;
  hrefOf: (index: number) => string;
  onPick: (index: number) => void;
}

/** Draws only the lines in view, so that a log's length does not matter. */
export function LogLines(props: LogLinesProps): ReactNode {
  const { label, lines, version, mark, target, visit, following, onFollow, hrefOf, onPick } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    paddingStart: PADDING,
    paddingEnd: PADDING,
    overscan: 20,
    useFlushSync: false,
  });
  const height = virtualizer.getTotalSize();
  const reachable = target !== undefined && target < lines.length;

  useEffect(() => {
    if (!reachable || !scroller.current) return;
    const estimate = (): number => virtualizer.getOffsetForIndex(target, 'center')?.[0] ?? 0;
    return reveal(scroller.current, target, estimate);
  }, [virtualizer, target, reachable, visit]);
  useEffect(() => {
    if (following) scroller.current?.scrollTo({ top: height });
  }, [following, height, version]);

  const gutter = `${String(lines.length).length + 4}ch`;
  return (
    <div
      ref={scroller}
      role="region"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const atEnd = scrollHeight - scrollTop - clientHeight < LINE_HEIGHT;
        if (scrollTop < lastTop.current && !atEnd) onFollow(false);
        else if (atEnd && target === undefined && !mark) onFollow(true);
        lastTop.current = scrollTop;
      }}
      className="terminal max-h-[min(32rem,65dvh)] overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
    >
      <div className="relative" style={{ height }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            ref={virtualizer.measureElement}
            data-index={index}
            aria-current={index === target || undefined}
            className={clsx(
              'absolute inset-x-0 flex',
              index === target ? 'bg-[#2b2d52]' : 'hover:bg-white/5',
            )}
            style={{ top: start }}
          >
            <a
              href={hrefOf(index)}
              tabIndex={-1}
              onClick={(event) => {
                if (event.metaKey || event.ctrlKey) return;
                event.preventDefault();
                onPick(index);
              }}
              className="shrink-0 self-start pr-[2ch] text-right text-[#9a9dab] select-none hover:text-white hover:underline"
              style={{ width: gutter }}
            >
              {index + 1}
            </a>
            {lines[index] && <Text line={lines[index]} mark={mark} />}
          </div>
        ))}
      </div>
    </div>
  );
}
