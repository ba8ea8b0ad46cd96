'use client';

import clsx from 'clsx';
import { Scissors, Undo2 } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { StatusIcon, statusWord } from '@/components/ui/status';
import { useNow } from '@/components/ui/use-now';
import { formatDuration } from '@/lib/domain/format';
import { ShortcutBadges } from './shortcut-badges';
import { ticksOf, timeScale, type Span, type Tick, type TimeScale } from './time-scale';
import type { TimelineRound } from './timeline-rounds';
import type { Bar, TimelineRow } from './timeline-rows';

const FILL: Record<Bar['kind'], string> = {
  running: 'bg-linear-to-r from-accent-solid to-accent-solid/40',
  completed: 'bg-accent-solid',
  failed: 'bg-danger-solid',
  timed_out: 'bg-danger-solid',
  interrupted: 'bg-line-strong',
  skipped: 'bg-line-strong',
  waiting: 'hatched text-warning',
};

const MARK = 'absolute border-l border-dashed border-muted';
const GRID =
  'grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 px-4 md:grid-cols-[9rem_minmax(0,1fr)_12rem] lg:grid-cols-[12rem_minmax(0,1fr)_14rem]';

function place({ position }: TimeScale, { start, end }: Span): CSSProperties {
  const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;
  return { left: percent(position(start)), width: percent(position(end) - position(start)) };
}

function total(bars: (Bar & Span)[]): string {
  return formatDuration(bars.reduce((sum, { start, end }) => sum + end - start, 0));
}

/** Two strokes across a row, as on a chart whose axis is broken. */
function Cut({ scale, fold }: { scale: TimeScale; fold: Span }): ReactNode {
  return (
    <span
      className="absolute inset-y-0 flex items-center justify-center"
      style={place(scale, fold)}
    >
      <span className="h-5 w-1.5 -skew-x-12 border-x border-muted bg-surface" />
    </span>
  );
}

function Axis({ ticks }: { ticks: Tick[] }): ReactNode {
  return (
    <span className="relative h-7 text-[11px] whitespace-nowrap text-muted tabular-nums max-md:col-span-2 md:col-start-2">
      {ticks.map(({ position, ms, isFold }) => (
        <span
          key={position}
          className={clsx('absolute inset-y-0 flex items-center gap-1', isFold && 'text-ink')}
          style={{
            left: `${position * 100}%`,
            translate: `${position > 0.95 ? -100 : position < 0.05 ? 0 : -50}%`,
          }}
        >
          {isFold && <Scissors className="size-3" />}
          {ms === 0 ? '0' : formatDuration(ms)}
        </span>
      ))}
    </span>
  );
}

interface RowProps {
  row: Omit<TimelineRow, 'bars'> & { bars: (Bar & Span)[] };
  scale: TimeScale;
  ticks: Tick[];
  selected: boolean;
  /** Where each round begins, as a share of the width. */
  marks: number[];
}

function Row({
  row: { name, status, attempts, href, bars, shortcuts },
  scale,
  ticks,
  selected,
  marks,
}: RowProps): ReactNode {
  const work = bars.filter(({ kind }) => kind !== 'waiting');
  const waits = bars.filter(({ kind }) => kind === 'waiting');
  return (
    <li
      className={clsx(
        GRID,
        'relative max-md:py-1.5',
        selected ? 'bg-subtle' : href && 'hover:bg-subtle',
      )}
    >
      <span className="flex min-w-0 items-center gap-2">
        <StatusIcon status={status} />
        {href ? (
          <Link
            href={href}
            title={name}
            aria-current={selected || undefined}
            className="row-link truncate font-medium"
          >
            {name}
          </Link>
        ) : (
          <span className="truncate text-muted">{name}</span>
        )}
        {attempts > 1 && (
          <span className="text-xs whitespace-nowrap text-muted">{attempts} tries</span>
        )}
      </span>
      <span
        className={clsx(
          'pointer-events-none relative h-5 max-md:order-last max-md:col-span-2 md:h-8',
          bars.length === 0 && 'max-md:hidden',
        )}
      >
        {ticks.map(
          ({ position, isFold }) =>
            !isFold && (
              <span
                key={position}
                className="absolute inset-y-0 border-l max-md:hidden"
                style={{ left: `${position * 100}%` }}
              />
            ),
        )}
        {marks.map((mark, index) => (
          <span
            key={index}
            className={clsx(MARK, 'inset-y-0')}
            style={{ left: `${mark * 100}%` }}
          />
        ))}
        {bars.map((bar) => (
          <span
            key={bar.id}
            role="img"
            aria-label={`${bar.label}: ${bar.kind === 'waiting' ? '' : `${statusWord(bar.kind)}, `}${total([bar])}`}
            className={clsx(
              'absolute top-1/2 h-3 min-w-1 -translate-y-1/2 rounded-[3px] ring-1 ring-surface',
              FILL[bar.kind],
            )}
            style={place(scale, bar)}
          />
        ))}
        {scale.folds.map((fold) => (
          <Cut key={fold.start} {...{ scale, fold }} />
        ))}
      </span>
      <span className="flex justify-between gap-x-2 text-xs whitespace-nowrap text-muted tabular-nums max-md:flex-col max-md:items-end">
        <span>
          {statusWord(status)}
          {waits.length > 0 && `${status === 'waiting' ? '' : ', waited'} ${total(waits)}`}
        </span>
        {work.length > 0 && (
          <span className="text-ink">
            <span className="md:sr-only">worked </span>
            {total(work)}
          </span>
        )}
      </span>
      {shortcuts.length > 0 && (
        <span className="col-span-full flex gap-2 pl-5.5 max-md:py-1 md:pb-1.5">
          <ShortcutBadges shortcuts={shortcuts} />
        </span>
      )}
    </li>
  );
}

