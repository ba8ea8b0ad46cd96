// The long form of the fault suite: at least 10,000 faults, on both databases and in the real CLI.
import { startS3 } from '../scripts/services/s3.mjs';
import { STORIES, tellStory, type StoryName } from '../test/faults/stories';
import { runFaultSuite, type SuiteOptions } from '../test/faults/suite';
import { Tally } from '../test/faults/tally';
import { startServer } from '../test/support/server';
import { QUICK, type Row } from './support/measure';

const SEED = Number(process.env.WAYPOST_TEST_SEED ?? 2026);
const FAULTS = 10_000;
/** For each database. Each has a server of its own, and one restore. */
const SEASONS = QUICK ? 1 : 2;
const SEASON = QUICK
  ? { machines: 8, onWire: 200, rounds: 1 }
  : { machines: 16, onWire: FAULTS / (2 * SEASONS), rounds: 4 };
const STORY_SIZE = QUICK ? 2 : 30;

function rowOf(work: string, tally: Tally, measured: string): Row {
  for (const violation of tally.violations.slice(0, 20)) console.error(violation);
  const struck = Object.entries(tally.struck).map(([kind, count]) => `${kind}: ${count}`);
  const skipped = Object.entries(tally.skipped).map(([kind, why]) => `${kind}: SKIPPED, as ${why}`);
  return {
    work: `${tally.faults} faults ${work}`,
    measured,
    beside: [...struck.sort(), ...skipped].join('; '),
    result: `${tally.violations.length} violations`,
    target: 'none',
    met: tally.violations.length === 0,
  };
}

async function seasons(site: Pick<SuiteOptions, 'database' | 'storageUrl'>, tally: Tally) {
  let [events, approvals] = [0, 0];
  for (let n = 0; n < SEASONS; n += 1) {
    const storageUrl = site.storageUrl?.replace('?', `/${n}?`);
    const options = { ...SEASON, ...site, storageUrl, seed: SEED + 100 * n, restores: true };
    const season = await runFaultSuite(options);
    tally.add(season.tally);
    events += season.events;
    approvals += season.approvals;
  }
  return rowOf(`on ${site.database}`, tally, `${events} events, ${approvals} approvals`);
}

async function stories(tally: Tally) {
  const server = await startServer({ env: { WAYPOST_RATE_LIMIT: '0' } });
  const names = Object.keys(STORIES) as StoryName[];
  try {
    for (const name of names)
      await tellStory(name, { server, tally, seed: SEED, size: STORY_SIZE });
  } finally {
    await server.stop();
  }
  return rowOf('in the real CLI', tally, `${names.length} stories`);
}

async function sabotaged(sabotage: SuiteOptions['sabotage']): Promise<Row> {
  const short = { seed: SEED, machines: 6, onWire: 100, rounds: 0 };
  const { tally } = await runFaultSuite({ ...short, database: 'SQLite', sabotage });
  return {
    work: `A sync that ${sabotage}`,
    measured: `${tally.faults} faults`,
    result: `${tally.violations.length} violations`,
    target: 'at least one',
    met: tally.violations.length > 0,
  };
}

export default async function faults(): Promise<Row[]> {
  const [sqlite, postgres, cli] = [new Tally(), new Tally(), new Tally()];
  const s3 = await startS3();
  // Side by side, since each part spends much of its time waiting for a process to start.
  const parts = [
    seasons({ database: 'SQLite' }, sqlite),
    seasons({ database: 'PostgreSQL', storageUrl: s3.url }, postgres),
    stories(cli),
  ];
  await Promise.allSettled(parts).then(s3.stop);
  const total = sqlite.faults + postgres.faults + cli.faults;
  return [
    ...(await Promise.all(parts)),
    {
      work: 'All faults',
      measured: String(total),
      result: '',
      target: `at least ${FAULTS}`,
      met: QUICK ? undefined : total >= FAULTS,
    },
    await sabotaged('takes silence for acceptance'),
    await sabotaged('sends again under new ids'),
  ];
}
