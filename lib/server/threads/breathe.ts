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

/** Await it between the steps of a long loop. It waits only if the thread has been held a while. */
export function breathe(): Promise<void> | undefined {
  if (turns.began === undefined) beginTurn();
  else if (performance.now() - turns.began > SLICE_MS)
    return new Promise((resolve) => turns.waiting.push(resolve));
  return undefined;
}
