import { expect, test } from 'vitest';
import { mark, Pipeline, statuses } from './pipeline';

/** An agent that keeps each prompt, and adds a line to the code. */
const agent = (name: string, more: object = {}) => ({
  name,
  prompt: 'Work',
  provider: {
    command: `cat > $OUT/${name}-$WAYPOST_ATTEMPT; echo line >> code; ${mark(name)}`,
  },
  ...more,
});
/** Passes once the code has this many lines, and reports on stderr. */
const tests = (lines: number, more: object = {}) => ({
  name: 'test',
  run: `${mark('test')}; n=$(grep -c line code); test $n -ge ${lines} || { echo "only $n lines" >&2; exit 7; }`,
  backTo: 'implement',
  ...more,
});
const SHIP = { name: 'ship', run: mark('ship') };

test('a failure goes back with its output, and the stages between run and ask again', async () => {
  const box = new Pipeline(
    [
      { name: 'plan', run: mark('plan'), approval: true },
      agent('implement'),
      { name: 'look', run: mark('look'), approval: true },
      tests(2, { run: `date +%s%N >> report; ${tests(2).run}` }),
    ],
    { settings: { retry: { defaultMaxRetries: 3 } } },
  );
  await box.exits(3, 'run', 'p', 'task');
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  await box.ok(['approve', 'last', '--stage', 'look']);
  expect(await box.exits(3, 'resume', 'last')).toContain('Back to implement (loop 1 of 2)');
  expect(box.marks()).toEqual(['plan', 'implement', 'look', 'test', 'implement', 'look']);
  expect(box.out('implement-2')).toMatch(/stage "test" failed[^]*code 7[^]*only 1 lines/);

  await box.ok(['approve', 'last', '--stage', 'look']);
  const run = await box.json(['resume', 'last']);
  expect(run.status).toBe('completed');
  const [, first, second] = run.approvals;
  expect(second).toMatchObject({ stage: 'look', sinceCheckpointId: first.checkpointId });
});

test('after its loops a stage fails, and a resume tries it first and gives them afresh', async () => {
  const box = new Pipeline([agent('implement'), tests(3, { loops: 1, retries: 1 })]);
  expect(await box.exits(1, 'run', 'p', 'task')).toContain('gone back to "implement" once');
  const round = ['implement', 'test', 'test'];
  expect(box.marks()).toEqual([...round, ...round]);
  await box.ok(['resume', 'last']);
  expect(box.marks().slice(6)).toEqual(['test', 'test', 'implement', 'test']);
});

test('a plain reject follows backTo, reaches the agent once, and uses no loop', async () => {
  const box = new Pipeline([agent('implement'), tests(1, { approval: true, loops: 0 }), SHIP]);
  await box.exits(3, 'run', 'p', 'task');
  const said = await box.run(['reject', 'last', '--comment', 'Mind the empty cart']);
  expect(said).toMatchObject({ stdout: expect.stringContaining('back to implement'), stderr: '' });
  await box.exits(3, 'resume', 'last');
  await box.ok(['reject', 'last', '--comment', 'And the full one']);
  await box.exits(3, 'resume', 'last');
  expect(box.out('implement-2')).toMatch(/sent your last result back[^]*Mind the empty cart/);
  expect(box.out('implement-3')).toContain('And the full one');
  expect(box.out('implement-3')).not.toContain('Mind the empty cart');
  expect(statuses(await box.show())).toEqual(['completed', 'waiting', 'pending']);
});

test('without backTo a reject warns, and --to takes only the stage or an earlier one', async () => {
  const box = new Pipeline([
    agent('implement'),
    tests(1, { approval: true, backTo: undefined }),
    SHIP,
  ]);
  const reject = ['reject', 'last', '--comment', 'Rename it'];
  await box.exits(3, 'run', 'p', 'task');
  expect((await box.run(reject)).stderr).toMatch(/reach no agent.*--to implement/);
  await box.exits(3, 'resume', 'last');
  for (const to of ['ship', 'nothing']) {
    const { code, stderr } = await box.run([...reject, '--to', to]);
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining('implement, test.')]);
  }
  await box.exits(2, 'reject', 'last', '--abort', '--to', 'implement');
  expect(await box.json([...reject, '--to', '1'])).toMatchObject({ backTo: 'implement' });
  await box.exits(3, 'resume', 'last');
  expect(box.marks()).toEqual(['implement', 'test', 'test', 'implement', 'test']);
  expect(box.out('implement-2')).toContain('Rename it');
});

