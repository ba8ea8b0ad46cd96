// A linked workspace that is worked by the built CLI alone, and the checks that all stories share.
import assert from 'node:assert';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { readSnapshotFile } from '@/lib/local/snapshots/read';
import type { Journal } from '@/lib/local/store/journal/journal';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { seeded } from '../../support/random';
import { Sandbox, type CliOptions } from '../../support/sandbox';
import type { TestServer } from '../../support/server';
import { addProject, signIn } from '../../support/team-server';
import type { Tally } from '../tally';

export type Scene = Awaited<ReturnType<typeof setScene>>;
/** `size` is about how many faults it makes, and 1 is one of each kind. It throws at the first broken promise. */
export type Story = (scene: Scene, size: number) => Promise<void>;

export async function setScene(server: TestServer, tally: Tally, seed: number, mostKills: number) {
  const remote = await addProject(server);
  let reviewer: Awaited<ReturnType<typeof signIn>> | undefined;
  async function events() {
    const all: any[] = [];
    for (let page = { cursor: 0, more: true } as any; page.more; all.push(...page.events))
      page = await (await remote.get(`/changes?logs=true&after=${page.cursor}`)).json();
    return all;
  }
  async function approve(approvalId: string) {
    reviewer ??= await signIn(server, remote.project);
    const verdict = await reviewer.decide({
      type: 'approval.decide',
      approvalId,
      choice: 'approve',
    });
    assert(verdict.ok, verdict.message);
  }
  return { server, remote, tally, random: seeded(seed), mostKills, events, approve };
}

/** A profile `p`, whose stages note each try outside the workspace and leave a file inside it. */
export function profileOf(names: string[], asks: (name: string) => boolean = () => false) {
  const stages = names.map((name) => ({
    name,
    run: `echo ${name} $WAYPOST_ATTEMPT >> "$HOME/marks"; echo ${name} > ${name}.txt`,
    artifacts: [`${name}.txt`],
    approval: asks(name),
  }));
  return { '.waypost/agents/p.yaml': stringify({ stages }) };
}

/** The environment in which a process dies at one of its first steps. The first of a kind surely does. */
export function doomed({ random, tally, mostKills }: Scene, kind: string, steps: number) {
  const kills = tally.struck[kind] ?? 0;
  // Some are spared, since a long history can take more than `steps` to get anywhere.
  if (kills >= mostKills || (kills > 0 && random.oneIn(4))) return {};
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/faults/kill-at.cjs'))}`,
    KILL_AT_STEP: String(1 + random.below(kills > 0 ? steps : steps / 4)),
  };
}

export class Laptop extends Sandbox {
  constructor(
    readonly scene: Scene,
    files: Record<string, string> = {},
  ) {
    super({ 'README.md': 'A shop\n', ...files });
    const { url, project, token } = scene.remote;
    Object.assign(this.env, {
      WAYPOST_URL: url,
      WAYPOST_PROJECT: project,
      WAYPOST_TOKEN: token,
      WAYPOST_SHARE_FILES: '1',
      WAYPOST_BACKGROUND_SYNC: '0',
      // Laptops with the same files then have the same commit, as clones do.
      GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z',
      GIT_COMMITTER_DATE: '2026-01-01T00:00:00Z',
    });
    this.commitAll();
  }

  /** Closed again at once, so that it is the next command that meets what a killed one left. */
  async inspect<T>(look: (journal: Journal, workspace: Workspace) => T | Promise<T>) {
    const workspace = openWorkspace({ dir: this.root, env: this.env });
    try {
      return await look(workspace.journal, workspace);
    } finally {
      workspace.close();
    }
  }

  marks() {
    const path = join(this.base, 'home/marks');
    return fs.existsSync(path) ? fs.readFileSync(path, 'utf8').trim().split('\n') : [];
  }

  savedText(snapshotId: string, path: string) {
    return this.inspect(async (_, workspace) =>
      (await readSnapshotFile(workspace, snapshotId, path))?.toString(),
    );
  }

  /** Counts a fault if the kill came before the command's end. Returns whether it did. */
  async runDoomed(kind: string, steps: number, args: string[], options?: CliOptions) {
    const env = doomed(this.scene, kind, steps);
    const { code, signal, output } = await this.run(args, { ...options, env });
    if (signal) this.scene.tally.count(kind);
    else assert(code === 0 || code === 3, `waypost ${args[0]} exited with ${code}:\n${output}`);
    return signal !== null;
  }

  /** Syncs, and holds the server to the journal. */
  async expectAllSent() {
    await this.ok(['sync']);
    const stored = await this.scene.events();
    const ids = new Set(stored.map(({ id }) => id));
    assert.equal(ids.size, stored.length, 'An event is stored twice.');
    await this.inspect((journal) => {
      const lost = journal.events().filter(({ id }) => !ids.has(id));
      assert.deepEqual(lost, [], 'The server lacks events.');
      assert.deepEqual(journal.outbox.unsent(), { events: 0, uploads: 0 });
    });
  }

  /** Every stage ended well once, was not tried after that, and has its file in a snapshot. */
  async expectEachStageOnce(runId: string, names: string[]) {
    const [attempts, checkpoints, artifacts] = await this.inspect((journal) => {
      assert.equal(journal.get('run', runId)?.status, 'completed');
      const of = { stream: runId };
      const list = journal.list.bind(journal);
      return [list('attempt', of), list('checkpoint', of), list('artifact', of)] as const;
    });
    const marks = this.marks();
    assert.equal(new Set(marks).size, marks.length, 'One try ran twice.');
    for (const name of names) {
      const tries = attempts.filter(({ stage }) => stage === name);
      const good = tries.filter(({ status }) => status === 'completed');
      assert.deepEqual(good, tries.slice(-1), `${name} did not end well exactly once.`);
      const ran = marks.filter((mark) => mark.startsWith(`${name} `));
      assert(ran.includes(`${name} ${tries.length}`) && ran.length <= tries.length, `${ran}`);
      const isOwn = ({ attemptId }: { attemptId?: string }) => attemptId === good[0].id;
      assert.equal(artifacts.filter(isOwn).length, 1, `${name} has not exactly one artifact.`);
      const { id } = checkpoints.find(isOwn)?.snapshot ?? assert.fail(`${name} has no snapshot.`);
      assert.equal(await this.savedText(id, `${name}.txt`), `${name}\n`);
    }
  }
}
