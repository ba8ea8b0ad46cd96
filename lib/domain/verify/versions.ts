// The versions of a file that a check comes across, and their text.
import { splitLines } from '../diff/lines';
import type { FileVersion } from '../model';

/** A file's change on a branch. An absent side has no such file. */
export interface BranchChange {
  path: string;
  base?: FileVersion;
  head?: FileVersion;
}

/** Text has one character for each byte. */
export interface Texts {
  /** Nothing for content that is binary, too large, or nowhere to be had. */
  read(hash: string): Promise<string | undefined>;
  /** Returns the hash under which `read` gives it back. */
  keep(text: string): string;
}

export const keyOf = (version?: FileVersion): string =>
  version ? `${version.kind} ${version.hash}` : '';

/** What git's line-end conversion makes of a text on its way into a commit. */
export const asCommitted = (text: string): string => text.replaceAll('\r\n', '\n');

/** How often each line stands in `after` more than in `before`. A negative count is a removal. */
export function lineBalance(before: string, after: string): Map<string, number> {
  const balance = new Map<string, number>();
  for (const line of splitLines(after)) balance.set(line, (balance.get(line) ?? 0) + 1);
  for (const line of splitLines(before)) balance.set(line, (balance.get(line) ?? 0) - 1);
  for (const [line, count] of balance) if (count === 0) balance.delete(line);
  return balance;
}
