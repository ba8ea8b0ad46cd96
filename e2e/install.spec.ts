// Waypost installed outside the checkout. `npm test` tries the tarball with the Node and npm at hand;
// `npm run check-install` tries every way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type Page } from '@playwright/test';
import { Sandbox } from '../test/support/sandbox';
import { startServer, type TestServer } from '../test/support/server';
import { expectInstallable } from './support/installable';
import { CHECKOUT, exec, INSTALLS, Machine, type Installed } from './support/installs';
import { approveInBrowser, enrol, PIPELINE } from './support/main-job';

const CASES = [...Object.keys(INSTALLS), 'old-node', 'clone'];
const asked = process.env.WAYPOST_TEST_INSTALLS;
const chosen = asked === 'all' ? CASES : (asked?.split(',') ?? ['tarball']);
const unknown = chosen.find((name) => !CASES.includes(name));
if (unknown) throw new Error(`There is no install "${unknown}". Choose from: ${CASES.join(', ')}.`);

const CONSUMER = `
import { CheckpointService, type SnapshotInfo } from 'waypost';
const service = new CheckpointService({ workspaceDir: process.argv[2] });
await service.save('From the library', { allowEmpty: true });
const [latest]: SnapshotInfo[] = await service.listCheckpoints();
// @ts-expect-error -- this would pass if the types were missing
const wrong: number = latest.message;
console.log(wrong);
`;

/** Compiles a strict TypeScript program beside the install. */
async function compileConsumer(folder: string): Promise<void> {
  writeFileSync(join(folder, 'consumer.mts'), CONSUMER);
  const tsc = [
    join(CHECKOUT, 'node_modules/typescript/bin/tsc'),
    ...'consumer.mts --strict --module nodenext --lib es2023 --types node --typeRoots'.split(' '),
    join(CHECKOUT, 'node_modules/@types'),
  ];
  await exec(process.execPath, tsc, { cwd: folder }).catch(({ stdout }) =>
    Promise.reject(new Error(stdout)),
  );
}

interface Setting {
  box: Sandbox;
  machine: Machine;
  installed: Installed;
}

/** Starts the installed command under the machine's Node, as a shell would. */
async function waypost({ box, machine, installed }: Setting, args: string[], input = '') {
  const [program, ...words] = installed.command;
  const env = { ...box.env, PATH: machine.env.PATH } as any;
  const running = exec(program!, [...words, ...args], { cwd: box.root, env, timeout: 240_000 });
  running.child.stdin!.end(input);
  const result = await running;
  expect(result.stderr).not.toMatch(/Warning/);
  return result;
}

const hook = (setting: Setting, event: string, session: string) => {
  const payload = { session_id: session, cwd: setting.box.root, hook_event_name: event };
  return waypost(setting, ['hook', 'claude'], JSON.stringify(payload));
};

async function doEveryJob(setting: Setting, server: TestServer, page: Page, name: string) {
  const { box, machine, installed } = setting;
  for (const file of ['plan.md', 'shipped.txt']) rmSync(box.path(file), { force: true });
  const { url } = await server.admin('sign-in-link', 'reviewer@example.com');
  await Promise.all([
    waypost(setting, ['run', 'ship', `Add a discount ${name}`]),
    approveInBrowser(page, url),
  ]);
  expect(box.exists('shipped.txt')).toBe(true);

  await hook(setting, 'UserPromptSubmit', name);
  box.write({ [`${name}.txt`]: 'By an agent\n' });
  expect(await hook(setting, 'Stop', name)).toEqual({ stdout: '', stderr: '' });
  const saved = await waypost(setting, ['checkpoint', 'diff', 'last^', 'last', '--stat']);
  expect(saved.stdout).toContain(`${name}.txt`);

  const options = { cwd: installed.folder, env: box.env as any };
  expect(await exec(machine.node, ['consumer.mjs', box.root], options)).toEqual({
    stdout: 'From the library\n',
    stderr: '',
  });

  const found = await fetch(`${server.url}/api/v1/projects/shop/search?q=${name}`, {
    headers: { authorization: `Bearer ${box.env.WAYPOST_TOKEN}` },
  });
  expect(await found.text()).toContain('Add a discount');
  await server.admin('backup', machine.path(`backup-${name}`));
  expect(readdirSync(server.dataDir)).toContain('waypost.db-wal');
  expect(server.log()).not.toMatch(/Warning/);
}

