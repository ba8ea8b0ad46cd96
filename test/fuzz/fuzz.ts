// Feeds seeded bad input to the parsers, in a process that is ended when one input takes too much.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';

/** For one input. The wall clock only catches a wait that uses no processor. */
export const CAPS = { cpuMs: 3000, wallMs: 60_000, memoryMb: 768 };

export interface FuzzOptions {
  seed: number;
  /** For each target, roughly. It fixes the number of inputs, whatever the machine's speed. */
  seconds: number;
  only?: string[];
  caps?: Partial<typeof CAPS>;
}

export interface Job extends FuzzOptions {
  caps: typeof CAPS;
  folder: string;
  /** How many inputs an earlier process has tried. */
  after: number;
}

export interface Trial {
  target: string;
  label?: string;
  input?: unknown;
  problem?: string;
}

let bundled: Promise<string> | undefined;

async function bundle() {
  const outfile = resolve(`.cache/fuzz/child-${process.pid}.mjs`);
  const settings = { bundle: true, packages: 'external', platform: 'node', format: 'esm' } as const;
  await build({ entryPoints: ['test/fuzz/child.ts'], outfile, ...settings });
  return outfile;
}

export function removeBundle() {
  fs.rmSync(`.cache/fuzz/child-${process.pid}.mjs`, { force: true });
  bundled = undefined;
}

export async function fuzz(options: FuzzOptions): Promise<Trial[]> {
  const script = await (bundled ??= bundle());
  const folder = fs.mkdtempSync(join(tmpdir(), 'waypost-fuzz-'));
  const job: Job = { ...options, caps: { ...CAPS, ...options.caps }, folder, after: 0 };
  const [current, report] = [join(folder, 'current'), join(folder, 'report')];
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder } as any;
  try {
    for (;;) {
      const heap = `--max-old-space-size=${job.caps.memoryMb / 2}`;
      const child = spawn(process.execPath, [heap, script, JSON.stringify(job)], {
        env,
        stdio: ['ignore', 'inherit', 'pipe'],
      });
      const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
      if (code === 0) break;
      const last = fs.existsSync(current) && JSON.parse(fs.readFileSync(current, 'utf8'));
      if (!last || last.position <= job.after) throw new Error(`The fuzzer failed:\n${said}`);
      fs.appendFileSync(report, `${JSON.stringify({ ...last, problem: said.slice(0, 1500) })}\n`);
      job.after = last.position;
    }
    const lines = fs.readFileSync(report, 'utf8').trim().split('\n');
    return lines.map((line) => JSON.parse(line));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** A few for each problem, with each long repetition written as a count. */
export function describeFinds(trials: Trial[]): string[] {
  const counts = new Map<string, number>();
  return trials.flatMap(({ target, label, problem, input }) => {
    if (!problem) return [];
    const kind = target + problem.replace(/\d+/g, '').slice(0, 100);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    if (counts.get(kind)! > 5) return [];
    const shown = JSON.stringify(input).replace(
      /(.{1,40}?)\1{50,}/gs,
      (all, unit) => `«${unit}»×${all.length / unit.length}`,
    );
    return `${target}, ${label}: ${problem}\n${shown.slice(0, 1000)}`;
  });
}
