// `verify` of 200 files beside a long history and a short one, and how often it refuses what was shown.
import { personAccess } from '@/lib/server/features/accounts/access';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { closeDatabase } from '@/lib/server/store/db';
import { playBranch, type Tally } from '../test/merge/histories';
import { mergeTeam, numbered } from '../test/merge/team';
import { startTeamServer } from '../test/promise/team';
import { changed, event, runStarted } from '../test/support/events';
import { CLI } from '../test/support/sandbox';
import { QUICK, ratioRow, sideBySide, timeProcess, type Row } from './support/measure';

const [FEW, MANY] = [100, QUICK ? 500 : 10_000];
const BRANCHES = QUICK ? 4 : 100;
const PATHS = Array.from({ length: 200 }, (_, n) => `src/part${n % 20}/file${n}.ts`);

/** Earlier runs changed the same files and were approved, so each path has a history to look through. */
async function branchAfter(runs: number): Promise<() => number> {
  const team = await mergeTeam(
    Object.fromEntries(PATHS.map((path) => [path, numbered(path, 100)])),
  );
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
  return () => timeProcess(process.execPath, [CLI, 'verify', '--strict'], options);
}

export default async function verify(): Promise<Row[]> {
  const servers = [await startTeamServer()];
  try {
    const few = await branchAfter(FEW);
    await closeDatabase();
    servers.push(await startTeamServer());
    const many = await branchAfter(MANY);
    const work = `\`verify\` of ${PATHS.length} files with ${MANY.toLocaleString('en-US')} runs`;
    const speed = ratioRow(work, await sideBySide(many, few), `${FEW} runs`, 1.5);

    const tally: Tally = { files: 0, shown: 0, holes: [], refused: [] };
    for (let seed = 1; seed <= BRANCHES; seed++) await playBranch(seed, tally);
    const { files, shown, holes, refused } = tally;
    return [
      speed,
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
    ];
  } finally {
    await closeDatabase();
    for (const server of servers) await server.stop();
  }
}
