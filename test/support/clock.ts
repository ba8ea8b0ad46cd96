import { onTestFinished, vi } from 'vitest';

/** The clock stands still, and moves only when a test moves it. */
export function stopClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  return (ms: number) => vi.setSystemTime(Date.now() + ms);
}
