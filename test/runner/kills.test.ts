import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { HOLD, isAlive, mark, Pipeline, statuses } from './pipeline';

/** Its second stage notes three process ids, one of them in a session of its own, and waits. */
function holdingPipeline() {
  const detach = `node -p "const c = child_process.spawn('sleep', ['60'], { detached: true, stdio: 'ignore' }); c.unref(); c.pid + ''"`;
  return new Pipeline([
    { name: 'one', run: mark('one') },
    {
      name: 'two',
      run: `sleep 60 & echo $$ $! $(${detach}) > $OUT/pids; cp $OUT/pids $WAYPOST_ARTIFACTS; ${mark('two')}; ${HOLD}`,
    },
  ]);
}

const survivors = (box: Pipeline) => box.out('pids').trim().split(' ').filter(isAlive);

test.each(['SIGINT', 'SIGKILL'] as const)(
  'after %s nothing is left running, and resume goes on at that stage',
  async (signal) => {
    const box = holdingPipeline();
    const runner = box.start(['run', 'p', 'task']);
    await box.marked('two');
    expect(survivors(box)).toHaveLength(3);
    expect(await box.json(['runs', 'list'])).toMatchObject([{ status: 'running' }]);
    runner.child.kill(signal);
    expect((await runner.done).code).toBe(signal === 'SIGINT' ? 3 : null);
    await expect.poll(() => survivors(box)).toEqual([]);
    expect(await box.json(['runs', 'list'])).toMatchObject([
      { status: 'paused', pauseReason: 'interrupted' },
    ]);
    box.release();
    const run = await box.json(['resume', 'last']);
    expect(run.stages[1].attempts).toMatchObject([
      { status: 'interrupted' },
      { status: 'completed' },
    ]);
    expect(box.marks()).toEqual(['one', 'two', 'two']);
    const attemptIds = run.stages[1].attempts.map(({ id }: any) => ({ attemptId: id }));
    expect(run.artifacts).toMatchObject(attemptIds);
  },
);

test.each([['abort'], ['delete', '--force']])(
  '`runs %s` stops a stage that is under way',
  async (...args) => {
    const box = holdingPipeline();
    const runner = box.start(['run', 'p', 'task']);
    await box.marked('two');
    await box.ok(['runs', ...args, 'last']);
    expect((await runner.done).code).toBe(1);
    expect(survivors(box)).toEqual([]);
    if (args[0] === 'abort') expect((await box.show()).artifacts).toMatchObject([{ path: 'pids' }]);
    expect(await box.json(['runs', 'list'])).toMatchObject(
      args[0] === 'abort' ? [{ status: 'aborted' }] : [],
    );
  },
);

