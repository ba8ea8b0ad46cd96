// The guard's hook, run by the line that `connect` installs, as each client would run it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { CLIENTS } from '@/lib/domain/clients';
import { guardsInForce } from '@/lib/local/store/settings/guards';
import { addSign } from '@/lib/local/store/workspace/guard-sign';
import { childrenOf } from '@/lib/local/system/process-facts';
import { useServer } from '../promise/team';
import { waitFor } from '../support/sandbox';
import { AgentSandbox } from './support/agent-sandbox';
import { guardedTeam } from './support/guarded-team';

useServer();

const GUARDS = [
  { name: 'force-push', command: ['git push --force*', 'git push -f'] },
  { name: 'migrations', path: ['db/migrations/**'] },
  { name: 'production', tool: ['mcp__prod__*'] },
];
const settings = (guards) => ({ 'waypost.config.json': JSON.stringify({ guards }, null, 2) });
const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });
const PUSH = bash('git push -f');

class Guarded extends AgentSandbox {
  static async with(guards = GUARDS, clients = ['claude']) {
    const box = new Guarded({ ...settings(guards), 'db/migrations/1.sql': '' }).commitAll();
    await box.ok(['connect', ...clients]);
    return box;
  }

  begin(fields, { client = 'claude', event = 'PreToolUse', env = {} } = {}) {
    const { command } = JSON.parse(this.read(CLIENTS[client].hooksFile))
      .hooks[event].flatMap((entry) => entry.hooks ?? entry)
      .find((handler) => handler.command.includes('hook guard'));
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: this.root,
      env: { ...this.env, ...env },
    });
    const payload = { session_id: 'first', cwd: this.root, hook_event_name: event, ...fields };
    child.stdin.on('error', () => {}).end(JSON.stringify(payload));
    const done = Promise.all([text(child.stdout), once(child, 'exit')]).then(([out, [code]]) => ({
      code,
      ...JSON.parse(out || '{}'),
    }));
    return { child, done };
  }

  /** Why Claude Code may not run the tool, if it may not. */
  async refusal(fields, options?) {
    const { code, hookSpecificOutput: said } = await this.begin(fields, options).done;
    expect([code, said?.permissionDecision ?? 'deny']).toEqual([0, 'deny']);
    return said?.permissionDecisionReason;
  }
}

it('holds a call until enough people say yes, and only that call', async () => {
  const box = await Guarded.with([]);
  const team = await guardedTeam(box);
  await team.addGuard(GUARDS[0]);
  await team.addRule({ stage: 'force-push', forbidSelf: false });
  // A guard from the web arrives by itself with the next thing that is sent.
  await box.hook('claude', 'UserPromptSubmit');
  const offline = { env: { WAYPOST_BACKGROUND_SYNC: '0' } };
  await waitFor(async () => (await box.inspect(guardsInForce)).guards.length, 'the guard');
  box.write({ 'new.txt': 'work\n' });

  const held = box.refusal({ ...PUSH, cwd: box.path('db') });
  const ask = await team.asked();
  const call = { tool: 'Bash', command: 'git push -f', folder: 'db', branch: 'main' };
  expect(ask).toMatchObject({ kind: 'guard', guards: ['force-push'], call });
  expect(box.records('checkpoint').at(-1)?.snapshot?.changes).toContainEqual({
    path: 'new.txt',
    status: 'added',
  });
  expect((await box.run(['approve', ask.stream, '--bypass'])).output).toContain('forbids --bypass');
  await team.answer(ask);
  expect(await team.open()).toHaveLength(1);
  await team.answer(ask, 'approve', undefined, team.project.admin);
  expect(await held).toBeUndefined();

  const again = box.refusal({ ...PUSH, cwd: box.path('db') });
  await team.answer(await team.asked(), 'abort', 'Wrong branch');
  expect(await again).toMatch(/aborted[^]*Wrong branch/);
  expect(await box.refusal(PUSH)).toContain('aborted');

  team.proxy.decide = () => 'hang';
  expect(await box.refusal(bash('git push'), offline)).toBeUndefined();
  team.proxy.stop();
});

