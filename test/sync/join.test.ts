// `waypost join` as a process. Codes are answered in the server's database; e2e/joining.spec.ts has the pages.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { confirmDeviceCode, denyDeviceCode } from '@/lib/server/features/accounts/device-codes';
import { listTokens, revokeToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { deleteProject } from '@/lib/server/features/leaving/project';
import { closeDatabase } from '@/lib/server/store/db';
import { AgentSandbox } from '../agents/support/agent-sandbox';
import { addScript } from '../agents/support/own-path';
import { startProxy, type Mischief } from '../support/proxy';
import { startServer, type TestServer } from '../support/server';
import { newProject, type TestProject } from '../support/team';

const SETTINGS = 'waypost.config.json';
const CODE = /[A-Z]{4}-[A-Z]{4}/;

let server: TestServer;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let project: TestProject;
let requests: string[];
let mischief: (path: string) => Mischief;

beforeAll(async () => {
  server = await startServer();
  process.env.WAYPOST_DATA = server.dataDir;
  proxy = await startProxy(server.port);
  proxy.decide = ({ url = '' }) => (requests.push(url), mischief(url));
});
beforeEach(async () => {
  project = await newProject(server.url);
  requests = [];
  mischief = () => 'pass';
});
afterAll(async () => {
  proxy?.stop();
  await closeDatabase();
  await server?.stop();
});

const offering = (url: string) => ({
  [SETTINGS]: JSON.stringify({ server: { url, project: project.slug } }),
});
const admin = () => ({ user: project.admin, address: '127.0.0.1' });
const tokens = () => listTokens(project.id, project.admin.id);

function clone(files: Record<string, string>) {
  const box = new AgentSandbox(files).commitAll();
  box.env.WAYPOST_BACKGROUND_SYNC = '0';
  return box;
}

async function joinConfirmed(box: AgentSandbox, ...args: string[]) {
  const joining = box.start(['--json', 'join', ...args]);
  await confirmDeviceCode((await joining.waitForOutput(CODE))[0], project.slug, admin());
  const { code, stdout, output } = await joining.done;
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

test('an offered server hears nothing until a person agrees, nor when the offer changes', async () => {
  const box = clone(offering(proxy.url));
  const address = `${proxy.url}/${project.slug}`;
  const [status, doctor, unasked, inbox] = await Promise.all(
    ['status', 'doctor', 'join', 'inbox'].map((command) => box.run([command])),
  );
  for (const { stdout } of [status!, doctor!])
    expect(stdout).toContain(`offers ${address}. To join it: waypost join`);
  expect(inbox!.stderr).toContain('To join it: waypost join');
  expect(unasked).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  const declined = box.inTerminal('join');
  await declined.on(address);
  await declined.on('[y/N]', '\n');
  expect((await declined.done).code).toBe(1);

  await box.link({ url: server.url, project: project.slug, token: project.token });
  const moved = await box.run(['join', '--yes']);
  expect(moved).toMatchObject({ code: 1, stderr: expect.stringContaining(`join ${address}`) });
  expect((await box.run(['join', address])).stderr).toContain('Its history would go along');
  expect(await box.json(['status'])).toMatchObject({ server: server.url, reachable: true });
  expect(requests).toEqual([]);
});

test('it outlasts a lost reply, and a second join or clone needs no code until the token is revoked', async () => {
  const box = clone({ [SETTINGS]: '{\n  // Ours\n  "brief": { "maxChars": 900 }\n}\n' });
  addScript(box.bin, 'claude', 'exit 1');
  mischief = (path) => {
    if (!path.endsWith('/device-codes/token')) return 'pass';
    mischief = () => 'pass';
    return 'lose-reply';
  };
  const joined = await joinConfirmed(box, `${proxy.url}/${project.slug}/runs?mine=true`, '-y');
  expect(joined).toMatchObject({ project: project.slug, person: 'Demo Admin', shareFiles: true });
  expect(joined).toMatchObject({ agents: ['claude'], ok: true });
  expect(joined.written).toEqual(expect.arrayContaining([SETTINGS, '.claude/settings.json']));
  expect(box.read(SETTINGS)).toContain('// Ours');
  const { logins } = JSON.parse(readFileSync(join(box.home, 'tokens.json'), 'utf8'));
  expect(logins).toEqual([
    {
      url: proxy.url,
      project: project.slug,
      person: 'Demo Admin',
      token: expect.stringMatching(/^wp_/),
    },
  ]);

  const second = clone({ [SETTINGS]: box.read(SETTINGS) });
  second.env.WAYPOST_HOME = box.home;
  expect(await box.json(['join'])).toMatchObject({ shareFiles: true, written: [] });
  const env = { WAYPOST_SHARE_FILES: '1' };
  const overruled = await second.run(['join', '-y', '--no-share-files'], { env });
  expect([overruled.code, overruled.stderr]).toEqual([2, expect.stringContaining('Unset it')]);
  expect(await second.json(['join', '-y', '--no-share-files'])).toMatchObject({
    shareFiles: false,
  });
  const [token, ...others] = await tokens();
  expect(others).toEqual([]);

  await revokeToken({ projectId: project.id, id: token!.id }, OPERATOR);
  expect(await joinConfirmed(box)).toMatchObject({ shareFiles: true, ok: true });
});

test('with a link that works, doctor says how to send what waits', async () => {
  const box = clone(offering(server.url));
  await joinConfirmed(box, '-y');
  await box.ok(['task', 'add', 'Unsent']);
  expect((await box.run(['doctor'])).stdout).toMatch(/not sent yet\.\s+Run: waypost sync/);
});

test('after its project is deleted, no command sends a person down a dead end', async () => {
  const box = clone(offering(server.url));
  addScript(box.bin, 'claude', 'exit 1');
  await joinConfirmed(box, '-y');
  expect((await box.ok(['init'])).stdout).not.toContain('waypost connect');
  await deleteProject(project.id, OPERATOR);
  await box.ok(['task', 'add', 'Unsent']);
  const [doctor, list] = await Promise.all([box.run(['doctor']), box.ok(['runs', 'list'])]);
  expect(doctor.stdout).toMatch(/not sent yet\.\s+They are kept here/);
  expect(list.stderr).toContain('was deleted');

  const again = box.start(['join']);
  await denyDeviceCode((await again.waitForOutput(CODE))[0], admin());
  expect((await again.done).stderr).toMatch(/was deleted on[^]*Your code is/);
});

test('with no terminal and no yes, a typed address is joined and no offer is taken', async () => {
  const box = clone({ 'a.txt': 'one\n' });
  addScript(box.bin, 'codex', 'exit 1');
  const joined = await joinConfirmed(box, server.url);
  expect(joined).toMatchObject({
    project: project.slug,
    shareFiles: false,
    agents: [],
    written: [],
  });
  expect(box.git('status', '--porcelain')).toBe('');
});

test('an Enter pressed while the code waits does not agree to share files', async () => {
  const box = clone(offering(server.url));
  addScript(box.bin, 'claude', 'exit 1');
  const terminal = box.inTerminal('join --no-browser');
  await terminal.on('[y/N]', 'y\n');
  await terminal.on('to invite you.\r\n', '\n');
  await terminal.on('\r\n');
  await confirmDeviceCode(CODE.exec(terminal.screen())![0], project.slug, admin());
  await terminal.on('see diffs? [Y/n]', 'n\n');
  await terminal.on('become runs? [Y/n]', 'n\n');
  expect((await terminal.done).code).toBe(0);
  expect(await box.json(['status'])).toMatchObject({ linked: true, shareFiles: false });
});

test('a denied code, an older server and a wrong address each say what to do, and link nothing', async () => {
  const box = clone(offering(server.url));
  mischief = () => 404;
  const denied = box.start(['join', '-y']);
  const [older, proxied, misspelt, overruled] = await Promise.all([
    box.run(['join', proxy.url]),
    box.run(['join', server.url], { env: { HTTP_PROXY: proxy.url } }),
    box.run(['join', `${server.url}/My Shop`]),
    box.run(['join', '-y'], { env: { WAYPOST_URL: proxy.url } }),
    denied.waitForOutput(CODE).then(([code]) => denyDeviceCode(code, admin())),
  ]);
  for (const each of [older, proxied])
    expect(each).toMatchObject({ code: 1, stderr: expect.stringMatching(/older.*waypost login/s) });
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('"My Shop" is not') });
  expect(overruled).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('WAYPOST_URL is set'),
  });
  expect(await denied.done).toMatchObject({ code: 1, stderr: expect.stringContaining('denied') });
  expect(await box.json(['status'])).toMatchObject({ linked: false, offer: project.url });
  expect(await tokens()).toEqual([]);
});
