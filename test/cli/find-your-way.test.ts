// `status`, `inbox`, `logs`, `open` and `runs list`, alone and in a team.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { listInbox } from '@/lib/server/features/queries/inbox';
import { useServer } from '../promise/team';
import { HOLD, Pipeline } from '../runner/pipeline';
import { personIn } from '../support/project';
import { startProxy } from '../support/proxy';
import { Sandbox, waitFor } from '../support/sandbox';
import { newProject, type Teammate } from '../support/team';

const server = useServer();

const marked = (output: string) => [...output.matchAll(/^ {2}│ (.*)$/gm)].map(([, line]) => line);

function laptop({ slug, token }: Teammate, stages: object[] = [], url = server.url) {
  const box = new Pipeline(stages);
  Object.assign(box.env, { WAYPOST_URL: url, WAYPOST_PROJECT: slug, WAYPOST_TOKEN: token });
  return box;
}

describe('with no server', () => {
  test('a pause shows in status, the inbox and the log, and its next step works', async () => {
    const box = new Pipeline([
      { name: 'plan', run: String.raw`printf 'a\033[2J\033]0;x\007b\rc\nd'`, approval: true },
      { name: 'ship', run: `echo shipping; ${HOLD}; exit 4` },
    ]).commitAll();
    await box.exits(3, 'run', 'p', 'Add a flag', '--no-wait');
    const following = box.start(['logs', 'last', '-f']);
    await following.waitForOutput(/paused \(needs approval\)\. Next: waypost approve/);
    const { source, items } = await box.json(['inbox']);
    expect([source, items]).toMatchObject(['machine', [{ kind: 'approval', title: 'Add a flag' }]]);
    await box.ok(items[0].next.split(' ').slice(1));

    const runner = box.start(['resume', 'last']);
    await following.waitForOutput(/shipping/);
    expect(await box.exits(0, 'status')).toMatch(/^Running\n\w{8} +p +▶ running ship .*Add a flag/);
    box.release();
    const [{ code, stdout, stderr }] = await Promise.all([following.done, runner.done]);
    expect([code, marked(stdout)]).toEqual([0, ['ab', 'c', 'd', 'shipping']]);
    expect(stdout).toMatch(/✖ ship +failed/);
    expect(stderr).toMatch(/failed\. Next: waypost resume \w{8}\n$/);

    const [status, list, stage, unknown, open, byProfile, byAgent] = await Promise.all([
      box.exits(0, 'status'),
      box.exits(0, 'runs', 'list'),
      box.exits(0, 'logs', 'last', '2'),
      box.exits(1, 'logs', 'last', 'test'),
      box.exits(1, 'open', 'last'),
      box.json(['runs', 'list', '--profile', 'p']),
      box.json(['runs', 'list', '--agent', 'p']),
    ]);
    expect(status).toMatch(/Waiting\n✖ failed[^]*Next: waypost resume \w{8}\n\nWorkspace/);
    expect(list).toMatch(/PERSON +BRANCH[^]*Test Person +main/);
    expect(marked(stage)).toEqual(['shipping']);
    expect(unknown).toContain('Its stages are: plan, ship.');
    expect(open).toContain('not linked');
    expect(byProfile).toMatchObject([{ agent: 'p', person: 'Test Person', branch: 'main' }]);
    expect(byAgent).toEqual(byProfile);
  });

  test('a conversation is followed turn by turn, with its words', async () => {
    const settings = JSON.stringify({ conversations: { keepWords: true, keepCommands: true } });
    const box = new Sandbox({ 'waypost.config.json': settings }).commitAll();
    const hook = (hook_event_name: string, fields = {}) =>
      box.ok(['hook', 'claude'], {
        input: JSON.stringify({ session_id: 'one', cwd: box.root, hook_event_name, ...fields }),
      });
    await hook('UserPromptSubmit', { prompt: 'List the files' });
    const [{ id }] = await box.json(['runs', 'list']);
    const following = box.start(['logs', id, '-f']);
    await following.waitForOutput(/> List the files/);
    await hook('PostToolUse', {
      tool_name: 'Bash',
      tool_use_id: 'c',
      tool_input: { command: 'ls' },
    });
    await hook('Stop', { last_assistant_message: 'One file.\n✔ Approved' });
    await following.waitForOutput(/✔ Turn 1/);
    await hook('SessionEnd');
    expect((await following.done).stdout).toMatch(
      /^▶ Turn 1\n {2}> List the files\n {2}· Bash ls.*\n {2}│ One file\.\n {2}│ ✔ Approved\n✔ Turn 1.*\n$/,
    );
    expect((await box.run(['logs', id, '9'])).stderr).toContain('has no turn "9"');
    const { entries } = await box.json(['logs', id, '1']);
    expect(entries.map(({ type }: any) => type)).toEqual([
      'started',
      'prompt',
      'call',
      'answer',
      'ended',
    ]);
  });

  test('following ends quietly when its reader closes the pipe', async () => {
    const box = new Pipeline([
      { name: 'talk', run: 'until [ -e "$OUT/released" ]; do echo more; sleep 0.05; done' },
    ]);
    const runner = box.start(['run', 'p', 'task', '--streaming']);
    await runner.waitForOutput(/more/);
    const following = box.start(['logs', 'last', '-f']);
    await following.waitForOutput(/more/);
    following.child.stdout.destroy();
    expect(await following.done).toMatchObject({ code: 0, stderr: '' });
    box.release();
    await runner.done;
  });
});

