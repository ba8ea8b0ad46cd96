// A page that hears news has itself drawn again, which costs many times what an agent's request does.
// So pages hear it one after another, in the time that the process has to spare.
import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { perProcess } from '../config';
import { shutdownSignal } from '../lifecycle';
import type { WaitOptions } from './watch';

const STEP_MS = 25;
/** The share of a step that the process worked, from which it counts as busy. */
const BUSY = 0.6;
/** However busy it is, one page goes through this often. */
const AT_LEAST_EVERY_MS = 500;
/** A page gives its request up 15 seconds after the wait that it asked for. */
const LONGEST_MS = 12_000;

const line = perProcess('page-line', () => ({ waiting: new Set<() => void>(), isMoving: false }));

async function untilThereIsRoom(): Promise<void> {
  const deadline = performance.now() + AT_LEAST_EVERY_MS;
  for (let isBusy = true; isBusy && performance.now() < deadline;) {
    const before = performance.eventLoopUtilization();
    await sleep(STEP_MS);
    isBusy = performance.eventLoopUtilization(before).utilization > BUSY;
  }
}

async function moveLine(): Promise<void> {
  line.isMoving = true;
  // A set's iterator also reaches those who join meanwhile.
  for (const letThrough of line.waiting) {
    letThrough();
    await untilThereIsRoom();
  }
  line.isMoving = false;
}

/** Ends at once if no other page has just had its turn, and for a request that does not wait. */
export function pagesTurn({ timeoutMs, signal }: WaitOptions): Promise<void> {
  const signals = signal ? [signal, shutdownSignal] : [shutdownSignal];
  if (timeoutMs <= 0 || signals.some(({ aborted }) => aborted)) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      line.waiting.delete(end);
      clearTimeout(timer);
      for (const each of signals) each.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, LONGEST_MS);
    for (const each of signals) each.addEventListener('abort', end);
    line.waiting.add(end);
    if (!line.isMoving) void moveLine();
  });
}
