// Two replicas on PostgreSQL, with 200 runners in the long poll that `waypost run` waits in. Each
// click goes to the replica that its runner is not on, and a new runner takes the place of the old.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { pausedRun } from '../test/support/events';
import { createInstallation, jsonOf } from '../test/support/installation';
import { onEachEngine, type Engine } from './support/history';
import { p95Row, QUICK, type Row } from './support/measure';

const RUNNERS = 200;
const CLICKS = QUICK ? 40 : 300;

async function measure(engine: Engine): Promise<Row[]> {
  const installation = await createInstallation(await engine.newUrl());
  try {
    const replicas = [await installation.serve(), await installation.serve()];

    async function startRunner(index: number) {
      const { agent } = replicas[index % 2]!;
      const { events, runId, approvalId } = pausedRun();
      let after = (await jsonOf(agent('/events', { events }))).results.at(-1).seq;
      async function wait(): Promise<number> {
        for (;;) {
          const page = await jsonOf(agent(`/changes?stream=${runId}&wait=25&after=${after}`));
          if (page.events.some(({ type }: any) => type === 'approval.decided'))
            return performance.now();
          after = page.cursor;
        }
      }
      const wentOn = wait();
      // Those still waiting at the end lose their connection.
      wentOn.catch(() => {});
      return { approvalId, wentOn, reviewer: replicas[(index + 1) % 2]!.reviewer };
    }

    const runners = await Promise.all(Array.from({ length: RUNNERS }, (_, i) => startRunner(i)));
    await sleep(2000);
    const times = [];
    for (let click = 0; click < CLICKS; click += 1) {
      const { approvalId, wentOn, reviewer } = runners[click]!;
      const command = { type: 'approval.decide', key: randomUUID(), approvalId, choice: 'approve' };
      const clicked = performance.now();
      const answer = await jsonOf(reviewer('/decisions', { command }));
      if (!answer.ok) throw new Error(answer.message);
      times.push((await wentOn) - clicked);
      runners.push(await startRunner(runners.length));
      // Without this, clicks would fall into step with the replicas' looks at the database.
      await sleep((click * 37) % 100);
    }
    return [p95Row(`Click to runner on the other replica, ${RUNNERS} waiting`, times, 500)];
  } finally {
    await installation.remove();
  }
}

export default () => onEachEngine(measure, ['PostgreSQL']);
