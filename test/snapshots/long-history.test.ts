import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deleteSnapshots, pruneSnapshots } from '@/lib/local/snapshots/cleanup/prune';
import { listSnapshots, resolveSnapshot } from '@/lib/local/snapshots/read';
import { takeSnapshot } from '@/lib/local/snapshots/save';
import { stepsOf } from '@/lib/local/work/sessions/progress';
import { startSession } from '@/lib/local/work/sessions/start';
import { releasedCli } from '../support/released-cli';
import { Folder } from './support';

test('packed refs are listed, found, restored and deleted as before, also by git and version 1', async () => {
  const folder = new Folder();
  const { workspace } = folder;
  const ids: string[] = [];
  for (let n = 0; n < 105; n++) {
    folder.write({ 'a.txt': `${n}` });
    ids.unshift((await takeSnapshot(workspace, { kind: 'manual', message: `${n}` })).id);
    if (n > 0) continue;
    folder.storeGit('tag', '-a', '-m', 'Mine', 'kept', ids[0]);
    folder.storeGit('pack-refs', '--all');
  }
  const listed = async (options = {}) =>
    (await listSnapshots(workspace, options)).map(({ id }) => id);
  const refs = join(folder.store, 'refs/snapshots', workspace.treeId);
  expect(fs.readdirSync(refs).length).toBeLessThan(5);
  // As a kill between packing a ref and removing its file leaves it.
  const [line] = folder.storeGit('for-each-ref', '--points-at', ids[9]).split('\n');
  fs.writeFileSync(join(folder.store, line.split('\t')[1]), `${ids[9]}\n`);

  expect(await listed()).toEqual(ids);
  expect(await listed({ all: true, limit: 20 })).toEqual(ids.slice(0, 20));
  expect(await listed({ paths: ['a.txt'] })).toEqual(ids);
  expect((await resolveSnapshot(workspace, `${ids[50]}^`)).id).toBe(ids[51]);
  await deleteSnapshots(workspace, { reference: ids[9] });
  expect(await listed()).toEqual(ids.toSpliced(9, 1));

  folder.cli = releasedCli() ?? folder.cli;
  await folder.ok(['checkpoint', 'restore', ids[100], '-y']);
  expect(folder.read('a.txt')).toBe('4');

  await pruneSnapshots(workspace, { keep: 10 });
  expect((await listed()).slice(1)).toEqual(ids.toSpliced(9, 1).slice(0, 10));
  expect(folder.storeGit('show', 'kept:a.txt')).toBe('0');
  folder.fsck();
});

test.each([['build/lint', 'Turn off/it', 'a/b'], ['Turn 2/odd'], []])(
  'a conversation’s steps are found among its turns: %j',
  (...names: string[]) => {
    const { workspace } = new Folder();
    const stream = startSession(workspace, { conversation: 'one', client: 'claude' }).id;
    const turns = [1, 2, 10].map((turn) => ({ stage: `Turn ${turn}`, turn }));
    const starts = [turns[0], ...names.map((stage) => ({ stage })), ...turns.slice(1)];
    workspace.record(starts.map((data) => ({ type: 'attempt.started', stream, data })));
    expect(stepsOf(workspace.journal, stream).map(({ name }) => name)).toEqual(names);
  },
);
