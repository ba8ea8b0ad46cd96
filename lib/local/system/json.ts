import {
  createScanner,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { WaypostError } from '@/lib/domain/errors';

export function lineOf(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

const MOST_DEPTH = 100;

/** Where the text is nested so deeply that reading it could use up the stack, if it is. */
export function tooDeepAt(text: string): number | undefined {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const mark = text[scanner.getTokenOffset()];
    if (mark === '[' || mark === '{') closers.push(mark === '[' ? ']' : '}');
    else if (mark === closers.at(-1)) closers.pop();
    if (closers.length > MOST_DEPTH) return scanner.getTokenOffset();
  }
  return undefined;
}

/** JSON as people edit it, with comments and trailing commas. Undefined for an empty file. */
export function parseJsonTree(text: string, file: string): Node | undefined {
  const refusal = (offset: number, cause: string): WaypostError => {
    const message = `${file}:${lineOf(text, offset)}: not valid JSON: ${cause}.`;
    return new WaypostError('invalid', message, 'Correct that line.');
  };
  const deepAt = tooDeepAt(text);
  if (deepAt !== undefined) throw refusal(deepAt, 'nested too deeply');
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return tree;
  const code = printParseErrorCode(first.error);
  const cause =
    code === 'InvalidEscapeCharacter'
      ? 'a single backslash in a string; write / or \\\\'
      : code.replace(/(?<=[a-z])[A-Z]/g, ' $&').toLowerCase();
  throw refusal(first.offset, cause);
}
