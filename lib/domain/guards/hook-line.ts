// The hook that holds a guarded call. It has a line of its own, since it waits for minutes where
// the recording hook must not, and since its death has to block the call.
import { CLIENTS, type Client, type ClientName } from '../clients';
import { shellWord } from '../text';

/** As long as Claude Code and Codex give a hook by default. */
export const GUARD_TIMEOUT_SECONDS = 600;

export const guardMark = (name: ClientName): string => ` hook guard ${name}`;

/**
 * The hook refuses in what it prints. Where Waypost is missing the call goes ahead, but not after a
 * signal, which finds the hook only while it holds a call. `sh` reads it whatever the person's shell is.
 */
export function guardLine(name: ClientName, program = 'waypost', rest: string[] = []): string {
  const call = [program + guardMark(name), ...rest.map(shellWord)].join(' ');
  const orBlock = '[ $? -lt 128 ] || { echo The guard was killed. >&2; exit 2; }';
  return `sh -c ${shellWord(`${call} 2>/dev/null || ${orBlock}`)}`;
}

export const programLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

/** The hook as it stands in a client's settings. */
export function guardHandler(name: ClientName, command: string): Record<string, unknown> {
  const { hookLayout, timeoutUnit }: Client = CLIENTS[name];
  return {
    ...(hookLayout === 'grouped' && { type: 'command' }),
    command,
    timeout: GUARD_TIMEOUT_SECONDS * (timeoutUnit === 'seconds' ? 1 : 1000),
    ...(name === 'claude' && { onFailure: 'block' }),
  };
}