it("puts a conversation from before the link under the project's rules, and keeps to them", async () => {
  const box = await Guarded.with([]);
  await box.turn({ 'a.txt': 'work\n' });
  await box.hook('claude', 'SessionEnd');
  const team = await guardedTeam(box);
  await team.addGuard({ name: 'risky', command: ['git push -f'], path: ['.env'] });
  await team.addRule({ stage: 'risky', required: 1, forbidSelf: false, forbidBypass: false });
  await box.ok(['guard', 'list']);

  const held = box.refusal({ tool_name: 'Write', tool_input: { file_path: '.env', content: 'A' } });
  const ask = await team.asked();
  expect(box.records('run')).toMatchObject([{ authority: 'server' }]);
  expect(ask.call).toEqual({ tool: 'Write', paths: ['.env'], folder: '.', branch: 'main' });
  await box.answer('approve', '--bypass');
  expect(await held).toBeUndefined();
  expect(box.records('approval')).toMatchObject([{ decision: { bypass: true } }]);

  expect(await box.refusal(bash(`echo "password='a1b2$(id)'"; git push -f`))).toContain(
    'looks like a secret',
  );

  // A yes that is an hour old does not count, though the hook's first look for it fails.
  team.proxy.decide = () => 'refuse';
  expect(await box.refusal(PUSH)).toContain('cannot be heard');
  team.proxy.decide = () => 'pass';
  await box.ok(['sync']);
  const late = await team.asked();
  let requests = 0;
  team.proxy.decide = () => (requests++ === 0 ? 'refuse' : 'pass');
  await team.answer(late);
  const clock = join(box.base, 'later.cjs');
  writeFileSync(clock, 'const { now } = Date; Date.now = () => now() + 3_600_000;');
  const hook = box.refusal(PUSH, { env: { NODE_OPTIONS: `--require ${clock}` } });
  await team.answer(await Promise.race([team.asked(), hook]), 'request_changes');
  expect(await hook).toContain('Refused by');

  writeFileSync(
    join(
      box.inspect(({ home }) => home),
      'tokens.json',
    ),
    '{',
  );
  expect(await box.refusal(PUSH)).toContain('tokens.json is not valid JSON');
  team.proxy.stop();
});

it("leaves a call to a stage's own hook only in the conversation that has it", async () => {
  const box = await Guarded.with();
  const env = { WAYPOST_GUARD_SIGN: join(box.base, 'sign') };
  addSign(env.WAYPOST_GUARD_SIGN, 'claude', 'first');
  expect(await box.refusal(PUSH, { env })).toBeUndefined();
  const nested = box.refusal({ ...PUSH, session_id: 'nested' }, { env });
  await box.answer('reject');
  expect(await nested).toContain('Refused by');
});

it('refuses an allowed call if the branch changed while it was held', async () => {
  const box = await Guarded.with();
  const held = box.refusal(PUSH);
  await waitFor(() => box.records('approval').length, 'the request');
  box.git('checkout', '-qb', 'other');
  await box.answer('approve');
  expect(await held).toContain('on the branch main, but its folder is now on the branch other');

  const again = box.refusal(PUSH);
  await box.answer('approve');
  expect(await again).toBeUndefined();
  expect(box.records('approval').map(({ call }) => call?.branch)).toEqual(['main', 'other']);
});

it('names the run that waits, when a yes is given to another', async () => {
  const box = await Guarded.with();
  await box.turn({ 'a.txt': 'work\n' });
  const held = box.refusal({ ...PUSH, session_id: 'second' });
  const ask = await waitFor(() => box.records('approval')[0], 'the request');
  const [other] = box.records('run').filter(({ id }) => id !== ask.stream);
  expect((await box.run(['approve', other.id])).output).toContain(
    `waits at "git push -f": waypost approve ${ask.stream.slice(0, 8)} --id ${ask.id.slice(0, 8)}`,
  );
  await box.answer('reject');
  expect(await held).toContain('Refused by');
});

it('lets a late yes cover one identical call, for ten minutes', async () => {
  const box = await Guarded.with();
  box.setGuardTimeout('claude', 3);
  expect(await box.refusal(PUSH)).toMatch(/Nobody has answered[^]*waypost approve/);
  await box.answer('approve');
  box.setGuardTimeout('claude', 600);

  const refuse = async (fields, options?) => {
    const held = box.refusal(fields, options);
    await box.answer('reject');
    expect(await held).toContain('Refused by');
  };
  await refuse(bash('git push -f origin'));
  box.git('checkout', '-qb', 'other');
  await refuse(PUSH);
  box.git('checkout', '-q', 'main');
  const both = [box.refusal(PUSH), box.refusal(PUSH)];
  expect(await Promise.race(both)).toBeUndefined();
  await box.answer('reject');
  expect((await Promise.all(both)).filter(Boolean)).toHaveLength(1);
});

