// The runner's own cost per stage, beside LangGraph JS with its SQLite checkpointer.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { ensureInstalled } from '../scripts/prerequisites.mjs';
import { CLI, Sandbox } from '../test/support/sandbox';
import { QUICK, ratioRow, sideBySide, timeProcess, type Row } from './support/measure';

const STAGES = 100;
const COMMAND = 'echo done';

export default async function stages(): Promise<Row[]> {
  const peers = resolve('bench/peers');
  ensureInstalled(peers);
  // LangGraph's SQLite is installed unbuilt. Where it has to compile, that takes minutes, once.
  if (!existsSync(join(peers, 'node_modules/better-sqlite3/build/Release/better_sqlite3.node')))
    execFileSync('npm', ['rebuild', 'better-sqlite3', '--ignore-scripts=false'], { cwd: peers });

  const profile = (count: number) =>
    stringify({
      stages: Array.from({ length: count }, (_, n) => ({ name: `s${n}`, run: COMMAND })),
    });
  const box = new Sandbox({
    '.waypost/agents/1.yaml': profile(1),
    [`.waypost/agents/${STAGES + 1}.yaml`]: profile(STAGES + 1),
    [`.waypost/agents/${STAGES}.yaml`]: profile(STAGES),
  });
  const time = (...args: string[]) =>
    timeProcess(process.execPath, args, { cwd: box.root, env: box.env });
  const waypost = (count: number) => time(CLI, 'run', `${count}`, 'task', '--no-checkpoint');
  const langGraph = (count: number) =>
    time(join(peers, 'langgraph-stages.js'), join(box.base, 'graph.db'), `${count}`, COMMAND);
  // LangGraph takes far longer to load, which would hide a slower stage. A run of one takes that out.
  const perStage = (run: (count: number) => number) => () => (run(STAGES + 1) - run(1)) / STAGES;

  const rounds = QUICK ? 3 : 11;
  const marginal = await sideBySide(perStage(waypost), perStage(langGraph), rounds);
  const whole = await sideBySide(
    () => waypost(STAGES),
    () => langGraph(STAGES),
    rounds,
  );
  return [
    ratioRow(
      `Each of ${STAGES} trivial stages, snapshots off, start-up left out`,
      marginal,
      'LangGraph JS',
      1,
    ),
    ratioRow(`A run of ${STAGES} trivial stages, as a whole process`, whole, 'LangGraph JS', 1),
  ];
}
