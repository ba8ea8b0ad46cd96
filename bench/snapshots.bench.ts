// Whole processes in a repository, beside native git with a separate git directory on a copy of the same tree.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { memoryRow, QUICK, ratioRow, sideBySide } from './support/measure';
import type { Row } from './support/measure';
import { commitOnLongHistory, commitQuietly } from './support/repository';
import { EDITED, Tree } from './support/tree';

const SIZES = QUICK ? [200, 2000] : [2000, 20_000];
const LARGE_MB = QUICK ? 50 : 500;

async function measure(size: number, { longHistory = false } = {}) {
  const [ours, theirs] = [new Tree(size), new Tree(size)];
  let files = `${size.toLocaleString('en-US')} files`;
  if (longHistory) files += `, ${await commitOnLongHistory(ours)}`;
  else commitQuietly(ours);
  const forget = (path: string) => fs.rmSync(path, { recursive: true, force: true });
  const first = await sideBySide(
    () => {
      forget(ours.home);
      return ours.timeWaypost('save', 'First');
    },
    () => {
      forget(theirs.gitDir);
      theirs.git('init', '-q', '--bare', theirs.gitDir);
      return theirs.timeCommit();
    },
    3,
  );
  const save = await sideBySide(
    () => ours.edit().timeWaypost('save', 'Edit'),
    () => theirs.edit().timeCommit(),
  );
  // A new index is the one usual thing that makes a save ask git.
  const staged = await sideBySide(
    () => {
      ours.edit().git('add', '-A');
      return ours.timeWaypost('save', 'Edit');
    },
    () => theirs.edit().timeCommit(),
  );
  theirs.timeGit('tag', 'saved');
  const restore = await sideBySide(
    () => ours.edit().timeWaypost('restore', 'last', '-y'),
    () => theirs.edit().timeCommit() + theirs.timeGit('checkout', '-q', '--detach', 'saved'),
  );
  forget(ours.home);
  const peak = Math.max(ours.peakMb('save', 'First'), ours.edit().peakMb('restore', 'last', '-y'));
  await Promise.all([ours.remove(), theirs.remove()]);
  return { size, files, first, save, staged, restore, peak };
}

async function largeFileRows(): Promise<Row[]> {
  const tree = new Tree(0);
  // Half of each megabyte compresses and half does not.
  for (let n = 0; n < LARGE_MB; n++) {
    const half = 512 * 1024;
    fs.appendFileSync(
      tree.path('large.bin'),
      Buffer.concat([randomBytes(half), Buffer.alloc(half, `${n} `)]),
    );
  }
  const save = tree.peakMb('save', 'Large');
  fs.rmSync(tree.path('large.bin'));
  const restore = tree.peakMb('restore', 'last', '-y');
  if (fs.statSync(tree.path('large.bin')).size !== LARGE_MB * 1024 * 1024)
    throw new Error('Not restored.');
  await tree.remove();
  return [
    memoryRow(`Peak memory, saving one ${LARGE_MB} MB file`, save),
    memoryRow(`Peak memory, restoring one ${LARGE_MB} MB file`, restore),
  ];
}

export default async function (): Promise<Row[]> {
  const [small, large] = [await measure(SIZES[0]), await measure(SIZES[1])];
  const old = await measure(SIZES[1], { longHistory: true });
  const rows = [small, large, old].flatMap(
    ({ size, files, first, save, staged, restore, peak }) => {
      const times = [
        ratioRow(`First save, ${files}`, first, 'git add, commit', 0.5),
        ratioRow(`Save of ${EDITED} edits, ${files}`, save, 'git add, commit', 1.6),
        ratioRow(`Save of ${EDITED} staged edits, ${files}`, staged, 'git add, commit', 3),
        ratioRow(`Restore of ${EDITED} edits, ${files}`, restore, 'git add, commit, checkout', 3),
      ];
      // The targets are for 20,000 files. On a small tree, starting Node is most of the time.
      const judged =
        size >= 20_000 ? times : times.map(({ target: _target, met: _met, ...row }) => row);
      return [...judged, memoryRow(`Peak memory, ${files}`, peak)];
    },
  );
  const factor = large.size / small.size;
  const growth = (['first', 'save', 'restore'] as const).map((work) =>
    ratioRow(
      `${{ first: 'First save', save: 'Save', restore: 'Restore' }[work]} of a tree ${factor} times as large`,
      { ours: large[work].ours, theirs: small[work].ours },
      'the smaller tree',
      factor,
    ),
  );
  return [...rows, ...growth, ...(await largeFileRows())];
}
