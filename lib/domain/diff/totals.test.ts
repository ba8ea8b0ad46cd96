import { expect, test } from 'vitest';
import { totalLines } from './totals';

const shown = { linesAdded: 3, linesRemoved: 1 };
const withheld = { after: { withheld: 'it holds a secret' } };

test('a withheld file counts as on its machine, or the total says that it does not', () => {
  expect(totalLines([shown, withheld], { linesAdded: 5, linesRemoved: 1 })).toEqual({
    linesAdded: 5,
    linesRemoved: 1,
    remark: '2 of them not shown',
  });
  expect(totalLines([shown, withheld])).toEqual({
    ...shown,
    remark: 'not counting withheld files',
  });
});

test("a machine's count never makes a change look smaller, or overrules files that can be read", () => {
  expect(totalLines([shown, withheld], { linesAdded: 0, linesRemoved: 0 })).toEqual(shown);
  expect(totalLines([shown], { linesAdded: 90, linesRemoved: 0 })).toEqual(shown);
});
