// Lines of an ignore file, as https://git-scm.com/docs/gitignore defines them. Patterns and paths
// are byte strings, since git's `?` stands for one byte and a name need not be UTF-8.

export interface IgnorePattern {
  expression: RegExp;
  negated: boolean;
  foldersOnly: boolean;
  /** Matched against the path from the ignore file's folder, rather than against the name. */
  anchored: boolean;
}

const CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    blank: ' \\t',
    cntrl: '\\x00-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@\\[-`{-~',
    space: ' \\t\\n\\r',
    upper: 'A-Z',
    xdigit: '0-9a-fA-F',
  }),
);

const STAR = '*';
const GLOBSTAR = '**';
const SLASH = '/';
/** No path is longer, and no engine takes an expression of any length. */
const LONGEST_PATH = 4096;

/** Git folds only ASCII, and a byte string's other characters are no letters. */
export function foldCase(bytes: string): string {
  return bytes.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function literal(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

/** The bracket expression that opens at `start`, unless it is malformed. */
function bracket(
  glob: string,
  start: number,
  ignoreCase: boolean,
): { source: string; end: number } | undefined {
  let at = start + 1;
  const negated = glob[at] === '!' || glob[at] === '^';
  if (negated) at++;
  const next = (): string | undefined => (glob[at] === '\\' ? glob[(at += 2) - 1] : glob[at++]);
  const members = new Set<string>();
  let previous: string | undefined;
  let close = start;
  do {
    if (close < at + 1) close = glob.indexOf(']', at + 1);
    if (close === -1) return undefined;
    if (glob.startsWith('[:', at) && close > at + 2 && glob[close - 1] === ':') {
      const name = glob.slice(at + 2, close - 1);
      const range = CLASSES.get(name);
      if (!range) return undefined;
      members.add(ignoreCase && name === 'upper' ? 'a-z' : range);
      at = close + 1;
      previous = undefined;
    } else if (glob[at] === '-' && previous !== undefined && (glob[at + 1] ?? ']') !== ']') {
      at++;
      const last = next();
      if (last === undefined) return undefined;
      if (last >= previous) members.add(`${literal(previous)}-${literal(last)}`);
      const [low, high] = [previous > 'A' ? previous : 'A', last < 'Z' ? last : 'Z'];
      if (ignoreCase && low <= high) members.add(foldCase(`${low}-${high}`));
      previous = undefined;
    } else {
      previous = next();
      if (previous === undefined) return undefined;
      members.add(literal(previous));
    }
  } while (glob[at] !== ']');
  return { source: `(?!/)[${negated ? '^' : ''}${[...members].join('')}]`, end: at + 1 };
}

/** Stars, slashes, and an expression for each other byte. A malformed glob matches nothing. */
function tokenize(glob: string, ignoreCase: boolean): string[] | undefined {
  const tokens: string[] = [];
  for (let at = 0; at < glob.length;) {
    const character = glob.charAt(at);
    if (character === '*') {
      const start = at;
      while (glob[at] === '*') at++;
      tokens.push(at - start > 1 ? GLOBSTAR : STAR);
    } else if (character === '[') {
      const set = bracket(glob, at, ignoreCase);
      if (!set) return undefined;
      tokens.push(set.source);
      at = set.end;
    } else {
      const plain = ignoreCase ? foldCase(character) : character;
      const byte = character === '\\' ? glob[++at] : plain;
      if (byte === undefined) return undefined;
      tokens.push(character === '?' ? '[^/]' : byte === '/' ? SLASH : literal(byte));
      at++;
    }
  }
  return tokens;
}

function compile(tokens: string[]): RegExp | undefined {
  const segments: string[][] = [[]];
  for (const token of tokens) {
    if (token === SLASH) segments.push([]);
    else segments.at(-1)?.push(token);
  }
  let groups = 0;
  // The first place where a middle part fits is as good as any. Committing to it keeps
  // `*a*a*a*a*b` from taking exponential time, and the same with folders.
  const join = ([head, ...parts]: string[], skip: string): string => {
    const tail = parts.pop();
    const middle = parts
      .filter(Boolean)
      .map((part) => `(?=(?<g${++groups}>${skip}*?${part}))\\k<g${groups}>`);
    return `${head}${middle.join('')}${tail === undefined ? '' : `${skip}*${tail}`}`;
  };
  // What stands between one `**/` and the next.
  const stretches = [''];
  let shortest = 0;
  for (const [index, segment] of segments.entries()) {
    const last = index === segments.length - 1;
    const isGlobstar = segment.length === 1 && segment[0] === GLOBSTAR;
    if (isGlobstar && !last) {
      stretches.push('');
      continue;
    }
    shortest += 1 + segment.filter((token) => !token.startsWith(STAR)).length;
    if (shortest > LONGEST_PATH) return undefined;
    const source = isGlobstar ? '.*' : join(segment.join('').split(/\*+/), '[^/]');
    stretches.push(`${stretches.pop()}${source}${last ? '' : '/'}`);
  }
  return new RegExp(`^${join(stretches, '(?:[^/]+/)')}$`, 's');
}

/** Trailing spaces go, but not one that follows a backslash. */
function trimSpaces(line: string): string {
  let end = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === '\\') end = ++at + 1;
    else if (line[at] !== ' ') end = at + 1;
  }
  return line.slice(0, end);
}

/**
 * With `ignoreCase` they are for paths that `foldCase` has folded. As in git, a capital that is
 * escaped, or alone in brackets, then matches nothing.
 */
export function parseIgnoreFile(content: Buffer, ignoreCase: boolean): IgnorePattern[] {
  const lines = content
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
    .split('\n');
  return lines.flatMap((line) => {
    if (line.startsWith('#')) return [];
    let glob = trimSpaces(line.replace(/\0.*|\r$/s, ''));
    const negated = glob.startsWith('!');
    if (negated) glob = glob.slice(1);
    const foldersOnly = glob.endsWith('/');
    if (foldersOnly) glob = glob.slice(0, -1);
    const anchored = glob.includes('/');
    const tokens = tokenize(glob.replace(/^\//, ''), ignoreCase);
    const expression = tokens?.length && compile(tokens);
    return expression ? [{ expression, negated, foldersOnly, anchored }] : [];
  });
}
