/* eslint-disable no-control-regex -- this module is about control characters */

const ESCAPE_SEQUENCE =
  /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot move a terminal's cursor, recolour it or reorder its lines. */
export function plainText(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '');
}

/** A command's output. A progress bar redraws itself with carriage returns, which would run together. */
export const terminalText = (text: string): string => plainText(text.replace(/\r\n?/g, '\n'));

/** The first `max` UTF-16 units or fewer, never ending in half a surrogate pair. */
export function cutAt(text: string, max: number): string {
  if (text.length <= max) return text;
  return text.slice(0, /[\ud800-\udbff]/.test(text.charAt(max - 1)) ? max - 1 : max);
}

/** One line of at most `max` characters, for tables and titles. */
export function oneLine(text: string, max = Infinity): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim();
  return line.length <= max ? line : `${cutAt(line, max - 1)}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;
}

/** One word of a command line that a person may copy. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** "a, b, and c". */
export function listed(items: readonly string[]): string {
  return new Intl.ListFormat('en').format(items);
}
