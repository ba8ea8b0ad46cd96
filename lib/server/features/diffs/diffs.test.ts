import { expect, test } from 'vitest';
import { useDatabase } from '@/test/support/database';
import { changed, event, runStarted } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { rebuildProject } from '../../events/rebuild';
import { putBlob } from '../../store/blobs';
import { addLineComment, lineComments } from './comments';
import { fileLines } from './file-lines';
import { readSharedFile } from './listings';
import { diffSummary } from './summary';
import { markViewed, viewedFiles } from './viewed';

useDatabase();

const linesOf = async (...args: Parameters<typeof fileLines>) => (await fileLines(...args)).json();

async function sharedRun() {
  const project = await newProject();
  const started = runStarted();
  const { stream } = started;
  await project.push(started);
  const put = async (content: string) => (await putBlob(project.id, Buffer.from(content))).hash;
  const file = async (name: string, content: string) => ({
    name,
    type: 'file',
    mode: 0o644,
    bytes: content.length,
    version: 'v',
    blob: await put(content),
  });
  const list = (entries: object[]) => put(JSON.stringify({ entries }));
  const checkpoint = async (entries?: object[]) => {
    const saved = changed(stream, []);
    await project.push(saved);
    const checkpointId = saved.id;
    if (entries)
      await project.push(
        event('checkpoint.shared', stream, { checkpointId, listing: await list(entries) }),
      );
    return checkpointId;
  };
  return { project, stream, put, file, list, checkpoint };
}

test('a diff waits until both file lists are on the server', async () => {
  const { project, file, checkpoint } = await sharedRun();
  await checkpoint();
  const to = await checkpoint([await file('a', 'a\n')]);
  expect(await diffSummary(project.id, to)).toMatchObject({ state: 'waiting', files: [] });
});

test('a listing cannot hide a change behind an equal version or a repeated name', async () => {
  const { project, file, checkpoint } = await sharedRun();
  const from = await checkpoint([await file('a', 'one\n')]);
  const to = await checkpoint([await file('a', 'two\n')]);
  expect((await diffSummary(project.id, to)).files).toMatchObject([
    { path: 'a', linesAdded: 1, linesRemoved: 1 },
  ]);
  const twice = await checkpoint([await file('a', 'two\n'), await file('a', 'one\n')]);
  await expect(diffSummary(project.id, twice, from)).rejects.toThrow('malformed');
});

test('a listing that multiplies itself is cut off, and the diff says so', async () => {
  const { project, list, checkpoint } = await sharedRun();
  let entries: object[] = Array.from({ length: 1000 }, (_, n) => ({
    name: `f${n}`,
    type: 'file',
    mode: 0o644,
    bytes: 1,
    version: 'v',
  }));
  for (let depth = 0; depth < 20; depth++) {
    const folder = {
      type: 'folder',
      mode: 0o755,
      bytes: 1,
      version: 'v',
      blob: await list(entries),
    };
    entries = ['a', 'b'].map((name) => ({ name, ...folder }));
  }
  const { files, truncated } = await diffSummary(project.id, await checkpoint(entries));
  expect([files.length, truncated]).toEqual([5000, true]);
});

test("one project cannot read another's checkpoints or files", async () => {
  const { put, checkpoint } = await sharedRun();
  const other = await newProject();
  await expect(diffSummary(other.id, await checkpoint([]))).rejects.toThrow('no such checkpoint');
  expect(await linesOf(other.id, { path: 'a', after: await put('text') })).toEqual({
    kind: 'unavailable',
  });
});

test('a change of line endings alone is visible', async () => {
  const { project, put } = await sharedRun();
  const result = await linesOf(project.id, {
    path: 'a',
    before: await put('a\n'),
    after: await put('a\r\n'),
  });
  expect(result).toMatchObject({
    lines: [
      { old: 1, spans: [{ text: 'a' }] },
      { new: 1, spans: [{ text: 'a' }, { text: '␍' }] },
    ],
  });
});

test('a shared file is told from one that is withheld or absent', async () => {
  const { project, file, checkpoint } = await sharedRun();
  const secret = { ...(await file('.env', 'x')), blob: undefined, withheld: 'it holds a secret' };
  const id = await checkpoint([await file('a', 'text'), secret]);
  const read = (path: string) => readSharedFile(project.id, id, path);
  expect([await read('a'), await read('.env'), await read('a/b')]).toEqual([
    { state: 'shared', content: Buffer.from('text') },
    { state: 'unavailable', reason: 'it holds a secret' },
    { state: 'absent' },
  ]);
});

test("a line comment goes to its checkpoint's run, and cannot name an approval that the run lacks", async () => {
  const { project, stream, checkpoint } = await sharedRun();
  const anchor = { checkpointId: await checkpoint([]), path: 'a', line: 1, side: 'new' } as const;
  const reviewer = project.person() as any;
  await expect(
    addLineComment(reviewer, { body: 'No', anchor, approvalId: 'elsewhere' }),
  ).rejects.toThrow('no such approval');
  const comment = { key: 'sent-twice', body: 'Why?', anchor, quote: 'x = 1' };
  for (const each of [comment, comment]) await addLineComment(reviewer, each);
  expect(await lineComments(project.id, stream)).toMatchObject([
    { body: 'Why?', anchor, quote: 'x = 1' },
  ]);
});

test('a viewed mark outlasts a rebuild, but no change of mode or of withheld content', async () => {
  const { project, file, checkpoint } = await sharedRun();
  const [same, script] = [await file('same', 'a'), await file('script', 'b')];
  const hidden = { ...same, name: 'hidden', blob: undefined };
  const from = await checkpoint([]);
  const first = await checkpoint([hidden, same, script]);
  const reader = { project, user: { id: 'ada' } };
  for (const path of ['hidden', 'same', 'same', 'script']) {
    await markViewed(reader, { from, to: first, path, viewed: true });
  }
  await rebuildProject(project.id);
  const to = await checkpoint([{ ...hidden, version: 'w' }, same, { ...script, mode: 0o755 }]);
  expect(await viewedFiles(reader, { from, to })).toEqual([
    { path: 'hidden', mark: 'changed' },
    { path: 'same', mark: 'viewed' },
    { path: 'script', mark: 'changed' },
  ]);
  await markViewed(reader, { from, to, path: 'same', viewed: false });
  expect(await viewedFiles(reader, { from, to })).toHaveLength(2);
});

test('a viewed copy does not fold away the later removal of its original', async () => {
  const { project, file, checkpoint } = await sharedRun();
  const [original, copy] = [await file('auth.js', 'check()'), await file('auth.old', 'check()')];
  const from = await checkpoint([original]);
  const reader = { project, user: { id: 'ada' } };
  const first = await checkpoint([original, copy]);
  await markViewed(reader, { from, to: first, path: 'auth.old', viewed: true });
  expect(await viewedFiles(reader, { from, to: await checkpoint([copy]) })).toEqual([
    { path: 'auth.old', mark: 'changed' },
  ]);
});
