// Two clones of one repository, the built CLI and the built server.
import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useServer } from '../promise/team';
import { AgentSandbox } from '../agents/support/agent-sandbox';
import { connectMcp } from '../agents/support/mcp-client';
import { killAtRename, stateOf } from '../snapshots/support';
import { releasedCli } from '../support/released-cli';
import { waitFor } from '../support/sandbox';
import { newProject, type TestProject } from '../support/team';

const server = useServer();

/** Twelve lines, of which some are replaced. */
const text = (name: string, edits: Record<number, string> = {}) =>
  Array.from({ length: 12 }, (_, n) => `${edits[n] ?? `line ${n} of ${name}`}\n`).join('');
const withKey = (letter: string) => `const token = "ghp_${`${letter}1Bc2De3F`.repeat(4)}";\n`;
const FILES = { 'app.js': text('app'), 'util.js': text('util'), 'old.js': text('old') };

class Clone extends AgentSandbox {
  constructor(project: TestProject, name: string, files: Record<string, string> = {}) {
    super(files);
    this.git('config', '--global', 'user.name', name);
    Object.assign(this.env, {
      WAYPOST_URL: server.url,
      WAYPOST_PROJECT: project.slug,
      WAYPOST_TOKEN: project.token,
      WAYPOST_SHARE_FILES: '1',
      WAYPOST_BACKGROUND_SYNC: '0',
    });
  }

