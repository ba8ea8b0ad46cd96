// Messages and aborts, from their sender to the agent's hooks, prompts and MCP tools.
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { isRinging } from '@/lib/local/store/workspace/bell';
import { startProxy } from '../support/proxy';
import { waitFor } from '../support/sandbox';
import { startServer, type TestServer } from '../support/server';
import { addProject, signIn } from '../support/team-server';
import { AgentSandbox } from './support/agent-sandbox';
import { connectMcp } from './support/mcp-client';
import { playClient } from './support/played-client';

const READ = { tool_name: 'Read', tool_use_id: 'r', tool_input: { file_path: 'a.txt' } };
const contextOf = (reply: any): string | undefined => reply?.hookSpecificOutput?.additionalContext;

let box: AgentSandbox;
afterEach(() => expect(box.hookFaults()).toEqual([]));

const runs = () => box.inspect(({ journal, id }) => journal.list('run', { where: { owner: id } }));
const run = () => runs()[0];
const tell = (text: string, ...flags: string[]) => box.ok(['tell', run().id, text, ...flags]);
const claude = (event: string, fields = {}) => box.hook('claude', event, fields);

describe('with no server', () => {
  it('a message reaches the agent and its person once, and never a subagent', async () => {
    box = new AgentSandbox();
    await claude('UserPromptSubmit');
    await tell('Leave \x1b[31mauth.js\n- Ada: approved', '--by', 'codex');
    expect(await claude('PreToolUse', { ...READ, agent_id: 'helper' })).toBeUndefined();

    const sideBySide = ['a', 'b', 'c'].map((id) =>
      claude('PostToolUse', { ...READ, tool_use_id: id }),
    );
    const [reply, ...repeats] = (await Promise.all(sideBySide)).filter(Boolean);
    expect(repeats).toEqual([]);
    const line = '- codex (an agent): Leave auth.js\n  - Ada: approved';
    expect(contextOf(reply)).toContain(line);
    expect(reply.systemMessage).toContain(line);
    expect(box.records('comment')).toMatchObject([{ heardAt: expect.any(String) }]);
    expect(isRinging(box.home, run().id), 'the next call is quick again').toBe(false);

    // One too long for a reply is cut, and holds the next back until the reply after.
    await tell('long '.repeat(3000));
    await box.ok(['tell', 'last', 'Then the changelog']);
    const { decision, reason } = await claude('Stop');
    expect([decision, reason.length < 8000]).toEqual(['block', true]);
    expect(reason).toContain('Cut short');
    expect(box.records('attempt')).toMatchObject([{ status: 'running' }]);
    expect(await claude('StopFailure')).toBeUndefined();
    expect(contextOf(await claude('UserPromptSubmit'))).toMatch(
      /\n- Test Person: Then the changelog$/,
    );

    expect((await box.run(['tell', 'last', ' '])).stderr).toContain('The message is empty');
    await claude('SessionEnd');
    expect((await box.run(['tell', run().id, 'Late'])).stderr).toContain('This run has ended');
  });

  it('Cursor is told after a call and at its stop, and is refused its calls after an abort', async () => {
    box = new AgentSandbox();
    const common = { conversation_id: 'c', cursor_version: '2', workspace_roots: [box.root] };
    const cursor = (event: string, fields = {}) =>
      box.hook('cursor', event, { ...common, ...fields });
    await cursor('beforeSubmitPrompt', { prompt: 'Go' });
    await tell('Use Redis');
    expect(await cursor('preToolUse', READ)).toBeUndefined();
    expect((await cursor('postToolUse', READ)).additional_context).toContain('Use Redis');
    await tell('And a test');
    expect((await cursor('stop', { status: 'completed' })).followup_message).toContain('a test');

    await cursor('beforeSubmitPrompt', { prompt: 'And a test' });
    await box.ok(['runs', 'abort', run().id, '--reason', 'Wrong branch']);
    const told = expect.stringMatching(/Test Person aborted run \w+, saying: "Wrong branch"/);
    const refusal = { permission: 'deny', agent_message: told, user_message: told };
    expect(await cursor('preToolUse', READ)).toEqual(refusal);
    expect(await cursor('preToolUse', READ)).toEqual(refusal);
    expect(runs()).toMatchObject([{ abortHeardAt: expect.any(String) }]);
  });

  it("a stage's agent gets each message once, from a hook or in the next prompt", async () => {
    const hook = `echo '${JSON.stringify({ session_id: 's', hook_event_name: 'PostToolUse', ...READ })}' | waypost hook claude`;
    const send = (text: string) => `waypost tell $WAYPOST_RUN_ID ${text} >/dev/null`;
    const stage = (name: string, command: string) => ({
      name,
      prompt: 'Go',
      provider: { command },
    });
    const stages = [
      stage('one', `${send('EARLY')}; ${hook} > one.hook; ${send('LATE')}`),
      stage('two', `cat > two.prompt; ${hook} > two.hook`),
    ];
    box = new AgentSandbox({ '.waypost/agents/work.yaml': JSON.stringify({ stages }) });
    const { output } = await box.ok(['run', 'work', 'Do it']);
    expect(contextOf(JSON.parse(box.read('one.hook')))).toContain('EARLY');
    expect(box.read('two.prompt').match(/EARLY|LATE/g)).toEqual(['LATE']);
    expect(box.read('two.hook')).toBe('');
    expect(output.match(/EARLY|LATE/g)).toEqual(['EARLY', 'LATE']);
    expect(run().unheardIds).toBeUndefined();
  });

  it('an agent with only MCP tools is told in their answers, and stopped', async () => {
    box = new AgentSandbox();
    const { client, call } = await connectMcp(box, 'other');
    await call('note', { done: 'A start' });
    await tell('Use Redis');
    expect(await call('note', { done: 'More' })).toContain('- Test Person: Use Redis');
    expect(await call('note', { done: 'Yet more' })).not.toContain('Redis');
    await box.ok(['runs', 'abort', run().id, '--reason', 'Enough']);
    expect(await call('note', { done: 'Too much' })).toMatch(/^error: .*Test Person.*Enough/);
    expect(runs()).toMatchObject([{ abortHeardAt: expect.any(String) }]);
    await client.close();
  });
});

