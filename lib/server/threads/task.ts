// Work whose cost a caller chooses runs on another thread, so that nobody else waits for it.
import { comeBackLater, isWaypostError, type WaypostError } from '@/lib/domain/errors';
import { perProcess } from '../config';
import { breathe } from './breathe';

/** A pure function of plain data. `lib/server/http/thread.ts` lists them all. */
export interface Task<A extends unknown[], R> {
  name: string;
  run(...args: A): R | Promise<R>;
  /** In bytes or characters. Smaller work goes first. */
  size(...args: A): number;
  /** Up to this size, the worst input is quick enough for the server's own thread. */
  inlineUpTo: number;
}

export interface Job {
  name: string;
  args: unknown[];
  size: number;
  /** A page can do without it. */
  isOptional: boolean;
  /** For how long it may wait, and then run. */
  limitMs: number;
}

/** Only `waypost serve` has threads. Any other process has nobody to keep waiting. */
export const threads = perProcess('threads', (): { run?: (job: Job) => Promise<unknown> } => ({}));

/** Such work is linear in its input, so only a server that is overwhelmed meets this. */
const NEEDED_MS = 60_000;
const OPTIONAL_MS = 3000;

export function tooBusy(): WaypostError {
  return comeBackLater('The server has too much to do.', 'Try again in a few seconds.', 5);
}

export const isTooBusy = (error: unknown): boolean =>
  isWaypostError(error) && error.code === 'rate_limited';

async function dispatch<A extends unknown[], R>(
  task: Task<A, R>,
  args: A,
  terms: Pick<Job, 'isOptional' | 'limitMs'>,
): Promise<R> {
  const size = task.size(...args);
  await breathe();
  if (size <= task.inlineUpTo || !threads.run) return task.run(...args);
  return (await threads.run({ name: task.name, args, size, ...terms })) as R;
}

/** Gives the result or throws, which for an overwhelmed server is a 429. */
export function runTask<A extends unknown[], R>(task: Task<A, R>, ...args: A): Promise<R> {
  return dispatch(task, args, { isOptional: false, limitMs: NEEDED_MS });
}

/** The time that one request has for work that it can do without, such as colours. */
export class Patience {
  private leftMs = 2 * OPTIONAL_MS;
  private last: Promise<unknown> = Promise.resolve();

  /** Nothing if it took too long. One at a time, so that a page holds one place in the queue. */
  try<A extends unknown[], R>(task: Task<A, R>, ...args: A): Promise<R | undefined> {
    const result = this.last.then(async () => {
      if (this.leftMs <= 0) return undefined;
      const began = performance.now();
      const limitMs = Math.min(OPTIONAL_MS, this.leftMs);
      try {
        return await dispatch(task, args, { isOptional: true, limitMs });
      } catch (error) {
        if (isTooBusy(error)) return undefined;
        throw error;
      } finally {
        this.leftMs -= performance.now() - began;
      }
    });
    this.last = result.catch(() => {});
    return result;
  }
}
