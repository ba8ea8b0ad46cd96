import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { NO_TOKENS } from '@/lib/domain/tokens';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { submitDecision } from '@/lib/local/sync/decisions';
import { syncNow } from '@/lib/local/sync/sync';
import { event, runStarted } from '../support/events';
import { openSqlite } from '@/lib/local/system/sqlite';
import { startProxy } from '../support/proxy';
import { releasedCli } from '../support/released-cli';
import { CLI, Sandbox } from '../support/sandbox';
import { startServer, type TestServer } from '../support/server';
import { addProject } from '../support/team-server';

let server: TestServer;
let proxy: Awaited<ReturnType<typeof startProxy>>;
beforeAll(async () => {
  server = await startServer();
  proxy = await startProxy(server.port);
});
afterAll(async () => {
  proxy?.stop();
  await server?.stop();
});

const SECRET = `ghp_${'a1B2'.repeat(9)}`;

/** A workspace linked through the proxy, whose events wait until the test sends them. */
async function linked(remote?: Awaited<ReturnType<typeof addProject>>) {
  proxy.decide = () => 'pass';
  remote ??= await addProject(server);
  const sandbox = new Sandbox();
  Object.assign(sandbox.env, {
    WAYPOST_URL: proxy.url,
    WAYPOST_PROJECT: remote.project,
    WAYPOST_TOKEN: remote.token,
    WAYPOST_BACKGROUND_SYNC: '0',
  });
  const workspace = openWorkspace({ dir: sandbox.root, env: sandbox.env });
  const addTask = (title: string) =>
    workspace.record([{ type: 'task.created', stream: randomUUID(), data: { title } }])[0];
  const titles = async () => (await remote.events()).map(({ data }) => data.title);
  return { remote, sandbox, workspace, addTask, titles };
}

test('what happened before login arrives once and in order at link, and later writes follow by themselves', async () => {
  const remote = await addProject(server);
  const sandbox = new Sandbox();
  for (const title of ['one', 'two']) await sandbox.ok(['task', 'add', title]);
  expect(await sandbox.json(['status'])).toMatchObject({ linked: false, pendingEvents: 2 });

  const wrong = await sandbox.run(['login', server.url], { input: 'wp_wrong' });
  expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringContaining('refused the token')]);
  await sandbox.link(remote);
  expect(statSync(join(sandbox.home, 'tokens.json')).mode & 0o777).toBe(0o600);
  await sandbox.ok(['task', 'add', 'three']);
  await expect
    .poll(async () => (await remote.events()).map(({ data }) => data.title))
    .toEqual(['one', 'two', 'three']);
});

test('a batch whose reply is lost is there once after it is sent again', async () => {
  const { sandbox, addTask, titles } = await linked();
  ['one', 'two'].forEach(addTask);
  proxy.decide = ({ url }) => (url?.endsWith('/events') ? 'lose-reply' : 'pass');
  expect((await sandbox.run(['sync'])).code).toBe(1);
  expect(await titles()).toEqual(['one', 'two']);
  proxy.decide = () => 'pass';
  expect(await sandbox.json(['sync'])).toMatchObject({ pushed: 2, refused: 0 });
  expect(await titles()).toEqual(['one', 'two']);
});

test('an invalid event and one from a newer version hold up nothing, and status names them', async () => {
  const { sandbox, workspace, addTask, titles } = await linked();
  addTask('before');
  const invalid = addTask('');
  const [newer] = workspace.record([
    { type: 'task.starred', stream: randomUUID(), data: {} } as any,
  ]);
  addTask('after');
  await sandbox.ok(['sync']);
  expect(await titles()).toEqual(['before', 'after']);
  const { stdout } = await sandbox.ok(['status']);
  expect(stdout).toMatch(new RegExp(`${invalid.id.slice(0, 8)}.*rejected: data.title`));
  expect(stdout).toMatch(new RegExp(`${newer.id.slice(0, 8)} \\(task.starred.*unsupported`));
});

test.each([
  ['is down', 'refuse', /Cannot reach/],
  ['refuses the token', 401, /refused the token/],
  ['redirects', 307, /redirects to/],
] as const)(
  'when the server %s, events wait, nothing goes elsewhere, and status says why',
  async (_, mischief, reason) => {
    const { sandbox, addTask, titles } = await linked();
    addTask('kept');
    const asked: string[] = [];
    proxy.decide = ({ url }) => (asked.push(url!), mischief);
    expect((await sandbox.run(['sync'])).code).toBe(1);
    expect(await sandbox.json(['status'])).toMatchObject({
      reachable: false,
      pendingEvents: 1,
      refused: [],
      problem: { message: expect.stringMatching(reason) },
    });
    expect(asked).not.toContain('/elsewhere');
    proxy.decide = () => 'pass';
    await sandbox.ok(['sync']);
    expect(await titles()).toEqual(['kept']);
  },
);

const released = releasedCli();

