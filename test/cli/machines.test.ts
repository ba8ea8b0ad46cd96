// Machines and set-ups unlike the one that runs the tests.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installedForOneNode } from '@/lib/local/agents/doctor/machine';
import { AgentSandbox } from '../agents/support/agent-sandbox';
import { CLI, Sandbox } from '../support/sandbox';
import { startServer } from '../support/server';

const as = (env: Record<string, string>) => ({
  NODE_OPTIONS: `--require "${resolve('test/cli/other-machine.cjs')}"`,
  ...env,
});

test('on Windows, the first words say what is not supported', async () => {
  const { stderr } = await new Sandbox().ok(['--help'], { env: as({ AS_PLATFORM: 'win32' }) });
  expect(stderr).toMatch(/^warning: Waypost does not support Windows outside WSL.*hooks/);
});

test('under too old a Node a command fails, and a conversation hears of it as it starts', async () => {
  const [box, env] = [new AgentSandbox(), as({ AS_NODE: '18.20.8' })];
  const { code, stderr } = await box.run(['status'], { env });
  expect([code, stderr]).toEqual([1, expect.stringContaining('needs Node.js 20.20 or later')]);
  expect((await box.hook('claude', 'SessionStart', {}, env)).systemMessage).toContain('Nothing is');
  expect((await box.hook('cursor', 'sessionStart', {}, env)).user_message).toContain('Nothing is');
  expect(await box.hook('claude', 'UserPromptSubmit', {}, env)).toBeUndefined();
});

test.each([
  '/home/ada/.nvm/versions/node/v24.1.0/lib',
  '/home/ada/.local/share/fnm/node-versions/v24.1.0/installation/lib',
  '/home/ada/.asdf/installs/nodejs/24.1.0/lib',
  '/home/ada/.local/share/mise/installs/node/24.1.0/lib',
])('an install in %s is known to vanish with its Node', (folder) => {
  const cli = '/node_modules/waypost/dist/cli/waypost.cjs';
  expect(installedForOneNode(folder + cli)[0]?.message).toContain('Node 24.1.0 alone');
  expect(installedForOneNode(`/home/ada/.local/lib${cli}`)).toEqual([]);
});

describe('what stops a hook', () => {
  test('is told once, at the next prompt, even if it has passed by then', async () => {
    const box = new AgentSandbox();
    const journal = box.inspect(({ dataDir }) => join(dataDir, 'journal.db'));
    fs.writeFileSync(journal, 'x'.repeat(8192));
    expect(await box.hook('claude', 'Stop')).toBeUndefined();
    fs.rmSync(journal);
    const { systemMessage, hookSpecificOutput } = await box.hook('claude', 'UserPromptSubmit');
    expect(systemMessage).toMatch(/may not be recorded.* is damaged\. Move the file aside/);
    expect(hookSpecificOutput).toBeUndefined();
    expect(await box.hook('claude', 'UserPromptSubmit')).toBeUndefined();
  });

  test('is not told again while it lasts', async () => {
    const box = new AgentSandbox();
    fs.cpSync(dirname(CLI), join(box.base, 'cli'), { recursive: true });
    box.cli = join(box.base, 'cli/waypost.cjs');
    const { systemMessage } = await box.hook('codex', 'SessionStart');
    expect(systemMessage).toMatch(/has no SQLite for .* Install Waypost again/);
    expect(await box.hook('codex', 'UserPromptSubmit')).toBeUndefined();
    expect(box.hookFaults()).toHaveLength(2);
  });
});

describe.runIf(process.platform === 'linux')('a network disk', () => {
  test('under WAYPOST_HOME is told once in a terminal, and always by doctor', async () => {
    const box = new Sandbox();
    const env = as({ AS_NFS: box.base });
    const inTerminal = () =>
      execFileSync('script', ['-qec', 'waypost runs list', '/dev/null'], {
        cwd: box.root,
        env: { ...box.env, ...env } as any,
        encoding: 'utf8',
      });
    expect(inTerminal()).toContain(`${box.home} is on a network disk (nfs4)`);
    expect(inTerminal()).not.toContain('network disk');
    expect((await box.run(['doctor'], { env })).stdout).toContain('is on a network disk');
  });

  test("under the server's database is told as it starts", async () => {
    const server = await startServer({ env: as({ AS_NFS: '/' }) });
    try {
      await expect.poll(server.log).toContain('waypost.db is on a network disk (nfs4)');
    } finally {
      await server.stop();
    }
  });
});

test("behind a link such as macOS's /var, the temporary folder and full paths are known", async () => {
  const box = new Sandbox({ 'waypost.config.json': '{}', 'app/a.txt': 'one\n' });
  const linked = join(box.base, 'var');
  fs.symlinkSync(box.root, linked);
  const options = { cwd: 'app', env: { TMPDIR: linked } };
  await box.ok(['checkpoint', 'save', 'First'], options);
  expect((await box.ok(['doctor'], options)).stdout).toContain(box.path('app'));
  box.write({ 'app/a.txt': 'two\n' });
  await box.ok(
    ['checkpoint', 'restore', 'last', '--yes', '--', join(linked, 'app/a.txt')],
    options,
  );
  expect(box.read('app/a.txt')).toBe('one\n');
});
