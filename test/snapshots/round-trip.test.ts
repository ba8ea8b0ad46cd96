import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlobBatches } from '@/lib/local/snapshots/git/blob-batches';
import { readStore, writeStore } from '@/lib/local/snapshots/repository/open';
import { diffSnapshots } from '@/lib/local/snapshots/diff/diff';
import { resolveSnapshot } from '@/lib/local/snapshots/read';
import { waitFor } from '../support/sandbox';
import { Folder, stateOf } from './support';

// Few names, so that files, folders and links keep taking each other's places. As bytes.
const NAMES = ['a', 'b', 'a.b', 'a b', 'caf\xc3\xa9', 'caf\xe9', '"q"\\', 'line\nbreak', '-x'];
const names = process.platform === 'linux' ? NAMES : NAMES.filter((name) => name !== 'caf\xe9');
const path = fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 });
const line = fc.constantFrom('one\n', 'two\n', 'three\r\n', '\n', 'caf\xe9\n', '-- a\n', 'end');
const content = fc.oneof(
  fc
    .array(line, { maxLength: 30, size: 'max' })
    .map((lines) => Buffer.from(lines.join(''), 'latin1')),
  fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes)),
);
const edit = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant('write'), path, content }) },
  fc.record({ type: fc.constant('link'), path, to: fc.constantFrom('a', '../b', 'nowhere') }),
  fc.record({ type: fc.constant('remove'), pick: fc.nat() }),
  fc.record({ type: fc.constant('move'), pick: fc.nat(), path }),
  fc.record({ type: fc.constant('append'), pick: fc.nat(), content }),
  fc.record({
    type: fc.constant('chmod'),
    pick: fc.nat(),
    mode: fc.constantFrom(0o600, 0o664, 0o700, 0o755),
  }),
);
const rounds = fc.array(fc.array(edit, { minLength: 1, maxLength: 12 }), {
  minLength: 2,
  maxLength: 4,
});

function applyEdit(root: string, step: any) {
  const at = (name: string) =>
    Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  const stat = (name: string) => fs.lstatSync(at(name), { throwIfNoEntry: false });
  const remove = (name: string) => fs.rmSync(at(name), { recursive: true, force: true });
  const makeRoom = (parts: string[]) => {
    for (let depth = 1; depth < parts.length; depth++) {
      const folder = parts.slice(0, depth).join('/');
      if (stat(folder)?.isDirectory()) continue;
      remove(folder);
      fs.mkdirSync(at(folder));
    }
    remove(parts.join('/'));
    return at(parts.join('/'));
  };
  if (step.type === 'write') return fs.writeFileSync(makeRoom(step.path), step.content);
  if (step.type === 'link') return fs.symlinkSync(step.to, makeRoom(step.path));
  const existing = Object.keys(stateOf(root));
  const picked = existing[step.pick % existing.length]?.replace(/\/$/, '');
  if (!picked) return;
  if (step.type === 'remove') remove(picked);
  else if (step.type === 'move') {
    fs.renameSync(at(picked), `${root}.moving`);
    fs.renameSync(`${root}.moving`, makeRoom(step.path));
  } else if (stat(picked)!.isFile()) {
    if (step.type === 'append') fs.appendFileSync(at(picked), step.content);
    else fs.chmodSync(at(picked), step.mode);
  } else if (step.type === 'chmod' && stat(picked)!.isDirectory()) {
    fs.chmodSync(at(picked), step.mode | 0o700);
  }
}

test('random trees come back with every byte and mode, and undo returns to what was there', async () => {
  const property = fc.asyncProperty(rounds, async (edits) => {
    const folder = new Folder();
    const saves = [];
    for (const round of edits) {
      for (const step of round) applyEdit(folder.root, step);
      const { id, tree } = await resolveSnapshot(folder.workspace, await folder.save());
      saves.push({ id, tree, state: folder.state() });
    }
    for (const save of saves) {
      const before = folder.state();
      const { safetyId } = await folder.restore(save.id);
      expect(folder.state()).toEqual(save.state);
      if (safetyId) await folder.undo();
      expect(folder.state()).toEqual(before);
      for (const other of saves) {
        const sameFiles = JSON.stringify(save.state) === JSON.stringify(other.state);
        expect(save.tree === other.tree).toBe(sameFiles);
      }
    }
    folder.fsck();
    folder.workspace.close();
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

test('the patch between random trees applies with git apply', async () => {
  // A patch carries contents, links and the executable bit.
  const asGitSees = (state: Record<string, string>) =>
    Object.entries(state)
      .filter(([name]) => !name.endsWith('/'))
      .map(([name, value]) => [name, value.replace(/^(\d)\d\d /, (_, owner) => `${owner % 2} `)]);
  const property = fc.asyncProperty(rounds, async ([first, ...later]) => {
    const folder = new Folder();
    for (const step of first) applyEdit(folder.root, step);
    await folder.save();
    const copy = join(folder.base, 'copy');
    execFileSync('cp', ['-a', folder.root, copy]);
    // Neither git nor a snapshot knows of empty folders.
    execFileSync('find', [copy, '-mindepth', '1', '-type', 'd', '-empty', '-delete']);
    for (const step of later.flat()) applyEdit(folder.root, step);
    const { patch } = await diffSnapshots(folder.workspace);
    if (patch.includes('diff --git')) {
      execFileSync('git', ['apply', '--whitespace=nowarn'], {
        cwd: copy,
        input: patch,
        stdio: 'pipe',
      });
    }
    expect(asGitSees(stateOf(copy))).toEqual(asGitSees(folder.state()));
    folder.workspace.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 30 });
});

test('blobs that a second thread compresses are all stored, each once', async () => {
  const folder = new Folder();
  const contents = Array.from({ length: 1200 }, (_, n) => `${n % 1100} `.repeat(n % 1100));
  const ids = await writeStore(folder.workspace, async ({ objects }) => {
    const batches = new BlobBatches(objects);
    const written = contents.map((text) => batches.write('blob', Buffer.from(text)));
    // Each write takes in what the thread has done.
    await waitFor(() => batches.write('blob', Buffer.from('')) && objects.has(written[1]));
    batches.finish();
    batches.close();
    return written;
  });
  const read = await readStore(folder.workspace, ({ objects }) =>
    Promise.all(ids.map(async (id) => (await objects.read(id)).toString())),
  );
  expect(read).toEqual(contents);
  expect(folder.storeGit('count-objects', '-v')).toContain('in-pack: 1100\n');
  folder.fsck();
});
