// A save of files whose lines were put in another order, which is the worst case for a diff.
import { QUICK, ratioRow, sideBySide, type Row } from './support/measure';
import { commitQuietly } from './support/repository';
import { Tree } from './support/tree';
import { shuffled } from './support/hostile';

const [FILES, LINES] = [16, 2000];

const SHAPES: Record<string, string[]> = {
  'one line for each key': Array.from({ length: LINES }, (_, n) => `  "key${n}": "Text ${n}",\n`),
  'four lines for each key, two of them common': Array.from(
    { length: LINES / 4 },
    (_, n) => `  "key${n}": {\n    "id": ${n},\n    "on": ${n % 3 === 0}\n  },\n`,
  ),
};

async function measure([shape, keys]: [string, string[]]): Promise<Row> {
  const [ours, theirs] = [new Tree(0), new Tree(0)];
  const seeds = new Map<Tree, number>();
  const reorder = (tree: Tree): Tree => {
    const round = seeds.get(tree) ?? 0;
    seeds.set(tree, round + 1);
    for (let file = 0; file < FILES; file++)
      tree.write({ [`locale${file}.json`]: shuffled(keys, round * FILES + file).join('') });
    return tree;
  };
  commitQuietly(reorder(ours));
  ours.timeWaypost('save', 'First');
  theirs.git('init', '-q', '--bare', theirs.gitDir);
  reorder(theirs).timeCommit();
  const times = await sideBySide(
    () => reorder(ours).timeWaypost('save', 'Sorted'),
    () => reorder(theirs).timeCommit() + theirs.timeGit('diff', '--numstat', 'HEAD^', 'HEAD'),
    QUICK ? 3 : 21,
  );
  const { linesAdded } = await ours.json(['checkpoint', 'diff', 'last^', 'last']);
  const numstat = theirs.git('--git-dir', theirs.gitDir, 'diff', '--numstat', 'HEAD^', 'HEAD');
  const gits = numstat.split('\n').reduce((sum, line) => sum + (parseInt(line) || 0), 0);
  const ratio = linesAdded / gits;
  if (!(ratio > 0.8 && ratio < 1.2))
    throw new Error(`Waypost counted ${linesAdded} added lines, and git ${gits}.`);
  const work = `Saving and counting ${FILES} reordered files, ${shape}`;
  return ratioRow(work, times, 'git add, commit, diff --numstat', 5);
}

export default async function (): Promise<Row[]> {
  const rows: Row[] = [];
  for (const shape of Object.entries(SHAPES)) rows.push(await measure(shape));
  return rows;
}
