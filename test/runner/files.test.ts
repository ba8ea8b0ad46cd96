import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mark, Pipeline } from './pipeline';

const append = (name: string, more = {}) => ({
  name,
  run: `echo ${name} >> file; ${mark(name)}`,
  ...more,
});

test('`run --restore last` undoes the latest run, and never an earlier one in its place', async () => {
  const box = new Pipeline([append('one'), append('two')]).write({ file: 'mine\n' });
  const first = await box.json(['run', 'p', 'task']);
  expect(first.checkpoints.map(({ snapshot }: any) => snapshot.filesChanged)).toEqual([0, 1, 1]);
  expect(await box.exits(1, 'run', '--restore', 'last')).toContain('--yes');
  await box.ok(['run', '--restore', 'last', '-y']);
  expect(box.read('file')).toBe('mine\n');

  const second = await box.json(['run', 'p', 'task', '--no-checkpoint']);
  expect(second.checkpoints.filter(({ snapshot }: any) => snapshot)).toEqual([]);
  expect(await box.exits(1, 'run', '--restore', 'last', '-y')).toContain('took no snapshot');
  await box.ok(['run', '--restore', first.id.slice(0, 8), '-y']);
  expect(box.read('file')).toBe('mine\n');
});

test.each([
  ['the next stage', [append('ship')]],
  ['the end of the run', []],
])('files that change between an approval and %s are asked about again', async (_name, later) => {
  const box = new Pipeline([append('edit', { approval: true }), ...later]);
  await box.exits(3, 'run', 'p', 'task');
  await box.ok(['approve', 'last']);
  box.write({ sneaked: 'in' });
  expect(await box.exits(3, 'resume', 'last', '--auto-continue', '--no-checkpoint')).toContain(
    'asks again',
  );
  const { approvals, checkpoints } = await box.show();
  expect(approvals[1]).toMatchObject({
    kind: 'drift',
    sinceCheckpointId: approvals[0].checkpointId,
  });
  expect(checkpoints.at(-1).snapshot.changes).toEqual([{ path: 'sneaked', status: 'added' }]);
  expect(box.marks()).toEqual(['edit']);
  await box.ok(['approve', 'last']);
  await box.ok(['resume', 'last']);
  expect(box.marks()).toEqual(['edit', ...later.map(({ name }) => name)]);
});

test('`--from` runs stages again, and puts the files back only on a yes', async () => {
  const box = new Pipeline([append('one'), append('two')]);
  await box.ok(['run', 'p', 'task']);
  expect(await box.exits(0, 'resume', 'last', '--from', 'two')).toContain('add --yes');
  expect(box.read('file')).toBe('one\ntwo\ntwo\n');
  const run = await box.json(['resume', 'last', '--from', 'two', '--yes']);
  expect(box.read('file')).toBe('one\ntwo\n');
  expect(run.stages[1].attempts.map(({ reason }: any) => reason)).toEqual([
    'first',
    'rerun',
    'rerun',
  ]);
  expect(await box.exits(1, 'resume', 'last', '--from', 'tow')).toContain(
    'Its stages are: one, two',
  );
});

test('`--from` is no way around an approval', async () => {
  const box = new Pipeline([append('edit', { approval: true }), append('ship')]);
  await box.exits(3, 'run', 'p', 'task');
  expect(await box.exits(1, 'resume', 'last', '--from', 'ship')).toContain('cannot skip ahead');
  expect(box.marks()).toEqual(['edit']);
});

test('a run in its own work tree is not disturbed by the person, nor the person by it', async () => {
  const box = new Pipeline([append('edit', { approval: true }), append('ship')]);
  box.write({ file: 'start\n' }).commitAll();
  await box.exits(3, 'run', 'p', 'task', '--worktree');
  box.write({ file: 'mine\n' });
  await box.ok(['approve', 'last']);
  await box.ok(['resume', 'last']);
  const { id, branch, worktree } = await box.show();
  expect(branch).toBe(`waypost/${id.slice(0, 8)}`);
  expect(readFileSync(join(worktree, 'file'), 'utf8')).toBe('start\nedit\nship\n');
  expect(await box.exits(1, 'run', '--restore', 'last', '-y')).toContain(
    'did not touch the files here',
  );
  expect(box.read('file')).toBe('mine\n');
});

test('a run outlives its work tree, and the renaming of its folder', async () => {
  const box = new Pipeline([append('edit', { approval: true }), append('ship')]).commitAll();
  await box.exits(3, 'run', 'p', 'task', '--worktree');
  rmSync((await box.show()).worktree, { recursive: true });
  expect(await box.exits(1, 'resume', 'last')).toMatch(/which is gone[^]*--take-over/);
  await box.exits(3, 'resume', 'last', '--take-over', '--yes');
  renameSync(box.root, (box.root = join(box.base, 'renamed')));
  await box.ok(['approve', 'last']);
  await box.ok(['resume', 'last']);
  expect(box.read('file')).toBe('edit\nship\n');
});

test('a second pipeline in a folder names the first, unless it has a work tree of its own', async () => {
  const box = new Pipeline([append('edit', { approval: true })]).commitAll();
  expect(await box.exits(3, 'run', 'p', 'first')).not.toContain('--worktree');
  const { id } = await box.show();
  expect(await box.exits(3, 'run', 'p', 'apart', '--worktree')).not.toContain('under way');
  expect(await box.exits(3, 'run', 'p', 'second')).toMatch(
    new RegExp(
      `Run ${id.slice(0, 8)} \\(p: first\\) is under way in this workspace\\. .*--worktree`,
    ),
  );
});
