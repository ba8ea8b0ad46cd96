import { expect, test } from 'vitest';
import type { EventData } from '@/lib/domain/model';
import { useDatabase } from '@/test/support/database';
import { changed, event, handoffWritten, runStarted } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { putBlob } from '../../store/blobs';
import { requireRecord } from '../../store/records/read';
import { runDecision } from '../intake/decisions';
import { receiveEvents } from '../intake/receive';
import { comparePointer, pointerFiles } from './pointers';

useDatabase();

const POINTER = { path: 'limit.js', line: 1 };

async function handedOff() {
  const project = await newProject();
  const put = async (content: string) => (await putBlob(project.id, Buffer.from(content))).hash;
  const as = (name: string) => ({ ...project.agent, origin: { ...project.agent.origin, name } });

  /** A new run of this person's on `main`, which saves the file. */
  async function save(name: string, text: string, data: Partial<EventData<'run.started'>> = {}) {
    const started = runStarted({ branch: 'main', owner: `laptop-of-${name}`, ...data });
    const saved = changed(started.stream, []);
    const file = { name: POINTER.path, type: 'file', mode: 0o644, bytes: text.length };
    const entries = [{ ...file, version: text, blob: await put(text) }];
    const shared = { checkpointId: saved.id, listing: await put(JSON.stringify({ entries })) };
    await receiveEvents(as(name), [
      started,
      saved,
      event('checkpoint.shared', saved.stream, shared),
    ]);
    return saved.id;
  }

  const written = handoffWritten({ pointers: [POINTER], checkpointId: await save('Ada', 'one\n') });
  await project.push(written);
  async function verdict() {
    const handoff = await requireRecord(project.id, 'handoff', written.stream);
    const files = await pointerFiles(project.id, handoff);
    return (await comparePointer(project.id, POINTER, files)).verdict;
  }
  const pickUp = (name: string) =>
    runDecision(as(name), { type: 'handoff.pick_up', handoffId: written.stream });
  return { save, verdict, pickUp };
}

test('with no later work, a pointer says so and is not called unchanged', async () => {
  const { save, verdict } = await handedOff();
  await save('Bob', 'one\n');
  await save('Ada', 'one\n', { branch: 'elsewhere' });
  expect(await verdict()).toEqual({
    state: 'unknown',
    reason: 'there is no later work to compare with',
  });
});

test("a teammate's save on the same branch counts only once they have picked the handoff up", async () => {
  const { save, verdict, pickUp } = await handedOff();
  await save('Ada', 'two\n');
  await save('Bob', 'one\n');
  expect(await verdict()).toMatchObject({ state: 'changed' });
  await pickUp('Eve');
  await save('Eve', 'zero\none\n');
  await save('Bob', 'one\n');
  expect(await verdict()).toMatchObject({ state: 'moved', newLine: 2 });
});
