import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { deleteSnapshots, pruneSnapshots } from '@/lib/local/snapshots/cleanup/prune';
import { listSnapshots } from '@/lib/local/snapshots/read';
import { putAsk } from '@/lib/local/work/sessions/asks';
import { conversationStarted } from '../support/events';
import { Folder } from './support';

const ids = async (folder: Folder) => (await listSnapshots(folder.workspace)).map(({ id }) => id);

test('prune frees what only a deleted checkpoint held, and the others keep their ids', async () => {
  const folder = new Folder({ kept: 'k', large: randomBytes(500_000) });
  fs.chmodSync(folder.path('kept'), 0o600);
  const first = await folder.save();
  folder.rm('large');
  const second = await folder.save();
  await pruneSnapshots(folder.workspace);
  expect(await ids(folder)).toEqual([second, first]);

  await deleteSnapshots(folder.workspace, { reference: first });
  const { bytesBefore, bytesAfter } = await pruneSnapshots(folder.workspace);
  expect(bytesBefore - bytesAfter).toBeGreaterThan(490_000);
  expect(await ids(folder)).toEqual([second]);
  folder.fsck();
  folder.rm('kept');
  await folder.restore(second);
  expect(folder.mode('kept')).toBe('600');
});

test('after everything is deleted and pruned, the next save is whole', async () => {
  const folder = new Folder({ 'dir/a': 'a' });
  await expect
    .poll(() => Date.now() - fs.statSync(folder.path('dir/a')).ctimeMs)
    .toBeGreaterThan(100);
  await folder.save();
  await deleteSnapshots(folder.workspace);
  await pruneSnapshots(folder.workspace);
  expect(folder.packs()).toEqual([]);
  expect(folder.storeGit('show', `${await folder.save()}:dir/a`)).toBe('a');
  folder.fsck();
});

test('--keep and --older-than delete old checkpoints, and a dry run deletes none', async () => {
  const folder = new Folder();
  const saved = [];
  for (const text of ['1', '2', '3']) saved.unshift(await folder.write({ a: text }).save());
  await pruneSnapshots(folder.workspace, { olderThanDays: 1 });
  expect((await pruneSnapshots(folder.workspace, { keep: 1, dryRun: true })).removed).toHaveLength(
    2,
  );
  expect(await ids(folder)).toEqual(saved);
  await pruneSnapshots(folder.workspace, { keep: 2 });
  expect(await ids(folder)).toEqual(saved.slice(0, 2));
  await pruneSnapshots(folder.workspace, { olderThanDays: 0 });
  expect(await ids(folder)).toEqual(saved.slice(0, 1));
});

test('nothing removes what an unfinished run, an open approval or a handoff needs', async () => {
  const folder = new Folder();
  const { workspace } = folder;
  const checkpointOf = async (agent: string) => {
    const run = folder.write({ a: agent }).startRun(agent);
    return { run, ...(await run.checkpoint()) };
  };
  const [running, waiting, handed, done] = [
    await checkpointOf('running'),
    await checkpointOf('waiting'),
    await checkpointOf('handed'),
    await checkpointOf('done'),
  ];
  const handoff = {
    title: 'T',
    status: 'paused',
    markdown: '',
    pointers: [],
    questions: [],
    nextActions: [],
  };
  workspace.record([
    {
      type: 'approval.requested',
      stream: waiting.stream,
      data: { kind: 'stage', checkpointId: waiting.id },
    },
    { type: 'handoff.written', stream: 'handoff-1', data: { ...handoff, checkpointId: handed.id } },
  ]);
  handed.run.finish();
  done.run.finish();

  await expect(deleteSnapshots(workspace, { reference: running.snapshot.id })).rejects.toThrow(
    'is not finished',
  );
  const { removed, kept } = await pruneSnapshots(workspace, { keep: 0 });
  expect(removed.map(({ id }) => id)).toEqual([done.snapshot.id]);
  expect(kept.map(({ reason }) => reason.replace(/^\w+ \S+ /, ''))).toEqual([
    'points into it',
    'waits for an approval of it',
    'is not finished',
  ]);
  expect((await deleteSnapshots(workspace)).removed).toEqual([]);
});

test("a session's open ask keeps its checkpoint, and an answered one does not", async () => {
  const folder = new Folder({ a: 'before' });
  const { workspace } = folder;
  const { stream, data } = conversationStarted(workspace.runContext());
  workspace.record([{ type: 'run.started', stream, data }]);
  const ask = async (question: string) => {
    folder.write({ a: question });
    const run = workspace.journal.get('run', stream)!;
    const { id, checkpointId } = await putAsk(workspace, run, { kind: 'question', question }, 'Q');
    return { id, reference: workspace.journal.get('checkpoint', checkpointId)!.snapshot!.id };
  };
  const [, middle] = [await ask('first'), await ask('second'), await ask('third')];
  await expect(deleteSnapshots(workspace, middle)).rejects.toThrow('waits for an answer');
  const answer = { approvalId: middle.id, choice: 'approve', comment: 'Yes' } as const;
  workspace.record([{ type: 'approval.decided', stream, data: answer }]);
  expect((await deleteSnapshots(workspace, middle)).removed).toHaveLength(1);
});

test('a checkpoint that the linked server does not have yet is kept', async () => {
  const folder = new Folder({ a: 'a' });
  // Nothing is sent: these tests run without the background sender.
  Object.assign(folder.env, {
    WAYPOST_URL: 'http://127.0.0.1:9',
    WAYPOST_PROJECT: 'shop',
    WAYPOST_TOKEN: 'wp_x',
  });
  await folder.save();
  expect((await deleteSnapshots(folder.workspace)).kept).toMatchObject([
    { reason: 'it is not on the server yet' },
  ]);
});

test('the store still works after git gc has packed its refs and made deltas', async () => {
  const text = Array.from({ length: 500 }, (_, line) => `line ${line}\n`).join('');
  const folder = new Folder({ a: text });
  fs.chmodSync(folder.path('a'), 0o600);
  const first = await folder.save();
  const second = await folder.write({ a: `${text}more\n` }).save();
  const third = await folder.write({ a: `${text}more\nand more\n` }).save();
  folder.storeGit('gc', '-q', '--aggressive', '--prune=now');
  expect(folder.git('verify-pack', '-v', folder.packs()[0])).toContain('chain length');

  await deleteSnapshots(folder.workspace, { reference: third });
  await pruneSnapshots(folder.workspace);
  expect(await ids(folder)).toEqual([second, first]);
  folder.rm('a');
  await folder.restore(first);
  expect([folder.read('a'), folder.mode('a')]).toEqual([text, '600']);
  folder.fsck();
});