  files() {
    const all = Object.entries(stateOf(this.root));
    return Object.fromEntries(all.filter(([path]) => !/^\.(git|waypost)\//.test(path)));
  }

  /** Writes a handoff, sends it, and returns its id, path and snapshot. */
  async handOff() {
    await this.ok(['handoff', 'write', 'limits', '--goal', 'Limit requests']);
    await this.ok(['sync']);
    const { id, path, checkpointId } = this.records('handoff').at(-1)!;
    const { snapshot } = this.records('checkpoint').find((one) => one.id === checkpointId)!;
    return { id, path: path!, snapshot: snapshot!.id.slice(0, 8) };
  }

  async arrived() {
    return ((await this.json(['brief'])).arrived ?? []).join('\n');
  }
}

async function twoClones(files: Record<string, string> = FILES) {
  const project = await newProject(server.url);
  const [first, second] = [new Clone(project, 'First', files), new Clone(project, 'Second')];
  const origin = join(first.base, 'origin.git');
  first.commitAll().git('clone', '-q', '--bare', '.', origin);
  first.git('remote', 'add', 'origin', origin);
  first.git('fetch', '-q');
  second.git('clone', '-q', origin, '.');
  return { project, first, second };
}

describe.concurrent('carrying on from another clone', { timeout: 300_000 }, () => {
  test('a killed conversation comes with one command to a clone that is three commits ahead', async () => {
    const { first, second } = await twoClones();
    await first.hook('claude', 'UserPromptSubmit');
    first.write({ 'app.js': text('app', { 1: 'committed by the agent' }) }).commitAll('Agent');
    await first.hook('claude', 'Stop');
    await first.hook('claude', 'UserPromptSubmit');
    first.write({ 'util.js': text('util', { 2: 'not committed' }), 'bin/new.sh': 'new\n' });
    fs.chmodSync(first.path('bin/new.sh'), 0o755);
    fs.rmSync(first.path('old.js'));
    const called = (tool_name: string, tool_input: object) =>
      first.hook('claude', 'PostToolUse', { tool_name, tool_input, tool_response: {} });
    await called('Bash', { command: './edit' });
    // The client dies after this call, so no hook ends the turn or the conversation.
    await called('Write', { file_path: first.path('util.js') });
    await first.ok(['sync']);
    const id = first.records('run')[0]!.id.slice(0, 8);

    second.write({ 'app.js': text('app', { 10: 'newer' }) }).commitAll('One');
    second.git('mv', 'util.js', 'helpers.js');
    second.commitAll('Two').write({ 'docs.md': 'Three\n' }).commitAll('Three');
    second.write({ 'scratch.txt': 'mine\n' });
    const [before, dotGit] = [second.files(), stateOf(second.path('.git'))];

    const offered = await second.ok(['resume', id, '--take-over']);
    expect(offered.stderr).toMatch(/would change 4 files[^]*No files came[^]*--take-over -y/);
    expect(offered.stdout).toContain('were not brought');
    expect(second.files()).toEqual(before);
    expect(second.records('run')[0]!.epoch).toBe(1);

    const taken = await second.ok(['resume', id, '--take-over', '-y']);
    expect(taken.stdout).toContain('4 files arrived');
    const after = second.files();
    const { 'old.js': _, ...kept } = before;
    expect(after).toEqual({
      ...kept,
      'app.js': `644 ${text('app', { 1: 'committed by the agent', 10: 'newer' })}`,
      'helpers.js': `644 ${text('util', { 2: 'not committed' })}`,
      'bin/': '755',
      'bin/new.sh': '755 new\n',
    });
    expect(stateOf(second.path('.git'))).toEqual(dotGit);
    expect(second.records('run')).toMatchObject([{ epoch: 2, status: 'running' }]);
    const started = await second.hook('claude', 'SessionStart', { session_id: 'next' });
    expect(started.hookSpecificOutput.additionalContext).toMatch(/arrived.*helpers\.js/);

    expect((await second.ok(['resume', id, '--take-over', '-y'])).stderr).toContain(
      'No files came',
    );
    expect(second.files()).toEqual(after);
    await second.ok(['checkpoint', 'undo', '-y']);
    expect(second.files()).toEqual(before);
    expect(await second.arrived()).toBe('');
    await second.ok(['resume', id, '--take-over', '-y']);
    expect(second.files()).toEqual(after);

    // The turn is still open on the first clone, whose handoff must have files all the same.
    await first.run(['sync']);
    expect((await first.handOff()).snapshot).toHaveLength(8);

    // And back again, to a clone that has the earlier state of the very same lines.
    second.write({ 'bin/new.sh': 'newer\n' });
    await second.ok(['checkpoint', 'save', 'Went on']);
    await second.ok(['sync']);
    first.git('fetch', '-q', second.root, 'main');
    await first.ok(['resume', id, '--take-over', '-y']);
    expect(first.read('bin/new.sh')).toBe('newer\n');
  });

  test('a pick-up marks and names a conflict once, and brings the handoff from an ignored folder', async () => {
    const { first, second } = await twoClones({ ...FILES, '.gitignore': '*.md\n' });
    first.write({ 'app.js': text('app', { 5: 'theirs' }), 'added.js': 'added\n' });
    const { id, path, snapshot } = await first.handOff();
    second.write({ 'app.js': text('app', { 5: 'mine' }) }).commitAll('Mine');
    const before = second.files();
    const pickUp = (...flags: string[]) => second.run(['handoff', 'pick-up', id, ...flags]);

    expect(await pickUp()).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/No files came/),
    });
    expect((await pickUp('-y', '--no-files')).code).toBe(0);
    expect(second.files()).toEqual(before);

    const marked = `<<<<<<< here\nmine\n=======\ntheirs\n>>>>>>> First (${snapshot})`;
    for (let times = 0; times < 2; times++) {
      const { code, stdout } = await pickUp('-y');
      expect(stdout).toMatch(/Conflicts to resolve:\n {2}app\.js/);
      expect([code, stdout.includes('✔')]).toEqual([1, false]);
      expect(second.read('app.js')).toBe(text('app', { 5: marked }));
    }
    expect([second.read(path), second.read('added.js')]).toEqual([first.read(path), 'added\n']);
    expect(await second.arrived()).toContain('Conflict in app.js');

    second.write({ 'app.js': text('app', { 5: 'both' }) });
    expect((await pickUp('-y')).code).toBe(0);
    expect(second.read('app.js')).toBe(text('app', { 5: 'both' }));
    expect(await second.arrived()).not.toContain('Conflict');
    await second.ok(['checkpoint', 'undo', '-y']);
    expect(second.files()).toEqual(before);
  });

