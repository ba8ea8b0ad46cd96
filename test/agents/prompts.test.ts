// Claude Code's own prompts, answered on the web and in its terminal.
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import type { Approval } from '@/lib/domain/model';
import { waitFor } from '../support/sandbox';
import { startServer, type TestServer } from '../support/server';
import { addProject, signIn, type RemoteProject } from '../support/team-server';
import { AgentSandbox } from './support/agent-sandbox';
import { ClientSandbox } from './support/client-sandbox';
import { startMockModel } from './support/mock-model';

let server: TestServer;
let remote: RemoteProject;
let person: Awaited<ReturnType<typeof signIn>>;

beforeAll(async () => void (server = await startServer()));
beforeEach(async () => {
  remote = await addProject(server);
  person = await signIn(server, remote.project);
  const own = ['--user', `reviewer-${remote.project}@example.com`];
  remote.token = (await server.admin('token', 'create', remote.project, ...own)).token;
});
afterAll(() => server.stop());

function asksOf(box: AgentSandbox) {
  let taken = 0;
  return {
    /** The next one, once the server has it. */
    async next(): Promise<Approval> {
      const at = taken++;
      const ask = await waitFor(() => box.records('approval')[at], `prompt ${taken}`, 20_000);
      await waitFor(async () => (await remote.events()).some(({ id }) => id === ask.id));
      return ask;
    },
    closed: ({ id }: Approval) =>
      waitFor(() => box.records('approval').find((one) => one.id === id && one.status !== 'open')),
  };
}

async function answer({ id: approvalId }: Approval, choice: string, more = {}) {
  const verdict = await person.decide({ type: 'approval.decide', approvalId, choice, ...more });
  expect(verdict).toMatchObject({ ok: true });
}

