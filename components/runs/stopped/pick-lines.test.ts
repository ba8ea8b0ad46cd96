import { expect, test } from 'vitest';
import { pickErrorLines } from './pick-lines';

const picked = (...lines: string[]) =>
  pickErrorLines(lines.map((plain) => ({ plain }))).map((index) => lines[index]);
const noise = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}`);

test("a failure's first complaint is shown with the end of its log", () => {
  const passed = ['✔ reports an error', 'Found 0 errors'];
  const lines = picked(...passed, ...noise(40), 'TypeError: no cart', ...noise(40), '', 'Done');
  expect(lines).toEqual(['TypeError: no cart', ...noise(7), ...noise(40).slice(-3), 'Done']);
});

test('a log with no complaint shows its end, and a short one all of it', () => {
  expect(picked(...noise(40))).toEqual(noise(40).slice(-12));
  expect(picked('Deploying', '', 'fatal: no route')).toEqual(['Deploying', 'fatal: no route']);
});
