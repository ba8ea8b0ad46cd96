// Few file handles, and no room on the disk.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, type TestContext } from 'vitest';
import { isDiskFull, messageWithHint, WaypostError } from '@/lib/domain/errors';
import { readSnapshotFile } from '@/lib/local/snapshots/read';
import { FileReader } from '@/lib/local/snapshots/repository/file-set';
import { readStore } from '@/lib/local/snapshots/repository/open';
import { loadById } from '@/lib/local/snapshots/repository/references';
import { connectMcp } from '../agents/support/mcp-client';
import { CLI } from '../support/sandbox';
import { mountSmallDisk } from '../support/small-disk';
import { Folder } from './support';

const MB = 1024 * 1024;
const FULL = /The disk is full.*Free some space/s;

test('70 saves of over 2 MB each need few file handles, and their old packs still heal', async () => {
  const folder = new Folder();
  const noise = randomBytes(2.1 * MB);
  const version = (n: number) => Buffer.concat([Buffer.from(`${n}`), noise]);
  const ids: string[] = [];
  for (let n = 0; n < 70; n++) ids.push(await folder.write({ 'data.bin': version(n) }).save());
  const limited = async (...args: string[]) => {
    const line = ['-c', 'ulimit -n 80 && exec "$@"', 'sh', process.execPath, CLI, 'checkpoint'];
    const env = folder.env as NodeJS.ProcessEnv;
    const run = promisify(execFile)('sh', [...line, ...args], { cwd: folder.root, env });
    return (await run).stdout;
  };
  const holds = (n: number) => fs.readFileSync(folder.path('data.bin')).equals(version(n));

  const bytes = folder.storeBytes();
  folder.write({ 'data.bin': version(5) });
  await limited('save', 'An old version, which is not stored again');
  expect(folder.storeBytes() - bytes).toBeLessThan(MB);
  expect(await limited('diff', ids[0], ids[69], '--stat')).toContain('data.bin');
  await limited('restore', ids[3], '-y');
  expect(holds(3)).toBe(true);

  // A pack that is cut short is noticed although its index is not read, and the next save mends it.
  const packOf = (id: string) =>
    folder
      .packs()
      .find((pack) => fs.readFileSync(pack.replace(/pack$/, 'idx')).includes(id, 0, 'hex'))!;
  const blob = (n: number) => folder.storeGit('rev-parse', `${ids[n]}:data.bin`).trim();
  fs.truncateSync(packOf(blob(3)), MB);
  const mended = await readSnapshotFile(folder.workspace, await folder.save(), 'data.bin');
  expect(mended?.equals(version(3))).toBe(true);
  fs.truncateSync(packOf(blob(7)).replace(/pack$/, 'idx'), 100);
  await expect(folder.restore(ids[7])).rejects.toThrow(/index .* is damaged/);
  await folder.restore(ids[7]);
  expect(holds(7)).toBe(true);

  // A reader takes no lock, and goes on although a prune has moved what it reads.
  await readStore(folder.workspace, async (store) => {
    const reader = await FileReader.open(store.objects, await loadById(store, ids[69]));
    await limited('prune', '--keep', '3');
    expect((await reader.read('data.bin'))?.equals(version(69))).toBe(true);
  });
  expect(folder.storeBytes()).toBeLessThan(15 * MB);
  folder.fsck();
});

test.each([
  { code: 'ENOSPC' },
  { code: 'EDQUOT' },
  { code: 'Unknown system error -122', errno: -122 },
  { code: 'SQLITE_FULL' },
  { code: 'SQLITE_IOERR_SHMSIZE' },
  { code: 'SQLITE_IOERR_WRITE' },
])('$code means a full disk, also as the cause of another error', (fields) => {
  const cause = Object.assign(new Error('It failed'), fields);
  expect(messageWithHint(cause)).toMatch(FULL);
  const wrapped = new WaypostError('failed', 'It stopped.', 'Finish it.', { cause });
  expect(messageWithHint(wrapped)).toBe('It stopped. Free some space first. Finish it.');
  expect(isDiskFull(Object.assign(new Error('It failed'), { code: 'EIO' }))).toBe(false);
});

function smallDiskAt(path: string, megabytes: number, { skip }: TestContext) {
  const disk = mountSmallDisk(path, megabytes) ?? skip('This machine cannot mount a file system.');
  onTestFinished(disk.unmount);
  return disk;
}

