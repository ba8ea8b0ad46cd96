import type { Guard } from '../model';
import { commandFits, namesIn, pathFits, toolFits } from './patterns';
import { readLine } from './shell';
import { goesRound, namesOwnFile, USUAL_HOME, WAYS_ROUND } from './ways-round';

/** A tool call, by everything that a guard could know it by. */
export interface GuardedCall {
  /** The client's own name for the tool, and `mcp__<server>__<tool>` where that is another. */
  tools?: string[];
  command?: string;
  /** Each way to name the files that it would write. */
  paths?: string[];
}

/** The names of the guards that a call meets. `home` is this machine's WAYPOST_HOME. */
export function guardsMet(guards: readonly Guard[], call: GuardedCall, home?: string): string[] {
  if (guards.length === 0) return [];
  const { tools = [], paths = [], command = '' } = call;
  const reading = readLine(command, { WAYPOST_HOME: USUAL_HOME });
  const [inLine, inUnread] = [namesIn([command.replaceAll('_', ' ')]), namesIn(reading.unread)];
  const meets = (guard: Guard): boolean | undefined =>
    guard.tool?.some((pattern) => tools.some((tool) => toolFits(pattern, tool))) ||
    guard.path?.some((pattern) => paths.some((path) => pathFits(pattern, path))) ||
    guard.command?.some(
      (pattern) =>
        reading.commands.some((each) => commandFits(pattern, each, inLine)) || inUnread(pattern),
    );
  const isWayRound = goesRound(reading, home) || paths.some((path) => namesOwnFile(path, home));
  const met = [...guards.filter(meets), ...(isWayRound ? [WAYS_ROUND] : [])];
  return [...new Set(met.map(({ name }) => name))];
}
