// Random branches, played with real git and a real server: people and runs edit the same files through
// commits, rebases and squashes. The oracle asks git alone what each reviewer was shown,
// and each new line's text says who wrote it.
import { rmSync } from 'node:fs';
import { gitOfCheckpoint } from '@/lib/local/snapshots/own';
import { takeSnapshot } from '@/lib/local/snapshots/save';
import { blameFile } from '@/lib/local/work/blame/blame';
import { linkCommits } from '@/lib/local/work/shipping/link-commits';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { syncNow } from '@/lib/local/sync/sync';
import { requestApproval } from '@/lib/local/work/sessions/approvals';
import { startSession } from '@/lib/local/work/sessions/start';
import { verifyBranch } from '@/lib/local/work/verify/verify';
import { Dice } from '../promise/model/dice';
import { mergeTeam } from './team';

const NAMES = ['a', 'b', 'c', 'd'];
const MOVES = [
  ...['approved run', 'approved run', 'approved run', 'approved run', 'commit', 'commit', 'commit'],
  ...['refused run', 'person', 'rebase', 'rebase', 'squash'],
] as const;

export interface Tally {
  /** Files that were checked, and those of them whose every changed line a reviewer was shown. */
  files: number;
  shown: number;
  /** Passed, though not all shown. */
  holes: string[];
  /** Refused, though all shown. */
  refused: string[];
  /** Distinct lines that were blamed, and those of them that a run wrote. */
  lines: number;
  written: number;
  /** Credited to a run that did not write them, and to none though one did. */
  framed: string[];
  missed: string[];
  /** New lines whose approvers were not as the reviewers' diffs say. */
  misapproved: string[];
}

export const newTally = (): Tally => ({
  ...{ files: 0, shown: 0, holes: [], refused: [] },
  ...{ lines: 0, written: 0, framed: [], missed: [], misapproved: [] },
});

/** Blocks of code, so that lines repeat as they do in real files. */
const block = (name: string) => `function ${name}() {\n  return ${name};\n}\n\n`;

/** A session that saves the files first, as a conversation does, then works, and asks for approval. */
export async function playRun(workspace: Workspace, work: (runId: string) => void) {
  const { id } = startSession(workspace, { title: 'Work' });
  const about = { kind: 'start', message: 'Before' } as const;
  const snapshot = await takeSnapshot(workspace, { ...about, runId: id });
  const git = await gitOfCheckpoint(workspace, id, 'start', snapshot);
  workspace.record([{ type: 'checkpoint.saved', stream: id, data: { ...about, snapshot, git } }]);
  work(id);
  await requestApproval(workspace, workspace.journal.get('run', id)!, 'Is this right?');
  await syncNow(workspace);
}

export async function playBranch(seed: number, tally: Tally, moves = 8) {
  const dice = new Dice(seed);
  const start = (name: string) =>
    Array.from({ length: 8 }, (_, at) => block(`${name}${at}`)).join('');
  const team = await mergeTeam(Object.fromEntries(NAMES.map((name) => [name, start(name)])));
  const { box } = team;
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  const shown = new Set<string>();
  const elsewhere = openWorkspace({
    dir: box.root,
    env: { ...box.env, WAYPOST_HOME: `${box.base}/teammate` },
  });
  const authors = new Map<string, string>();
  let edits = 0;

  /** The distinct lines that a diff adds and removes, each with its sign and its file. */
  const linesOf = (path: string, ...range: string[]) =>
    box
      .git('diff', '--no-renames', '--patience', '-U0', ...range, '--', path)
      .split('\n')
      .filter((line) => /^[+-](?![+-]{2} ).*\w/.test(line))
      .map((line) => `${path} ${line}`);

  function edit(who: string, runId?: string) {
    const path = dice.pick([...NAMES, ...NAMES, 'new']);
    const name = `${who}${++edits}`;
    if (runId) authors.set(name, runId);
    if (!box.exists(path)) return void box.write({ [path]: block(name) });
    const how = dice.pick([
      'add',
      'add',
      'add',
      'change',
      'change',
      'drop',
      path === 'new' ? 'delete' : 'add',
    ]);
    if (how === 'delete') return rmSync(box.path(path));
    const blocks = box.read(path).split(/(?<=\}\n\n)/);
    const at = dice.pick([...blocks.keys()]);
    if (how === 'change') blocks[at] = blocks[at]!.replace(/return \w+/, `return ${name}`);
    else blocks.splice(at, how === 'drop' ? 1 : 0, ...(how === 'add' ? [block(name)] : []));
    box.write({ [path]: blocks.join('') });
  }

  async function run(isApproved: boolean) {
    await playRun(workspace, (runId) => {
      for (let count = dice.pick([1, 2, 3]); count > 0; count--) edit('run', runId);
    });
    if (!isApproved) return team.answer(team.mate, 'request_changes');
    await team.approve();
    box.git('add', '-A');
    for (const path of [...NAMES, 'new']) for (const line of linesOf(path, 'HEAD')) shown.add(line);
  }

  function rebase() {
    box.commitAll('Work');
    team.onMain(() => edit('main'));
    try {
      box.git('rebase', '-q', 'main');
    } catch {
      box.git('rebase', '--abort');
    }
  }

  async function blame(from: Workspace, where: string) {
    for (const path of [...NAMES, 'new'].filter((name) => box.exists(name))) {
      const { lines } = await blameFile(from, path);
      for (const { text, runId, approvedBy } of lines.filter(({ text }) => /\w/.test(text))) {
        const [word] = /(run|person|main)\d+/.exec(text) ?? [];
        const author = authors.get(word ?? '') ?? null;
        const name = `"${text}" in ${path} of seed ${seed}, after edit ${edits}, ${where}`;
        tally.lines += 1;
        tally.written += Number(!!author);
        if (runId !== author) (runId ? tally.framed : tally.missed).push(name);
        if (approvedBy.length > 0 !== shown.has(`${path} +${text}`)) tally.misapproved.push(name);
      }
    }
  }

  async function check(isLast: boolean) {
    await blame(workspace, 'before the commit');
    box.commitAll('Work');
    // Midway, no run has been told of its commits yet.
    if (isLast) await linkCommits(workspace).then(() => syncNow(workspace));
    await blame(elsewhere, 'for a teammate');
    const { files, base } = await verifyBranch(workspace, 'main');
    for (const { change, state } of files) {
      const lines = linesOf(change.path, base, 'HEAD');
      // A line that git only sees as moved is no new line.
      const moved = (line: string) =>
        lines.includes(line.replace(/ [+-]/, (sign) => (sign === ' +' ? ' -' : ' +')));
      const wasShown = lines.every((line) => shown.has(line) || moved(line));
      const name = `${change.path} of seed ${seed}, after edit ${edits}`;
      tally.files += 1;
      tally.shown += Number(wasShown);
      if (state === 'approved' && !wasShown) tally.holes.push(name);
      if (state !== 'approved' && wasShown) tally.refused.push(name);
    }
  }

  for (let move = 0; move < moves; move++) {
    const next = dice.pick(MOVES);
    if (next === 'approved run' || next === 'refused run') await run(next === 'approved run');
    else if (next === 'person') edit('person');
    else if (next === 'commit') box.commitAll('Work');
    else if (next === 'squash')
      box.git('reset', '-q', '--soft', box.git('merge-base', 'main', 'HEAD').trim());
    else rebase();
    if (move === moves >> 1 || move === moves - 1) await check(move === moves - 1);
  }
  workspace.close();
  elsewhere.close();
}