test('a runner killed at random points loses no finished stage and repeats none', async () => {
  const names = Array.from({ length: 30 }, (_, index) => `s${index}`);
  const isGuarded = (name: string) => ['s9', 's19', 's29'].includes(name);
  const box = new Pipeline(
    names.map((name) => ({
      name,
      run: `${mark(name)}; echo ${name} > state; echo ${name} > $WAYPOST_ARTIFACTS/${name}`,
      approval: isGuarded(name),
    })),
  );
  const { journal } = openWorkspace({ dir: box.root, env: box.env });
  const stages = () => journal.list('stage').sort((a, b) => a.index - b.index);
  const delays = fc.sample(fc.integer({ min: 0, max: 60 }), { seed: 7, numRuns: 14 });

  let kills = 0;
  while (journal.latest('run')?.status !== 'completed') {
    const finished = stages().filter(
      ({ status }) => status === 'completed' || status === 'waiting',
    );
    const before = box.marks().length;
    const runner = box.start(journal.latest('run') ? ['resume', 'last'] : ['run', 'p', 'task']);
    // Counted from its first words, so that the kill lands among the events on a slow machine too.
    await new Promise((resolve) =>
      runner.child.stdout.once('data', resolve).once('close', resolve),
    );
    const wait = delays.pop();
    if (wait !== undefined) await delay(wait).then(() => runner.child.kill('SIGKILL'));
    const { code, output } = await runner.done;
    expect([null, 0, 3], output).toContain(code);
    kills += Number(code === null);

    const ran = box.marks().slice(before);
    expect(finished.filter(({ name }) => ran.includes(name))).toEqual([]);
    const approved = journal.list('approval', { where: { status: 'approved' } });
    const barrier = names.findIndex(
      (name) => isGuarded(name) && !approved.some(({ stage }) => stage === name),
    );
    if (barrier >= 0) expect(ran.filter((name) => names.indexOf(name) > barrier)).toEqual([]);
    if (journal.latest('run')?.openApprovalIds.length) await box.ok(['approve', 'last']);
  }

  expect(kills).toBeGreaterThanOrEqual(3);
  const run = await box.show();
  expect(statuses(run)).toEqual(names.map(() => 'completed'));
  expect([...new Set(box.marks())]).toEqual(names);
  for (const { name, attempts } of run.stages) {
    const completed = attempts.filter(({ status }: any) => status === 'completed');
    expect(completed, name).toHaveLength(1);
    const own = ({ attemptId }: any) => attemptId === completed[0].id;
    expect(run.checkpoints.filter(own)[0]?.snapshot, name).toBeDefined();
    expect(run.artifacts.filter(own)).toMatchObject([{ path: name }]);
  }
});

test('a runner killed at random points in its loops skips no round, stage or pause', async () => {
  const box = new Pipeline([
    {
      name: 'implement',
      prompt: 'Work',
      provider: { command: 'cat > /dev/null; echo $WAYPOST_ATTEMPT > code' },
    },
    { name: 'lint', run: 'true' },
    {
      name: 'test',
      run: 'echo no luck >&2; test -e $OUT/released',
      backTo: 'implement',
      loops: 12,
    },
    { name: 'look', run: 'true', approval: true, backTo: 'lint' },
  ]);
  const { journal } = openWorkspace({ dir: box.root, env: box.env });
  const delays = fc.sample(fc.integer({ min: 0, max: 70 }), { seed: 11, numRuns: 12 });
  let kills = 0;
  const driveUntil = async (isThere: () => unknown) => {
    while (!isThere()) {
      const runner = box.start(journal.latest('run') ? ['resume', 'last'] : ['run', 'p', 'task']);
      await new Promise((resolve) =>
        runner.child.stdout.once('data', resolve).once('close', resolve),
      );
      const wait = delays.pop();
      if (wait !== undefined) await delay(wait).then(() => runner.child.kill('SIGKILL'));
      kills += Number((await runner.done).code === null);
    }
  };
  const isAsking = () => journal.latest('run')?.openApprovalIds.length;

  await driveUntil(() => journal.latest('run')?.status === 'failed');
  expect(kills).toBeGreaterThanOrEqual(3);
  box.release();
  delays.splice(0, Infinity, 5, 20);
  await driveUntil(isAsking);
  await box.ok(['reject', 'last', '--to', 'implement', '--comment', 'Once more']);
  delays.splice(0, Infinity, 40, 25, 10);
  await driveUntil(isAsking);

  const ended = journal.list('attempt').filter(({ status }) => status !== 'interrupted');
  const round = ['implement', 'lint', 'test'];
  expect(ended.map(({ stage }) => stage)).toEqual([
    ...Array.from({ length: 13 }, () => round).flat(),
    ...['test', 'look', ...round, 'look'],
  ]);
  const [first, ...reworks] = ended.filter(({ stage }) => stage === 'implement');
  expect(first?.input).not.toContain('came back');
  expect(reworks.pop()?.input).toContain('Once more');
  for (const { input } of reworks) expect(input).toMatch(/code 1\.\s+no luck/);
  expect(journal.list('approval').map(({ status }) => status)).toEqual([
    'changes_requested',
    'open',
  ]);
});
