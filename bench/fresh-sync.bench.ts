// A new machine's first `sync`, against two servers. One has a hundred times the finished history.
import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { WaypostEvent } from '@/lib/domain/model';
import { createToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { event, handoffWritten, pausedRun, runStarted } from '../test/support/events';
import { createInstallation } from '../test/support/installation';
import { Sandbox } from '../test/support/sandbox';
import { finishedRun } from './support/history';
import { QUICK, ratioRow, sideBySide, type Row } from './support/measure';

const [SMALL, LARGE] = [500, QUICK ? 5000 : 50_000];
const RUNS_PER_PUSH = 500;
const WAITING = 10;
const MINUTE = 60_000;

/** Of every five runs one is a conversation, with a closed task and a handoff. */
function work(index: number, time: number, isWhole: boolean): WaypostEvent[] {
  if (index % 5 > 0) {
    const events = finishedRun(index, time);
    return isWhole ? events : [events[0]!, events.at(-1)!];
  }
  const task = event('task.created', randomUUID(), { title: `Ticket ${index}`, status: 'done' });
  const taskId = task.stream;
  const started = runStarted({
    kind: 'session',
    conversation: `c${index}`,
    taskId,
    plan: undefined,
  });
  const runId = started.stream;
  const events = [
    task,
    started,
    event('attempt.started', runId, { stage: 'Turn 1', turn: 1 }),
    handoffWritten({ runId, taskId }),
    event('run.finished', runId, { status: 'completed' }),
  ];
  return events.map((each) => ({ ...each, at: new Date(time).toISOString() }));
}

async function seed(runs: number) {
  const installation = await createInstallation();
  const { project } = installation;
  const author = { project, origin: { via: 'token' } } as const;
  const now = Date.now();
  for (let start = 0; start < runs; start += RUNS_PER_PUSH) {
    const events = Array.from({ length: RUNS_PER_PUSH }, (_, offset) => {
      const index = start + offset;
      // Only a start and an end for the oldest, or the seeding alone would take minutes.
      return work(index, now - (runs - index) * 5 * MINUTE, runs - index <= 4 * SMALL);
    });
    await receiveEvents(author, events.flat());
  }
  for (let count = 0; count < WAITING; count += 1) await receiveEvents(author, pausedRun().events);
  const { token } = await createToken(project.id, { name: 'ci' }, OPERATOR);
  const { server } = await installation.serve();
  const env = { WAYPOST_URL: server.url, WAYPOST_PROJECT: project.slug, WAYPOST_TOKEN: token };
  return { installation, env, bytes: 0 };
}

const bytesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);

async function firstSync(side: Awaited<ReturnType<typeof seed>>): Promise<number> {
  const box = new Sandbox();
  const start = performance.now();
  await box.ok(['sync'], { env: side.env });
  const time = performance.now() - start;
  side.bytes = bytesIn(box.home);
  await box.remove();
  return time;
}

export default async function freshSync(): Promise<Row[]> {
  const small = await seed(SMALL);
  const large = await seed(LARGE);
  try {
    const times = await sideBySide(
      () => firstSync(large),
      () => firstSync(small),
      QUICK ? 3 : 9,
    );
    const work = `with ${LARGE.toLocaleString('en')} finished runs`;
    const [ratio, mb] = [large.bytes / small.bytes, (bytes: number) => (bytes / 1e6).toFixed(1)];
    return [
      ratioRow(`A fresh machine's \`sync\` ${work}`, times, `${SMALL} runs`, 1.5),
      {
        work: `Its disk ${work}`,
        measured: `${mb(large.bytes)} MB`,
        beside: `${SMALL} runs: ${mb(small.bytes)} MB`,
        result: `${ratio.toFixed(2)}×`,
        target: 'at most 1.5×',
        met: ratio <= 1.5,
      },
    ];
  } finally {
    for (const { installation } of [small, large]) await installation.remove();
  }
}