it('takes the first answer to each prompt of the real Claude Code', async () => {
  const model = await startMockModel();
  onTestFinished(() => model.close());
  const box = new ClientSandbox(model.url);
  await box.connect('claude');
  await box.link(remote);
  expect((await box.ok(['prompts', 'on'])).stderr).toBe('');
  const options = [
    { label: 'Red', description: 'Warm' },
    { label: 'Blue', description: 'Cold' },
  ];
  const questions = [{ question: 'Which?', header: 'Colour', multiSelect: false, options }];
  const planFile = (request: string) => request.match(/\/[^ "`]*plans\/[\w-]+\.md/)?.[0];
  model.script('claude', [
    { shell: 'mkdir web' },
    { shell: 'mkdir terminal && sleep 600' },
    { say: 'Interrupted.' },
  ]);
  const terminal = box.sitAtClaude();
  onTestFinished(() => terminal.close());
  const shows = (words: RegExp) =>
    waitFor(
      () => words.test(terminal.screen()),
      () => terminal.screen().slice(-1200),
      20_000,
    );
  const say = async (word: string) => {
    terminal.type(word);
    await shows(new RegExp(word));
    terminal.type('\r');
  };
  const asks = asksOf(box);

  const first = await asks.next();
  expect(first.call).toEqual({ tool: 'Bash', command: 'mkdir web', folder: '.', branch: 'main' });
  expect(box.exists('web')).toBe(false);
  await answer(first, 'approve');
  await waitFor(() => box.exists('web'));
  expect(await asks.closed(first)).toMatchObject({ heardAt: expect.any(String) });

  const second = await asks.next();
  await shows(/mkdirterminal[^]*proceed/);
  await waitFor(() => box.exists('terminal') || terminal.type('\r'));
  expect((await asks.closed(second)).withdrawn).toBe('This was answered in the terminal.');

  model.script('claude', [
    { shell: 'mkdir refused' },
    { tool: 'AskUserQuestion', input: () => ({ questions }) },
    { tool: 'EnterPlanMode', input: () => ({}) },
    { tool: 'Write', input: (request) => ({ file_path: planFile(request), content: 'Paint it' }) },
    { tool: 'ExitPlanMode', input: () => ({}) },
    { shell: 'mkdir cancelled' },
  ]);
  terminal.type('\x1b');
  await shows(/Interrupted/);
  await say('further');
  await answer(await asks.next(), 'request_changes', { comment: 'Not there' });
  const asked = await asks.next();
  expect(model.requests.claude.at(-1)).toContain('said no: Not there');
  expect(asked.questions).toEqual([
    { question: 'Which?\nRed: Warm\nBlue: Cold', choices: ['Red', 'Blue'] },
  ]);
  await answer(asked, 'approve', { answers: ['Blue'] });
  const plan = await asks.next();
  expect(model.requests.claude.at(-1)).toContain('\\"Which?\\"=\\"Blue\\"');
  expect(plan.call).toMatchObject({ tool: 'ExitPlanMode', input: 'Paint it' });
  await answer(plan, 'approve');

  const last = await asks.next();
  expect(model.requests.claude.at(-1)).toContain('User has approved your plan');
  await shows(/mkdircancelled[^]*proceed/);
  terminal.type('\x1b');
  expect((await asks.closed(last)).withdrawn).toBe('The prompt was closed in the terminal.');
  expect(['refused', 'cancelled'].filter((name) => box.exists(name))).toEqual([]);

  model.script('claude', [{ shell: 'mkdir aborted' }]);
  await say('anew');
  const { stream: runId } = await asks.next();
  await person.decide({ type: 'run.abort', runId, reason: 'Wrong way' });
  await shows(/Wrongway/);
  await shows(/Theagentisstopped/);
  expect(box.exists('aborted')).toBe(false);

  model.script('claude', [
    { delegate: 'Do a part', steps: [{ shell: 'mkdir part' }, { say: 'Did it.' }] },
    { say: 'It goes on in the background.' },
  ]);
  await say('onward');
  // Claude Code would not show a subagent's prompt while the hook waited.
  await shows(/mkdirpart[^]*proceed/);
  expect(JSON.stringify(box.records('approval'))).not.toContain('mkdir part');
  expect(box.hookFaults()).toEqual([]);
});

it('keeps a prompt on the machine until its person says so, and never answers by itself', async () => {
  const box = await new AgentSandbox().link(remote, { shareFiles: false });
  const asks = asksOf(box);
  const fetching = (url: string) => ({ tool_name: 'WebFetch', tool_input: { url } });
  const begin = (url: string) =>
    box.hook('claude', 'PreToolUse', { ...fetching(url), tool_use_id: url });
  const prompt = (url: string, env?: Record<string, string>) =>
    box.hook('claude', 'PermissionRequest', fetching(url), env);
  await box.hook('claude', 'UserPromptSubmit', { prompt: 'Go' });
  for (const url of ['private', 'one', 'two']) await begin(url);
  expect(await box.json(['prompts'])).toEqual({ on: false });
  expect(await prompt('private')).toBeUndefined();
  await box.ok(['prompts', 'on']);
  expect(await prompt('private', { CLAUDE_CODE_SESSION_ATTENDED: '0' })).toBeUndefined();
  expect(box.records('approval')).toEqual([]);

  // Two calls side by side each keep their prompt, and no other hook waits for them.
  const [one, first] = [prompt('one'), await asks.next()];
  const [two, second] = [prompt('two'), await asks.next()];
  expect(box.records('run')).toMatchObject([{ empty: true }]);
  expect((await box.run(['approve', first.stream, '--id', first.id, '--bypass'])).code).toBe(1);
  await box.hook('claude', 'PostToolUse', { ...fetching('two'), tool_use_id: 'two' });
  expect(await two).toBeUndefined();
  expect((await asks.closed(second)).withdrawn).toContain('answered in the terminal');
  await box.ok(['prompts', 'off']);
  expect(await one).toBeUndefined();
  expect((await asks.closed(first)).withdrawn).toContain('switched off');

  await box.ok(['prompts', 'on']);
  const write = { tool_name: 'Write', tool_input: { file_path: 'b.txt', content: 'Unshared' } };
  await box.hook('claude', 'PreToolUse', { ...write, tool_use_id: 'write' });
  const [aborted, third] = [box.hook('claude', 'PermissionRequest', write), await asks.next()];
  expect(third.call).toEqual({ tool: 'Write', paths: ['b.txt'], folder: '.' });
  await answer(third, 'abort');
  expect((await aborted).hookSpecificOutput.decision).toMatchObject({
    behavior: 'deny',
    message: expect.stringContaining('aborted run'),
  });
  expect(box.hookFaults()).toEqual([]);
});
