// A temporary workspace with a home of its own, and the built CLI as a process in it.
// It imports no test runner, so Vitest, Playwright and the benchmarks all use it.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

/** Tests and benchmarks start from the project's root. */
export const CLI = join(process.cwd(), 'dist/cli/waypost.cjs');

export interface CliOptions {
  /** Relative to the workspace. */
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Written to stdin, which is then closed. `null` leaves stdin open. */
  input?: string | Buffer | null;
}

export interface CliResult {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order written. */
  output: string;
}

const sandboxes = new Set<Sandbox>();

/** Polls until `check` returns something truthy, and returns that. */
export async function waitFor<T>(
  check: () => T | Promise<T>,
  what: string | (() => string) = 'a condition',
  timeoutMs = 60_000,
): Promise<NonNullable<Exclude<T, false>>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await delay(25)) {
    const value = await check();
    if (value) return value as NonNullable<Exclude<T, false>>;
  }
  throw new Error(`Timed out waiting for ${typeof what === 'string' ? what : what()}`);
}

export class Sandbox {
  readonly base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'waypost-test-')));
  /** The workspace. */
  root = join(this.base, 'shop');
  /** Another build can take its place, such as the released one. */
  cli = CLI;
  /** WAYPOST_HOME. */
  readonly home = join(this.base, 'waypost-home');
  /** Nothing of the machine's environment but PATH, which gains `waypost`. */
  readonly env: Record<string, string | undefined> = {
    PATH: [join(this.base, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: join(this.base, 'home'),
    WAYPOST_HOME: this.home,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  private readonly running = new Set<ReturnType<Sandbox['start']>>();
  private readonly terminals = new Set<ChildProcess>();

  constructor(files: Record<string, string | Buffer> = {}) {
    for (const folder of ['shop', 'home', 'bin']) fs.mkdirSync(join(this.base, folder));
    fs.symlinkSync(CLI, join(this.base, 'bin/waypost'));
    const identity = '[user]\nname = Test Person\nemail = person@example.com\n';
    fs.writeFileSync(
      join(this.base, 'home/.gitconfig'),
      `${identity}[init]\ndefaultBranch = main\n`,
    );
    this.write(files);
    sandboxes.add(this);
  }

  path(...parts: string[]) {
    return join(this.root, ...parts);
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
    return this;
  }

  read(name: string) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  exists(name: string) {
    return fs.lstatSync(this.path(name), { throwIfNoEntry: false }) !== undefined;
  }

  git(...args: string[]) {
    const env = this.env as NodeJS.ProcessEnv;
    return execFileSync('git', args, { cwd: this.root, env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Makes the workspace a repository with its files committed. */
  commitAll(message = 'Start') {
    if (!this.exists('.git')) this.git('init', '-q');
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }

  /** Starts the CLI and returns at once. */
  start(args: string[], options: CliOptions = {}) {
    const child = spawn(process.execPath, [this.cli, ...args], {
      cwd: this.path(options.cwd ?? '.'),
      env: { ...this.env, ...options.env } as NodeJS.ProcessEnv,
    });
    const seen = { stdout: '', stderr: '', output: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        seen[name] += text;
        seen.output += text;
      });
    }
    child.stdin.on('error', () => {});
    if (options.input !== null) child.stdin.end(options.input);
    const done = new Promise<CliResult>((resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => {
        this.running.delete(started);
        resolve({ code, signal, ...seen });
      });
    });
    const started = {
      child,
      seen,
      done,
      /** Resolves with the match once the process has printed it. */
      waitForOutput: (pattern: RegExp): Promise<RegExpMatchArray> =>
        waitFor(
          () => seen.output.match(pattern),
          () => `${pattern} in:\n${seen.output}`,
        ),
    };
    this.running.add(started);
    return started;
  }

  /** Starts `waypost <line>` on a pseudo-terminal. */
  inTerminal(line: string) {
    const command = `waypost ${line}`;
    const args =
      process.platform === 'linux'
        ? ['-qefc', `exec ${command}`, '/dev/null']
        : ['-q', '/dev/null', 'sh', '-c', command];
    const env = { ...this.env, TERM: 'xterm', NO_COLOR: '1', SHELL: '/bin/sh' } as any;
    const child = spawn('/usr/bin/script', args, { cwd: this.root, env });
    let screen = '';
    let read = 0;
    child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
    this.terminals.add(child);
    return {
      screen: () => screen,
      done: new Promise<{ code: number | null; screen: string }>((resolve, reject) =>
        child.on('error', reject).on('close', (code) => resolve({ code, screen })),
      ),
      /** Waits for text that has not been waited for yet, then types. */
      async on(text: string, keys = '') {
        await waitFor(
          () => screen.includes(text, read),
          () => `"${text}" in:\n${screen}`,
        );
        read = screen.indexOf(text, read) + text.length;
        if (keys) child.stdin.write(keys);
      },
    };
  }

  run(args: string[], options?: CliOptions): Promise<CliResult> {
    return this.start(args, options).done;
  }

  /** Runs a command that must succeed. */
  async ok(args: string[], options?: CliOptions): Promise<CliResult> {
    const result = await this.run(args, options);
    if (result.code === 0) return result;
    throw new Error(`waypost ${args.join(' ')} exited with ${result.code}:\n${result.output}`);
  }

  /** Runs a command that must succeed with `--json`, and returns its value. */
  async json<T = any>(args: string[], options?: CliOptions): Promise<T> {
    return JSON.parse((await this.ok(['--json', ...args], options)).stdout);
  }

  /** Logs in and links, as a person would. */
  async link(to: { url: string; project: string; token: string }, { shareFiles = true } = {}) {
    await this.ok(['login', to.url], { input: to.token });
    await this.ok(['link', to.project, shareFiles ? '--share-files' : '--no-share-files']);
    return this;
  }

  async remove() {
    sandboxes.delete(this);
    for (const { child } of this.running) child.kill('SIGKILL');
    for (const child of this.terminals) child.kill('SIGKILL');
    // A detached sender may still be writing here; it ends by itself within seconds.
    await fs.promises
      .rm(this.base, { recursive: true, force: true, maxRetries: 5 })
      .catch(() => {});
  }
}

/** Vitest calls this after each file. */
export async function removeSandboxes() {
  await Promise.all([...sandboxes].map((sandbox) => sandbox.remove()));
}
