// What Waypost says of its disk use, and what a budget takes and spares.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { AgentSandbox } from '../agents/support/agent-sandbox';
import { Sandbox, waitFor } from '../support/sandbox';

const MB = 1024 * 1024;
const WEEK_LATER = {
  DAYS_LATER: '8',
  NODE_OPTIONS: `--require "${resolve('test/agents/support/days-later.cjs')}"`,
};
const GROW = 'head -c 1048576 /dev/urandom > app.db';
const profile = (...more: string[]) =>
  [
    'stages:',
    `  - { name: one, run: '${GROW}' }`,
    `  - { name: two, run: '${GROW}' }`,
    ...more,
  ].join('\n');
const PROFILES = {
  '.waypost/agents/grow.yaml': profile(),
  '.waypost/agents/wait.yaml': profile("  - { name: last, run: 'true', approval: true }"),
};

const saves = (box: Sandbox) => box.json<any[]>(['checkpoint', 'list', '--fine', '-n', '100']);
const ids = async (box: Sandbox, runId: string) =>
  (await saves(box)).filter((save) => save.runId === runId).map(({ id }) => id);
const run = async (box: Sandbox, name: string, env = {}): Promise<string> => {
  await box.run(['run', name, 'Grow it', '--no-wait'], { env });
  return (await box.json(['runs', 'show', 'last'])).id;
};

it('names a large file that keeps changing once, and counts what it costs', async () => {
  const box = new AgentSandbox({ 'data/a[1].db': randomBytes(2 * MB), 'a.txt': '0' }).commitAll();
  const said: (string | undefined)[] = [];
  for (let turn = 1; turn <= 4; turn++) {
    await box.hook('claude', 'UserPromptSubmit');
    box.write({ 'data/a[1].db': randomBytes(2 * MB), 'a.txt': String(turn) });
    said.push((await box.hook('claude', 'Stop'))?.systemMessage);
  }
  expect(said.map(Boolean)).toEqual([false, false, true, false]);
  expect(said[2]).toContain('data/a[1].db (2 MB) has changed 3 times');

  const { space } = await box.json(['status']);
  expect(space.costliestFiles[0]).toMatchObject({ path: 'data/a[1].db', versions: 5 });
  expect(space.costliestFiles[0].bytes / MB).toBeCloseTo(10, 1);
  expect(space.here.snapshots / MB).toBeCloseTo(10, 0);
  for (const command of ['status', 'doctor'])
    expect((await box.run([command])).stdout).toContain('data/a[1].db (10 MB in 5 versions)');

  // The remedy works as it is printed.
  box.write({ '.waypostignore': /\.waypostignore: (.*)/.exec(said[2]!)![1]! });
  box.write({ 'data/a[1].db': randomBytes(2 * MB) });
  await box.ok(['checkpoint', 'save', 'Without it']);
  expect((await box.json(['space'])).here.snapshots / MB).toBeCloseTo(10, 0);

  // A week of silence ends a conversation that never said goodbye.
  const tried = ['space', '--budget', '1MB', '--dry-run'];
  expect((await box.json(tried)).cleanUp.saves).toBe(0);
  expect((await box.json(tried, { env: WEEK_LATER })).cleanUp.freedBytes / MB).toBeCloseTo(10, 1);
});

it('a budget takes the oldest automatic saves of finished work, in any repository', async () => {
  const box = new Sandbox(PROFILES).commitAll();
  const other = new Sandbox(PROFILES).commitAll();
  other.env.WAYPOST_HOME = box.env.WAYPOST_HOME;
  const oldest = await run(other, 'grow');
  box.write({ 'app.db': randomBytes(MB) });
  const { id: named } = await box.json(['checkpoint', 'save', 'By hand']);
  const paused = await run(box, 'wait');
  const done = await run(box, 'grow');
  const [ofOldest, ofPaused, ofDone] = await Promise.all([
    ids(other, oldest),
    ids(box, paused),
    ids(box, done),
  ]);
  const { bytes } = await box.json(['space']);

  expect((await box.run(['space', '--budget', '5', '-y'])).stderr).toContain('needs a unit');
  const refused = await box.run(['space', '--budget', '1KB']);
  expect(refused.stderr).toMatch(/deletes 4 automatic saves[^]*Add --yes/);
  expect(await box.json(['space'])).toMatchObject({ budget: null });

  const set = await box.json(['space', '--budget', String(bytes - 200_000), '-y']);
  expect(set.bytes).toBeLessThan(set.budget);
  expect(await ids(other, oldest)).toEqual(ofOldest.slice(0, 1));
  expect(await ids(box, done)).toEqual(ofDone);

  // From here on it needs no asking, and a file in the workspace has no say.
  box.write({ 'waypost.config.json': '{ "diskBudget": "1TB" }' });
  const newest = await run(box, 'grow');
  await waitFor(async () => (await box.json(['space'])).bytes < set.budget, 'the clean-up');
  expect(await ids(box, done)).toEqual([]);
  expect(await ids(box, paused)).toEqual(ofPaused);

  await box.ok(['space', '--budget', '1KB', '-y']);
  expect((await box.run(['doctor'])).stdout).toContain('A budget takes only automatic saves');
  for (const id of [(await ids(box, newest))[0], named, ...ofPaused])
    await box.ok(['checkpoint', 'restore', id, '--dry-run']);
  // Asking for what it took says so, and `^` does not slip to an older save.
  for (const asked of [
    ['checkpoint', 'diff', ofDone[0]],
    ['run', '--restore', done, '-y'],
    ['checkpoint', 'restore', `${(await ids(box, newest))[0]}^`, '-y'],
  ])
    expect((await box.run(asked)).stderr).toContain(
      'deleted from this machine, by the disk budget',
    );
  expect((await box.json(['space', '--budget', 'none'])).budget).toBeNull();
});

it('a budget spares what a server lacks, also where only the environment names one', async () => {
  const box = new Sandbox(PROFILES).commitAll();
  const down = createServer((_, response) => response.writeHead(503).end()).listen(0, '127.0.0.1');
  await once(down, 'listening');
  onTestFinished(() => void down.close());
  const url = `http://127.0.0.1:${(down.address() as AddressInfo).port}`;
  const away = { WAYPOST_URL: url, WAYPOST_TOKEN: 'x', WAYPOST_PROJECT: 'shop' };
  const unsent = await run(box, 'grow', { ...away, WAYPOST_BACKGROUND_SYNC: '0' });
  const before = await ids(box, unsent);
  expect(before).toHaveLength(3);
  expect((await box.json(['space', '--budget', '1KB', '-y'])).cleanUp.saves).toBe(0);
  expect(await ids(box, unsent)).toEqual(before);
});
