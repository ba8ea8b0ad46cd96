import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { codeOf, messageOf } from '@/lib/domain/errors';
import { ProcessTree } from './process-tree';

export interface ProcessRequest {
  /** A line for the shell, or a program and its arguments, which no shell reads. */
  command: string | readonly string[];
  cwd: string;
  /** The whole environment. By default, this process's own. */
  env?: Record<string, string | undefined>;
  /** Without it, the process reads an empty stdin. */
  stdin?: string;
  /** Zero or absent means no limit. */
  timeoutMs?: number;
  /** A total of time that does not count towards the limit. It may grow while the process runs. */
  waitedMs?: () => number;
  signal?: AbortSignal;
  /** Pieces of output as they come. A character is never split between two. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface ProcessResult {
  outcome: 'exited' | 'timed_out' | 'aborted' | 'not_started';
  /** As a shell reports it: 128 plus the number of a fatal signal, 127 for no such program. */
  exitCode: number;
  /** Why it did not start, or the signal that ended it. */
  error?: string;
  durationMs: number;
}

/** Timers overflow past this and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
const OUTPUT_GRACE_MS = 2000;

function whyNotStarted(error: unknown, { command, cwd }: ProcessRequest): string {
  if (!existsSync(cwd)) return `The folder ${cwd} does not exist.`;
  const program = typeof command === 'string' ? 'The shell' : `"${command[0]}"`;
  if (codeOf(error) === 'ENOENT') return `${program} was not found on PATH.`;
  if (codeOf(error) === 'E2BIG') return 'The command and its environment are too long to start.';
  return `${program} could not be started: ${messageOf(error)}`;
}

function start(request: ProcessRequest, tree: ProcessTree): ChildProcess {
  const { command, cwd, env = process.env, stdin } = request;
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  return spawn(program, args, {
    cwd,
    env: tree.tagged(env) as NodeJS.ProcessEnv,
    shell: typeof command === 'string',
    detached: process.platform !== 'win32',
    windowsHide: true,
    stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  });
}

/** Waits for the last output, but not for ever: a process that got away may hold the pipes. */
async function drain(child: ChildProcess, closed: Promise<void>): Promise<void> {
  const timer = setTimeout(() => {
    for (const stream of child.stdio) stream?.destroy();
  }, OUTPUT_GRACE_MS);
  await closed;
  clearTimeout(timer);
}

/**
 * Runs a process to its end. Everything that it started ends with it, and also ends if this
 * process is killed. It rejects only with an error that `onOutput` threw.
 */
export async function runProcess(request: ProcessRequest): Promise<ProcessResult> {
  const { stdin, timeoutMs, waitedMs = () => 0, signal, onOutput } = request;
  if (signal?.aborted) return { outcome: 'aborted', exitCode: 130, durationMs: 0 };
  const startedAt = performance.now();
  const elapsed = (): number => Math.round(performance.now() - startedAt);
  const tree = new ProcessTree();

  let child: ChildProcess;
  try {
    child = start(request, tree);
    if (child.pid === undefined) throw await new Promise((resolve) => child.on('error', resolve));
    tree.plant(child.pid);
  } catch (cause) {
    await tree.end();
    const error = whyNotStarted(cause, request);
    return { outcome: 'not_started', exitCode: 127, error, durationMs: elapsed() };
  }

  let outcome: ProcessResult['outcome'] = 'exited';
  let outputFailure: { error: unknown } | undefined;
  const stop = (why: ProcessResult['outcome']): void => {
    if (outcome === 'exited') outcome = why;
    void tree.end();
  };
  const abort = (): void => stop('aborted');
  const clock = (): number => performance.now() - waitedMs();
  const deadline = clock() + (timeoutMs ?? 0);
  let timer: NodeJS.Timeout | undefined;
  const watchClock = (): void => {
    const left = deadline - clock();
    if (left > 0) timer = setTimeout(watchClock, Math.min(Math.max(left, 20), LONGEST_TIMER_MS));
    else stop('timed_out');
  };
  if (timeoutMs) watchClock();
  signal?.addEventListener('abort', abort);

  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text: string) => {
      try {
        onOutput?.(text, name);
      } catch (error) {
        outputFailure ??= { error };
        abort();
      }
    });
  }
  // A program may well exit without reading its input.
  child.stdin?.on('error', () => {}).end(stdin);

  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const [code, fatal] = await new Promise<[number | null, NodeJS.Signals | null]>((resolve) =>
    child.once('exit', (...ending) => resolve(ending)),
  );
  const durationMs = elapsed();
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  await tree.end();
  await drain(child, closed);
  if (outputFailure) throw outputFailure.error;

  const exitCode = fatal ? 128 + constants.signals[fatal] : (code ?? 1);
  const error = fatal && outcome === 'exited' ? `The process was ended by ${fatal}.` : undefined;
  return { outcome, exitCode, error, durationMs };
}
