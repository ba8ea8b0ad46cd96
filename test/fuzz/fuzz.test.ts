// The short form. `npm run bench -- fuzz` is the long one.
import { afterAll, expect, test } from 'vitest';
import { describeFinds, fuzz, removeBundle } from './fuzz';

afterAll(removeBundle);

test('every parser answers bad input with a result or a clear error', async () => {
  const trials = await fuzz({ seed: 1, seconds: 0.15 });
  expect(describeFinds(trials)).toEqual([]);
  expect(trials.length).toBeGreaterThan(200);
});

test('a parser that crashes, hangs or fills the memory is found', async () => {
  const caps = { cpuMs: 600, memoryMb: 256 };
  const trials = await fuzz({ seed: 1, seconds: 0, only: ['broken on purpose'], caps });
  expect(trials.map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/^TypeError/),
    'It passed the cap on time.',
    'It passed the cap on memory.',
  ]);
});
