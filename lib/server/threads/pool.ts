// The threads of `waypost serve`. They start when they are first needed, and end when long idle.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import Tinypool from 'tinypool';
import { WaypostError, type ErrorCode } from '@/lib/domain/errors';
import { log } from '../log';
import { isTooBusy, threads, tooBusy, type Job } from './task';

const THREADS_PER_LANE = availableParallelism() >= 4 ? 2 : 1;
const BULK_SIZE = 1024 * 1024;
const WAITING = { jobs: 1000, size: 128 * 1024 * 1024 };
/** A job lets smaller ones pass that come within a millisecond for each of its kilobytes. */
const SIZE_PER_MS = 1024;
const START_MS = 30_000;
const IDLE_MS = 10 * 60_000;

/** An error loses its class on the way, so one that is meant for the caller travels as data. */
export type Outcome =
  { value: unknown } | { refusal: { code: ErrorCode; message: string; hint?: string } };

interface Waiting {
  size: number;
  due: number;
  start(thread: Tinypool): void;
}

/** It keeps a queue of its own, since a job's time must count from when a thread takes it. */
class Lane {
  readonly all: Tinypool[];
  private readonly free: Tinypool[];
  private readonly waiting = new Set<Waiting>();

  constructor(file: string, length: number) {
    const filename = pathToFileURL(file).href;
    const options = { filename, minThreads: 0, maxThreads: 1, idleTimeout: IDLE_MS };
    this.all = Array.from({ length }, () =>
      new Tinypool({ ...options, useAtomics: false }).on('error', (err: unknown) =>
        log.error({ err }, 'A thread failed'),
      ),
    );
    this.free = [...this.all];
  }

  private async take({ size, limitMs }: Job): Promise<Tinypool> {
    const thread = this.free.pop();
    if (thread) return thread;
    const held = [...this.waiting].reduce((sum, other) => sum + other.size, 0);
    if (this.waiting.size >= WAITING.jobs || held >= WAITING.size) throw tooBusy();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting.delete(place);
        reject(tooBusy());
      }, limitMs);
      const start = (given: Tinypool): void => {
        clearTimeout(timer);
        resolve(given);
      };
      const place = { size, due: performance.now() + size / SIZE_PER_MS, start };
      this.waiting.add(place);
    });
  }

  private release(thread: Tinypool): void {
    const [next] = [...this.waiting].sort((a, b) => a.due - b.due);
    if (!next) return void this.free.push(thread);
    this.waiting.delete(next);
    next.start(thread);
  }

  async run(job: Job): Promise<Outcome> {
    const thread = await this.take(job);
    try {
      // Starting a thread is no part of the job's time.
      await within(START_MS, thread, undefined);
      return await within(job.limitMs, thread, job);
    } finally {
      this.release(thread);
    }
  }
}

/** Tinypool ends the thread of a job that is aborted, and starts another for the next. */
async function within(limitMs: number, thread: Tinypool, job: Job | undefined): Promise<Outcome> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), limitMs);
  const over = new AbortController();
  // A thread that cannot start leaves its job waiting, and only the pool is told.
  const failure = once(thread, 'error', { signal: over.signal }).then(([error]) =>
    Promise.reject(error),
  );
  try {
    return (await Promise.race([thread.run(job, { signal: limit.signal }), failure])) as Outcome;
  } catch (error) {
    if (!limit.signal.aborted) throw error;
    log.warn({ task: job?.name ?? 'start', size: job?.size }, 'Work took too long, and was ended');
    throw tooBusy();
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}

/** `file` is the build of `lib/server/http/thread.ts`. Returns what ends the threads. */
export function startThreads(file: string, perLane = THREADS_PER_LANE): () => Promise<void> {
  // Apart, so that neither a slow page nor a vast upload holds up an ordinary request.
  const newLane = (): Lane => new Lane(file, perLane);
  const [optional, bulk, usual] = [newLane(), newLane(), newLane()];
  threads.run = async (job) => {
    const lane = job.isOptional ? optional : job.size > BULK_SIZE ? bulk : usual;
    const outcome = await lane.run(job).catch((err: unknown) => {
      if (!job.isOptional || isTooBusy(err)) throw err;
      log.error({ err, task: job.name }, 'Work failed, and the page does without it');
      throw tooBusy();
    });
    if ('value' in outcome) return outcome.value;
    const { code, message, hint } = outcome.refusal;
    throw new WaypostError(code, message, hint);
  };
  return async () => {
    delete threads.run;
    await Promise.all([optional, bulk, usual].flatMap(({ all }) => all.map((t) => t.destroy())));
  };
}