test.skipIf(!released)(
  'the released CLI pulls a conversation, whose turns count once it is upgraded',
  async () => {
    const { remote, workspace } = await linked(await addProject(server, '--share-prompts'));
    const started = runStarted({ kind: 'session', conversation: 'c', owner: workspace.id });
    const { stream } = started;
    const turn = event('attempt.started', stream, { stage: 'Turn 1', turn: 1 });
    const attemptId = turn.id;
    const tokens = [{ ...NO_TOKENS, model: 'claude-sonnet-5', input: 1e6 }];
    await syncNow(workspace);
    workspace.record([
      started,
      turn,
      event('attempt.told', stream, { attemptId, prompt: 'Why?', answer: 'Because.' }),
      event('attempt.metered', stream, { attemptId, tokens }),
      event('run.signalled', stream, { activity: 'idle' }),
      event('checkpoint.thinned', stream, { checkpointIds: [] }),
    ]);
    await syncNow(workspace);

    const teammate = new Sandbox();
    teammate.cli = released!;
    teammate.env.WAYPOST_BACKGROUND_SYNC = '0';
    await teammate.link(remote);
    await teammate.ok(['sync']);
    expect((await teammate.ok(['runs', 'show', stream])).stdout).toContain('Turn 1');
    teammate.cli = CLI;
    await teammate.ok(['sync']);
    expect((await teammate.ok(['runs', 'show', stream])).stdout).toMatch(/\(est\.\)[^]*Because\./);
  },
);

test('what a Waypost from before guards pulled counts after an upgrade', async () => {
  const { remote, workspace, addTask } = await linked();
  const { stream } = addTask('one');
  await syncNow(workspace);
  const teammate = (await linked(remote)).workspace;
  await syncNow(teammate);
  const file = openSqlite(teammate.journal.path);
  file.exec('DELETE FROM records');
  file.close();
  teammate.journal.setMeta('sync.records', 2);
  await syncNow(teammate);
  expect(teammate.journal.get('task', stream)).toMatchObject({ title: 'one' });
});

test('a 429 is waited out, and a batch that a proxy finds too large is sent in parts', async () => {
  const { workspace, addTask, titles } = await linked();
  const sent = Array.from({ length: 8 }, (_, n) => `${n}`.repeat(500));
  sent.forEach(addTask);
  let limited = false;
  proxy.decide = (_, body) =>
    body.length > 2000 ? 413 : body.length > 0 && !limited && (limited = true) ? 429 : 'pass';
  await syncNow(workspace);
  expect([limited, await titles()]).toEqual([true, sent]);
});

test('secrets are redacted in what is sent, and an artifact that holds one stays here, exact', async () => {
  const { remote, workspace, addTask, titles } = await linked();
  const task = addTask(`rotate ${SECRET}`);
  const stream = randomUUID();
  const [secret, plain] = [`key = ${SECRET}`, 'all tests pass'].map((text) =>
    workspace.blobs.put(text),
  );
  workspace.record([
    {
      type: 'run.started',
      stream,
      data: { kind: 'session', agent: 'claude', title: 'Rotate', ...workspace.runContext() },
    },
    { type: 'artifact.saved', stream, data: { path: 'config.txt', ...secret } },
    { type: 'artifact.saved', stream, data: { path: 'report.txt', ...plain } },
  ]);
  await syncNow(workspace);
  expect((await titles())[0]).toBe('rotate [redacted]');
  expect(workspace.journal.get('task', task.stream)?.title).toBe(`rotate ${SECRET}`);
  expect((await remote.get(`/blobs/${secret.blob}`)).status).toBe(404);
  expect(await (await remote.get(`/blobs/${plain.blob}`)).text()).toBe('all tests pass');
  expect((await remote.events()).at(-1)).toMatchObject({
    type: 'artifact.withheld',
    data: { reason: 'it holds a secret' },
  });
});

test('of two claims made offline the first to arrive stands, on both machines', async () => {
  const one = await linked();
  const two = await linked(one.remote);
  const { stream: taskId } = one.addTask('shared');
  for (const { workspace } of [one, two]) await syncNow(workspace);
  proxy.decide = () => 'refuse';
  for (const [holder, { workspace }] of Object.entries({ one, two })) {
    expect(await submitDecision(workspace, { type: 'task.claim', taskId, holder })).toMatchObject({
      ok: true,
      confirmed: false,
    });
  }
  proxy.decide = () => 'pass';
  for (const { workspace } of [two, one, two]) await syncNow(workspace);
  expect(
    [one, two].map(({ workspace }) => workspace.journal.get('task', taskId)?.claim?.holder),
  ).toEqual(['two', 'two']);
  expect(one.workspace.journal.outbox.refused()).toMatchObject([
    { state: 'superseded', reason: 'two (via the token agent) already holds this task.' },
  ]);
});

test('a run that was deleted here is still sent, and no pull brings it back', async () => {
  const { workspace, addTask, titles } = await linked();
  const { stream } = addTask('forgotten');
  workspace.journal.forget(stream, { keepUnsent: true });
  await syncNow(workspace);
  expect([await titles(), workspace.journal.list('task'), workspace.journal.events()]).toEqual([
    ['forgotten'],
    [],
    [],
  ]);
});
