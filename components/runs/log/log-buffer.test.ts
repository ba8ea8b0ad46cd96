import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spansOf } from './ansi';
import { LogBuffer } from './log-buffer';

function read(...pieces: string[]) {
  const buffer = new LogBuffer();
  for (const piece of pieces) buffer.append(piece);
  return buffer;
}

test('a log has the same lines however it was cut into pieces', () => {
  const part = fc.constantFrom(
    'a',
    'bc',
    '\n',
    '\r',
    '\r\n',
    '\x1b[31m',
    '\x1b[0m',
    '\x1b[2K',
    '😀',
  );
  fc.assert(
    fc.property(fc.array(part), fc.nat(), fc.nat(), (parts, a, b) => {
      const text = parts.join('');
      const [first, second] = [a, b].map((cut) => cut % (text.length + 1)).sort((x, y) => x - y);
      const cut = read(text.slice(0, first), text.slice(first, second), text.slice(second));
      expect(cut.lines).toEqual(read(text).lines);
    }),
    { seed: 6 },
  );
});

test('a progress bar shows its last state, and CRLF is one line break', () => {
  expect(read('10%\r50%\r100%\r\ndone\r\n').lines.map(({ plain }) => plain)).toEqual([
    '100%',
    'done',
  ]);
});

test('a colour lasts across lines until it is reset', () => {
  const colours = read('\x1b[31mone\ntwo\x1b[0m\nthree\n').lines.map(
    ({ styled }) => spansOf(styled)[0].style.color,
  );
  expect(colours).toEqual(['rgb(255,139,139)', 'rgb(255,139,139)', undefined]);
});

test('palette and true colours show, and every other sequence is dropped', () => {
  const spans = spansOf(
    '\x1b[38;5;208ma\x1b[38;2;1;200;3mb\x1b[2J\x1b]8;;https://example.com\x07c\u202e',
  );
  expect(spans.map(({ text, style }) => [text, style.color])).toEqual([
    ['a', 'rgb(255,135,0)'],
    ['bc', 'rgb(1,200,3)'],
  ]);
});

test('search takes its words literally, in any case and across colours', () => {
  const buffer = read('axb\n\x1b[1mA.\x1b[0mb (c\n');
  expect(buffer.find('a.b (')).toEqual([1]);
  const marked = spansOf(buffer.lines[1].styled, 'a.b').filter((span) => span.marked);
  expect(marked.map(({ text }) => text)).toEqual(['A.', 'b']);
});
