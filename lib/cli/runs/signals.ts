import { EXIT } from '../terminal';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal stops the stage in good order. A second one does not wait for that. */
export function catchSignals(): { signal: AbortSignal; release: () => void } {
  const interrupt = new AbortController();
  const handle = (name: NodeJS.Signals): void => {
    if (interrupt.signal.aborted && name === 'SIGINT' && performance.now() - firstAt > 500)
      process.exit(EXIT.paused);
    if (!interrupt.signal.aborted) firstAt = performance.now();
    interrupt.abort();
  };
  // `npm run` passes a Ctrl-C on, so one press can arrive twice.
  let firstAt = 0;
  for (const name of SIGNALS) process.on(name, handle);
  // A reader that has gone away must not take the run with it.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => {});
  return {
    signal: interrupt.signal,
    release: () => SIGNALS.forEach((name) => process.off(name, handle)),
  };
}
