// The short form. `npm run bench -- faults` is the long one.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startServer, type TestServer } from '../support/server';
import { createStorageUrl, hasPostgres, hasS3 } from '../support/services';
import { STORIES, tellStory, type StoryName } from './stories';
import { runFaultSuite } from './suite';
import { Tally } from './tally';

const SLOW = { timeout: 300_000 };
const SHORT = { seed: 1, machines: 4, onWire: 50, rounds: 1 };

test('a team loses nothing through faults and a restore, on SQLite', SLOW, async () => {
  const { tally, approvals } = await runFaultSuite({
    ...SHORT,
    database: 'SQLite',
    restores: true,
  });
  expect(tally.violations).toEqual([]);
  expect(tally.struck['older backup restored']).toBe(1);
  expect(approvals).toBeGreaterThan(0);
});

test.skipIf(!hasPostgres || !hasS3)('nor on PostgreSQL and S3, which fail too', SLOW, async () => {
  const storageUrl = createStorageUrl();
  const { tally } = await runFaultSuite({ ...SHORT, database: 'PostgreSQL', storageUrl });
  expect(tally.violations).toEqual([]);
  expect(tally.struck['database killed']).toBe(1);
  expect(tally.struck['object store failed']).toBeGreaterThan(0);
});

test('a sync that takes silence for acceptance fails the suite', SLOW, async () => {
  const sabotage = 'takes silence for acceptance';
  const { tally } = await runFaultSuite({ ...SHORT, database: 'SQLite', rounds: 0, sabotage });
  expect(tally.violations.join('\n')).toMatch(/events of agent-\d+ are lost/);
});

describe('the real CLI loses and doubles nothing', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startServer({ env: { WAYPOST_RATE_LIMIT: '0' } })));
  afterAll(() => server.stop());

  // The worker's story kills a run too.
  const names = Object.keys(STORIES).filter((name) => name !== 'killed runs') as StoryName[];

  test.concurrent.for(names)('with %s', SLOW, async (name, { skip }) => {
    const tally = new Tally();
    await tellStory(name, { server, tally, seed: 1, size: 1 });
    expect(tally.violations).toEqual([]);
    for (const reason of Object.values(tally.skipped)) skip(reason);
    expect(tally.faults).toBeGreaterThan(0);
  });
});