test("a command gets the failure as its feedback, and a person's edit is asked about first", async () => {
  const box = new Pipeline([
    { name: 'plan', run: 'true', approval: true },
    { name: 'implement', run: 'echo line >> code; echo "$WAYPOST_FEEDBACK" > $OUT/feedback' },
    tests(2, { approval: true }),
  ]);
  await box.exits(3, 'run', 'p', 'task');
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  expect(box.out('feedback')).toMatch(/^Stage "test" failed.*\nonly 1 lines\n$/);

  box.write({ other: 'by hand' });
  await box.ok(['reject', 'last', '--comment', 'Again']);
  await box.exits(3, 'resume', 'last');
  expect((await box.show()).approvals.at(-1)).toMatchObject({ kind: 'drift', stage: 'plan' });
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  expect(box.out('feedback')).toBe('Again\n');
});

test("a command behind a pause never gets a later agent's files by going back", async () => {
  const box = new Pipeline([
    { name: 'build', run: 'echo line > code', approval: true },
    { name: 'deploy', run: `date +%s%N > receipt; ${mark('deploy')}` },
    agent('tidy'),
    { name: 'look', run: 'true', approval: true },
  ]);
  await box.exits(3, 'run', 'p', 'task');
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  await box.ok(['reject', 'last', '--comment', 'No', '--to', 'deploy']);
  await box.exits(3, 'resume', 'last');
  expect(box.marks()).toEqual(['deploy', 'tidy']);
  expect((await box.show()).approvals.at(-1)).toMatchObject({ kind: 'drift', stage: 'build' });
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  expect(box.marks()).toEqual(['deploy', 'tidy', 'deploy', 'tidy']);
});

test('the profile that init writes mends a failing test, and leaves no plan in the project', async () => {
  const box = new Pipeline([SHIP]);
  box.write({
    'package.json': JSON.stringify({ scripts: { test: 'grep mended code' } }),
    'plan.md': "The project's own",
  });
  expect(await box.exits(0, 'init', '--profile', 'feature')).toContain('tests with: npm test');
  // It does as its prompt says, and gets the code right only once it has been shown the failure.
  const command = `p=$(cat); f=$(echo "$p" | grep -o 'write [a-z-]*.md in the artifacts' | cut -d' ' -f2)
    if [ -n "$f" ]; then echo Steps > "$WAYPOST_ARTIFACTS/$f"
    else case $p in *'"test" failed'*) echo mended;; *) echo broken;; esac > code; fi`;
  const file = '.waypost/agents/feature.yaml';
  const provider = `provider: ${JSON.stringify({ command })}`;
  box.write({ [file]: box.read(file).replace(/^provider:.*/m, () => provider) });

  expect(await box.run(['run', 'feature', 'task'])).toMatchObject({ code: 3, stderr: '' });
  await box.ok(['approve', 'last']);
  await box.exits(3, 'resume', 'last');
  const run = await box.show();
  expect(statuses(run)).toEqual(['completed', 'completed', 'waiting']);
  expect(run.rounds).toMatchObject([{ number: 2, from: 'test', to: 'implement', loop: 1 }]);
  expect(run.artifacts).toMatchObject([{ path: 'task-plan.md', bytes: 6 }]);
  expect(run.approvals[0].editable).toEqual([run.artifacts[0].id]);
  const changed = run.checkpoints.slice(1).flatMap(({ snapshot }: any) => snapshot.changes);
  expect(new Set(changed.map(({ path }: any) => path))).toEqual(new Set(['code']));
});