test('a save that fills the disk says so and gives the room back, and a restore does not start', async (context) => {
  const folder = new Folder({ 'a.txt': 'one' });
  const disk = smallDiskAt(folder.home, 20, context);
  const { id } = await folder.json(['checkpoint', 'save', 'First']);
  const free = disk.freeBytes();
  // The first pack of these fits, and the second does not.
  for (let n = 0; n < 6; n++) folder.write({ [`${n}.bin`]: randomBytes(4 * MB) });
  folder.write({ 'a.txt': 'two' });

  for (const args of [
    ['save', 'Second'],
    ['restore', id, '-y'],
  ]) {
    const result = await folder.run(['checkpoint', ...args]);
    expect([result.code, result.stderr]).toEqual([1, expect.stringMatching(FULL)]);
    expect(disk.freeBytes()).toBe(free);
  }
  expect([folder.read('a.txt'), folder.exists('5.bin')]).toEqual(['two', true]);

  folder.rm('0.bin', '1.bin', '2.bin');
  const second = await folder.json(['checkpoint', 'save', 'Second']);
  expect(second.filesChanged).toBe(4);
  folder.rm('3.bin', '4.bin', '5.bin');
  await folder.ok(['checkpoint', 'save', 'Third']);
  disk.fill(200 * 1024);
  await folder.ok(['checkpoint', 'prune', '--keep', '1']);
  expect(disk.freeBytes()).toBeGreaterThan(12 * MB);
  folder.fsck();
});

test('with no room at all, commands, hooks and tools say so, and work again once there is', async (context) => {
  const folder = new Folder({ 'a.txt': 'one' });
  const disk = smallDiskAt(folder.home, 4, context);
  const hook = async (hook_event_name: string, more = {}) => {
    const input = JSON.stringify({ session_id: 'one', cwd: folder.root, hook_event_name, ...more });
    return (await folder.ok(['hook', 'claude'], { input })).stdout;
  };
  await hook('UserPromptSubmit');
  folder.write({ 'a.txt': 'two' });
  disk.fill();

  const read = { tool_name: 'Read', tool_use_id: 'r', tool_input: { file_path: 'a.txt' } };
  expect(JSON.parse(await hook('PostToolUse', read)).systemMessage).toMatch(FULL);
  expect(JSON.parse(await hook('Stop')).systemMessage).toMatch(FULL);
  const note = await folder.run(['--json', 'note', '--done', 'It']);
  expect([note.code, note.stdout]).toEqual([1, expect.stringMatching(FULL)]);
  const mcp = await connectMcp(folder);
  onTestFinished(() => mcp.client.close());
  expect(await mcp.call('note', { done: 'It' })).toMatch(FULL);
  const names = fs.readdirSync(folder.home, { recursive: true, encoding: 'utf8' });
  expect(names.filter((name) => /\.tmp$|tmp\/./.test(name))).toEqual([]);

  disk.makeRoom();
  expect(await hook('Stop')).toBe('');
  expect((await folder.json(['runs', 'show', 'last'])).ownChanges).toEqual(['a.txt']);
  expect(await mcp.call('note', { done: 'It' })).not.toMatch(/^error/);
});

test('a restore that fills the workspace’s disk says how to finish it', async (context) => {
  const folder = new Folder();
  const disk = smallDiskAt(join(folder.base, 'disk'), 4, context);
  folder.root = join(folder.base, 'disk/shop');
  const id = await folder.write({ 'a.txt': 'one', 'b.bin': randomBytes(MB) }).save();
  const saved = folder.state();
  folder.write({ 'a.txt': 'two', 'b.bin': 'small' });
  disk.fill(MB / 2);
  const said = await folder.restore(id).catch(messageWithHint);
  expect(said).toMatch(/half way: The disk is full.*Free some space first. Finish it with/);
  expect([fs.readdirSync(folder.root), folder.read('b.bin')]).toEqual([
    ['a.txt', 'b.bin'],
    'small',
  ]);
  disk.makeRoom();
  await folder.restore(id);
  expect(folder.state()).toEqual(saved);
});

test('guards hold in a workspace whose first use meets a full disk', async (context) => {
  const guards = [{ name: 'force-push', command: ['git push -f'] }];
  const folder = new Folder({ 'waypost.config.json': JSON.stringify({ guards }) });
  smallDiskAt(folder.home, 1, context).fill();
  const guard = async (command: string) => {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } };
    const input = JSON.stringify({ session_id: 'one', cwd: folder.root, ...call });
    return (await folder.ok(['hook', 'guard', 'claude'], { input })).stdout;
  };
  expect(await guard('git push -f')).toMatch(/"deny".*The disk is full/);
  expect(await guard('ls')).toBe('');
});
