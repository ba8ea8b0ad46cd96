// Turns a good input into a slightly or thoroughly bad one.
import type { Random } from '../support/random';

/** Long enough for quadratic time to pass the cap. */
export const long = (unit: string) => unit.repeat(Math.ceil(150_000 / unit.length));
export const DEEP = '['.repeat(20_000) + ']'.repeat(20_000);

// prettier-ignore
const ODD_TEXT = [
  ' ', '\t', '\n', '\r', '\r\n', '\0', '\ufeff', '\u2028', '\u202e', '\u00a0', '\ud800', '😀', 'é', '\x1b[',
  '\\', '"', "'", '`', '/', '../', '*', '-', '_', '#', ':', '.', ',', '(', ')', '[', ']', '{', '}', '<', '>', '|', '=',
  '0', '-1', '1e999', '99999999999999999999', 'a', 'A', '__proto__', 'constructor', 'null',
];

/** `words` are those of the format, which take a parser further than chance would. */
export function mutateText(random: Random, text: string, words: readonly string[] = []): string {
  const word = () => random.pick(words.length > 0 && !random.oneIn(3) ? words : ODD_TEXT);
  const pumpAt = random.oneIn(4) ? random.below(3) : -1;
  for (let left = 1 + random.below(6); left >= 0; left -= 1) {
    const at = random.oneIn(4)
      ? text.indexOf('\n', random.below(text.length)) + random.below(2)
      : random.below(text.length + 1);
    const [head, rest] = [text.slice(0, at), text.slice(at)];
    const piece = () => text.substr(random.below(text.length), 1 + random.below(12));
    const changes = [
      () => head + word() + rest,
      () => head + word() + word() + rest,
      () => head + word() + rest.slice(1 + random.below(8)),
      () => head + rest.slice(1 + random.below(40)),
      () => head + piece() + rest,
      () => (random.oneIn(4) ? head : text),
    ];
    if (left !== pumpAt) text = random.pick(changes)();
    else {
      const unit = random.pick([word, word, piece, () => word() + word()])() || ' ';
      text = head + word() + long(unit) + word() + rest;
    }
  }
  return text;
}

export function mutateBytes(random: Random, original: Buffer): Buffer {
  let bytes = Buffer.from(original);
  for (let left = 1 + random.below(3); left > 0 && bytes.length > 0; left -= 1) {
    const at = random.below(bytes.length);
    const end = Math.min(bytes.length, at + 1 + random.below(8));
    const kind = random.below(12);
    if (kind < 4) bytes[at] ^= 1 << random.below(8);
    else if (kind < 6) bytes[at] = random.below(256);
    else if (kind < 8) bytes.fill(random.pick([0, 0x7f, 0x80, 0xff]), at, end);
    else if (kind === 8) bytes.copy(bytes, random.below(bytes.length), at, end);
    else if (kind === 9) bytes = bytes.subarray(0, at);
    else if (kind === 10) bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(end)]);
    else bytes = Buffer.concat([bytes.subarray(0, end), bytes.subarray(at)]);
  }
  return bytes;
}

// prettier-ignore
const ODD_VALUES = [
  'null', 'true', '0', '-1', '0.5', '1e999', '9007199254740991', '8640000000000001', '""', '" "', '"__proto__"',
  '"constructor"', '"../../up"', '"+275760-09-13T00:00:00Z"', '"0000-00-00"', '[]', '[null]', '[[]]', '{}',
  '{"toString":1}', '{"length":1e9}', '{"__proto__":{"polluted":1}}',
  DEEP, `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`,
];

/** Mostly JSON still, with values of the wrong kind, so that it gets past the syntax. */
export function mutateJson(random: Random, value: unknown, words: readonly string[] = []): string {
  if (random.oneIn(8)) return mutateText(random, JSON.stringify(value), words);
  let size = 0;
  JSON.stringify(value, (_key, inner) => ((size += 1), inner));
  const chosen = new Set(Array.from({ length: 1 + random.below(3) }, () => random.below(size)));
  let place = 0;
  function write(inner: unknown): string | undefined {
    if (chosen.has(place++)) {
      if (random.oneIn(6)) return undefined;
      if (typeof inner !== 'string' || random.oneIn(2)) return random.pick(ODD_VALUES);
      return JSON.stringify(mutateText(random, inner, words));
    }
    if (Array.isArray(inner)) return `[${inner.flatMap((item) => write(item) ?? [])}]`;
    if (typeof inner !== 'object' || inner === null) return JSON.stringify(inner);
    const members = Object.entries(inner).flatMap(([key, member]) => {
      const written = write(member);
      return written === undefined ? [] : `${JSON.stringify(key)}:${written}`;
    });
    return `{${members}}`;
  }
  return write(value) ?? '';
}

/** One or two of the lines of a JSONL file. */
export function mutateLines(random: Random, values: unknown[]): string {
  const chosen = [random.below(values.length), random.below(values.length)];
  const lines = values.map((value, index) =>
    chosen.includes(index) ? mutateJson(random, value) : JSON.stringify(value),
  );
  if (random.oneIn(4)) lines.splice(chosen[0], random.below(2), random.pick(lines));
  return `${lines.join('\n')}\n`;
}
