import { expect, test } from 'vitest';
import { spellOutHidden, splitAtUnseen } from './visible';

test('code inside an escape sequence stays in sight', () => {
  expect(spellOutHidden('\tok() /*\x1b]*/ evil() /*\x07*/\u202e\n')).toBe(
    '\tok() /*⟨U+001B⟩]*/ evil() /*⟨U+0007⟩*/⟨U+202E⟩\n',
  );
});

test('a command shows every character that is not what it seems, and keeps real white space', () => {
  expect(splitAtUnseen('rm\u00a0-r\u00ad é\t\u{e0041}\r\n')).toEqual([
    'rm',
    '⟨U+00A0⟩',
    '-r',
    '⟨U+00AD⟩',
    ' é\t',
    '⟨U+E0041⟩',
    '',
    '⟨U+000D⟩',
    '\n',
  ]);
});
