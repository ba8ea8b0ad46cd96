// A reworked prompt stage goes on in its client's own session, and tells its work as a turn does.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { PROVIDER_NAMES } from '@/lib/domain/providers';
import { AgentSandbox } from './support/agent-sandbox';
import { ClientSandbox } from './support/client-sandbox';
import { startMockModel } from './support/mock-model';
import { addScript } from './support/own-path';
import { MODELS } from './support/real-clients';

const TASK = 'Count to two';
const ALLOW_SHELL = {
  claude: ['--allowedTools', 'Bash'],
  codex: [],
  gemini: ['--allowed-tools', 'run_shell_command'],
};
const SESSIONS = { claude: '.claude/projects', codex: '.codex/sessions', gemini: '.gemini/tmp' };

const triesOf = (run: any) => run.stages[0].attempts;

it.each(PROVIDER_NAMES)(
  '%s remembers, and starts afresh once its session is gone',
  async (name) => {
    const model = await startMockModel();
    const box = new ClientSandbox(model.url);
    box.write({
      '.waypost/agents/p.yaml': stringify({
        provider: { name, model: MODELS[name], args: ALLOW_SHELL[name] },
        stages: [
          { name: 'implement', prompt: 'Write the numbers.', retries: 0 },
          { name: 'test', run: 'cat two.txt', retries: 0, backTo: 'implement', approval: true },
        ],
      }),
      'waypost.config.json': JSON.stringify({ conversations: { keepWords: true } }),
    });
    const shell = `echo "it's 1 failed"; node --test missing.js`;
    model.script(name, [
      { shell },
      { say: 'I counted to one.' },
      { write: box.path('two.txt'), content: '2\n' },
      { say: 'Now to **two**.' },
      { say: 'Said in words.' },
    ]);
    const paused = await box.run(['run', 'p', TASK, '--no-wait']);
    expect(paused.code, paused.output).toBe(3);
    expect(model.requests[name][2]).toContain('I counted to one.');

    rmSync(join(box.env.HOME, SESSIONS[name]), { recursive: true });
    await box.ok(['reject', 'last', '--comment', 'Spell it out']);
    expect((await box.run(['resume', 'last', '--no-wait'])).code).toBe(3);
    await model.close();
    expect(model.strays).toEqual([]);

    const run = await box.json(['runs', 'show', 'last']);
    const [first, second, third, ...more] = triesOf(run);
    expect(more).toEqual([]);
    expect(first.calls).toMatchObject([
      {
        kind: 'shell',
        detail: shell,
        isTest: true,
        status: 'failed',
        output: expect.stringContaining('1 failed'),
      },
    ]);
    expect(second).toMatchObject({
      continued: true,
      calls: [{ kind: 'edit', status: 'ok', paths: ['two.txt'] }],
    });
    expect(second.input).toContain('two.txt: No such file');
    expect(second.input).not.toContain(TASK);
    expect(third).toMatchObject({ status: 'completed', output: 'Said in words.' });
    expect(third.continued).toBeUndefined();
    expect(third.input).toMatch(/Count to two[^]*Spell it out/);
    expect(model.requests[name].at(-1)).toMatch(/Count to two[^]*Spell it out/);

    expect(triesOf(run).map(({ usage }: any) => usage.totalTokens)).toEqual([2100, 2100, 1050]);
    if (name === 'claude') expect(run.usage.costUsd).toBeCloseTo(5 * 0.00375, 6);
    expect(box.allEvents()).not.toContain('"detail"');
    const { stdout } = await box.ok(['runs', 'show', 'last', '--stage', 'implement']);
    expect(stdout).toMatch(/tests failed[^]*continued its conversation[^]*two\.txt\n.*│ Now to/);
  },
);

describe('which session a rework goes on in', () => {
  const ID = '0a0a0a0a-0000-4000-8000-000000000001';

  /** A Claude Code that names this session, and notes its arguments. */
  function setUp(id: string, stages: object[]) {
    const box = new AgentSandbox({
      '.waypost/agents/p.yaml': stringify({ provider: 'claude', stages }),
    });
    const events = [
      { type: 'system', subtype: 'init', session_id: id },
      { type: 'result', subtype: 'success', result: 'Done.' },
    ];
    const log = join(box.base, 'arguments');
    const prints = events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n');
    addScript(box.bin, 'claude', `echo "$@" >> ${log}; echo x >> work.txt\n${prints}`);
    const resumed = () =>
      readFileSync(log, 'utf8')
        .trim()
        .split('\n')
        .map((line) => /--resume (.*)/.exec(line)?.[1]);
    const rework = async (...flags: string[]) => {
      await box.ok(['reject', 'last', '--comment', 'Again', ...flags]);
      await box.run(['resume', 'last', '--no-wait', '-y']);
    };
    return { box, resumed, rework };
  }
  const implement = { name: 'implement', prompt: 'Do it.', approval: true };

  it('none after a restore, and none whose id is in an event', async () => {
    const { box, resumed, rework } = setUp(ID, [implement]);
    await box.run(['run', 'p', TASK, '--no-wait']);
    await rework();
    await box.ok(['checkpoint', 'restore', box.records('checkpoint')[0].snapshot!.id, '-y']);
    await rework();
    expect(resumed()).toEqual([undefined, ID, undefined]);
    expect(box.allEvents()).not.toContain(ID);
  });

  it('none that an earlier stage has outdated', async () => {
    const { box, resumed, rework } = setUp(ID, [{ name: 'plan', run: 'true' }, implement]);
    await box.run(['run', 'p', TASK, '--no-wait']);
    await rework('--to', 'plan');
    expect(resumed()).toEqual([undefined, undefined]);
  });

  it('none whose id could be taken for a flag', async () => {
    const { box, resumed, rework } = setUp('--dangerously-skip-permissions', [implement]);
    await box.run(['run', 'p', TASK, '--no-wait']);
    await rework();
    expect(resumed()).toEqual([undefined, undefined]);
  });
});
