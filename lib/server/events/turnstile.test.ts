import { expect, test } from 'vitest';
import { pagesTurn } from './turnstile';

test('pages hear news one at a time and in order, and only those who asked to wait do', async () => {
  const heard: string[] = [];
  const leaving = new AbortController();
  const turns = Object.entries({
    first: { timeoutMs: 1000 },
    second: { timeoutMs: 1000 },
    third: { timeoutMs: 1000 },
    hidden: { timeoutMs: 0 },
    closed: { timeoutMs: 1000, signal: leaving.signal },
  }).map(([name, options]) => pagesTurn(options).then(() => heard.push(name)));
  leaving.abort();
  await Promise.all(turns);
  expect(heard).toEqual(['first', 'hidden', 'closed', 'second', 'third']);
});
