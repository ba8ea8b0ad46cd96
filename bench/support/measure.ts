import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, type Sandbox } from '../../test/support/sandbox';

/** One line of the report. A benchmark file's default export is `async () => Row[]`. */
export interface Row {
  work: string;
  /** Waypost's figure, and what it was measured beside, with units. */
  measured: string;
  beside?: string;
  /** The ratio or figure that the target is about. */
  result: string;
  target?: string;
  met?: boolean;
}

/** `npm run bench -- --quick` uses small sizes, to try a benchmark rather than to measure. */
export const QUICK = process.argv.includes('--quick');

export function percentile(values: number[], p: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.ceil((p / 100) * sorted.length) - 1)];
}

export const median = (values: number[]) => percentile(values, 50);

export const ms = (value: number) => `${value < 10 ? value.toFixed(1) : Math.round(value)} ms`;

export function p95Row(work: string, times: number[], targetMs: number): Row {
  const p95 = percentile(times, 95);
  return {
    work,
    measured: `median ${ms(median(times))}`,
    result: `p95 ${ms(p95)}`,
    target: `p95 under ${targetMs} ms`,
    met: p95 < targetMs,
  };
}

/** The wall time of one whole process, which must succeed. */
export function timeProcess(
  command: string,
  args: string[],
  options: { cwd?: string; env?: Record<string, string | undefined>; input?: string } = {},
): number {
  const start = performance.now();
  const result = spawnSync(command, args, { ...options, maxBuffer: 1 << 28 } as object);
  const elapsed = performance.now() - start;
  if (result.status === 0) return elapsed;
  throw new Error(`${command} ${args.join(' ')} failed: ${result.error ?? result.stderr}`);
}

/** The most memory that the CLI's process ever held, by its own account. */
export function peakMb({ base, root, env }: Sandbox, args: string[], input?: string): number {
  const [probe, report] = [join(base, 'probe.cjs'), join(base, 'peak')];
  const note = `require('fs').writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on('exit', () => ${note});`);
  timeProcess(process.execPath, ['-r', probe, CLI, ...args], { cwd: root, env, input });
  return Number(readFileSync(report, 'utf8')) / 1024;
}

const MAX_MEMORY_MB = 300;

export function memoryRow(work: string, megabytes: number): Row {
  const figure = `${Math.round(megabytes)} MB`;
  return {
    work,
    measured: figure,
    result: figure,
    target: `under ${MAX_MEMORY_MB} MB`,
    met: megabytes < MAX_MEMORY_MB,
  };
}

/** Medians of rounds taken in turn, so that both sides meet the same load. Each returns its time. */
export async function sideBySide(
  ours: () => number | Promise<number>,
  theirs: () => number | Promise<number>,
  rounds = QUICK ? 3 : 21,
): Promise<{ ours: number; theirs: number }> {
  const times = { ours: [] as number[], theirs: [] as number[] };
  for (let round = 0; round <= rounds; round += 1) {
    const pair = [await theirs(), await ours()];
    // The first round warms the caches.
    if (round === 0) continue;
    times.theirs.push(pair[0]);
    times.ours.push(pair[1]);
  }
  return { ours: median(times.ours), theirs: median(times.theirs) };
}

export function ratioRow(
  work: string,
  times: { ours: number; theirs: number },
  rival: string,
  atMost: number,
): Row {
  const ratio = times.ours / times.theirs;
  return {
    work,
    measured: ms(times.ours),
    beside: `${rival}: ${ms(times.theirs)}`,
    result: `${ratio.toFixed(2)}×`,
    target: `at most ${atMost}×`,
    met: ratio <= atMost,
  };
}

/** A command's time beside a bare `node -e 0`. */
export async function besideBareNode(
  work: string,
  command: () => number | Promise<number>,
  atMost: number,
): Promise<Row> {
  const times = await sideBySide(command, () =>
    timeProcess(process.execPath, ['-e', '0'], { env: {} }),
  );
  return ratioRow(work, times, 'node -e 0', atMost);
}
