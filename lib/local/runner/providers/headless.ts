// What the clients' headless modes have in common: JSON lines in, one turn's result out.
import type { Usage } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { CallNews } from './types';

/** A turn, as far as the client has told of it. */
export interface Turn {
  /** Set when the client says that the turn is over. An exit code of 0 is not enough. */
  ended?: 'completed' | 'failed';
  answer: string;
  error?: string;
  /** The HTTP status behind the error, where the client gives it. */
  status?: number;
  usage?: Usage;
  /** Set by a client that reports its whole session's totals, in place of `usage`'s figures or beside them. */
  totals?: Usage;
  sessionId?: string;
  /** What it has said of tool calls, until that is passed on. */
  calls: CallNews[];
  ranHooks?: boolean;
  /** A hook ended it on purpose. */
  wasStopped?: boolean;
}

export interface HeadlessClient<Event> {
  label: string;
  npmPackage: string;
  /** Flags that make it read a prompt on stdin and print JSON lines. */
  flags(options: { hasFallback: boolean }): string[];
  /** What ends its command line, for a new session or for this one. */
  lastArguments(sessionId?: string): string[];
  /** A flag by which a profile chooses the session itself, or keeps none. */
  sessionChosenBy: RegExp;
  /** Lets it edit the workspace and no more, unless the profile has a flag that `chosenBy` matches. */
  permissions: { flags: string[]; chosenBy: RegExp };
  /** The flag that lets it write in one more folder. */
  addFolder: string;
  /** Takes in one event, and returns what a person should see of it. */
  read(event: Event, turn: Turn, cwd: string): string | undefined;
  /** The HTTP status that an exit code stands for. */
  statusOf?(exitCode: number): number | undefined;
}

const TOOL_SUBJECTS = ['command', 'file_path', 'path', 'dir_path', 'pattern', 'url', 'query'];

export function toolLine(name = 'tool', input: Record<string, unknown> = {}): string {
  const subject = TOOL_SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  return `→ ${oneLine(`${name} ${subject ?? ''}`, 200)}\n`;
}

export function problemLine(message: string): string {
  return `! ${oneLine(message, 500)}\n`;
}

/** Leaves out what is not a count, so that an odd figure reads as unknown. */
export function tokenUsage(
  input: unknown,
  output: unknown,
  { total, cached }: { total?: unknown; cached?: unknown },
): Usage {
  const isCount = (value: unknown): value is number =>
    Number.isSafeInteger(value) && Number(value) >= 0;
  if (!isCount(input) || !isCount(output)) return {};
  return {
    inputTokens: input,
    ...(isCount(cached) && cached > 0 && { cachedTokens: cached }),
    outputTokens: output,
    totalTokens: isCount(total) ? total : input + output,
  };
}
