// Claude Code, Codex and Gemini CLI themselves, connected by `waypost connect`.
// Their conversations are in e2e/real-clients.spec.ts.
import { afterEach, beforeEach, expect, it } from 'vitest';
import { PROVIDER_NAMES } from '@/lib/domain/providers';
import { waitFor } from '../support/sandbox';
import { ClientSandbox } from './support/client-sandbox';
import { startMockModel, type MockModel } from './support/mock-model';
import { MODELS } from './support/real-clients';

const PROMPT = 'Write the greeting';

let model: MockModel;
let box: ClientSandbox;

beforeEach(async () => {
  model = await startMockModel();
  box = new ClientSandbox(model.url);
  await box.ok(['task', 'add', 'Move the rate limit to Redis']);
});

afterEach(async () => {
  await model.close();
  expect(model.strays).toEqual([]);
  expect(box.hookFaults()).toEqual([]);
});

it.each(PROVIDER_NAMES)('a pipeline stage completes through %s', async (name) => {
  await box.connect(name);
  const provider = name === 'codex' ? `{ name: codex, model: ${MODELS.codex} }` : name;
  // A workspace's own price, and one that Claude Code's own report must win over.
  const price = { input: 100, output: 1000 };
  const prices = { [MODELS.codex]: price, [MODELS.claude]: price };
  box.write({
    '.waypost/agents/greet.yaml': `provider: ${provider}\n`,
    'waypost.config.json': JSON.stringify({ prices }),
  });
  model.script(name, [{ write: box.path('hello.txt'), content: 'Hello\n' }, { say: 'Written.' }]);

  const { output } = await box.ok(['run', 'greet', PROMPT, '--streaming']);
  expect(output).toMatch(/→ .*hello\.txt/);
  expect(model.requests[name][0]).toContain(PROMPT);
  expect(model.requests[name][0], 'the brief').toContain('Waypost brief');

  // The client's hooks fired too, and opened no run of their own.
  const [run, ...others] = box.records('run');
  expect(others).toEqual([]);
  const usage = { model: MODELS[name], inputTokens: 2000, outputTokens: 100, totalTokens: 2100 };
  expect(run).toMatchObject({ status: 'completed', usage });
  expect(run.unknownCosts).toBe(name === 'claude' ? 0 : 1);
  expect(run.usage?.costUsd).toEqual(name === 'claude' ? expect.closeTo(0.0075, 6) : undefined);
  const cost = { claude: '$0.0075', codex: '$0.30 (est.)', gemini: '$0.0035 (est.)' }[name];
  expect(output).toContain(`completed, cost ${cost}\n`);
  expect(box.records('attempt')).toMatchObject([{ provider: name, output: 'Written.', usage }]);
  expect(box.records('checkpoint').at(-1)?.snapshot?.changes).toEqual([
    { path: 'hello.txt', status: 'added' },
  ]);
});

it.each(PROVIDER_NAMES)(
  '%s reads a message once, and runs no tool after an abort',
  async (name) => {
    await box.connect(name);
    box.write({ 'wait.sh': ': > $1; until [ -e $1.go ]; do sleep 0.05; done' });
    const steps = ['sh wait.sh one', 'sh wait.sh two', 'mkdir late', 'mkdir later'];
    model.script(name, [...steps.map((shell) => ({ shell })), { say: 'Stopped.' }]);
    const during = async (step: string, command: (id: string) => string[]) => {
      await waitFor(() => box.exists(step), step);
      await box.ok(command(box.records('run')[0].id));
      box.write({ [`${step}.go`]: '' });
    };
    await Promise.all([
      box.converse(name, PROMPT),
      during('one', (id) => ['tell', id, 'Greet in Welsh']).then(() =>
        during('two', (id) => ['runs', 'abort', id, '--reason', 'Wrong branch']),
      ),
    ]);

    const requests = model.requests[name];
    expect(requests[1]).toContain('Greet in Welsh');
    expect(requests.at(-1)?.match(/Greet in Welsh/g)).toHaveLength(1);
    expect([box.exists('late'), box.exists('later')]).toEqual([false, false]);
    // No hook can end a turn of Codex, so its model is told why each call is refused.
    expect(requests).toHaveLength(name === 'codex' ? 5 : 3);
    expect(requests.at(-1)?.includes('Wrong branch')).toBe(name === 'codex');
    expect(box.records('comment')).toMatchObject([{ heardAt: expect.any(String) }]);
    expect(box.records('run')).toMatchObject([{ abortHeardAt: expect.any(String) }]);
    expect(box.records('attempt')).toMatchObject([{ status: 'interrupted' }]);
  },
);

it('Claude Code leaves a handoff when it compacts, and Codex carries on from it', async () => {
  await box.connect('claude');
  await box.connect('codex');
  model.script('claude', [{ write: box.path('hello.txt'), content: 'Hello\n' }, { say: 'Done.' }]);
  await box.converse('claude', PROMPT);
  await box.converse('claude', '/compact', ['--continue']);
  const [handoff] = box.records('handoff');
  expect(handoff).toMatchObject({ automatic: true, runId: box.records('run')[0].id });

  model.script('codex', [{ say: 'I see.' }]);
  await box.converse('codex', 'Where are we?');
  expect(model.requests.codex[0]).toContain(handoff.id.slice(0, 8));
  expect(model.requests.codex[0]).toContain('hello.txt');
  expect(box.records('run')).toMatchObject([{ agent: 'claude' }, { agent: 'codex', turnCount: 1 }]);
});