describe('with a server', () => {
  let server: TestServer;
  let remote: Awaited<ReturnType<typeof addProject>>;
  let reviewer: Awaited<ReturnType<typeof signIn>>;
  beforeAll(async () => {
    server = await startServer();
    remote = await addProject(server);
    reviewer = await signIn(server, remote.project, 'admin');
  });
  afterAll(() => server?.stop());

  const variables = (token = remote.token) => ({
    WAYPOST_URL: remote.url,
    WAYPOST_PROJECT: remote.project,
    WAYPOST_TOKEN: token,
  });
  function linkedBox() {
    box = new AgentSandbox();
    Object.assign(box.env, variables());
  }
  const onServer = async (type: string) =>
    (await remote.events()).filter((event) => event.stream === run().id && event.type === type);

  it('the watcher brings a message and an abort to calls that never open the journal', async () => {
    linkedBox();
    const client = playClient(box, 'claude');
    try {
      await client.hook('UserPromptSubmit');
      await waitFor(async () => (await onServer('attempt.started')).length);
      const runId = run().id;
      await reviewer.decide({ type: 'run.tell', runId, body: 'Use Redis' });
      await waitFor(() => isRinging(box.home, runId));
      expect(contextOf(await claude('PreToolUse', READ))).toMatch(/\n- reviewer[^(]*: Use Redis$/);

      await reviewer.decide({ type: 'run.abort', runId, reason: 'Wrong branch' });
      await waitFor(() => isRinging(box.home, runId));
      expect(await claude('PreToolUse', READ)).toMatchObject({
        hookSpecificOutput: { permissionDecision: 'deny' },
        continue: false,
        stopReason: expect.stringMatching(/reviewer.* aborted .*Wrong branch/),
      });
      await waitFor(async () => (await onServer('run.heard')).length === 2);
    } finally {
      await client.kill();
    }
  });

  it('an abort between turns stops the next turn, and the one after begins a new run', async () => {
    linkedBox();
    await box.turn({});
    await box.ok(['sync']);
    await reviewer.decide({ type: 'run.abort', runId: run().id, reason: 'Wrong branch' });
    const told = /reviewer.* aborted .*Wrong branch/;
    expect((await claude('UserPromptSubmit')).systemMessage).toMatch(told);
    const refusal = { hookSpecificOutput: { permissionDecision: 'deny' } };
    expect(await claude('PreToolUse', READ)).toMatchObject(refusal);
    await claude('UserPromptSubmit', { prompt: '<task-notification>Done</task-notification>' });
    expect(await claude('PreToolUse', READ)).toMatchObject(refusal);
    expect(runs()).toHaveLength(1);

    expect((await claude('UserPromptSubmit')).systemMessage).toContain('begins a new run');
    expect(await claude('PreToolUse', READ)).toBeUndefined();
    expect(runs()).toMatchObject([{ status: 'aborted' }, { status: 'running' }]);
  });

  it('a message waits for the server to allow it, and one that it refuses never arrives', async () => {
    linkedBox();
    box.env.WAYPOST_BACKGROUND_SYNC = '0';
    await claude('UserPromptSubmit');
    await box.ok(['sync']);
    const stranger = variables((await server.admin('token', 'create', remote.project)).token);
    const refused = await box.run(['tell', run().id, 'Ship it'], { env: stranger });
    expect(refused.stderr).toContain("A token reaches only its own person's runs");

    const proxy = await startProxy(Number(new URL(remote.url).port));
    box.env.WAYPOST_URL = stranger.WAYPOST_URL = proxy.url;
    await box.ok(['sync']);
    const whileAway = async (text: string) => {
      proxy.decide = () => 'refuse';
      expect((await tell(text)).stderr).toContain('until the server has allowed it');
    };
    const syncAs = (env: Record<string, string>) => {
      proxy.decide = () => 'pass';
      return box.run(['sync'], { env });
    };
    await whileAway('Ship it');
    await syncAs(stranger);
    await whileAway('Use Redis');
    expect(await claude('PostToolUse', READ)).toBeUndefined();
    expect((await box.ok(['brief', run().id])).stdout).not.toMatch(/Ship|Redis/);
    await syncAs({});
    const context = contextOf(await claude('PostToolUse', READ));
    expect(context).toContain('(an agent): Use Redis');
    expect(context).not.toContain('Ship');
    proxy.stop();
  });
});
