// A sandbox with one profile, `p`, and what the runner's tests ask of it.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Sandbox, waitFor } from '../support/sandbox';

export const PROFILE = '.waypost/agents/p.yaml';

/** A shell line that notes a word outside the workspace, where no snapshot sees it. */
export const mark = (word: string) => `echo ${word} >> "$OUT/marks"`;
/** A shell line that waits until the test calls `release`. */
export const HOLD = 'until [ -e "$OUT/released" ]; do sleep 0.02; done';

export const isAlive = (pid: string | number) =>
  /^[^Z]/.test(
    spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).stdout.trim(),
  );

export class Pipeline extends Sandbox {
  constructor(stages: object[], options: { settings?: object; profile?: object } = {}) {
    super({ [PROFILE]: stringify({ ...options.profile, stages }) });
    this.env.OUT = this.base;
    this.configure(options.settings);
  }

  /** Writes `execution.stages`, with no retries unless they are asked for. */
  configure(settings: object = {}) {
    const stages = { retry: { defaultMaxRetries: 0, defaultRetryDelay: 0 }, ...settings };
    return this.write({ 'waypost.config.json': JSON.stringify({ execution: { stages } }) });
  }

  out(name: string) {
    const path = join(this.base, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  marks() {
    return this.out('marks').split('\n').filter(Boolean);
  }

  marked(word: string) {
    return waitFor(() => this.marks().includes(word), `the mark ${word}`);
  }

  release() {
    writeFileSync(join(this.base, 'released'), '');
  }

  /** Runs a command that must exit with this code, and returns what it printed. */
  async exits(code: number, ...args: string[]) {
    const result = await this.run(args);
    if (result.code === code) return result.output;
    throw new Error(`waypost ${args.join(' ')} exited with ${result.code}:\n${result.output}`);
  }

  show(reference = 'last') {
    return this.json(['runs', 'show', reference]);
  }
}

export const statuses = (run: any) => run.stages.map(({ status }: any) => status);
