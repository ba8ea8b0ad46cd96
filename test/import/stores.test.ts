import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Sqlite } from '@/lib/sqlite';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { fingerprint, importInto, shadowStore, tracker } from './support/sources';

describe('a foxrun tracker', () => {
  test('gives tasks, claims, comments, notes and runs, and keeps what has no place', async () => {
    const sandbox = new Sandbox();
    const file = join(sandbox.base, 'tracker/data.db');
    const db = tracker(file);
    const source = fingerprint(join(sandbox.base, 'tracker'));
    const { journal, report, workspace } = await importInto(sandbox, file);
    expect(fingerprint(join(sandbox.base, 'tracker'))).toBe(source);
    db.close();

    const [accepted, task] = journal.list('task');
    expect(accepted).toMatchObject({ ref: 'T13', status: 'done', claim: { holder: 'scout' } });
    expect(task).toMatchObject({
      ref: 'T12',
      status: 'in_progress',
      at: '2026-10-01T13:00:00.000Z',
      by: { name: 'lead' },
      claim: { holder: 'builder', at: '2026-10-01T14:00:00.000Z' },
      source: { extra: { row: { mood: 'calm' }, blockedBy: ['T13'] } },
    });
    expect(journal.list('comment', { stream: task.id })).toMatchObject([
      { by: { name: 'lead' } },
      { id: task.lastNoteId, note: { done: 'bucket; tests', open: 'header', next: 'docs' } },
    ]);
    expect(journal.list('run', { where: { agent: 'builder' } })).toMatchObject([
      { taskId: task.id, agent: 'builder', status: 'running' },
    ]);
    expect(journal.list('checkpoint')).toMatchObject([{ message: 'wrote the bucket' }]);
    expect(
      report.items.filter(({ outcome }) => outcome === 'skipped').map(({ name }) => name),
    ).toEqual(['T14']);
    const kept = journal
      .list('artifact')
      .map(({ path, blob }) => [
        path,
        JSON.parse(readFileSync(workspace.blobs.path(blob), 'utf8')),
      ]);
    expect(Object.fromEntries(kept)).toMatchObject({
      'comments.json': [{ body: 'On a bug' }],
      'goals.json': [{ id: 'G1' }],
    });
    expect(report.warnings).toMatchObject([{ message: expect.stringContaining('goals (1 row)') }]);
    expect(await sandbox.json(['task', 'show', 'T12'])).toMatchObject({
      title: 'Add a limit',
      claimedBy: 'builder',
    });
  });

  test('that has changed brings only the change', async () => {
    const sandbox = new Sandbox();
    const file = join(sandbox.base, 'tracker/data.db');
    const db = tracker(file);
    await importInto(sandbox, file);
    expect((await importInto(sandbox, file)).counts).toMatchObject({ imported: 0, unchanged: 4 });
    db.exec(`UPDATE tasks SET status = 'in-review', claimed_by = 'checker' WHERE id = 'T12';
      UPDATE runs SET ended_at = '2026-10-01T12:00:00-04:00', result = 'pass'`);
    const { counts, journal } = await importInto(sandbox, file);
    expect(counts).toMatchObject({ imported: 2, unchanged: 2 });
    expect(journal.latest('task')).toMatchObject({
      status: 'in_review',
      claim: { holder: 'checker' },
      commentCount: 2,
    });
    expect(journal.latest('run', { where: { agent: 'builder' } })).toMatchObject({
      status: 'completed',
      endedAt: '2026-10-01T16:00:00.000Z',
    });
  });

  test('is chosen by workspace, in person.json or in the newer schema, and never by guessing', async () => {
    const settings = {
      workspace_settings: {
        Shop: { database: '~\\.foxrun\\shop.db' },
        garden: { database: '~/.foxrun/new.db' },
      },
    };
    const sandbox = new Sandbox({ '../home/.foxrun/config/person.json': JSON.stringify(settings) });
    const home = join(sandbox.base, 'home/.foxrun');
    tracker(join(home, 'shop.db')).close();
    new Sqlite(join(home, 'new.db'))
      .exec(
        `CREATE TABLE work_tasks (id INTEGER, workspace TEXT, number TEXT, title TEXT, status TEXT);
        INSERT INTO work_tasks VALUES (1, 'garden', 'T1', 'Water', 'todo'), (2, 'attic', 'T1', 'Sort', 'todo')`,
      )
      .close();
    expect((await importInto(sandbox, home)).journal.count('task')).toBe(2);
    await expect(importInto(sandbox, join(home, 'new.db'))).rejects.toThrow(
      'has the workspaces garden, attic',
    );
    const { journal } = await importInto(sandbox, home, { sourceWorkspace: 'garden' });
    expect(journal.list('task', { where: { ref: 'T1' } })).toMatchObject([{ title: 'Water' }]);
  });
});

test('a PraisonAI store gives snapshots that diff and restore, also those that a restore left in the reflog', async () => {
  const sandbox = new Sandbox({ '.env': 'never saved\n' });
  const store = shadowStore(sandbox, join(sandbox.base, 'home/.praisonai/checkpoints'));
  const first = store.save('first', { 'a.txt': 'one\n' });
  store.save('abandoned', { 'a.txt': 'two\n', 'b.txt': 'only here\n' });
  store.git('reset', '-q', '--hard', first);
  store.git('gc', '-q');
  store.save('third', { 'a.txt': 'three\n' });
  const [source, files] = [fingerprint(store.gitdir), fingerprint(sandbox.root)];

  expect((await importInto(sandbox)).counts).toEqual({ imported: 3, unchanged: 0, skipped: 0 });
  expect([fingerprint(store.gitdir), fingerprint(sandbox.root)]).toEqual([source, files]);
  const list = await sandbox.json(['checkpoint', 'list']);
  expect(list.map(({ message, createdAt }) => `${message} ${createdAt}`)).toEqual(
    ['third', 'abandoned', 'first'].map((name) => `${name} 2026-03-01T10:00:00.000Z`),
  );
  expect((await sandbox.ok(['checkpoint', 'diff', list[2].id, list[1].id])).stdout).toContain(
    '+only here',
  );
  const byOldId = await sandbox.ok(['checkpoint', 'diff', first.slice(0, 8), list[1].id]);
  expect(byOldId.stdout).toContain('+only here');

  store.save('fourth', { 'a.txt': 'four\n' });
  expect((await importInto(sandbox)).counts).toEqual({ imported: 1, unchanged: 3, skipped: 0 });
  await sandbox.ok(['checkpoint', 'restore', list[1].id, '-y']);
  expect(['a.txt', 'b.txt', '.env'].map((name) => sandbox.read(name))).toEqual([
    'two\n',
    'only here\n',
    'never saved\n',
  ]);
});
