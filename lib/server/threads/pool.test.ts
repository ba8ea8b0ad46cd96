import { afterAll, beforeAll, expect, test } from 'vitest';
import { Sandbox } from '@/test/support/sandbox';
import { startThreads } from './pool';
import { Patience, threads, type Job } from './task';

const THREAD = `export default (job) => {
  if (job?.name === 'spin') for (;;);
  if (job?.name === 'hold') Atomics.wait(job.args[0], 0, 0);
  if (job?.name === 'exit') throw new Error('Broken.');
  if (job?.name === 'die') return new Promise(() => setTimeout(() => { throw new Error('Dead.'); }));
  return { value: job?.name };
};`;
const MIB = 1024 * 1024;

let end: () => Promise<void>;
beforeAll(() => {
  end = startThreads(new Sandbox({ 'thread.mjs': THREAD }).path('thread.mjs'), 1);
});
afterAll(() => end());

const run = (name: string, job: Partial<Job> = {}) =>
  threads.run!({ name, args: [], size: 1, isOptional: false, limitMs: 100_000, ...job });

/** Keeps a lane's thread busy until the result is called. */
function hold(job: Partial<Job> = {}) {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const held = run('hold', { ...job, args: [gate] });
  return () => {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
    return held;
  };
}

test('work that never ends is ended, and like a failure leaves the next job unharmed', async () => {
  await expect(run('spin', { limitMs: 50 })).rejects.toMatchObject({ code: 'rate_limited' });
  await expect(run('exit')).rejects.toThrow('Broken.');
  expect(await run('next')).toBe('next');
});

test('a thread that dies fails needed work, and a page does without its own', async () => {
  await expect(run('die')).rejects.toThrow('Dead.');
  expect(await run('next')).toBe('next');
  for (const name of ['die', 'exit']) {
    const task = { name, run: () => name, size: () => 1, inlineUpTo: 0 };
    expect(await new Patience().try(task)).toBeUndefined();
  }
  expect(await run('next', { isOptional: true })).toBe('next');
});

test('a small job passes larger ones, and one that cannot wait gives up', async () => {
  const release = hold();
  const order: unknown[] = [];
  const jobs = [run('large', { size: MIB }), run('small')].map((job) =>
    job.then((name) => order.push(name)),
  );
  await expect(run('hasty', { limitMs: 1 })).rejects.toMatchObject({ code: 'rate_limited' });
  await Promise.all([release(), ...jobs]);
  expect(order).toEqual(['small', 'large']);
});

test('a flood of large jobs is refused past a bound, and holds up no ordinary one', async () => {
  const size = 8 * MIB;
  const release = hold({ size });
  const flood = Promise.allSettled(Array.from({ length: 40 }, () => run('large', { size })));
  expect(await run('ordinary')).toBe('ordinary');
  await release();
  expect((await flood).filter(({ status }) => status === 'fulfilled')).toHaveLength(16);
});

test('a thread that cannot start fails its job with the cause', async () => {
  await end();
  end = startThreads(new Sandbox().path('missing.mjs'), 1);
  await expect(run('any')).rejects.toThrow('missing.mjs');
});
