import { diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countLines, diffLines, splitLines, toHunks } from './lines';

const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', 'd\n', '\n'), {
  maxLength: 40,
  size: 'max',
});

function applied(before: string[], after: string[]): string[] {
  let at = 0;
  const parts = diffLines(before, after).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const kept = before.slice(at, oldStart);
    at = oldEnd;
    return [...kept, ...after.slice(newStart, newEnd)];
  });
  return [...parts, ...before.slice(at)];
}

const added = (before: string[], after: string[]) =>
  countLines(diffLines(before, after)).linesAdded;
const fewestAdded = (before: string[], after: string[]) =>
  diffArrays(before, after).reduce((sum, part) => sum + (part.added ? part.count : 0), 0);

test('the edits turn the old lines into the new ones, and no fewer would', () => {
  const property = fc.property(text, text, (before, after) => {
    expect(applied(before, after)).toEqual(after);
    expect(added(before, after)).toBe(fewestAdded(before, after));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['few kinds of line', fc.nat(3), 1.2],
  ['rare lines', fc.nat(400), 1],
  ['rare lines among common ones', fc.oneof(fc.nat(1), fc.nat(400)), 1.2],
])('hundreds of edits among %s still apply, and are about the fewest', (_, line, slack) => {
  const long = fc.array(fc.noBias(line).map(String), { minLength: 300, maxLength: 700 });
  const property = fc.property(long, long, (before, after) => {
    expect(applied(before, after)).toEqual(after);
    expect(added(before, after)).toBeLessThanOrEqual(fewestAdded(before, after) * slack);
  });
  fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
});

test('a block of thousands of lines that moved leaves the rest of the file alone', () => {
  const before = Array.from({ length: 20_000 }, (_, n) => (n % 4 ? `line ${n}\n` : '}\n'));
  expect(added(before, [...before.slice(4000), ...before.slice(0, 4000)])).toBe(4000);
});

test('a missing last line break is a change', () => {
  const edits = diffLines(splitLines('a\nb\n'), splitLines('a\nb'));
  expect(countLines(edits)).toEqual({ linesAdded: 1, linesRemoved: 1 });
});

test('a long file with every other line rewritten keeps the lines between', () => {
  const before = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`);
  const after = before.map((line, n) => (n % 2 ? line : `new ${line}`));
  expect(countLines(diffLines(before, after))).toEqual({
    linesAdded: 10_000,
    linesRemoved: 10_000,
  });
});

test('edits share a hunk when their context touches', () => {
  const before = Array.from({ length: 30 }, (_, n) => `${n}\n`);
  const hunksFor = (...changed: number[]) =>
    toHunks(
      diffLines(
        before,
        before.map((line, n) => (changed.includes(n) ? `new ${line}` : line)),
      ),
      30,
    ).map(({ oldStart, oldEnd }) => [oldStart, oldEnd]);
  expect(hunksFor(1, 8)).toEqual([[0, 12]]);
  expect(hunksFor(1, 9, 29)).toEqual([
    [0, 5],
    [6, 13],
    [26, 30],
  ]);
});
