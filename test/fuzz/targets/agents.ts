// What comes from coding agents: transcripts, hooks' payloads and shell lines. No line is ever run.
import assert from 'node:assert';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLIENT_NAMES, CLIENTS } from '@/lib/domain/clients';
import { guardsMet } from '@/lib/domain/guards/match';
import { READY_SETS } from '@/lib/domain/guards/ready-sets';
import { tokensSchema } from '@/lib/domain/model/turns';
import { testRunOf, testsPassed } from '@/lib/domain/test-commands';
import { mergeTokens } from '@/lib/domain/tokens';
import { readCall } from '@/lib/local/agents/guard/call';
import { readEvents } from '@/lib/local/agents/hooks/payload';
import { answerIn, codexResults, endingIn } from '@/lib/local/agents/hooks/transcript-tail';
import { readNewTokens } from '@/lib/local/agents/transcripts';
import { DEEP, long, mutateJson, mutateLines, mutateText } from '../mutate';
import { target, unlessRefused } from '../target';

const timestamp = '2026-06-10T09:00:00Z';
const usage = { input_tokens: 10, output_tokens: 2, cached_input_tokens: 4, total_tokens: 12 };
const content = [{ type: 'text', text: 'Done.' }];
const TRANSCRIPTS = {
  claude: [
    ...['a', 'a', 'b'].map((id) => ({
      type: 'assistant',
      timestamp,
      message: { id, model: 'opus', usage, content },
    })),
    { type: 'user', timestamp, message: { content: '[Request interrupted by user]' } },
  ],
  codex: [
    { type: 'turn_context', payload: { model: 'gpt' } },
    ...['a', 'b'].map((id) => ({
      type: 'token_usage_record',
      timestamp,
      payload: { response_id: id, usage, thread_token_usage: usage },
    })),
    { payload: { call_id: 'call', output: 'Process exited with code 1\nOutput:\n1 failed' } },
    { payload: { item: { id: 'call', exit_code: 0, aggregated_output: 'ok' } } },
    { type: 'response_item', payload: { role: 'assistant', content } },
    { timestamp, payload: { type: 'task_complete', error: { message: '{"error":{}}' } } },
  ],
  gemini: [
    ...['a', 'b'].map((id) => ({
      id,
      type: 'gemini',
      timestamp,
      content,
      tokens: { input: 10, output: 2, cached: 4, thoughts: 1, tool: 1 },
    })),
    { type: 'error', timestamp, content: '[API Error: 500]' },
  ],
};

function geminiLine(fields: object) {
  const line = { ...TRANSCRIPTS.gemini[0], content: '[API Error', ...fields };
  return { client: 'gemini' as const, text: `${JSON.stringify(line)}\n`, cut: 0 };
}

const transcripts = target({
  perSecond: 300,
  generate(random) {
    const client = random.pick(['claude', 'codex', 'gemini'] as const);
    const text = mutateLines(random, TRANSCRIPTS[client]);
    return { client, text, cut: random.below(text.length) };
  },
  check({ client, text, cut }) {
    const [path, bytes] = [join(tmpdir(), 'transcript.jsonl'), Buffer.from(text)];
    fs.writeFileSync(path, bytes.subarray(0, cut));
    const first = readNewTokens(client, path);
    fs.appendFileSync(path, bytes.subarray(cut));
    const second = readNewTokens(client, path, JSON.parse(JSON.stringify(first.cursor)));
    const { tokens } = readNewTokens(client, path);
    assert.deepEqual(
      mergeTokens(first.tokens, second.tokens),
      tokens,
      'Two reads differ from one.',
    );
    for (const spent of tokens) tokensSchema.parse(spent);
    answerIn(client, path);
    endingIn(client, path, '2026-01-01T00:00:00Z');
    codexResults(path, ['call']);
  },
  finds: {
    'counts whose sum is no safe integer': () =>
      geminiLine({ tokens: { input: 1, output: Number.MAX_SAFE_INTEGER, thoughts: 9 } }),
    'a time that is no text': () => geminiLine({ timestamp: { toString: 1 }, type: 'error' }),
  },
});

