import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AgentSandbox } from './support/agent-sandbox';
import { connectMcp } from './support/mcp-client';

async function connect(box: AgentSandbox, name?: string, env?: Record<string, string>) {
  const connection = await connectMcp(box, name, env);
  onTestFinished(() => connection.client.close());
  return connection;
}

const idIn = (answer: string) => /\b[0-9a-f]{8}\b/.exec(answer)![0];

it('offers few tools in few words, none that decides, and opens no run for reading', async () => {
  const box = new AgentSandbox();
  const { client, call } = await connect(box);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'brief note step artifact snapshot task handoff request_approval ask await_approval',
  );
  expect(JSON.stringify(tools).length).toBeLessThan(8000);

  await call('brief');
  await call('artifact', { action: 'list' });
  expect(await call('snapshot', { action: 'list' })).toBe('None.');
  expect(await call('note')).toMatch(/^error: Give "done"/);
  expect(await call('note', { dnoe: 'a slip' })).toMatch(/^error: .*dnoe/s);
  expect(await call('handoff')).toMatch(/^error: .*"title"/);
  expect(await call('task', { action: 'claim', id: 'nope' })).toMatch(/^error: No task matches/);
  expect(box.allEvents()).toBe('[]');
});

it("records an agent's whole job on one run, and briefs the next agent", async () => {
  const box = new AgentSandbox();
  const { call } = await connect(box);
  const task = idIn(await call('task', { action: 'add', text: 'Limit requests' }));
  expect(await call('task', { action: 'claim', id: task })).toBe('You hold the claim.');
  await call('step', { action: 'start', name: 'limiter', text: 'Write it' });
  const before = idIn(await call('snapshot', { message: 'Before the rewrite' }));
  expect(await call('snapshot', { message: 'Again' })).toContain('Nothing has changed');
  box.write({ 'a.txt': 'one\ntwo\n' });
  expect(await call('snapshot', { action: 'diff', from: before })).toBe('modified a.txt +1 -0');
  expect(await call('snapshot', { action: 'diff', path: 'a.txt' })).toContain('+two');
  await call('artifact', { action: 'save', path: 'report.md', text: 'x'.repeat(50_000) });
  await call('step', { action: 'done', name: 'limiter', text: 'Written' });
  await call('note', { done: 'limiter', next: 'cover bursts' });
  const saved = await call('handoff', {
    title: 'Rate limit',
    pointers: ['a.txt:2 - the new line'],
    questions: ['Per token or per address?'],
    nextActions: ['Add a burst test'],
  });

  const [run, ...others] = box.records('run');
  expect(others).toEqual([]);
  expect(run).toMatchObject({
    agent: 'claude',
    stagesDone: 1,
    taskId: expect.stringMatching(task),
  });
  expect(box.records('handoff')).toMatchObject([
    { runId: run.id, pointers: [{ path: 'a.txt', line: 2, remark: 'the new line' }] },
  ]);

  const next = await connect(box, 'codex-mcp-client');
  expect(await next.call('task', { action: 'claim', id: task })).toMatch(/^error: claude already/);
  expect(await next.call('brief', { of: task })).toMatch(
    /Add a burst test[^]*cover bursts|cover bursts[^]*Add a burst test/,
  );
  expect(await next.call('handoff', { action: 'read', id: idIn(saved) })).toContain('Per token');
  const piece = await next.call('artifact', { action: 'read', run: run.id, path: 'report.md' });
  expect(piece.length).toBeLessThan(5000);
  expect(piece).toMatch(/offset \d+\]$/);
});

it('keeps answers short, and reads no file from outside the workspace', async () => {
  const box = new AgentSandbox();
  writeFileSync(join(box.base, 'outside.txt'), 'private');
  symlinkSync(join(box.base, 'outside.txt'), box.path('link.txt'));
  const { call } = await connect(box);
  for (const file of ['../outside.txt', 'link.txt']) {
    expect(await call('artifact', { action: 'save', path: 'a', file })).toMatch(
      /^error: .*outside/,
    );
  }
  await call('snapshot', { message: 'Before' });
  box.write({ 'a.txt': 'a long line\n'.repeat(10_000) });
  const diff = await call('snapshot', { action: 'diff', path: 'a.txt' });
  expect(diff.length).toBeLessThanOrEqual(8000);
  expect(diff).toMatch(/more characters left out\]$/);
});

it('answers the calls that it has got when its client closes stdin', async () => {
  const box = new AgentSandbox();
  const params = { name: 'request_approval', arguments: { question: 'May I?' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
  const { stdout } = await box.ok(['mcp'], { input });
  expect(JSON.parse(stdout).result.content[0].text).toMatch(/^waiting/);
  expect(box.records('run')).toMatchObject([{ pauseReason: 'no_answer' }]);
});

describe('asking for approval', () => {
  const ask = { question: 'May I drop the table?', waitSeconds: 0 };

  it('waits for a person, and takes neither silence nor an earlier answer for a yes', async () => {
    const box = new AgentSandbox();
    const { call } = await connect(box);
    const waiting = await call('request_approval', ask);
    expect(waiting).toMatch(/^waiting/);
    expect(await call('request_approval', ask)).toBe(waiting);
    const [approval, ...others] = box.records('approval');
    expect(others).toEqual([]);
    expect(approval).toMatchObject({ kind: 'request', status: 'open', question: ask.question });
    expect(box.records('checkpoint')).toMatchObject([{ id: approval.checkpointId, snapshot: {} }]);
    expect(box.records('run')[0].status).toBe('paused');

    const answer = call('await_approval', { id: approval.id });
    await box.ok(['reject', 'last', '--comment', 'Back it up first']);
    expect(await answer).toMatch(/^changes_requested by Test Person: Back it up first/);

    box.write({ 'backup.sql': 'rows\n' });
    const id = /id "(\w+)"/.exec(await call('request_approval', ask))![1];
    await box.ok(['approve', 'last']);
    expect(await call('await_approval', { id })).toMatch(/^approved by Test Person/);
    expect(box.records('run')[0].status).toBe('running');

    box.write({ 'backup.sql': 'something else\n' });
    expect(await call('await_approval', { id })).toMatch(/^outdated/);
  });

  it('shows as unanswered, and stays open, when the agent goes away', async () => {
    const box = new AgentSandbox();
    await box.hook('claude', 'UserPromptSubmit');
    const { client, call } = await connect(box);
    await call('request_approval', ask);
    await client.close();
    await box.hook('claude', 'SessionEnd');
    await expect
      .poll(() => box.records('run'))
      .toMatchObject([{ conversation: 'first', status: 'paused', pauseReason: 'no_answer' }]);
    expect(box.records('approval')).toMatchObject([{ status: 'open' }]);
  });

  it('is left to the profile in a pipeline, whose run gets the notes', async () => {
    const profile = 'stages:\n  - name: one\n    run: "true"\n    approval: true\n';
    const box = new AgentSandbox({ '.waypost/agents/fix.yaml': profile });
    expect(await box.run(['run', 'fix', 'A task', '--no-wait'])).toMatchObject({ code: 3 });
    const [run] = box.records('run');
    const { call } = await connect(box, 'gemini-cli', { WAYPOST_RUN_ID: run.id });
    expect(await call('request_approval', ask)).toMatch(/^error: In a pipeline/);
    expect(await call('note', { done: 'a part' })).toBe(`Saved on run ${run.id.slice(0, 8)}.`);
    expect(box.records('run')).toHaveLength(1);
  });
});
