// The demo's conversation. A script plays Claude Code, with made-up words and token counts. The
// hook command, the edits and the test runs are real.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const TEST = 'node --test --test-reporter=spec test/shipping.test.js';

const SHIPPING = `const FEE = 4.9;
const FREE_FROM = 50;

/** What it costs to ship goods of this value. */
export function shippingFor(net) {
  return net > FREE_FROM ? 0 : FEE;
}
`;

const SHIPPING_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingFor } from '../src/shipping.js';

test('a small order pays for shipping', () => {
  assert.equal(shippingFor(49.99), 4.9);
});

test('an order of 50 ships free', () => {
  assert.equal(shippingFor(50), 0);
});
`;

/** Reports what it does as Claude Code would: to the hook, and in a transcript. */
class SampleAgent {
  session = randomUUID();
  context = 14_000;
  subagent = undefined;

  constructor({ cli, cwd, env, transcripts }) {
    Object.assign(this, { cli, cwd, env, transcript: join(transcripts, `${this.session}.jsonl`) });
  }

  run(file, args, input = '') {
    const running = promisify(execFile)(file, args, { cwd: this.cwd, env: this.env });
    running.child.stdin.end(input);
    this.onStart?.(running.child);
    return running;
  }

  hook(event, fields, line = ['--by', 'sample-agent', 'hook', 'claude']) {
    const common = { session_id: this.session, cwd: this.cwd, transcript_path: this.transcript };
    const payload = { hook_event_name: event, ...common, ...this.subagent, ...fields };
    return this.run(process.execPath, [this.cli, ...line], JSON.stringify(payload));
  }

  /** One answer of the model, which wrote about so much text. */
  spend(text) {
    const agentId = this.subagent?.agent_id;
    const file = agentId
      ? join(this.transcript.replace(/\.jsonl$/, ''), 'subagents', `agent-${agentId}.jsonl`)
      : this.transcript;
    const written = 120 + Math.round(text.length / 4);
    const usage = {
      input_tokens: 6,
      cache_read_input_tokens: this.context,
      cache_creation_input_tokens: 3 * written,
      output_tokens: written,
    };
    this.context += 3 * written;
    const model = agentId ? 'claude-haiku-4-5' : 'claude-sonnet-5';
    const message = { id: randomUUID(), model, usage };
    const line = { type: 'assistant', sessionId: this.session, timestamp: new Date(), message };
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.appendFileSync(file, `${JSON.stringify({ ...line, agentId })}\n`);
  }

  async tool(name, input, work = () => ({})) {
    const call = { tool_name: name, tool_input: input, tool_use_id: randomUUID() };
    this.spend(JSON.stringify(input));
    await this.hook('PreToolUse', call);
    try {
      await this.hook('PostToolUse', { ...call, tool_response: await work() });
    } catch (failure) {
      if (typeof failure.code !== 'number') throw failure;
      const error = `Exit code ${failure.code}\n${failure.stdout}${failure.stderr}`;
      await this.hook('PostToolUseFailure', { ...call, error });
    }
  }

  read(path) {
    return this.tool('Read', { file_path: join(this.cwd, path) });
  }

  write(path, content) {
    const file = join(this.cwd, path);
    return this.tool('Write', { file_path: file, content }, () => fs.writeFileSync(file, content));
  }

  edit(path, before, after) {
    const file = join(this.cwd, path);
    return this.tool('Edit', { file_path: file, old_string: before, new_string: after }, () =>
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(before, after)),
    );
  }

  shell(command) {
    const [program, ...args] = command.split(' ');
    return this.tool('Bash', { command }, () => this.run(program, args));
  }

  /** Whether a person allowed it. With no answer yet it tries again, as the guard tells it to. */
  async passesGuards(command) {
    const call = { tool_name: 'Bash', tool_input: { command } };
    for (;;) {
      const { stdout } = await this.hook('PreToolUse', call, ['hook', 'guard', 'claude']);
      const refusal = JSON.parse(stdout || '{}').hookSpecificOutput?.permissionDecisionReason;
      if (!refusal?.includes('To go on waiting')) return !refusal;
    }
  }

  delegate(prompt, work) {
    return this.tool('Agent', { subagent_type: 'Explore', prompt }, async () => {
      const agentId = 'sample1';
      this.subagent = { agent_id: agentId, agent_type: 'Explore' };
      await this.hook('SubagentStart');
      const report = await work();
      this.spend(report);
      await this.hook('SubagentStop', { last_assistant_message: report });
      this.subagent = undefined;
      return { status: 'completed', agentId, prompt, content: [{ type: 'text', text: report }] };
    });
  }

  async turn(prompt, work) {
    await this.hook('UserPromptSubmit', { prompt });
    const answer = await work();
    this.spend(answer);
    await this.hook('Stop', { last_assistant_message: answer });
  }
}

export async function converse(options) {
  const agent = new SampleAgent(options);
  await agent.hook('SessionStart', { source: 'startup' });

  const goal = 'Sample: make shipping free from 50. First tell me where that belongs.';
  await agent.turn(goal, async () => {
    await agent.delegate('Find where a cart is added up, and what is in the sum.', async () => {
      await agent.tool('Grep', { pattern: 'cartTotal' });
      await agent.read('src/cart.js');
      return '`cartTotal` in `src/cart.js` adds the lines, takes off the discount, then adds tax. Nothing mentions shipping.';
    });
    return `I would add \`shippingFor(net)\` in a new \`src/shipping.js\`, and call it from \`cartTotal\`.

One thing is yours to decide: does the 50 count **before or after the discount**?`;
  });

  await agent.turn(
    'After the discount. Below 50 it costs 4.90.\nStart with the rule and its tests.',
    async () => {
      await agent.write('src/shipping.js', SHIPPING);
      await agent.write('test/shipping.test.js', SHIPPING_TEST);
      await agent.shell(TEST);
      await agent.edit('src/shipping.js', 'net > FREE_FROM', 'net >= FREE_FROM');
      await agent.shell(TEST);
      return 'The rule is in `src/shipping.js`. My first version charged an order of exactly 50, which the new test caught. Both tests pass now.';
    },
  );

  await agent.turn(
    'Good. Now add it to the total, but only for carts that are shipped.',
    async () => {
      const tax = 'import { taxOn }';
      await agent.edit('src/cart.js', tax, `import { shippingFor } from './shipping.js';\n${tax}`);
      await agent.edit('src/cart.js', 'taxPercent = 0 }', 'taxPercent = 0, shipped = false }');
      await agent.edit(
        'src/cart.js',
        'taxPercent);',
        'taxPercent) + (shipped ? shippingFor(net) : 0);',
      );
      await agent.shell(TEST);
      return `\`cartTotal\` adds shipping when it is given \`shipped: true\`, so no caller changes.

| Goods, after the discount | Shipping |
| --- | --- |
| Under 50 | 4.90 |
| 50 or more | Free |

**Left open:** shipping is not taxed. Check that against your tax rules before this is released.`;
    },
  );
  return agent;
}

/** The last turn, which waits at a guard. The remote is a folder beside the sample. */
export async function pushByForce(agent, onStart) {
  const command = 'git push --force ../remote.git free-shipping';
  agent.onStart = onStart;
  await agent.turn('Push the branch, over whatever is there.', async () => {
    if (!(await agent.passesGuards(command))) return 'The push was refused, so I left it.';
    await agent.run('git', ['init', '--bare', '../remote.git']);
    await agent.shell(command);
    return 'A person allowed the forced push, and it went through.';
  });
  await agent.hook('SessionEnd', { reason: 'prompt_input_exit' });
}