describe('in a team', () => {
  test("a teammate's pipeline is followed through an outage, a retry and a pause, each line once", async () => {
    const project = await newProject(server.url);
    const proxy = await startProxy(server.port);
    const flaky = '[ -e tried ] && echo second || { touch tried; echo first; exit 1; }';
    const own = laptop(project, [
      { name: 'count', run: `seq 1 3; ${HOLD}; seq 4 20000` },
      { name: 'test', run: flaky, maxRetries: 1, approval: true },
      { name: 'ship', run: 'echo shipped' },
    ]);
    const other = laptop(await project.as(project.admin), [], proxy.url);
    const runner = own.start(['run', 'p', 'Count']);
    const { id } = await waitFor(async () => (await project.api('/runs')).runs[0]);
    const following = other.start(['logs', id.slice(0, 8), '-f']);
    await following.waitForOutput(/│ 3\n/);

    proxy.decide = () => 502;
    own.release();
    await following.waitForOutput(/The log goes on when the server is back/);
    const approval = await waitFor(async () => (await project.api('/approvals')).approvals[0]);
    const offline = await other.run(['--json', 'inbox']);
    expect(JSON.parse(offline.stdout)).toMatchObject({ source: 'machine', items: [] });
    expect(offline.stderr).toContain('only what this machine knows of');
    const asked: string[] = [];
    proxy.decide = ({ url = '' }) => (asked.push(url), 'pass');
    await following.waitForOutput(/needs approval/);

    const { items } = await other.json(['inbox']);
    const reader = { projectId: project.id, rules: [], userId: project.admin.id };
    const onPage = await listInbox({ ...reader, role: 'admin' });
    expect(items.map((item: any) => item.id)).toEqual(onPage.map((item) => item.id));
    expect(items).toMatchObject([
      { id: approval.id, next: `${proxy.url}/${project.slug}/runs/${id}` },
    ]);
    expect(await other.exits(0, 'status')).toContain('1 thing from your team: waypost inbox');

    const command = { type: 'approval.decide', approvalId: approval.id, choice: 'approve' };
    await runDecision(personIn(project, 'Demo Reviewer', 'admin'), command as any);
    const [{ code, stdout, stderr }] = await Promise.all([following.done, runner.done]);
    const numbers = Array.from({ length: 20000 }, (_, index) => String(index + 1));
    expect(marked(stdout)).toEqual([...numbers, 'first', 'second', 'shipped']);
    expect(stdout).toContain('test (attempt 2)');
    expect([code, stderr]).toEqual([0, expect.stringMatching(/is back\.\n[^]*completed\n$/)]);
    // Waiting on a stream would make an onlooker pass for the run's runner.
    expect(asked.filter((url) => url.includes('stream=') && /wait=[1-9]/.test(url))).toEqual([]);
    await proxy.stop();
  });

  test("a teammate's session is followed, and its pages open", async () => {
    const project = await newProject(server.url);
    const [own, other] = [laptop(project), laptop(await project.as(project.admin))];
    await own.ok(['step', 'start', 'work', 'build', 'code', 'claude', 'Write it']);
    const { id } = await waitFor(async () => (await project.api('/runs')).runs[0]);
    await expect
      .poll(() => other.json(['runs', 'list']), { timeout: 20_000 })
      .toMatchObject([{ id }]);
    const following = other.start(['logs', 'work', '-f']);
    await following.waitForOutput(/Write it/);

    await own.ok(['step', 'log', 'work', 'build', 'code', 'halfway']);
    const saved = await own.write({ 'a.ts': 'a' }).json(['checkpoint', 'save', 'Half']);
    await own.ok(['runs', 'finish', 'work']);
    const { stdout } = await following.done;
    expect(marked(stdout)).toEqual([expect.stringContaining('halfway')]);

    const task = randomUUID();
    await project.push({ type: 'task.created', stream: task, data: { title: 'Ship' } } as any);
    await own.ok(['sync']);
    const pages = await Promise.all(
      [[], ['inbox'], ['work'], [task.slice(0, 8)], [saved.id.slice(0, 8)]].map(async (ref) =>
        (await other.ok(['open', ...ref])).stdout.trim().replace(project.url, ''),
      ),
    );
    const checkpoint = expect.stringMatching(/^\/runs\/[\w-]+(\/changes\?to|\?show)=/);
    expect(pages).toEqual(['', '/inbox', `/runs/${id}`, `/tasks/${task}`, checkpoint]);
    expect(await other.exits(1, 'open', 'nothing')).toContain(
      'No run, checkpoint, task or handoff',
    );

    other.env.BROWSER = join(other.base, 'browser');
    writeFileSync(other.env.BROWSER, '#!/bin/sh\necho "$1" > "$OUT/opened"\n', { mode: 0o755 });
    await other.inTerminal('open work').done;
    await expect.poll(() => other.out('opened')).toBe(`${project.url}/runs/${id}\n`);
  });
});