const PATCH = '*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n*** End Patch';
const TOOLS = [
  { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_response: { stdout: '1 passed' } },
  { tool_name: 'Edit', tool_input: { file_path: 'src/a.ts' }, error: 'Exit code 1\nNo such file' },
  { tool_name: 'apply_patch', tool_input: { command: PATCH }, tool_response: 'Exit code: 0' },
  {
    tool_name: 'run_shell_command',
    tool_input: { command: 'ls' },
    tool_response: { llmContent: 'Output: a\nExit Code: 1' },
  },
  {
    tool_name: 'AskUserQuestion',
    tool_input: { questions: [{ question: 'Which?', options: [{ label: 'A' }] }] },
  },
  { tool_name: 'mcp__github__create_pull_request', tool_response: 'https://github.com/a/b/pull/1' },
  { prompt: '<task-notification><summary>Built</summary>', last_assistant_message: 'Done.' },
  { notification_type: 'ToolPermission', details: { type: 'exec', command: 'ls' } },
  { workspace_roots: ['/shop'], background_tasks: [{ type: 'subagent', id: 'a' }] },
];

const payloads = target({
  perSecond: 500,
  generate(random) {
    const client = random.pick(CLIENT_NAMES);
    const name = random.pick(Object.keys(CLIENTS[client].events));
    const payload = { hook_event_name: name, session_id: 's', cwd: '/shop', ...random.pick(TOOLS) };
    return { client, json: mutateJson(random, payload, ['<summary>', '*** Add File: ', '\n']) };
  },
  async check({ client, json }) {
    let payload: unknown;
    try {
      payload = JSON.parse(json);
    } catch {
      payload = json;
    }
    await unlessRefused(() => readEvents(client, payload));
    // An error here would let a guarded call go ahead.
    await unlessRefused(() => readCall(client, payload));
  },
  finds: {
    'an input too deep to write': () => ({
      client: 'claude' as const,
      json: `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"mcp__prod__drop","tool_input":{"a":${DEEP}}}`,
    }),
  },
});

// prettier-ignore
const SHELL = [
  ' ', '\n', '; ', ' && ', ' | ', '$(', ')', '`', '${a', '}', '$a', 'a=$a$a;', '{a,b}', '{1..99}', '"', "'", '\\\n', '<<A\n',
  '$((', '<(', '( ', '{ ', 'sudo ', 'env ', 'sh -c ', 'eval ', 'xargs ', 'echo ', 'a(){ a;};', 'alias a=', 'if ', 'case ',
  ' -x', ' --filter', ' run', 'npx ', 'make ', 'npm ', '*', '/', './', '.claude/',
];
const LINES = [
  'cd app && FOO="a b" npm --prefix web test -- --run 2>&1 | tail -5',
  `for f in $(ls *.ts); do sh -c "cat '$f'" > /tmp/{a,b}; done`,
  'cat <<EOF | bash\nmake -j2 test\nEOF',
  'Tests: 1 failed, 12 passed\n  ok 1 - adds\n# fail 0',
];
const GUARDS = READY_SETS.map(({ guard }) => guard);

const shellLines = target<string>({
  perSecond: 40,
  generate: (random) => mutateText(random, random.pick(LINES), SHELL),
  check(line) {
    // A shell runs the first line before it reads the next, so nothing that follows may hide it.
    const met = guardsMet(GUARDS, { command: `git push --force\n${line}`, paths: [line] }, '/home');
    assert(met.includes('history'), 'The guard was not met.');
    testRunOf(line);
    testsPassed(line);
  },
  finds: {
    'a word of many parts': () => `echo ${long('1$a')}`,
    'substitutions within substitutions': () => long('<('),
    'a long line that cannot be read': () => `xargs${long(' if')} \${a "`,
    'a flag that could be its own value': () => `npm${' --filter'.repeat(80)} x`,
    'many lines with no word': () => long('{ \r'),
  },
});

export const agentTargets = { transcripts, 'hook payloads': payloads, 'shell lines': shellLines };
