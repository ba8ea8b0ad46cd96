import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { openSqlite } from '@/lib/local/system/sqlite';
import { mark, Pipeline, statuses } from './pipeline';

const stages = ['one', 'two', 'three'].map((name) => ({ name, run: mark(name) }));

/** Records a run straight into the journal, as if it had ended `days` ago. */
function seed(
  box: Pipeline,
  options: { status?: string; days?: number; done?: string[]; run?: object },
) {
  const { status, days = 0, done = [], run } = options;
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  const own = { stream: randomUUID(), at: new Date(Date.now() - days * 86_400_000).toISOString() };
  const started = {
    ...workspace.runContext(),
    kind: 'pipeline',
    agent: 'old',
    title: 'Old',
    plan: { hash: '', stages },
  };
  const attempts = done.flatMap((stage) => {
    const id = randomUUID();
    return [
      { ...own, id, type: 'attempt.started', data: { stage } },
      { ...own, type: 'attempt.finished', data: { attemptId: id, status: 'completed' } },
    ];
  });
  const end =
    status === 'paused'
      ? { type: 'run.paused', data: { reason: 'interrupted' } }
      : { type: 'run.finished', data: { status } };
  workspace.record([
    { ...own, type: 'run.started', data: { ...started, ...run } },
    ...attempts,
    ...(status ? [{ ...own, ...end }] : []),
  ] as any);
  workspace.close();
  return own.stream;
}

const ids = async (box: Pipeline, ...flags: string[]) =>
  (await box.json(['runs', 'list', ...flags])).map(({ id }: any) => id);

test('runs are listed newest first, filtered and limited', async () => {
  const box = new Pipeline(stages);
  const old = seed(box, { status: 'failed', days: 2 });
  const newest = seed(box, { status: 'completed', run: { agent: 'other', title: '\x1b[2Jwipe' } });
  const middle = seed(box, { status: 'completed', days: 1 });
  expect(await ids(box)).toEqual([newest, middle, old]);
  expect(await ids(box, '--status', 'completed', '--agent', 'old')).toEqual([middle]);
  expect(await box.exits(0, 'runs', 'list', '--limit', '1')).toMatch(
    /other +✔ completed +0\/3 +\S.* +just now +wipe\n/,
  );
  expect(await box.exits(2, 'runs', 'list', '--status', 'done')).toContain('running, paused');
  expect(await box.exits(0, 'runs', 'show', old, '--stages', 'false')).not.toContain('three');
});

test('a damaged record or folder is named, and hides no other run', async () => {
  const box = new Pipeline(stages);
  const [damaged, whole] = [
    seed(box, { status: 'failed', days: 1 }),
    seed(box, { status: 'failed' }),
  ];
  const db = openSqlite(openWorkspace({ dir: box.root, env: box.env }).journal.path);
  db.prepare(`UPDATE records SET body = '{"id' WHERE id = ?`).run(damaged);
  db.close();
  box.write({ [`.waypost/checkpoints/${whole}`]: 'a file where the folder should be' });
  const { stdout, stderr } = await box.ok(['runs', 'list', '--json']);
  expect(JSON.parse(stdout).map(({ id }: any) => id)).toEqual([whole, damaged]);
  expect(stderr).toContain(`${damaged} was damaged`);
  expect(existsSync(`${(await box.show(whole)).folder}/logs`)).toBe(true);
});

test('clean-up removes old finished runs, but none that is unfinished, imported or unsent', async () => {
  const box = new Pipeline(stages, { settings: { cleanupAfterDays: 3 } });
  seed(box, { status: 'completed', days: 4 });
  const kept = [
    seed(box, { status: 'completed', days: 2 }),
    seed(box, { status: 'failed', days: 5 }),
    seed(box, { status: 'paused', days: 6 }),
    seed(box, { status: 'completed', days: 7, run: { source: { tool: 'automatosx', ref: 'x' } } }),
    seed(box, { status: 'completed', days: 8, run: { authority: 'server' } }),
  ];
  const { id } = await box.json(['run', 'p', 'task']);
  expect(await ids(box)).toEqual([id, ...kept]);
});

test('delete asks first, then removes the run and its folder but not the work', async () => {
  const box = new Pipeline([
    { name: 'one', run: 'echo work > file', artifacts: ['file'], approval: true },
  ]);
  await box.exits(3, 'run', 'p', 'task');
  const { folder } = await box.show();
  expect(await box.exits(1, 'runs', 'delete', 'last')).toContain('--force');
  await box.ok(['runs', 'delete', 'last', '-f']);
  expect([await ids(box), existsSync(folder), box.read('file')]).toEqual([[], false, 'work\n']);
});

test('an imported run, with no snapshots or folder, shows and resumes', async () => {
  const box = new Pipeline(stages);
  const source = { tool: 'automatosx', ref: 'x' };
  const id = seed(box, { status: 'paused', done: ['one', 'three'], run: { source } });
  expect(await box.exits(0, 'runs', 'show', id)).toContain('from automatosx');
  expect(statuses(await box.json(['resume', id]))).toEqual(['completed', 'completed', 'completed']);
  expect(box.marks()).toEqual(['two']);
});

test('with saving off a run keeps no checkpoints, unless it is --resumable', async () => {
  const box = new Pipeline([{ name: 'one', run: 'false' }], {
    settings: { enabled: false, checkpointPath: 'runs' },
  });
  await box.exits(1, 'run', 'p', 'task');
  expect([(await box.show()).checkpoints, box.exists('runs')]).toEqual([[], false]);
  expect(await box.exits(1, 'resume', 'last')).toContain('was not saved for resuming');
  await box.exits(1, 'run', 'p', 'task', '--resumable');
  expect((await box.show()).folder).toContain(box.path('runs'));
});

test('a session takes notes, resumes as its brief, and is finished by hand', async () => {
  const box = new Pipeline(stages);
  await box.ok(['step', 'start', 'rates', '1', '1', 'coder', 'Add the limiter']);
  await box.ok(['runs', 'note', 'rates', '- mind the bursts']);
  expect(await box.exits(0, 'resume', 'rates')).toContain('mind the bursts');
  expect(await box.json(['runs', 'finish', 'rates'])).toMatchObject({ status: 'completed' });
  await box.ok(['runs', 'delete', 'rates', '-f']);
  expect(box.exists('.waypost/checkpoints/rates')).toBe(false);
  const pipeline = seed(box, { status: 'paused' });
  expect(await box.exits(1, 'runs', 'finish', pipeline)).toContain('is a pipeline');
});