function inSandbox(
  name: string,
  title: string,
  work: (box: Sandbox, machine: Machine, page: Page) => Promise<void>,
) {
  if (!chosen.includes(name)) return;
  test(`${name}: ${title}`, async ({ page }) => {
    test.setTimeout(asked ? 20 * 60_000 : 300_000);
    const box = new Sandbox(PIPELINE);
    try {
      await work(box, new Machine(join(box.base, 'machine')), page);
    } finally {
      await box.remove();
    }
  });
}

for (const [name, { install, nodes = [undefined] }] of Object.entries(INSTALLS)) {
  inSandbox(name, 'the install serves, runs, records and imports', async (box, machine, page) => {
    const installed = await install(machine);
    // npm remarks on `prepare` even in a tarball, where it would never run it.
    expect(installed.output).not.toMatch(/EBADENGINE|\((pre|post)?install:|Ignored build/);
    const dist = join(installed.folder, 'node_modules/waypost/dist');
    expect(readdirSync(join(dist, 'web/licenses'))).toEqual(['inter.txt', 'jetbrains-mono.txt']);
    await compileConsumer(installed.folder);

    // Each Node takes over the journal and the server's data from the one before.
    const options = { cli: join(dist, 'cli/waypost.cjs'), dataDir: machine.path('data'), port: 0 };
    for (const major of nodes) {
      if (major) expect(await machine.use(major).run('node', '-v')).toContain(`v${major}.`);
      const server = await startServer({ ...options, node: machine.node });
      try {
        if (!options.port) Object.assign(box.env, (await enrol(server)).link);
        options.port = server.port;
        await doEveryJob({ box, machine, installed }, server, page, `node${major ?? ''}`);
        await expectInstallable(page);
        const fonts = async () => (await document.fonts.load('1em "Inter Variable"')).length;
        expect(await page.evaluate(fonts)).toBe(1);
      } finally {
        await page.goto('about:blank');
        await page.context().clearCookies();
        await server.kill('SIGTERM');
      }
    }
  });
}

inSandbox(
  'old-node',
  'under Node 18 a command and a hook say what is wrong',
  async (box, machine) => {
    const setting = { box, machine, installed: await INSTALLS['npm-12']!.install(machine) };
    machine.use(18);
    await expect(waypost(setting, ['status'])).rejects.toThrow('needs Node.js 20.20 or later');
    const { stdout } = await hook(setting, 'SessionStart', 'old');
    expect(JSON.parse(stdout).systemMessage).toContain('Nothing is recorded');
  },
);

inSandbox(
  'clone',
  'under npm 12 the demo starts, and the tests get their agents',
  async (_, machine) => {
    machine.use(24, 'npm@12');
    await machine.run('git', 'clone', '--quiet', CHECKOUT, 'clone');
    const options = { cwd: machine.path('clone'), env: machine.env };
    const demo = spawn('npm', ['run', 'demo'], { ...options, detached: true });
    const ended = once(demo, 'close');
    let output = '';
    for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (text) => (output += text));
    try {
      const isOver = () => /http:\/\/localhost:\d+\//.test(output) || demo.exitCode !== null;
      await expect.poll(isOver, { timeout: 15 * 60_000 }).toBe(true);
      expect(demo.exitCode, output).toBeNull();
      expect(output).not.toContain('install scripts blocked');
    } finally {
      if (demo.exitCode === null) process.kill(-demo.pid!, 'SIGTERM');
      await ended;
    }
    await exec('npm', ['ci'], { ...options, cwd: machine.path('clone/test/clients') });
    await exec('npx', ['vitest', 'run', 'test/agents/real-clients.test.ts'], options);
  },
);
