import { CommanderError } from 'commander';
import { codeOf, hintOf, isWaypostError, messageOf, WaypostError } from '@/lib/domain/errors';
import type { Refusal } from '@/lib/domain/model';
import { plainText } from '@/lib/domain/text';
import { colours } from './colours';

export const EXIT = { done: 0, failed: 1, usage: 2, paused: 3 } as const;

const SYSTEM_HINTS: [code: RegExp, hint: string][] = [
  [
    /^(EACCES|EPERM|EROFS|SQLITE_(READONLY|CANTOPEN))/,
    'Check the permissions of that path, or set WAYPOST_HOME to a folder that you can write.',
  ],
  [/^(ENOENT|ENOTDIR|EISDIR)/, 'Check the path.'],
  [/^SQLITE_BUSY/, 'Another process is holding the journal. Run the command again.'],
  [
    /^SQLITE_CORRUPT/,
    'The journal is damaged. `waypost status` names its folder; move journal.db aside, then run `waypost sync`.',
  ],
];

/** A refused decision as an error, for a command that has nothing more to say about it. */
export function refusalError({ code, message, hint }: Refusal): WaypostError {
  return new WaypostError(code === 'lost' ? 'conflict' : code, message, hint);
}

function explain(error: unknown): { code: string; message: string; hint?: string } {
  if (isWaypostError(error))
    return { code: error.code, message: error.message, hint: hintOf(error) };
  const hint = hintOf(error) ?? SYSTEM_HINTS.find(([code]) => code.test(codeOf(error) ?? ''))?.[1];
  return {
    code: 'failed',
    message: messageOf(error),
    hint:
      hint ??
      'This looks like a fault in Waypost. Run it again with WAYPOST_DEBUG=1 for the details.',
  };
}

let printedJson = false;

/** `--json` promises one value, so an error that follows a result goes to stderr alone. */
export function printJson(value: unknown): void {
  if (!printedJson) process.stdout.write(`${JSON.stringify(value ?? null, null, 2)}\n`);
  printedJson = true;
}

/** Prints an error and returns the exit code for it. */
export function reportError(error: unknown, json: boolean): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    if (json)
      printJson({ error: { code: 'usage', message: error.message.replace(/^error: /, '') } });
    return EXIT.usage;
  }
  const { code, message, hint } = explain(error);
  const { red, dim } = colours(process.stderr);
  if (json) printJson({ error: { code, message, hint } });
  process.stderr.write(
    `${red('error:')} ${plainText(message)}\n${hint ? `${dim(plainText(hint))}\n` : ''}`,
  );
  if (process.env.WAYPOST_DEBUG && error instanceof Error) process.stderr.write(`${error.stack}\n`);
  return code === 'usage' ? EXIT.usage : EXIT.failed;
}