it.each([
  [
    'codex',
    'PreToolUse',
    {
      tool_name: 'apply_patch',
      tool_input: { command: '*** Begin Patch\n*** Add File: db/migrations/2.sql\n+x' },
    },
    'migrations',
  ],
  [
    'claude',
    'PreToolUse',
    { tool_name: 'Write', tool_input: { file_path: 'link/2.sql' } },
    'migrations',
  ],
  [
    'claude',
    'PreToolUse',
    { tool_name: 'Edit', tool_input: { file_path: 'waypost.config.json' } },
    'waypost',
  ],
  [
    'gemini',
    'BeforeTool',
    { tool_name: 'mcp_prod_drop', mcp_context: { server_name: 'prod', tool_name: 'drop' } },
    'production',
  ],
  [
    'cursor',
    'beforeShellExecution',
    { command: `git push -f # ${'é'.repeat(60_000)}`, cwd: 'gone' },
    'force-push',
  ],
  [
    'cursor',
    'beforeMCPExecution',
    { mcp_server_name: 'prod', tool_name: 'drop', tool_input: '{}' },
    'production',
  ],
  [
    'cursor',
    'preToolUse',
    { tool_name: 'Delete', tool_input: { path: 'db/migrations/1.sql' } },
    'migrations',
  ],
])('refuses in the words of %s at %s (%#)', async (client, event, fields, guard) => {
  const box = await Guarded.with(GUARDS, [client]);
  symlinkSync('db/migrations', box.path('link'));
  const { done } = box.begin(fields, { client, event });
  const ask = await Promise.race([box.openAsk(), done]);
  expect(ask.guards).toEqual([guard]);
  await box.answer('reject', '--comment', 'Not this');
  const reason = expect.stringContaining('Not this');
  const common = {
    hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: reason },
  };
  const shapes = {
    gemini: { decision: 'deny', reason },
    cursor: { permission: 'deny', agent_message: reason },
  };
  const reply = await done;
  expect(reply).toMatchObject(shapes[client] ?? common);
  expect(reply.continue).toBeUndefined();
});

it('blocks a held call when the hook is killed, and none where Waypost is missing', async () => {
  const box = await Guarded.with();
  const { child, done } = box.begin(PUSH);
  await box.openAsk();
  let hook = { pid: child.pid!, args: [''] };
  while (!hook.args[0].includes('node')) [hook] = childrenOf(hook.pid);
  process.kill(hook.pid, 'SIGKILL');
  expect(await done).toEqual({ code: 2 });

  rmSync(join(box.bin, 'waypost'));
  expect(await box.begin(PUSH).done).toEqual({ code: 0 });
});

it('keeps the last good guards while the file is broken, and tells the person once', async () => {
  const box = await Guarded.with();
  const ls = async () => (await box.begin(bash('ls')).done).systemMessage;
  const check = (line) => box.json(['guard', 'check', line]);
  expect(await ls()).toBeUndefined();

  box.write(
    settings([
      { name: 'new', command: ['rm'] },
      { name: 'typo', commands: ['x'] },
    ]),
  );
  expect(await ls()).toContain(
    'waypost.config.json:11: The guard "typo" has an unknown key "commands"',
  );
  expect(await ls()).toBeUndefined();
  expect(await check('rm a && git push -f')).toEqual({ guards: ['force-push', 'new'] });
  expect((await box.run(['doctor'])).output).toContain('waypost.config.json:11');

  box.write({ 'waypost.config.json': '{\n  "guards": [\n' });
  expect((await box.ok(['guard', 'check', 'git push -f'])).output).toMatch(
    /json:\d: not valid JSON[^]*force-push/,
  );
  box.write(settings([]));
  expect(await check('git push -f')).toEqual({ guards: [] });
});

it('holds in a subfolder with settings of its own, and in a work tree from before the guards', async () => {
  const box = await Guarded.with([]);
  box.git('worktree', 'add', '-q', join(box.base, 'old'));
  box.write({ 'db/waypost.config.json': '{}' });
  expect(await box.json(['guard', 'add', 'history'])).toEqual({ added: ['history'] });
  expect(await box.json(['guard', 'add', 'history'])).toEqual({ added: [] });
  for (const folder of [box.path('db'), join(box.base, 'old')]) {
    expect(await box.json(['-w', folder, 'guard', 'check', 'git push -f'])).toEqual({
      guards: ['history'],
    });
  }
});

it('says when a connected client lacks the hook', async () => {
  const box = await Guarded.with();
  const hooks = JSON.parse(box.read('.claude/settings.json'));
  hooks.hooks.PreToolUse.pop();
  box.write({ '.claude/settings.json': JSON.stringify(hooks) });
  expect((await box.run(['doctor'])).output).toMatch(
    /No guard holds in Claude Code[^]*waypost connect claude/,
  );
});
