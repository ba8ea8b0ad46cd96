import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffSnapshots } from '@/lib/local/snapshots/diff/diff';
import { listSnapshots, readSnapshotFile } from '@/lib/local/snapshots/read';
import { changesSince, takeSnapshot, workingTree } from '@/lib/local/snapshots/save';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { saveManualCheckpoint } from '@/lib/local/work/checkpoints/manual';
import { waitFor } from '../support/sandbox';
import { Folder, stateOf } from './support';

const MB = 1024 * 1024;
const settings = (checkpoints: object) => ({
  'waypost.config.json': JSON.stringify({ checkpoints }),
});

test('a nested repository with no commit does not hide an edit, and its files are saved', async () => {
  const folder = new Folder({ 'a.txt': 'one', 'sub/b.txt': 'b' });
  await folder.save();
  folder.git('init', '-q', 'sub');
  folder.write({ 'a.txt': 'two' });
  const id = await folder.save();
  expect(await folder.files(id)).toEqual(['a.txt', 'sub/b.txt']);
  expect(folder.storeGit('show', `${id}:a.txt`)).toBe('two');
});

test('a save that was stopped before its record is made whole by saving again', async () => {
  const { workspace } = new Folder({ 'a.txt': 'one' });
  await takeSnapshot(workspace, { kind: 'manual', message: 'First' });
  const { id } = await saveManualCheckpoint(workspace, 'First');
  expect(workspace.journal.list('checkpoint')).toMatchObject([{ snapshot: { id } }]);
  expect(await saveManualCheckpoint(workspace, 'First')).toMatchObject({ id: null });
});

test('an edit that keeps the size and the modification time is seen, however soon it comes', async () => {
  const folder = new Folder({ a: '000' });
  for (let round = 100; round < 120; round++) {
    folder.write({ a: String(round) });
    fs.utimesSync(folder.path('a'), 1000, 1000);
    // Every fifth is old enough for the stat cache to trust.
    const { ctimeMs } = fs.statSync(folder.path('a'));
    if (round % 5 === 0) await waitFor(() => Date.now() > ctimeMs + 100);
    const content = await readSnapshotFile(folder.workspace, await folder.save(), 'a');
    expect(String(content)).toBe(String(round));
  }
});

test('a file added to or removed from a folder that the stat cache trusts is seen', async () => {
  const folder = new Folder({ 'src/a': 'a', 'src/empty/gone': 'x' });
  const savedOnceSettled = async () => {
    const since = Date.now();
    await waitFor(() => Date.now() > since + 100);
    return folder.files(await folder.save());
  };
  folder.rm('src/empty/gone');
  expect(await savedOnceSettled()).toEqual(['src/a']);
  folder.write({ 'src/b': 'b', 'src/empty/c': 'c' });
  expect(await savedOnceSettled()).toEqual(['src/a', 'src/b', 'src/empty/c']);
  const { atime, mtime } = fs.statSync(folder.path('src'));
  fs.renameSync(folder.path('src/a'), folder.path('src/z'));
  fs.utimesSync(folder.path('src'), atime, mtime);
  expect(await savedOnceSettled()).toEqual(['src/b', 'src/empty/c', 'src/z']);
});

test('what cannot be saved is listed, and a restore leaves it alone', async () => {
  const folder = new Folder({ ...settings({ maxFileSize: 100 }), big: 'x'.repeat(101), a: 'a' });
  folder.mkfifo('pipe');
  const { id, skipped } = await saveManualCheckpoint(folder.workspace, 'First');
  expect(skipped).toEqual([
    { path: 'big', reason: 'larger than 100 B' },
    { path: 'pipe', reason: 'special file: named pipe' },
  ]);
  folder.write({ big: 'small now' });
  const { notCovered } = await folder.restore(id!);
  expect(folder.read('big')).toBe('small now');
  expect(notCovered.map(({ path }) => path)).toEqual(['big', 'pipe']);
});

test('a file that outgrew the limit is not shown as deleted', async () => {
  const folder = new Folder({ ...settings({ maxFileSize: 100 }), data: 'small' });
  await folder.save();
  folder.write({ data: 'x'.repeat(101) });
  expect(await diffSnapshots(folder.workspace)).toMatchObject({
    files: [],
    skipped: [{ path: 'data' }],
  });
});

test('a tree past a limit is refused before anything is stored', async () => {
  const folder = new Folder({ ...settings({ maxFiles: 2 }), a: 'a', b: 'b' });
  await expect(folder.save()).rejects.toMatchObject({
    message: expect.stringContaining('more than 2 files'),
    hint: expect.stringContaining('checkpoints.maxFiles'),
  });
  expect(folder.packs()).toEqual([]);
});

test("Waypost's own data is in no snapshot, whatever the ignore files say, but profiles are", async () => {
  const config = {
    checkpoints: { storageDir: 'store' },
    execution: { stages: { checkpointPath: 'runs' } },
  };
  const folder = new Folder({
    'waypost.config.json': JSON.stringify(config),
    '.waypostignore': '!*\n',
    '.waypost/agents/ship.yaml': 'stages: []',
    '.waypost/spool/x': 'x',
    'runs/1/log': 'x',
  });
  folder.env.WAYPOST_HOME = folder.path('data');
  await folder.save();
  expect(await folder.files(await folder.save())).toEqual([
    '.waypost/agents/ship.yaml',
    '.waypostignore',
    'waypost.config.json',
  ]);
  folder.git('--git-dir', 'store', 'fsck', '--strict');
  folder.git('init', '-q');
  expect(folder.git('status', '--porcelain', 'store')).toBe('');
});

