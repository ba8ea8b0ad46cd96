// What a guard's patterns mean.
import { fitsStars, globNames } from '../globs';
import type { Invocation } from './shell';

/** A pattern's words. Quotes keep a word with spaces together. */
export function wordsOfPattern(pattern: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** `-d` and `-D` differ. In all else case is ignored, as SQL and some file systems ignore it. */
const folded = (word: string): string =>
  /^-[^-]/.test(word) ? word : word.toLowerCase().replace(/\s+/g, ' ');

/** `-uf` is also `-u` and `-f`, and `--env=prod` is also `--env` and `prod`. */
function partsOf(word: string): string[] {
  const [, name, value = ''] = /^(--?[^=]+)=(.*)$/s.exec(word) ?? [];
  const letters = /^-([a-z\d]+)/i.exec(word)?.[1] ?? '';
  return [...(name ? [name, value] : []), ...[...letters].map((letter) => `-${letter}`)];
}

const programIn = ([first = '']: string[]): string =>
  first.slice(first.lastIndexOf('/') + 1).toLowerCase();

export function commandFits(
  pattern: string,
  { program, args, input }: Invocation,
  line: string,
): boolean {
  // Most patterns are for another program, and need no closer look.
  const plain = /^[\w.-]+(?= |$)/.exec(pattern)?.[0].toLowerCase();
  if (plain && program !== undefined && plain !== program) return false;
  const words = wordsOfPattern(pattern);
  const wanted = words.slice(1);
  // One word says too little of an unknown program: `$PIP install` is no `helm install`, as `$HELM install` is.
  const isProgram =
    program === undefined
      ? wanted.length > 1 || (wanted.length > 0 && namesProgram(pattern, line.replaceAll('_', ' ')))
      : fitsStars(programIn(words), program);
  if (!isProgram) return false;
  const given = [...args, ...args.flatMap(partsOf), ...input].map(folded);
  const has = (word: string): boolean => given.some((arg) => fitsStars(folded(word), arg));
  return wanted.every((word) => {
    // A longer one is a name, as `-delete` is.
    const hasParts = /^-[a-z]{2,4}$|^--[^=]+=/i.test(word);
    return has(word) || (hasParts && partsOf(word).every(has));
  });
}

/** For a line that could not be read: whether the pattern's program stands anywhere in it. */
export function namesProgram(pattern: string, line: string): boolean {
  const program = programIn(wordsOfPattern(pattern));
  const lower = line.toLowerCase();
  const words = `${lower} ${lower.replace(/['"\\]/g, '')}`.split(/[^\p{L}\p{N}_.+-]+/u);
  return words.some((word) => word !== '' && fitsStars(program, word.replace(/\.exe$/, '')));
}

/** As in `.gitignore`, a pattern with no slash inside it holds in every folder. */
export function pathFits(pattern: string, path: string): boolean {
  const glob = pattern.normalize().toLowerCase();
  return globNames(/\/./.test(glob) ? glob : `**/${glob}`, path.normalize().toLowerCase());
}

export function toolFits(pattern: string, tool: string): boolean {
  return fitsStars(pattern.toLowerCase(), tool.toLowerCase());
}
