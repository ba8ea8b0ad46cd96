// The worker with no server: answers come from another terminal.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { submitDecision } from '@/lib/local/sync/decisions';
import { HOLD, isAlive, mark, Pipeline, PROFILE } from '../runner/pipeline';
import { Sandbox, waitFor } from '../support/sandbox';
import { startWorker, watch } from './support';

const paused = (then: string) => [
  { name: 'plan', run: 'true', approval: true },
  { name: 'ship', run: then },
];

function alone(box: Sandbox) {
  const seen = watch(box);
  const approve = async (id: string) => {
    const approvalId = seen.runOf(id).openApprovalIds[0]!;
    const command = { type: 'approval.decide', approvalId, choice: 'approve' } as const;
    expect(await submitDecision(seen.workspace, command)).toMatchObject({ ok: true });
  };
  return { ...seen, approve };
}

test('it takes up an earlier answer with the plan that the run began with, and never answers itself', async () => {
  const box = new Pipeline(paused(mark('ship'))).commitAll();
  const { begin, approve, becomes, runOf, journal } = alone(box);
  const id = await begin(3, 'p', 'task');
  await approve(id);
  box.write({ [PROFILE]: stringify({ stages: paused(mark('swapped')) }) });

  const worker = await startWorker(box, '--json');
  await worker.waitForOutput(/asks again[^]*Waits for an answer/);
  expect(journal.get('approval', runOf(id).openApprovalIds[0]!)?.kind).toBe('drift');
  expect(box.marks()).toEqual([]);

  for (const flags of [[], ['--workspace', '.']])
    expect(await box.exits(1, 'worker', ...flags)).toContain('A worker is already running');
  expect(await box.exits(0, 'approve', id)).toContain('The worker carries it on.');
  await becomes(id, 'completed');
  expect(box.marks()).toEqual(['ship']);
  const { code, stdout } = await worker.stop('SIGINT');
  expect([code, JSON.parse(stdout)]).toEqual([0, { runs: [{ id, outcome: 'completed' }] }]);
});

test("it keeps to its limit, and to one run in a folder beside a person's runner", async () => {
  const until = 'until [ -e "$OUT/go-$WAYPOST_TASK" ]; do sleep 0.02; done';
  const stages = paused(`${mark('$WAYPOST_TASK')}; ${until}`);
  const box = new Pipeline(stages)
    .write({ '.waypost/agents/q.yaml': stringify({ stages: stages.slice(1) }) })
    .commitAll();
  const go = (name: string) => box.write({ [`../go-${name}`]: '' });
  const worker = await startWorker(box, '--max-runs', '1');
  // Another repository, first used after the worker began.
  const other = new Pipeline(stages);
  other.env.WAYPOST_HOME = box.home;
  const [here, there] = [alone(box), alone(other)];
  const [a, b] = await Promise.all([here.begin(3, 'p', 'a'), there.begin(3, 'p', 'b')]);
  const person = box.start(['run', 'q', 'person']);
  await box.marked('person');

  await here.approve(a);
  await worker.waitForOutput(/which has its folder/);
  await there.approve(b);
  await box.marked('b');
  go('person');
  expect((await person.done).code).toBe(0);
  await worker.waitForOutput(/Waits for one of the runs under way/);
  expect(box.marks()).toEqual(['person', 'b']);
  go('a').write({ '../go-b': '' });
  await Promise.all([here.becomes(a, 'completed'), there.becomes(b, 'completed')]);
  expect(box.marks()).toEqual(['person', 'b', 'a']);
  await worker.stop();
});

test('a clean stop ends the stage, and the next worker goes on, unless a person stopped the run', async () => {
  const box = new Pipeline(paused(`echo $$ > $OUT/pid; ${mark('$WAYPOST_TASK')}; ${HOLD}`));
  const { begin, approve, becomes, runOf } = alone(box);
  const [own, left] = [await begin(3, 'p', 'own'), await begin(3, 'p', 'left')];
  await approve(own);
  const person = box.start(['resume', own]);
  await box.marked('own');
  person.child.kill('SIGINT');
  await person.done;

  await approve(left);
  const first = await startWorker(box);
  await box.marked('left');
  expect((await first.stop()).code).toBe(0);
  expect(isAlive(box.out('pid').trim())).toBe(false);
  expect(runOf(left)).toMatchObject({ status: 'paused', pauseReason: 'interrupted' });

  box.release();
  const second = await startWorker(box);
  await becomes(left, 'completed');
  await second.stop();
  expect(box.marks()).toEqual(['own', 'left', 'left']);
});

test('it gives up on a run that is on another branch, or that ends every worker', async () => {
  const box = new Pipeline(paused(`${mark('ship')}; ${HOLD}`)).commitAll();
  const { begin, approve, runOf, journal } = alone(box);
  const moved = await begin(3, 'p', 'moved');
  box.git('switch', '-qc', 'other');
  const deadly = await begin(3, 'p', 'deadly');
  await approve(moved);
  await approve(deadly);

  for (let kills = 1; kills <= 4; kills += 1) {
    const worker = await startWorker(box);
    await waitFor(() => box.marks().length === kills);
    await worker.stop('SIGKILL');
  }
  const worker = await startWorker(box);
  await worker.waitForOutput(/Cannot go on/);
  await worker.stop();
  expect(box.marks()).toHaveLength(4);
  expect(runOf(deadly)).toMatchObject({
    status: 'paused',
    stalled: { reason: expect.stringContaining('ended 4 times in a row') },
  });
  expect(runOf(moved).stalled?.reason).toContain('its folder is on the branch other');
  expect(box.git('branch', '--show-current').trim()).toBe('other');
  expect(journal.events({ stream: moved, types: ['run.stalled'] })).toHaveLength(1);
});
