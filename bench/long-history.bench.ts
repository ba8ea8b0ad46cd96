// What an agent and its person wait for, after a year of turns and in a new workspace.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { ownRuns } from '@/lib/local/worker/due';
import { CLI } from '../test/support/sandbox';
import { LATEST, seedHistory } from './support/long-history';
import { median, ms, QUICK, ratioRow, timeProcess, type Row } from './support/measure';
import { commitQuietly } from './support/repository';
import { nameOf, Tree } from './support/tree';

const TURNS = QUICK ? 1000 : 20_000;
const TURNS_PER_CONVERSATION = 10;
const ROUNDS = QUICK ? 2 : 15;
const AT_MOST = 1.3;
const GUARDS = [{ name: 'force-push', command: ['git push --force*'] }];

class Subject extends Tree {
  readonly times = new Map<string, number[]>();
  private calls = 0;

  constructor() {
    super(200);
    const settings = { conversations: { keepWords: true }, guards: GUARDS };
    commitQuietly(this.write({ 'waypost.config.json': JSON.stringify(settings) }));
  }

  private time(args: string[], input?: string): number {
    return timeProcess(process.execPath, [CLI, ...args], { cwd: this.root, env: this.env, input });
  }

  private hook(event: string, fields: object = {}, args = ['hook', 'claude']): number {
    const payload = { session_id: LATEST, cwd: this.root, hook_event_name: event, ...fields };
    return this.time(args, JSON.stringify(payload));
  }

  private tool(event: string, tool_name: string, tool_input: object, args?: string[]): number {
    return this.hook(event, { tool_name, tool_input, tool_use_id: `c${this.calls++}` }, args);
  }

  /** Another agent is at work in the folder, so that each prompt looks for collisions. */
  async begin(): Promise<void> {
    const { id } = await this.json(['task', 'add', 'Fix the cart']);
    await this.ok(['--by', 'claude', 'task', 'claim', id]);
    this.hook('UserPromptSubmit', { session_id: 'other', prompt: 'Tidy up' });
    this.edit(1).hook('Stop', { session_id: 'other' });
  }

  /** The steps of one turn, in their order. */
  steps(): Record<string, () => number> {
    const file = { file_path: this.path(nameOf(0)) };
    return {
      'Hook at a new session': () =>
        this.hook('SessionStart', { session_id: `s${this.calls++}`, source: 'startup' }),
      'Hook at a resumed session': () => this.hook('SessionStart', { source: 'resume' }),
      'Hook at a prompt': () => this.hook('UserPromptSubmit', { prompt: `Go on ${this.calls++}` }),
      'Guard’s hook': () =>
        this.tool('PreToolUse', 'Bash', { command: 'git status' }, ['hook', 'guard', 'claude']),
      'Hook after a read': () => this.tool('PostToolUse', 'Read', file),
      'Hook after an edit': () => this.edit(1).tool('PostToolUse', 'Edit', file),
      '`note`': () => this.time(['--by', 'claude', 'note', '--done', 'A part', '--next', 'More']),
      '`brief`': () => this.time(['--by', 'claude', 'brief']),
      'Hook before a compaction': () => this.hook('PreCompact', { trigger: 'auto' }),
      'Hook at the end of a turn': () =>
        this.edit(1).hook('Stop', { last_assistant_message: 'Done.' }),
      '`checkpoint list`': () => this.time(['checkpoint', 'list']),
      '`status`': () => this.time(['status']),
      '`runs list`': () => this.time(['runs', 'list']),
    };
  }

  /** Checks that the hooks did their work, and returns the time of an idle worker's look. */
  finish(turns: number): number {
    const log = join(this.home, 'hooks.log');
    if (fs.existsSync(log)) throw new Error(`A hook failed: ${fs.readFileSync(log, 'utf8')}`);
    const workspace = openWorkspace({ dir: this.root, env: this.env });
    const run = workspace.journal.latest('run', { where: { conversation: LATEST } });
    if (run?.turnCount !== turns) throw new Error(`It has ${run?.turnCount} turns, not ${turns}.`);
    const looks = Array.from({ length: 21 }, () => {
      const start = performance.now();
      ownRuns(workspace);
      return performance.now() - start;
    });
    workspace.close();
    return median(looks);
  }
}

export default async function (): Promise<Row[]> {
  const count = TURNS.toLocaleString('en-US');
  const fresh = { subject: new Subject(), turns: 0 };
  const old = [TURNS_PER_CONVERSATION, TURNS].map((turns) => ({
    subject: new Subject(),
    turns,
    label: `${count} turns in ${turns === TURNS ? 'one conversation' : `conversations of ${turns}`}`,
  }));
  for (const { subject, turns } of old) await seedHistory(subject, TURNS / turns, turns);
  const subjects = [fresh, ...old].map(({ subject }) => subject);
  for (const subject of subjects) await subject.begin();

  const works = Object.keys(fresh.subject.steps());
  for (let round = 0; round <= ROUNDS; round++) {
    for (const work of works) {
      for (const subject of subjects) {
        const time = subject.steps()[work]();
        // The first round warms the caches, and packs the refs that were written in bulk.
        subject.times.set(work, round === 0 ? [] : [...subject.times.get(work)!, time]);
      }
    }
  }

  const look = fresh.subject.finish(ROUNDS + 1);
  return old.flatMap(({ subject, turns, label }) => [
    ...works.map((work) => {
      const [ours, theirs] = [subject, fresh.subject].map(({ times }) => median(times.get(work)!));
      return ratioRow(`${work}, ${label}`, { ours, theirs }, 'a new workspace', AT_MOST);
    }),
    {
      work: `An idle worker’s look, once a second, ${label}`,
      measured: ms(subject.finish(turns + ROUNDS + 1)),
      beside: `a new workspace: ${ms(look)}`,
      result: '',
    },
  ]);
}