  test("the page's restore command fetches and merges, and a later checkpoint adds only what is new", async () => {
    const { first, second } = await twoClones();
    const save = async (line: string) => {
      await first.turn({ 'app.js': text('app', { 1: line }), 'new.js': `${line}\n` });
      await first.ok(['sync']);
      return first.records('checkpoint').at(-1)!.snapshot!.id.slice(0, 8);
    };
    const [early, late] = [await save('early'), await save('late')];
    const crlf = (line: string) => text('app', { 1: line, 9: 'newer' }).replaceAll('\n', '\r\n');
    second.write({ 'app.js': crlf('line 1 of app') }).commitAll('Newer');
    const own = (await second.json(['checkpoint', 'save', 'Mine'])).id;

    expect((await second.ok(['checkpoint', 'restore', early, '--dry-run'])).stdout).toMatch(
      /2 files/,
    );
    expect((await second.run(['checkpoint', 'restore', early])).output).toContain('--yes');
    const last = await second.json(['checkpoint', 'restore', 'last', '--dry-run']);
    expect(last).toMatchObject({ target: { id: own }, changes: [] });
    await second.ok(['checkpoint', 'restore', `${late}^`, '-y', '--', 'new.js']);
    expect([second.read('new.js'), second.read('app.js')]).toEqual([
      'early\n',
      crlf('line 1 of app'),
    ]);
    await second.ok(['checkpoint', 'restore', early, '-y']);
    expect(second.read('app.js')).toBe(crlf('early'));
    await second.ok(['checkpoint', 'restore', late, '-y']);
    expect([second.read('new.js'), second.read('app.js')]).toEqual(['late\n', crlf('late')]);

    // One file back, then all, and forward again.
    const both = () => [second.read('new.js'), second.read('app.js')];
    await second.ok(['checkpoint', 'restore', `${late}^`, '-y', '--', 'app.js']);
    expect(both()).toEqual(['late\n', crlf('early')]);
    await second.ok(['checkpoint', 'undo', '-y']);
    await second.ok(['checkpoint', 'restore', early, '-y']);
    expect(both()).toEqual(['early\n', crlf('early')]);
    await second.ok(['checkpoint', 'restore', late, '-y']);
    expect(both()).toEqual(['late\n', crlf('late')]);
    await second.ok(['checkpoint', 'prune']);
    second.git(
      '--git-dir',
      second.inspect(({ dataDir }) => join(dataDir, 'snapshots')),
      'fsck',
    );
  });

  test('a missing base stops a take-over until it is fetched, and a masked copy is never written', async () => {
    const keys = { 'key.js': withKey('a'), 'fixture.js': withKey('z') };
    const { first, second } = await twoClones({ ...FILES, ...keys });
    first.write({ 'base.js': 'base\n' }).commitAll('Base').git('push', '-q', 'origin', 'main');
    await first.turn({ 'key.js': withKey('b'), 'fresh.js': withKey('c'), 'plain.js': 'plain\n' });
    await first.ok(['sync']);
    const takeOver = () => second.run(['resume', first.records('run')[0]!.id, '--take-over', '-y']);
    const before = second.files();

    const stopped = await takeOver();
    expect(stopped.stderr).toMatch(
      /No files came\. This clone lacks commit \w+ on main.*git fetch/,
    );
    expect([stopped.code, second.files(), second.records('run')[0]!.epoch]).toEqual([1, before, 1]);

    second.git('fetch', '-q');
    const { code, stderr } = await takeOver();
    expect(stderr).toMatch(
      /Not brought.*\n {2}fresh\.js.*\n {2}key\.js.*\nNot compared.*\n {2}fixture/,
    );
    expect(stderr).toMatch(/this branch does not have.*git merge/);
    expect([code, stderr.includes('✔')]).toEqual([1, false]);
    expect(second.files()).toEqual({ ...before, 'plain.js': '644 plain\n' });
    expect(await second.arrived()).toContain('Did not arrive: key.js');
  });

  test('work comes again after a reset, and comes back with only what the other changed', async () => {
    const { first, second } = await twoClones();
    first.write({ 'app.js': `${text('app')}first\n`, 'new.js': 'new\n', 'util.js': 'first\n' });
    const { id } = await first.handOff();
    second.write({ 'app.js': `${text('app')}second\n` });
    expect((await second.run(['handoff', 'pick-up', id, '-y'])).code).toBe(1);
    second.git('checkout', '--', 'app.js');
    await second.ok(['handoff', 'pick-up', id, '-y']);
    expect(second.read('app.js')).toBe(`${text('app')}first\n`);

    second.write({ 'app.js': `${text('app')}first\nsecond\n` });
    fs.rmSync(second.path('new.js'));
    await first.ok(['handoff', 'pick-up', (await second.handOff()).id, '-y']);
    expect(first.files()).toEqual(second.files());

    for (const [round, [from, to]] of [
      [first, second] as const,
      [second, first] as const,
    ].entries()) {
      from.commitAll('So far');
      from.write({ 'app.js': `${text('app')}first\nround ${round}\n` });
      await to.ok(['handoff', 'pick-up', (await from.handOff()).id, '-y']);
      expect(to.files()).toEqual(from.files());
    }
  });

