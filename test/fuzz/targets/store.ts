// The snapshot store: a read gives the bytes that were saved, or says that the store is damaged.
import assert from 'node:assert';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Objects } from '@/lib/local/snapshots/git/objects';
import { objectId } from '@/lib/local/snapshots/git/pack-format';
import { readTree } from '@/lib/local/snapshots/git/tree';
import { Sandbox } from '../../support/sandbox';
import { mutateBytes } from '../mutate';
import { target, unlessRefused } from '../target';

const PROSE = Array.from({ length: 60 }, (_, n) => `Line ${n * n} of the prose\n`).join('');
const CONTENTS = ['', 'one\n', PROSE, `${PROSE}more\n`, `less\n${PROSE}`, '\0'.repeat(70_000)].map(
  (text) => Buffer.from(text),
);

const GITDIR = join(tmpdir(), 'store');
const PACKS = join(GITDIR, 'objects/pack');

/** Files by their paths under `objects`, in base64. */
type Files = Record<string, string>;

function openStore(files: Files = {}) {
  fs.rmSync(GITDIR, { recursive: true, force: true });
  for (const folder of [PACKS, join(GITDIR, 'waypost/tmp')])
    fs.mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(join(GITDIR, 'objects', name, '..'), { recursive: true });
    fs.writeFileSync(join(GITDIR, 'objects', name), content, 'base64');
  }
  return new Objects(GITDIR);
}

function filesOf(gitdir: string): Files {
  const folder = join(gitdir, 'objects');
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    names
      .filter((name) => /\.(pack|idx)$|\/[0-9a-f]{38}$/.test(name))
      .map((name) => [name, fs.readFileSync(join(folder, name), 'base64')]),
  );
}

/** As Waypost writes them, as git writes them at first, and as `git gc` leaves them, with deltas. */
function goodStores(): Files[] {
  const objects = openStore();
  for (const content of CONTENTS) objects.write('blob', content);
  objects.writer.flush();
  objects.close();
  const repository = new Sandbox(Object.fromEntries(CONTENTS.entries()));
  repository.env.GIT_AUTHOR_DATE = repository.env.GIT_COMMITTER_DATE = '2026-01-01T00:00:00Z';
  const loose = filesOf(repository.commitAll().path('.git'));
  repository.git('repack', '-adq');
  return [filesOf(GITDIR), loose, filesOf(repository.path('.git'))];
}

const sha1 = (bytes: Buffer) => createHash('sha1').update(bytes).digest();
const signed = (file: Buffer) =>
  Buffer.concat([file.subarray(0, -20), sha1(file.subarray(0, -20))]);

let stores: Files[] | undefined;

function withIndex(damage: (index: Buffer) => Buffer): Files {
  const [files] = (stores ??= goodStores());
  const name = Object.keys(files).find((each) => each.endsWith('.idx'))!;
  return {
    ...files,
    [name]: signed(damage(Buffer.from(files[name], 'base64'))).toString('base64'),
  };
}

const packs = target<Files>({
  perSecond: 80,
  generate(random) {
    const files = random.pick((stores ??= goodStores()));
    const name = random.pick(Object.keys(files));
    const good = Buffer.from(files[name], 'base64');
    // Most of an index is its fan-out table. A right checksum lets the damage through to the reader.
    const kept = name.endsWith('.idx') && random.oneIn(2) ? 1028 : 0;
    const bad = Buffer.concat([good.subarray(0, kept), mutateBytes(random, good.subarray(kept))]);
    const isSigned = name.endsWith('.idx') && !random.oneIn(4);
    return { ...files, [name]: (isSigned ? signed(bad) : bad).toString('base64') };
  },
  async check(files) {
    const objects = openStore(files);
    try {
      for (const content of CONTENTS) {
        const id = objectId('blob', content);
        const read = await unlessRefused(() => buffer(objects.stream(id)));
        assert(!read || read.equals(content), `${id} has the wrong bytes.`);
        await unlessRefused(() => objects.sizeOf(id));
      }
    } finally {
      objects.close();
    }
  },
  finds: {
    'an index that ends early': () => withIndex((index) => index.subarray(0, 900)),
    'a fan-out past the end': () => withIndex((index) => index.fill(0x7f, 8, 1028)),
    'offsets in a table that is not there': () =>
      withIndex((index) => index.fill(0xff, index.length - 64, index.length - 40)),
  },
});

/** Another tool's store may hold a tree that has the right id and is no tree. */
const trees = target<string>({
  perSecond: 300,
  generate(random) {
    const entries = ['100644 a', '100755 b\xff', '120000 link', '40000 src'].map(
      (head) => `${head}\0${'\x11'.repeat(20)}`,
    );
    return mutateBytes(random, Buffer.from(entries.join(''), 'latin1')).toString('latin1');
  },
  async check(text) {
    const tree = Buffer.from(text, 'latin1');
    const objects = { read: async () => tree } as unknown as Objects;
    let count = 0;
    const entries = await unlessRefused(() => readTree(objects, 'tree', () => (count += 1)));
    if (!entries) return;
    for (const { id } of entries) assert.match(id, /^[0-9a-f]{40}$/);
    const whole = text.match(/[0-7]+ [^\0]*\0[^]{20}/gy) ?? [];
    assert.equal(whole.join(''), text, 'A part of the tree was passed over.');
    assert.equal(entries.length + count, whole.length);
  },
  finds: { 'a name with no end': () => '100644 a', 'half an id': () => '100644 a\0\x11' },
});

export const storeTargets = { packs, trees };
