// `verify` and `blame` beside a long history, and how often each is wrong.
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { personAccess } from '@/lib/server/features/accounts/access';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { closeDatabase } from '@/lib/server/store/db';
import { newTally, playBranch, playRun } from '../test/merge/histories';
import { mergeTeam, numbered } from '../test/merge/team';
import { startTeamServer } from '../test/promise/team';
import { changed, event, runStarted } from '../test/support/events';
import { CLI } from '../test/support/sandbox';
import { ms, QUICK, ratioRow, sideBySide, timeProcess, type Row } from './support/measure';

const [FEW, MANY] = [100, QUICK ? 500 : 10_000];
const BRANCHES = QUICK ? 4 : 100;
const BLAMED = 'long.ts';
const WRITERS = QUICK ? 10 : 50;
const PATHS = Array.from({ length: 200 }, (_, n) => `src/part${n % 20}/file${n}.ts`);

/** Earlier runs changed the same files and were approved, so each path has a history to look through. */
async function branchAfter(runs: number) {
  const team = await mergeTeam({
    ...Object.fromEntries(PATHS.map((path) => [path, numbered(path, 100)])),
    [BLAMED]: numbered('const first =', 2000),
  });
  const { project, box } = team;
  await team.setRule({ required: 1 });
  const reviewer = (await personAccess(team.mate, project.slug))!;
  for (let index = 1; index < runs; index++) {
    const started = runStarted({ kind: 'session' });
    const saved = changed(
      started.stream,
      [0, 1, 2, 3].map((n) => PATHS[(index * 4 + n) % PATHS.length]!),
    );
    const asked = event('approval.requested', started.stream, {
      kind: 'request',
      checkpointId: saved.id,
    });
    await receiveEvents({ project, origin: { via: 'token' } }, [started, saved, asked]);
    await runDecision(reviewer, {
      type: 'approval.decide',
      approvalId: asked.id,
      choice: 'approve',
    });
  }
  await team.work('for file in src/*/*; do echo changed >> "$file"; done');
  await team.answer(team.mate);
  const { code, report } = await team.verify(['--strict']);
  if (code !== 0 || report.files.length !== PATHS.length)
    throw new Error('The branch did not pass.');
  const options = { cwd: box.root, env: { ...box.env, WAYPOST_HOME: `${box.base}/ci` } };
  return { team, time: () => timeProcess(process.execPath, [CLI, 'verify', '--strict'], options) };
}

/** Approved runs write half of a file, each with a commit. Then a teammate clones it, and asks. */
async function blameRows(team: Awaited<ReturnType<typeof mergeTeam>>): Promise<Row[]> {
  const { box } = team;
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  for (let run = 0; run < WRITERS; run++) {
    await playRun(workspace, () => {
      const lines = box.read(BLAMED).split(/(?<=\n)/);
      const count = 1000 / WRITERS;
      lines.splice(run * count * 2, count, numbered(`const run${run} =`, count));
      box.write({ [BLAMED]: lines.join('') });
    });
    await team.answer(team.mate);
    box.commitAll(`Run ${run}`);
  }
  workspace.close();
  await box.ok(['sync']);
  const cwd = `${box.base}/clone`;
  box.git('clone', '-q', box.root, cwd);
  const env = { ...box.env, WAYPOST_HOME: `${cwd}-home` };
  const blame = () => timeProcess(process.execPath, [CLI, 'blame', BLAMED], { cwd, env });
  const first = blame();
  const { lines } = await box.json(['-w', cwd, 'blame', BLAMED], { env });
  const found = lines.filter((line: any) => line.runId && line.approvedBy.length > 0).length;
  if (found !== 1000) throw new Error(`Blame found ${found} of the runs' 1,000 lines.`);
  const rival = () =>
    timeProcess('git', ['blame', BLAMED], { cwd, env }) +
    timeProcess(process.execPath, ['-e', '0'], { env: {} });
  const work = `\`blame\` of 2,000 lines, by ${WRITERS} of ${MANY.toLocaleString('en-US')} runs`;
  return [
    ratioRow(work, await sideBySide(blame, rival), '`git blame` and `node -e 0`', 3),
    { work: 'The first time that anyone asks', measured: ms(first), result: ms(first) },
  ];
}

export default async function verify(): Promise<Row[]> {
  const servers = [await startTeamServer()];
  try {
    const few = await branchAfter(FEW);
    await closeDatabase();
    servers.push(await startTeamServer());
    const many = await branchAfter(MANY);
    const work = `\`verify\` of ${PATHS.length} files with ${MANY.toLocaleString('en-US')} runs`;
    const speed = ratioRow(work, await sideBySide(many.time, few.time), `${FEW} runs`, 1.5);
    const blaming = await blameRows(many.team);

    const tally = newTally();
    for (let seed = 1; seed <= BRANCHES; seed++) await playBranch(seed, tally);
    const { files, shown, holes, refused, lines, written, framed, missed } = tally;
    return [
      speed,
      ...blaming,
      {
        work: `Files passed with a line that no reviewer was shown, in ${BRANCHES} branches`,
        measured: `${holes.length} of ${files - shown} ${holes.join('; ')}`.trim(),
        result: `${holes.length}`,
        target: '0',
        met: holes.length === 0,
      },
      {
        work: 'Files refused though every line was shown',
        measured: `${refused.length} of ${shown}`,
        result: `${((100 * refused.length) / shown).toFixed(1)}%`,
      },
      {
        work: 'Distinct lines credited to a run that did not write them',
        measured: `${framed.length} of ${lines} ${framed.join('; ')}`.trim(),
        result: `${framed.length}`,
        target: '0',
        met: framed.length === 0,
      },
      {
        work: 'Distinct lines of runs whose run was found',
        measured: `${written - missed.length} of ${written}`,
        result: `${(100 - (100 * missed.length) / written).toFixed(1)}%`,
        target: 'at least 99%',
        met: missed.length <= written / 100,
      },
    ];
  } finally {
    await closeDatabase();
    for (const server of servers) await server.stop();
  }
}