test('two projects that name one storageDir keep their checkpoints apart', async () => {
  const one = new Folder();
  const shared = settings({ storage_dir: join(one.base, 'shared') });
  const two = new Folder(shared);
  const id = await one.write(shared).save();
  await two.save();
  expect((await listSnapshots(one.workspace)).map((each) => each.id)).toEqual([id]);
});

test('a large file is stored once through 200 saves, some killed, and no litter piles up', async () => {
  const folder = new Folder({ large: randomBytes(9 * MB) });
  const killed = [];
  for (let round = 0; round < 200; round++) {
    folder.write({ small: `round ${round}` });
    // The first rounds die while the large file is being stored, the rest at each later step.
    if (round < 2 || round % 40 === 0) {
      const nth = round < 2 ? round + 1 : round / 40;
      const under = join(folder.store, round < 2 ? 'objects' : '');
      killed.push((await folder.runKilled(['checkpoint', 'save', 'Killed'], nth, under)).signal);
    } else {
      await folder.save();
    }
  }
  expect(new Set(killed)).toEqual(new Set(['SIGKILL']));
  expect(folder.storeBytes()).toBeLessThan(9.5 * MB);
  expect(folder.packs().length).toBeLessThan(30);
  expect(fs.readdirSync(join(folder.store, 'objects/pack'))).toHaveLength(
    2 * folder.packs().length,
  );
  expect(fs.readdirSync(join(folder.store, 'waypost/tmp'))).toEqual([]);
  folder.fsck();

  const before = folder.state();
  folder.rm('large');
  await folder.restore('last');
  expect(folder.state().large === before.large).toBe(true);
});

test('saves from several processes at once all arrive', async () => {
  const folder = new Folder({ a: 'a' });
  const saves = await Promise.all(
    ['1', '2', '3', '4'].map((n) => folder.json(['checkpoint', 'save', n, '--allow-empty'])),
  );
  const listed = await listSnapshots(folder.workspace);
  expect(listed.map(({ id }) => id).sort()).toEqual(saves.map(({ id }) => id).sort());
  folder.fsck();
});

test("a nested repository's files come back, and its .git is untouched even by a killed save", async () => {
  const folder = new Folder({ 'sub/a': 'one' });
  folder.git('init', '-q', 'sub');
  const untouched = () => [
    stateOf(folder.path('sub/.git')),
    fs.statSync(folder.path('sub/.git')).ctimeMs,
  ];
  const before = untouched();
  await folder.runKilled(['checkpoint', 'save', 'Killed'], 2, folder.store);
  expect(untouched()).toEqual(before);
  const id = await folder.save();
  folder.write({ 'sub/a': 'two' });
  await folder.restore(id);
  expect(folder.read('sub/a')).toBe('one');
  expect(untouched()).toEqual(before);
});

test("a run's snapshot counts from its previous one, and is reused when nothing changed", async () => {
  const lines = 'one\ntwo\nthree\nfour\n';
  const folder = new Folder({ a: lines, b: 'b\n' });
  const run = folder.startRun('dev');
  const { snapshot: start } = await run.checkpoint('start');
  expect((await run.checkpoint()).snapshot).toMatchObject({ id: start.id, filesChanged: 0 });
  expect(await workingTree(folder.workspace)).toBe(start.tree);

  folder.rm('a');
  folder.write({ moved: `${lines}five\n` });
  fs.chmodSync(folder.path('b'), 0o600);
  const changes = [
    { path: 'b', status: 'modified' },
    { path: 'moved', oldPath: 'a', status: 'renamed' },
  ];
  expect((await changesSince(folder.workspace, start.id)).changes).toEqual(changes);
  expect((await run.checkpoint()).snapshot).toMatchObject({
    changes,
    linesAdded: 1,
    linesRemoved: 0,
  });
});

test('work trees share a store and keep their own lists, and a renamed folder keeps its own', async () => {
  const folder = new Folder({ a: 'a' }).commitAll();
  const id = await folder.save();
  folder.git('worktree', 'add', '-q', '../other');
  const other = openWorkspace({ dir: join(folder.base, 'other'), env: folder.env });
  expect(await listSnapshots(other)).toEqual([]);
  await saveManualCheckpoint(other, 'In the other tree');
  expect(await listSnapshots(other, { all: true })).toHaveLength(2);

  fs.renameSync(folder.root, join(folder.base, 'renamed'));
  const renamed = openWorkspace({ dir: join(folder.base, 'renamed'), env: folder.env });
  expect((await listSnapshots(renamed)).map((each) => each.id)).toEqual([id]);
});

test("a sandbox's snapshots are taken in, with their ids, by the next command outside it", async () => {
  const folder = new Folder({ a: 'one' });
  fs.chmodSync(folder.path('a'), 0o600);
  fs.writeFileSync(join(folder.base, 'not-a-folder'), '');
  const env = { WAYPOST_HOME: join(folder.base, 'not-a-folder/home') };
  const { id } = await folder.json(['checkpoint', 'save', 'In a sandbox'], { env });
  folder.rm('a');
  expect(await folder.json(['checkpoint', 'list'])).toMatchObject([
    { id, message: 'In a sandbox' },
  ]);
  await folder.restore(id);
  expect([folder.read('a'), folder.mode('a')]).toEqual(['one', '600']);
  folder.fsck();
});