/** Each number stands at the foot of its round's line, unless the next is too close to leave room. */
function RoundNumbers({ rounds, marks }: { rounds: TimelineRound[]; marks: number[] }): ReactNode {
  return (
    <div aria-hidden className={clsx(GRID, '-mt-2 pb-2 max-md:hidden')}>
      <span className="relative col-start-2 h-4 text-[11px] leading-4 text-muted tabular-nums">
        {marks.map(
          (mark, index) =>
            (marks[index + 1] ?? 2) - mark > 0.03 && (
              <span key={index} className={clsx(MARK, 'pl-1')} style={{ left: `${mark * 100}%` }}>
                {rounds[index]?.number}
              </span>
            ),
        )}
      </span>
    </div>
  );
}

function Rounds({ rounds }: { rounds: TimelineRound[] }): ReactNode {
  return (
    <ol aria-label="Rounds" className="max-h-56 overflow-y-auto border-t py-1.5">
      {rounds.map(({ number, title, words, href }) => (
        <li
          key={number}
          className={clsx('relative flex gap-2 px-4 py-1', href && 'hover:bg-subtle')}
        >
          <Undo2 className="mt-0.75 size-3.5 shrink-0 text-muted" />
          <span className="font-medium whitespace-nowrap tabular-nums">Round {number}</span>{' '}
          <span className="flex min-w-0 gap-x-3 max-lg:flex-col">
            {href ? (
              <Link href={href} className="row-link wrap-anywhere">
                {title}
              </Link>
            ) : (
              <span className="wrap-anywhere">{title}</span>
            )}{' '}
            <span className="min-w-0 truncate text-muted lg:flex-1">{words}</span>
          </span>
        </li>
      ))}
    </ol>
  );
}

interface TimelineProps {
  rows: TimelineRow[];
  rounds?: TimelineRound[];
  selected: string | undefined;
  /** The server's time, for the first render. */
  renderedAt: number;
}

export function Timeline({ rows, rounds = [], selected, renderedAt }: TimelineProps): ReactNode {
  const live = rows.some(({ bars }) => bars.some(({ end }) => end === undefined));
  const now = useNow(live ? 'second' : 'slow') ?? renderedAt;
  const drawn = rows.map((row) => ({
    ...row,
    bars: row.bars.map((bar) => ({ ...bar, end: bar.end ?? Math.max(bar.start, now) })),
  }));
  const bars = drawn.flatMap((row) => row.bars);
  const start = bars.reduce((least, bar) => Math.min(least, bar.start), bars[0]?.start ?? now);
  const end = bars.reduce((most, bar) => Math.max(most, bar.end), start);
  const scale = timeScale(
    { start, end },
    bars.filter(({ kind }) => kind !== 'waiting'),
  );

  const ticks = end > start ? ticksOf(scale, { start, end }) : [];
  const marks = rounds.map((round) => scale.position(Math.min(Math.max(round.start, start), end)));

  const legend = (
    <span className="flex items-center gap-1.5 text-xs text-muted">
      <span className="h-2 w-3.5 rounded-xs bg-accent-solid" /> Working
      <span className="hatched ml-2 h-2 w-3.5 rounded-xs text-warning" /> Waiting
      {scale.folds.length > 0 && (
        <>
          <Scissors className="ml-2 size-3" /> Time cut short
        </>
      )}
    </span>
  );
  return (
    <Card flush title="Timeline" aria-label="Timeline" actions={legend}>
      <div aria-hidden className={GRID}>
        <Axis ticks={ticks} />
        <span className="text-right text-[11px] text-muted max-md:hidden">Worked</span>
      </div>
      <ol className="max-h-[28rem] overflow-y-auto pb-2">
        {drawn.map((row) => (
          <Row
            key={row.name}
            row={row}
            scale={scale}
            ticks={ticks}
            selected={row.name === selected}
            marks={marks}
          />
        ))}
      </ol>
      {rounds.length > 0 && (
        <>
          <RoundNumbers rounds={rounds} marks={marks} />
          <Rounds rounds={rounds} />
        </>
      )}
    </Card>
  );
}
