export interface Span {
  start: number;
  end: number;
}

export interface TimeScale {
  /** From 0 to 1. */
  position: (time: number) => number;
  timeAt: (position: number) => number;
  /** Quiet stretches that are drawn shorter than they were. */
  folds: Span[];
}

const SHORTEST_FOLD_MS = 5000;
/** How wide a folded stretch is drawn, as a share of all the work. */
const FOLD_SHARE = 0.3;

/** Follows `points`, which rise in both coordinates. */
function interpolate(points: [number, number][], x: number): number {
  const next = points.findIndex(([at]) => at >= x);
  const [x1, y1] = points.at(next) ?? [0, 0];
  const [x0, y0] = next > 0 ? (points[next - 1] ?? [0, 0]) : [x1, y1];
  return x1 === x0 ? y1 : y0 + ((x - x0) / (x1 - x0)) * (y1 - y0);
}

/**
 * Work is drawn to time. A stretch with no work that outlasts all the work together is folded:
 * a night's wait for a reviewer would otherwise shrink every stage to a line.
 */
export function timeScale(whole: Span, work: readonly Span[]): TimeScale {
  const gaps: Span[] = [];
  let reached = whole.start;
  for (const { start, end } of [
    ...work.toSorted((a, b) => a.start - b.start),
    { start: whole.end, end: whole.end },
  ]) {
    if (start > reached) gaps.push({ start: reached, end: start });
    reached = Math.max(reached, end);
  }
  const length = ({ start, end }: Span): number => end - start;
  const busy = gaps.reduce((rest, gap) => rest - length(gap), length(whole));
  const folds =
    busy > 0 ? gaps.filter((gap) => length(gap) > Math.max(busy, SHORTEST_FOLD_MS)) : [];

  const points: [number, number][] = [[whole.start, 0]];
  let hidden = 0;
  for (const fold of folds) {
    points.push([fold.start, fold.start - whole.start - hidden]);
    hidden += length(fold) - busy * FOLD_SHARE;
    points.push([fold.end, fold.end - whole.start - hidden]);
  }
  const width = Math.max(1, length(whole) - hidden);
  points.push([whole.end, width]);
  const inverse = points.map(([time, x]): [number, number] => [x, time]);
  return {
    position: (time) => interpolate(points, time) / width,
    timeAt: (position) => interpolate(inverse, position * width),
    folds,
  };
}

export interface Tick {
  position: number;
  /** Since the start or, at a fold, how long the folded stretch lasted. */
  ms: number;
  isFold?: boolean;
}

/** The room that a label needs, as a share of the width. */
const LABEL_SHARE = 0.14;

/** The axis's labels: the longest folds, then its ends and quarters, as far as there is room. */
export function ticksOf({ position, timeAt, folds }: TimeScale, whole: Span): Tick[] {
  const at = (share: number): Tick => ({ position: share, ms: timeAt(share) - whole.start });
  const isFolded = ({ position: share }: Tick): boolean =>
    folds.some(({ start, end }) => share > position(start) && share < position(end));
  const ofFolds = folds.map(({ start, end }) => ({
    position: (position(start) + position(end)) / 2,
    ms: end - start,
    isFold: true,
  }));
  const wanted = [
    ...ofFolds.sort((a, b) => b.ms - a.ms),
    ...[0, 1, 0.5, 0.25, 0.75].map(at).filter((tick) => !isFolded(tick)),
  ];
  const ticks: Tick[] = [];
  for (const tick of wanted) {
    if (ticks.every((other) => Math.abs(other.position - tick.position) >= LABEL_SHARE))
      ticks.push(tick);
  }
  return ticks;
}
