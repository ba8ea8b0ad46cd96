import { afterEach, expect, test } from 'vitest';
import { screening, withoutSecrets } from './screening';
import { Patience, threads, tooBusy } from '../threads/task';

afterEach(() => void delete threads.run);

const SECRET = `ghp_${'a1B2'.repeat(9)}`;
const LONG = `${'word '.repeat(10_000)}${SECRET}`;

test('with no thread to redact it, a request is refused before it does anything', async () => {
  threads.run = () => Promise.reject(tooBusy());
  let hasRun = false;
  const request = screening({ body: LONG }, async () => (hasRun = true));
  await expect(request).rejects.toMatchObject({ code: 'rate_limited' });
  expect(hasRun).toBe(false);
});

test('a text that was not redacted beforehand is redacted all the same', async () => {
  const kept = await screening([LONG], async () => [LONG, `And ${LONG}`].map(withoutSecrets));
  expect(kept.map((text) => text.slice(-15))).toEqual(['word [redacted]', 'word [redacted]']);
});

test('what a page can do without gives nothing when the threads are busy', async () => {
  threads.run = () => Promise.reject(tooBusy());
  const task = { name: 'any', run: () => 'done', size: () => 1, inlineUpTo: 0 };
  expect(await new Patience().try(task)).toBeUndefined();
});