  test('a file stays when its new name is withheld, and undo names what it can do here', async () => {
    const { first, second } = await twoClones();
    await first.hook('claude', 'UserPromptSubmit');
    first.git('mv', 'old.js', 'renamed.js');
    first.write({ 'renamed.js': text('old') + withKey('A'), 'new.js': 'new\n' });
    await first.hook('claude', 'PreToolUse', { tool_name: 'Bash', tool_input: { command: 'x' } });
    await first.ok(['sync']);
    const { id } = first.records('run')[0]!;
    const taken = await second.run(['resume', id, '--take-over', '-y']);
    expect(taken).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Turn 1 (had not ended|was cut short)/),
    });
    expect([second.read('old.js'), second.exists('renamed.js')]).toEqual([text('old'), false]);

    const { stderr } = await second.run(['run', '--restore', id, '-y']);
    const [, start] = /began on another clone[^]*checkpoint restore (\w+)/.exec(stderr)!;
    await second.ok(['checkpoint', 'restore', start!, '-y']);
    expect(second.exists('new.js')).toBe(false);

    first.write({ 'late.js': 'late\n' });
    await first.hook('claude', 'Stop');
    await first.run(['sync']);
    expect((await first.run(['sync'])).stderr).not.toContain('has no checkpoint');
    expect((await first.ok(['status'])).stdout).not.toContain('upload');
  });

  test("a pipeline's take-over names the commits that its files would revert, and the way to keep them", async () => {
    const profile =
      'stages:\n  - { name: edit, run: echo one >> app.js, approval: true }\n  - { name: ship, run: touch shipped }\n';
    const { first, second } = await twoClones({ ...FILES, '.waypost/agents/dev.yaml': profile });
    await first.run(['run', 'dev', 'task', '--no-wait']);
    await first.ok(['sync']);
    const { id } = first.records('run')[0]!;
    second.write({ 'mine.js': 'mine\n' }).commitAll('Add mine');
    const { stderr } = await second.run(['resume', id, '--take-over']);
    const [, snapshot] = /would revert:\n.*Add mine\n.*checkpoint restore (\w+)/.exec(stderr)!;
    await second.ok(['checkpoint', 'restore', snapshot!, '-y']);
    expect([second.read('app.js'), second.read('mine.js')]).toEqual([
      `${text('app')}one\n`,
      'mine\n',
    ]);
  });

  test('a workspace that shares no contents is named as the reason', async () => {
    const { first, second } = await twoClones();
    await first.ok(['step', 'start', 'limits', '1', '1.1', 'developer', 'Limit']);
    first.write({ '.gitignore': '*.md\n', 'app.js': 'changed\n' }).env.WAYPOST_SHARE_FILES = '0';
    const { id, snapshot } = await first.handOff();
    const before = second.files();
    for (const command of [`handoff pick-up ${id} -y`, `checkpoint restore ${snapshot} -y`]) {
      const { code, output } = await second.run(command.split(' '));
      expect([code, output]).toEqual([1, expect.stringMatching(/shares no file contents[^]*git/)]);
    }
    expect(second.files()).toEqual(before);

    first.env.WAYPOST_SHARE_FILES = '1';
    const again = await first.handOff();
    expect(again.snapshot).toBe(snapshot);
    await second.ok(['handoff', 'pick-up', again.id, '-y']);
    expect(second.read('app.js')).toBe('changed\n');
  });

  test('a take-over on another branch stops, and switches or moves the session when told to', async () => {
    const { first, second } = await twoClones();
    await first.ok(['step', 'start', 'limits', '1', '1.1', 'developer', 'Limit']);
    first.git('switch', '-qc', 'feature');
    await first.write({ 'app.js': 'theirs\n' }).ok(['checkpoint', 'save', 'Work']);
    await first.ok(['sync']);
    const id = first.records('run')[0]!.id;
    const takeOver = (...flags: string[]) => second.run(['resume', id, '--take-over', ...flags]);
    const state = () => [
      second.git('branch', '--show-current').trim(),
      second.read('app.js'),
      second.records('run')[0]!.epoch,
    ];
    const stopped = expect.stringMatching(/belongs to the branch feature[^]*git switch -c feature/);

    const offered = await takeOver();
    expect(offered).toMatchObject({ code: 0, stderr: stopped });
    expect(offered.stderr).toContain('No files came');
    expect(await takeOver('-y')).toMatchObject({ code: 1, stderr: stopped });
    expect(await takeOver('-y', '--keep-files')).toMatchObject({ code: 1, stderr: stopped });
    expect(state()).toEqual(['main', FILES['app.js'], 1]);

    await second.ok(['resume', id, '--take-over', '-y', '--this-branch']);
    expect(state()).toEqual(['main', 'theirs\n', 2]);
    expect((await takeOver('-y')).code).toBe(0);
    await second.write({ 'app.js': 'went on\n' }).ok(['checkpoint', 'save', 'More']);
    await second.ok(['sync']);
    await first.ok(['resume', id, '--take-over', '-y', '--switch']);
    expect([first.git('branch', '--show-current'), first.read('app.js')]).toEqual([
      'main\n',
      'went on\n',
    ]);
  });

  test('work that is saved during the preview is named, and a killed try keeps its way back', async () => {
    const { first, second } = await twoClones();
    await first.turn({ 'app.js': 'early\n' });
    await first.ok(['sync']);
    const takeOver = ['resume', first.records('run')[0]!.id, '--take-over', '-y'];
    // The preview's first question to git waits for a line on a pipe.
    const [asked, pipe] = [join(second.base, 'asked'), join(second.base, 'pipe')];
    execFileSync('mkfifo', [pipe]);
    const waits = `[ "$3" = --version ] && [ ! -e '${asked}' ] && : > '${asked}' && read -r _ < '${pipe}'`;
    const git = `#!/bin/sh\n${waits}\nexec '${second.bin}/git' "$@"\n`;
    fs.writeFileSync(join(second.base, 'bin/git'), git, { mode: 0o755 });
    const taking = second.run(takeOver, { env: { PATH: `${second.base}/bin:${second.bin}` } });
    await waitFor(() => fs.existsSync(asked), 'the preview');
    await first.turn({ 'app.js': 'late\n', 'util.js': 'late\n' });
    await first.ok(['sync']);
    await fs.promises.writeFile(pipe, '\n');
    expect(await taking).toMatchObject({ code: 1, stderr: expect.stringContaining('saved more') });
    const before = second.files();

    await second.run(takeOver, { env: killAtRename(2, second.root) });
    const both = () => [second.read('app.js'), second.read('util.js')];
    expect(both()).toEqual(['late\n', FILES['util.js']]);
    await second.ok(takeOver);
    expect(both()).toEqual(['late\n', 'late\n']);
    await second.ok(['checkpoint', 'undo', '-y']);
    expect(second.files()).toEqual(before);
  });

  test('what a sparse checkout never held is not removed', async () => {
    const { first, second } = await twoClones({ ...FILES, 'docs/a.md': 'a\n' });
    first.git('sparse-checkout', 'set', 'src');
    await first.hook('claude', 'UserPromptSubmit');
    fs.rmSync(first.path('old.js'));
    await first.hook('claude', 'Stop');
    await first.ok(['sync']);
    const { id } = first.records('checkpoint').at(-1)!.snapshot!;
    const { changes } = await second.json(['checkpoint', 'restore', id, '-y']);
    expect([first.exists('docs/a.md'), changes]).toEqual([
      false,
      [{ path: 'old.js', action: 'remove' }],
    ]);
  });

  test('folders with no git merge from the first checkpoint, and an agent can pick up over MCP', async () => {
    const project = await newProject(server.url);
    const first = new Clone(project, 'First', FILES);
    const second = new Clone(project, 'Second', { 'app.js': text('app', { 9: 'mine' }), own: '' });
    await first.turn({ 'app.js': text('app', { 1: 'theirs' }) });
    const { path } = await first.handOff();
    const { client, call } = await connectMcp(second);
    const pickUp = (apply: boolean) => call('handoff', { action: 'pick_up', apply });
    expect(await pickUp(false)).toContain('No files came yet');
    expect(second.exists('util.js')).toBe(false);
    expect(await pickUp(true)).toContain('share no git commit');
    await client.close();
    expect(second.read('app.js')).toBe(text('app', { 1: 'theirs', 9: 'mine' }));
    expect([path, 'util.js', 'own'].map((name) => second.exists(name))).toEqual([true, true, true]);
  });

  test("an earlier release's checkpoint counts from its run's commit, and removes nothing that it skipped", async (context) => {
    const { first, second } = await twoClones({ ...FILES, 'built.js': 'tracked\n' });
    first.cli = releasedCli() ?? context.skip();
    first.write({ '.gitignore': 'built.js\n', 'app.js': text('app', { 1: 'theirs' }) });
    await first.ok(['handoff', 'write', 'limits']);
    await first.ok(['sync']);
    second.write({ 'app.js': text('app', { 9: 'newer' }) }).commitAll('Newer');
    const { stdout } = await second.ok(['handoff', 'pick-up', 'last', '-y']);
    expect(stdout).toMatch(/Not compared.*\n {2}built\.js[^]*An earlier Waypost/);
    expect(second.read('app.js')).toBe(text('app', { 1: 'theirs', 9: 'newer' }));
    expect(second.read('built.js')).toBe('tracked\n');
  });

  test("no path of a teammate's leaves the workspace or enters .git", async () => {
    const { project, second } = await twoClones();
    const put = async (content: string) => {
      const blob = createHash('sha256').update(content).digest('hex');
      const headers = { authorization: `Bearer ${project.token}` };
      const url = `${server.url}/api/v1/projects/${project.slug}/blobs/${blob}`;
      expect((await fetch(url, { method: 'PUT', headers, body: content })).ok).toBe(true);
      return { blob, bytes: content.length, version: blob, mode: 0o755 };
    };
    const folder = (...entries: object[]) => put(JSON.stringify({ entries }));
    const inside = await folder({ name: 'planted', type: 'file', ...(await put('x')) });
    const pickUp = async (name: string, path: string) => {
      const [stream, checkpointId, handoffId] = [randomUUID(), randomUUID(), randomUUID()];
      const { blob: listing } = await folder({ name, type: 'folder', ...inside });
      const snapshot = {
        id: listing.slice(0, 40),
        tree: listing.slice(0, 40),
        filesChanged: 0,
        changes: [],
      };
      const run = {
        kind: 'session',
        agent: 'a',
        title: 't',
        authority: 'server',
        owner: 'o',
        person: 'p',
        machine: 'm',
      };
      const handoff = {
        title: 't',
        status: 'paused',
        markdown: '# t',
        path,
        checkpointId,
        runId: stream,
      };
      await project.push(
        { type: 'run.started', stream, data: run as any },
        {
          id: checkpointId,
          type: 'checkpoint.saved',
          stream,
          data: { kind: 'handoff', message: 't', snapshot, handoffId },
        },
        { type: 'checkpoint.shared', stream, data: { checkpointId, listing } },
        {
          type: 'handoff.written',
          stream: handoffId,
          data: { ...handoff, questions: [], nextActions: [], pointers: [] },
        },
      );
      return second.run(['handoff', 'pick-up', handoffId, '-y']);
    };
    fs.symlinkSync('../home', second.path('link'));
    const [home, dotGit] = [stateOf(second.env.HOME!), stateOf(second.path('.git'))];
    for (const name of ['..', '.git', '.GIT', 'a/../..']) {
      expect(await pickUp(name, 'a.md')).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('unsafe'),
      });
    }
    await pickUp('fine', '../home/note.md');
    await pickUp('finer', '.git/note.md');
    expect((await pickUp('link', 'link/note.md')).stdout).toContain('link~here');
    expect([stateOf(second.env.HOME!), stateOf(second.path('.git'))]).toEqual([home, dotGit]);
    expect([second.exists('fine/planted'), second.exists('../planted')]).toEqual([true, false]);
  });
});
