// The model of a real client tries guarded commands, each of which would leave a line in a file.
import { expect, it } from 'vitest';
import { PROVIDER_NAMES } from '@/lib/domain/providers';
import { useServer } from '../promise/team';
import { ClientSandbox } from './support/client-sandbox';
import { guardedTeam } from './support/guarded-team';
import { startMockModel } from './support/mock-model';

useServer();

const FILES = {
  'waypost.config.json': JSON.stringify({ guards: [{ name: 'ship', command: ['ship.sh'] }] }),
  'ship.sh': 'echo "$1" >> shipped\n',
  shipped: '',
};
const ship = (what) => ({ shell: `sh ship.sh ${what}` });

it.each(PROVIDER_NAMES)('%s runs a guarded command only after a yes, once', async (name) => {
  const model = await startMockModel();
  const box = new ClientSandbox(model.url, FILES);
  const team = await guardedTeam(box);
  await box.connect(name, { guardSeconds: 7 });
  const tries = ['refused', 'unanswered', 'offline', 'allowed'];
  model.script(name, [...tries.map(ship), { say: 'Done.' }]);
  const requests = model.requests[name];
  // The server is away for just the third call.
  team.proxy.decide = () => (requests.length === 3 ? 'refuse' : 'pass');
  const conversation = box.converse(name, 'Ship it');

  await team.answer(await team.asked('refused'), 'request_changes', 'Not on a Friday');
  const ask = await team.asked('allowed');
  expect(ask).toMatchObject({ guards: ['ship'], call: { command: 'sh ship.sh allowed' } });
  expect(box.read('shipped')).toBe('');
  await team.answer(ask);
  await conversation;

  expect(box.read('shipped')).toBe('allowed\n');
  expect(requests[1]).toContain('Not on a Friday');
  expect(requests[2]).toMatch(/Nobody has answered yet.*make exactly the same call again/);
  expect(requests[3]).toContain('The server cannot be heard');
  expect(box.hookFaults()).toEqual([]);
  team.proxy.stop();
  await model.close();
});

it.each([
  ['claude', false, ['--allowedTools', 'Bash']],
  ['claude', true, ['--allowedTools', 'Bash']],
  ['codex', false, ['--dangerously-bypass-approvals-and-sandbox']],
  ['gemini', true, ['--yolo']],
] as const)(
  'a stage of %s with its prompts off is held (connected: %s)',
  async (name, isConnected, args) => {
    const model = await startMockModel();
    const profile = { provider: { name, args } };
    const box = new ClientSandbox(model.url, {
      ...FILES,
      '.waypost/agents/p.yaml': JSON.stringify(profile),
    });
    if (isConnected) await box.connect(name);
    model.script(name, [ship('twice'), ship('twice'), { say: 'Done.' }]);
    const runner = box.start(['run', 'p', 'Ship it']);
    const asks = () => box.records('approval');

    await runner.waitForOutput(/sh ship\.sh twice[^]*waypost approve/);
    expect(box.read('shipped')).toBe('');
    await box.answer('approve');
    await box.answer('reject');
    expect((await runner.done).code).toBe(0);

    expect(box.read('shipped')).toBe('twice\n');
    expect(asks().map(({ status }) => status)).toEqual(['approved', 'changes_requested']);
    expect(box.hookFaults()).toEqual([]);
    await model.close();
  },
);

it("a yes does not override the client's own denial", async () => {
  const model = await startMockModel();
  const box = new ClientSandbox(model.url, FILES);
  await box.connect('claude');
  model.script('claude', [ship('denied'), { say: 'Done.' }]);
  const conversation = box.converse('claude', 'Ship it', ['--disallowedTools', 'Bash(sh:*)']);
  await box.answer('approve');
  await conversation;
  expect(box.records('approval')).toMatchObject([{ heardAt: expect.any(String) }]);
  expect(box.read('shipped')).toBe('');
  await model.close();
});

it.each([
  ['gemini', [], 'Run: waypost connect gemini'],
  ['claude', ['--bare'], 'It runs no hooks with --bare'],
])('a stage of %s %j does not start where no guard would hold', async (name, args, advice) => {
  const model = await startMockModel();
  const profile = JSON.stringify({
    provider: { name, args },
    stages: [{ name: 'a', prompt: 'Go', maxRetries: 0 }],
  });
  const box = new ClientSandbox(model.url, { ...FILES, '.waypost/agents/p.yaml': profile });
  const { code, output } = await box.run(['run', 'p', 'Ship it']);
  expect([code, model.requests[name]]).toEqual([1, []]);
  expect(output).toContain(advice);
  await model.close();
});
