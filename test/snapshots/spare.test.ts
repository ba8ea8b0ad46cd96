// The snapshots that no record of this journal speaks for, and that a disk budget must still leave.
import { randomUUID } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import type { Draft, WaypostEvent } from '@/lib/domain/model';
import { spareSnapshots } from '@/lib/local/snapshots/cleanup/spare';
import { readStore } from '@/lib/local/snapshots/repository/open';
import { takeSnapshot } from '@/lib/local/snapshots/save';
import { Folder } from './support';

afterEach(() => void vi.useRealTimers());

function begin(authority: 'local' | 'server') {
  const folder = new Folder();
  const { workspace } = folder;
  const { outbox, uploads } = workspace.journal;
  const stream = randomUUID();
  const add = (type: Draft['type'], data: object) =>
    workspace.record([{ type, stream, data } as Draft])[0];
  const snap = () => {
    folder.write({ 'a.txt': randomUUID() });
    return takeSnapshot(workspace, { kind: 'stage', message: 'Saved', runId: stream });
  };
  const save = async () =>
    add('checkpoint.saved', { kind: 'stage', message: 'Saved', snapshot: await snap() });
  let seq = 0;
  /** The server answers for all that is unsent, and the queue of uploads is emptied. */
  const sync = (statusOf: (event: WaypostEvent) => 'accepted' | 'superseded' | 'rejected') => {
    const batch = outbox.nextBatch(100, Infinity);
    outbox.settle(
      batch,
      batch.map((event) => ({ id: event.id, status: statusOf(event), seq: ++seq })),
    );
    for (const { record } of uploads.all()) uploads.finish(record.id);
  };
  const spareAWeekLater = async () => {
    folder.write({ 'a.txt': 'Other work' });
    await folder.save();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 24 * 60 * 60_000 });
    return (await readStore(workspace, (store) => spareSnapshots(store, workspace))).length;
  };
  const context = { ...workspace.runContext(), authority };
  add('run.started', { kind: 'session', agent: 'claude', title: 'Work', ...context });
  return { add, snap, save, sync, spareAWeekLater };
}

test.each([
  ['set aside after a take-over', 'checkpoint.saved', 'superseded'],
  ['rejected with its whole run', '', 'rejected'],
] as const)('work that the server %s stays', async (_, type, status) => {
  const { add, save, sync, spareAWeekLater } = begin('server');
  await save();
  add('run.finished', { status: 'completed' });
  sync((event) => (event.type.startsWith(type) ? status : 'accepted'));
  expect(await spareAWeekLater()).toBe(0);
});

test('a save whose files the server lacks stays, also if another journal is to send them', async () => {
  const { add, save, sync, spareAWeekLater } = begin('server');
  const [shared] = [await save(), await save()];
  add('checkpoint.shared', { checkpointId: shared.id, listing: 'a'.repeat(64) });
  add('run.finished', { status: 'completed' });
  sync(() => 'accepted');
  expect(await spareAWeekLater()).toBe(1);
});

test.each([
  ['failed', 0],
  ['completed', 1],
])('of a %s run, %i saves without a record go', async (status, count) => {
  const { add, snap, spareAWeekLater } = begin('local');
  await snap();
  add('run.finished', { status });
  expect(await spareAWeekLater()).toBe(count);
});
