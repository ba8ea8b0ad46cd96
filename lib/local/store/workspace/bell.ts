// An empty file that says that the journal has something for a run's agent. The quickest hooks look
// for it instead of opening the journal.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** What lies here unused for weeks is cleared away. */
export const traysIn = (home: string): string => join(home, 'conversations');

const bellOf = (home: string, runId: string): string =>
  join(traysIn(home), `${encodeURIComponent(runId)}.bell`);

export const isRinging = (home: string, runId: string): boolean => existsSync(bellOf(home, runId));

/** Call it within one of the journal's transactions, so that no hook silences a newer ring. */
export function setBell(home: string, runId: string, rings: boolean): void {
  const bell = bellOf(home, runId);
  try {
    if (!rings) return rmSync(bell, { force: true });
    mkdirSync(dirname(bell), { recursive: true });
    writeFileSync(bell, '');
  } catch {
    // The next hook that opens the journal finds the news all the same.
  }
}
