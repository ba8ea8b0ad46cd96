import { expect, test } from 'vitest';
import { bareLines, passagesOf, PresentFile } from './passages';

/** The lines of `now`, from 1, that the change added. A space stands for a line break. */
function found(before: string, after: string, now: string, foreign?: string[]): number[] {
  const text = (words: string): string => words.replaceAll(' ', '\n');
  const file = new PresentFile(bareLines(text(now)));
  return passagesOf(text(before), text(after))
    .flatMap((passage) => file.find(passage, foreign && new Set(foreign)))
    .map((line) => line + 1)
    .sort((a, b) => a - b);
}

test('a common line goes with its neighbours, and never by itself', () => {
  expect(found('a }', 'a } b }', 'c } a } b }')).toEqual([5, 6]);
  expect(found('a }', 'a } b }', 'a } c }')).toEqual([]);
  expect(found('a b', 'a } b', 'x a } b }')).toEqual([3]);
  expect(found('a b', 'a } b', 'a } x b')).toEqual([]);
});

test('repeated lines are found only where one place fits', () => {
  expect(found('x x', 'x x } }', 'x x } }')).toEqual([3, 4]);
  expect(found('x x x x x x', 'x x x } x x x', 'x x x } x x x } x x x')).toEqual([]);
});

test('lines that arrived are left out, and a bracket alone is no claim', () => {
  expect(found('a', 'a pulled } own }', 'a pulled } own }', ['pulled', '}'])).not.toContain(2);
  expect(found('a', 'a pulled }', 'a pulled }', ['pulled', '}'])).toEqual([]);
});

test('line ends and the last line break do not count', () => {
  expect(bareLines('a\r\n\r\nb')).toEqual(['a', '', 'b']);
  expect([bareLines(''), bareLines('\n')]).toEqual([[], ['']]);
  expect(passagesOf('a\r\nb', 'a\nb\n')).toEqual([]);
});
