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
  inLine: Names,
): boolean {
  // Most patterns are for another program, and need no closer look.
  const plain = /^[\w.-]+(?= |$)/.exec(pattern)?.[0].toLowerCase();
  if (plain && program !== undefined && plain !== program) return false;
  const words = wordsOfPattern(pattern);
  const wanted = words.slice(1);
  // One word says too little of an unknown program: `$PIP install` is no `helm install`, as `$HELM install` is.
  const isProgram =
    program === undefined
      ? wanted.length > 1 || (wanted.length > 0 && inLine(pattern))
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

/** Whether a pattern's program stands anywhere in some text. */
type Names = (pattern: string) => boolean;

/** For lines that could not be read. They may be long, and every pattern asks. */
export function namesIn(lines: readonly string[]): Names {
  let words: string[] | undefined;
  const answers = new Map<string, boolean>();
  return (pattern) => {
    const program = programIn(wordsOfPattern(pattern));
    if (!words) {
      const lower = lines.join('\n').toLowerCase();
      const all = `${lower} ${lower.replace(/['"\\]/g, '')}`.split(/[^\p{L}\p{N}_.+-]+/u);
      words = [...new Set(all)].filter(Boolean).map((word) => word.replace(/\.exe$/, ''));
    }
    const answer = answers.get(program) ?? words.some((word) => fitsStars(program, word));
    answers.set(program, answer);
    return answer;
  };
}

/** As in `.gitignore`, a pattern with no slash inside it holds in every folder. */
export function pathFits(pattern: string, path: string): boolean {
  const glob = pattern.normalize().toLowerCase();
  return globNames(/\/./.test(glob) ? glob : `**/${glob}`, path.normalize().toLowerCase());
}

export function toolFits(pattern: string, tool: string): boolean {
  return fitsStars(pattern.toLowerCase(), tool.toLowerCase());
}
