// Wildcards, with no files to look at. The server matches patterns that others wrote, so no pattern
// may take long.

const MOST_ALTERNATIVES = 64;

/** Each of the texts that `{a,b}` stands for, as far as they are not too many. */
export function withoutBraces(glob: string): string[] {
  let globs = [glob];
  for (;;) {
    const next = globs.flatMap((each) => {
      const [, head, choices, tail] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(each) ?? [];
      return choices?.includes(',') ? choices.split(',').map((one) => head + one + tail) : each;
    });
    if (next.length === globs.length || next.length > MOST_ALTERNATIVES) return globs;
    globs = next;
  }
}

/** The usual walk that goes back only to the last wildcard. */
function fits(
  pattern: readonly string[],
  items: readonly string[],
  wildcard: string,
  same: (part: string, item: string) => boolean,
): boolean {
  let [p, i, star, from] = [0, 0, -1, 0];
  while (i < items.length) {
    const part = pattern[p];
    if (part === wildcard) [star, from, p] = [p, i, p + 1];
    else if (part !== undefined && same(part, items[i] ?? '')) [p, i] = [p + 1, i + 1];
    else if (star < 0) return false;
    else [p, i] = [star + 1, (from += 1)];
  }
  while (pattern[p] === wildcard) p += 1;
  return p === pattern.length;
}

/** Only `*` is special here, and stands for any text. */
export function fitsStars(pattern: string, text: string): boolean {
  return pattern.includes('*') ? fits([...pattern], [...text], '*', Object.is) : pattern === text;
}

function fitsLetter(part: string, letter: string): boolean {
  const [, not, set] = /^\[([!^]?)(.+)\]$/su.exec(part) ?? [];
  if (set === undefined) return part === '?' || part === letter;
  const ranges = [...set.matchAll(/(.)(?:-(.))?/gsu)];
  return !not === ranges.some(([, low = '', high = low]) => low <= letter && letter <= high);
}

/** Whether a glob names a path, or a folder that it is in. */
export function globNames(glob: string, path: string): boolean {
  const letters = new Map<string, string[]>();
  const fitsName = (part: string, name: string): boolean => {
    if (!letters.has(part)) letters.set(part, part.match(/\[[^\][]+\]|./gsu) ?? []);
    return fits(letters.get(part) ?? [], [...name], '*', fitsLetter);
  };
  return withoutBraces(glob).some((each) => {
    const parts = each.split('/').filter((part) => part !== '' && part !== '.');
    // A folder's name stands for all that is in it.
    return parts.join('/') === path || fits([...parts, '**'], path.split('/'), '**', fitsName);
  });
}
