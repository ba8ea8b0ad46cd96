// What makes a guard well formed, in a settings file as on the web. Without zod, which would
// double the start of the guard's hook.
import type { Guard } from '../model';
import { LIMITS } from '../model/limits';
import { wordsOfPattern } from './patterns';
import { WAYS_ROUND } from './ways-round';

export const GUARD_LISTS = ['command', 'path', 'tool'] as const;
export type GuardList = (typeof GUARD_LISTS)[number];

export interface GuardFault {
  /** The way from the guard to the value at fault. */
  at: (string | number)[];
  cause: string;
}

/** Ranges of letters, since `\p{L}` takes the guard's hook milliseconds to compile. */
const NAME = /^(?![ .:/-])[\w\u00c0-\u1fff\u3040-\ud7ff .:/-]{1,80}(?<! )$/;

function whyNotPattern(list: GuardList, pattern: unknown): string | undefined {
  if (typeof pattern !== 'string' || pattern.trim() === '') return 'must be text, and not empty';
  if (pattern.length > LIMITS.nameChars) return `must have at most ${LIMITS.nameChars} characters`;
  if (list === 'tool') return /\s/.test(pattern) ? 'must be one name, with no spaces' : undefined;
  if (list === 'path') {
    const isOdd = /^!|\\|(^|\/)\.\.(\/|$)/.test(pattern);
    return isOdd ? 'cannot begin with ! or hold .. or a backslash' : undefined;
  }
  const unquoted = pattern.replace(/"[^"]*"|'[^']*'/g, 'x');
  if (/['"]/.test(unquoted)) return 'has a quote that is not closed';
  if (/[|;&<>]/.test(unquoted)) return 'must be one command, with no | ; & < or >';
  const [program = ''] = wordsOfPattern(pattern);
  return /^-|=|\/$|^$/.test(program) ? 'must begin with a program' : undefined;
}

export function faultOfGuard(value: unknown): GuardFault | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return { at: [], cause: 'A guard must be an object, in { }.' };
  const { name, ...lists } = value as Record<string, unknown>;
  if (typeof name !== 'string' || !NAME.test(name)) {
    const cause = 'A guard needs a "name" of at most 80 letters, digits, spaces and dashes.';
    return { at: ['name'], cause };
  }
  if (name === WAYS_ROUND.name)
    return { at: ['name'], cause: `The name "${name}" is kept for the ways round a guard.` };
  for (const [key, patterns] of Object.entries(lists)) {
    const list = GUARD_LISTS.find((known) => known === key);
    if (!list) {
      const cause = `The guard "${name}" has an unknown key "${key}". Use command, path or tool.`;
      return { at: [key], cause };
    }
    if (!Array.isArray(patterns) || patterns.length > LIMITS.guardPatterns) {
      const cause = `"${key}" of the guard "${name}" must be a list, in [ ], of at most ${LIMITS.guardPatterns} patterns.`;
      return { at: [key], cause };
    }
    for (const [index, pattern] of patterns.entries()) {
      const why = whyNotPattern(list, pattern);
      const subject = `The ${key} pattern ${JSON.stringify(pattern).slice(0, 80)}`;
      if (why) return { at: [key, index], cause: `${subject} of the guard "${name}" ${why}.` };
    }
  }
  return GUARD_LISTS.some((list) => (value as Guard)[list]?.length)
    ? undefined
    : { at: [], cause: `The guard "${name}" names no command, path or tool.` };
}

/** "command: git push -f, git push --force*", one line for each of its lists. */
export function describeGuard(guard: Guard): string[] {
  return GUARD_LISTS.flatMap((list) => {
    const patterns = guard[list] ?? [];
    return patterns.length > 0 ? `${list}: ${patterns.join(', ')}` : [];
  });
}
