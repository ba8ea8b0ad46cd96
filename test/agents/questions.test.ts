import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Run } from '@/lib/domain/model';
import { putAsk } from '@/lib/local/work/sessions/asks';
import { requestApproval } from '@/lib/local/work/sessions/approvals';
import { startSession } from '@/lib/local/work/sessions/start';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { waitFor } from '../support/sandbox';
import { startServer, type TestServer } from '../support/server';
import { addProject, signIn } from '../support/team-server';
import { AgentSandbox } from './support/agent-sandbox';
import { connectMcp } from './support/mcp-client';

const NOW = ['--timeout', '0'];

function pipeline(stage: string): AgentSandbox {
  const profile = `stages:\n  - name: pick\n${stage}\n`;
  return new AgentSandbox({ '.waypost/agents/ship.yaml': profile });
}

describe('a question with no server', () => {
  it('outside any run, waits, prints only the answer, and leaves no session open', async () => {
    const box = new AgentSandbox();
    const asking = box.start(['ask', 'Which database?', '--choice', 'SQLite', '--choice', 'PG']);
    const [, id] = await asking.waitForOutput(/waypost answer (\w+) "<text>"/);
    expect(box.records('approval')).toMatchObject([{ choices: ['SQLite', 'PG'] }]);
    expect((await box.run(['approve', id])).stderr).toContain('needs an answer and not a yes');
    expect((await box.run(['answer', id, ' '])).code).toBe(2);
    await box.ok(['answer', 'last', 'PG, please']);
    expect(await asking.done).toMatchObject({ code: 0, stdout: 'PG, please\n' });
    expect(box.records('run')).toMatchObject([{ status: 'completed' }]);
    expect((await box.run(['answer', id, 'SQLite'])).stderr).toContain('already answered');
  });

  it('goes on when asked again, gives a late answer once, and tells a no from silence', async () => {
    const box = new AgentSandbox();
    await box.hook('claude', 'UserPromptSubmit', { prompt: 'Go' });
    const again = () => box.run(['ask', 'Ship it?', ...NOW]);
    const silent = { code: 3, stdout: '' };
    expect(await Promise.all([again(), again()])).toMatchObject([silent, silent]);
    expect(box.records('run')).toMatchObject([{ client: 'claude', status: 'running' }]);
    expect(box.records('approval')).toMatchObject([{ timedOutAt: expect.any(String) }]);

    await box.ok(['answer', 'last', 'Yes']);
    expect(await again()).toMatchObject({ code: 0, stdout: 'Yes\n' });
    expect(await again()).toMatchObject(silent);
    await box.ok(['reject', 'last', '--comment', 'Not mine to say']);
    const declined = await again();
    expect(declined).toMatchObject({ code: 1, stdout: '' });
    expect(declined.stderr).toMatch(/Declined by .*: Not mine to say/);

    await again();
    await box.ok(['reject', 'last', '--abort']);
    expect((await again()).stderr).toContain('Aborted by');
    expect((await again()).stderr).toContain('This run was aborted');
  });

  it("in a stage, shows in the runner's terminal and stops the stage's clock", async () => {
    const box = pipeline(
      '    run: waypost ask "Which version?" --choice 2.0 > version\n    timeout: 1500',
    );
    const runner = box.start(['run', 'ship', 'Release']);
    const [, id] = await runner.waitForOutput(
      /pick asks a question:\n.*Which version\?\n.*- 2\.0\n.*waypost answer (\w+)/,
    );
    const [{ startedAt }] = box.records('attempt');
    await waitFor(() => Date.now() - Date.parse(startedAt!) > 2000);
    await box.ok(['answer', id, '2.0']);
    const { code, stdout } = await runner.done;
    expect([code, box.read('version')]).toEqual([0, '2.0\n']);
    expect(stdout).toMatch(/Answered by .*: 2\.0/);
  });

  it('lets the clock run once the stage has stopped waiting, and ends with the stage', async () => {
    const box = pipeline('    run: waypost ask "Anyone?" --timeout 0; sleep 60\n    timeout: 1500');
    box.write({
      'waypost.config.json': '{"execution":{"stages":{"retry":{"defaultMaxRetries":0}}}}',
    });
    expect((await box.run(['run', 'ship', 'Release'])).output).toContain('timed out');
    expect(box.records('approval')).toMatchObject([{ status: 'cancelled' }]);
  });

  it('comes through the MCP tool, which goes on waiting by either tool', async () => {
    const box = new AgentSandbox();
    const { client, call } = await connectMcp(box);
    const input = { question: 'Tabs?', choices: ['Yes', 'No'], waitSeconds: 0 };
    const waiting = await call('ask', input);
    expect(waiting).toMatch(/^waiting: /);
    expect(await call('ask', input)).toBe(waiting);
    await call('ask', { question: 'Semicolons?', waitSeconds: 0 });
    const id = /with id "(\w+)"/.exec(waiting)![1];
    const answered = call('await_approval', { id });
    expect((await box.run(['answer', 'last', 'No'])).stderr).toMatch(/several[^]*Tabs[^]*Semi/);
    await box.ok(['answer', 'last', 'No', '--id', id]);
    expect(await answered).toMatch(/^answered by .*: No$/);
    expect(await call('ask', { question: 'Which?', choices: [' '] })).toMatch(/^error: .*empty/);
    await client.close();
  });
});

async function guardedCall(box: AgentSandbox, command: string, withPause = false) {
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  const run: Run = startSession(workspace, { title: 'Work' });
  const call = { tool: 'Bash', command, folder: '.', branch: 'main' };
  const ask = await putAsk(workspace, run, { kind: 'guard', guards: ['push'], call }, 'Held');
  if (withPause) await requestApproval(workspace, run, 'Is it good?');
  workspace.close();
  return ask;
}

it('approve shows the exact call, and never guesses between it and a pause', async () => {
  const box = new AgentSandbox();
  const { id } = await guardedCall(box, 'git push -f\rls', true);
  for (const verb of ['approve', 'reject']) {
    const { code, stderr } = await box.run([verb, 'last']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/git push[^]*Is it good[^]*--id/)]);
  }
  const { stdout } = await box.ok(['approve', 'last', '--id', id.slice(0, 8)]);
  expect(stdout).toContain('│ git push -f\\u{d}ls\n  in ., on main');
  expect((await box.run(['approve', 'last', '--id', id])).stderr).toContain('already answered');
  expect(box.records('approval')).toMatchObject([{ status: 'approved' }, { status: 'open' }]);
});

describe('on a linked run', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startServer()));
  afterAll(() => server.stop());

  it('only the web answers a question or allows a call, and a terminal may refuse', async () => {
    const remote = await addProject(server);
    const [box, person] = await Promise.all([
      new AgentSandbox().link(remote),
      signIn(server, remote.project),
    ]);
    const asking = box.start(['--json', 'ask', 'Which?', '--session', 'work']);
    const [page, approvalId] = await asking.waitForOutput(/http\S+\/approvals\/([\w-]+)/);
    expect((await box.run(['answer', 'last', 'Mine'])).stderr).toContain(page);
    await person.decide({ type: 'approval.decide', approvalId, choice: 'approve', comment: 'B' });
    expect(JSON.parse((await asking.done).stdout)).toMatchObject({ answer: 'B' });

    const { stream } = await guardedCall(box, 'git push -f');
    expect((await box.run(['approve', stream])).stderr).toContain('in the browser');
    expect((await box.run(['approve', stream, '--bypass'])).stderr).toContain('forbids --bypass');
    expect((await box.ok(['reject', stream])).stdout).toContain('Refused this call');
  });
});
