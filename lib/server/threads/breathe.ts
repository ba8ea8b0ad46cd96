// Long work that must stay on the server's thread takes turns with everyone's requests.
import { performance } from 'node:perf_hooks';
import { perProcess } from '../config';

const SLICE_MS = 10;

const turns = perProcess('turns', (): { began?: number; waiting: (() => void)[] } => ({
  waiting: [],
}));

function beginTurn(): void {
  turns.began = performance.now();
  setImmediate(() => {
    turns.began = undefined;
    const next = turns.waiting.shift();
    if (!next) return;
    beginTurn();
    next();
  });
}

/** Ends in a turn that has no other waiter, so that work which came together is spread out. */
export function ownTurn(): Promise<void> | undefined {
  if (turns.began !== undefined) return new Promise((resolve) => turns.waiting.push(resolve));
  beginTurn();
  return undefined;
}

/** Await it between the steps of a long loop. It waits only if the thread has been held a while. */
export function breathe(): Promise<void> | undefined {
  const hasTime = turns.began !== undefined && performance.now() - turns.began <= SLICE_MS;
  return hasTime ? undefined : ownTurn();
}
