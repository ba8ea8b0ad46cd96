// What a shell would make of a word, as far as the line itself tells.
import type { ParsedScript, Word, WordPart } from 'unbash';
import { withoutBraces } from '../globs';
import { LIMITS } from '../model/limits';

/** Stands for text that only running the line would give. */
export const UNKNOWN = '\0';
/** Stands where the shell would end one argument and begin the next. */
export const GAP = '\x01';

const MOST_VALUES = 256;

export interface Knowledge {
  /** Every value that the line gives a variable. `@` has the positional parameters. */
  variables: Map<string, string[]>;
  outputOf(script: ParsedScript | undefined): string;
  /** Called when there are too many values to follow. */
  giveUp(): void;
}

export const withGaps = (text: string): string => text.replace(/\s+/g, GAP);

function variable(name: string, { variables }: Knowledge): string[] {
  const all = variables.get('@');
  if (/^[1-9]$/.test(name) && all) return all.map((each) => each.split(GAP)[+name - 1] ?? '');
  return variables.get(name === '*' ? '@' : name) ?? [UNKNOWN];
}

function expansion(part: WordPart, known: Knowledge): string[] {
  if (part.type === 'SimpleExpansion') return variable(part.text.slice(1), known);
  if (part.type === 'CommandExpansion') return [known.outputOf(part.script).trimEnd()];
  if (part.type !== 'ParameterExpansion') return [UNKNOWN];
  const { parameter, operation, prefix } = part;
  const values = variable(parameter, known);
  if (operation?.type === 'Default') return [...values, ...valuesOf(operation.operand, known)];
  return operation || prefix ? [...values, UNKNOWN] : values;
}

function valuesOfPart(part: WordPart, known: Knowledge, isQuoted: boolean): string[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
    case 'Glob':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return valuesOfParts(part.parts, known, true);
    case 'BraceExpansion':
      return withoutBraces(part.text.replace(/['"\\]/g, ''));
    default:
      return isQuoted ? expansion(part, known) : expansion(part, known).map(withGaps);
  }
}

export function valuesOfParts(
  parts: readonly WordPart[],
  known: Knowledge,
  isQuoted: boolean,
): string[] {
  let values = [''];
  for (const part of parts) {
    const ends = valuesOfPart(part, known, isQuoted);
    values = values.flatMap((start) => ends.map((end) => start + end));
    // Comparing them after every part would take quadratic time, and one ending makes none alike.
    if (ends.length > 1) values = [...new Set(values)];
    if (values.length > MOST_VALUES || values.some(({ length }) => length > LIMITS.textChars)) {
      known.giveUp();
      return [UNKNOWN];
    }
  }
  // Braces make several arguments at once, where a variable has one value or another.
  return parts.some(({ type }) => type === 'BraceExpansion') ? [values.join(GAP)] : values;
}

/** Each value that the word may have, with its gaps still in it. */
export function valuesOf(word: Word, known: Knowledge, isQuoted = false): string[] {
  return word.parts ? valuesOfParts(word.parts, known, isQuoted) : [word.value];
}

export const fieldsIn = (value: string): string[] =>
  value.includes(GAP) ? value.split(GAP).filter(Boolean) : [value];
