// One provider's try at a prompt.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import type { Provider } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { oneLine, plainText } from '@/lib/domain/text';
import { runProcess, type ProcessResult } from '@/lib/local/system/process';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import type { HeadlessClient, Turn } from './headless';
import { isSessionId, spentSince, type ClientSession } from './session';
import type { PromptRequest, PromptResult } from './types';

export const HEADLESS_CLIENTS = { claude, codex, gemini };

export interface Try extends PromptResult {
  /** It failed for want of the provider, so another one may do better. */
  unavailable?: boolean;
  /** A hook ended it on purpose. */
  wasStopped?: boolean;
}

type NamedProvider = Extract<Provider, { name: string }>;

const OUTAGE = new RegExp(
  [
    String.raw`(status|error|http)\W{0,3}(429|5\d\d)\b`,
    'rate.?limit|usage limit|hit your .{0,20}limit|too many requests|quota|resource.exhausted',
    'overloaded|high demand|at capacity|service unavailable|bad gateway',
    'ECONN(REFUSED|RESET)|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|fetch failed|request timed out',
    'unable to connect|connection (error|failed|refused)|stream disconnected|error sending request',
  ].join('|'),
  'i',
);
/** "Try again later" in sysexits.h, and the shell's "no such command". */
const UNAVAILABLE_EXIT_CODES = [75, 127];
const STDERR_CHARS = 2000;

/** The result of a process that was stopped before it could finish. */
function cutShort({ outcome }: ProcessResult): Pick<Try, 'outcome' | 'error'> | undefined {
  if (outcome === 'timed_out') return { outcome, error: 'The stage ran out of time.' };
  if (outcome === 'aborted') return { outcome: 'interrupted', error: 'The stage was stopped.' };
  return undefined;
}

function lastLines(stderr: string): string {
  return oneLine(plainText(stderr).trim().split('\n').slice(-3).join(' '), 600);
}

async function tryCommand(command: string, request: PromptRequest): Promise<Try> {
  let output = '';
  let stderr = '';
  const process = await runProcess({
    ...request,
    command,
    stdin: request.prompt,
    onOutput(text, stream) {
      if (stream === 'stderr') stderr = (stderr + text).slice(-STDERR_CHARS);
      else output = (output + text).slice(-LIMITS.textChars);
      request.onOutput?.(text, stream);
    },
  });
  const { exitCode } = process;
  const result = { provider: 'command', output, exitCode };
  const stopped = cutShort(process);
  if (stopped) return { ...result, ...stopped };
  if (exitCode === 0) return { ...result, outcome: 'completed' };
  const said = lastLines(stderr);
  return {
    ...result,
    outcome: 'failed',
    error: process.error ?? `The provider's command exited with code ${exitCode}. ${said}`.trim(),
    unavailable: UNAVAILABLE_EXIT_CODES.includes(exitCode) || OUTAGE.test(said),
  };
}

function commandLine(
  client: HeadlessClient<never>,
  { name, model, args = [] }: NamedProvider,
  { cwd, env, fallbacks = [], hookFlags = [] }: PromptRequest,
  sessionId?: string,
): string[] {
  const { flags, chosenBy } = client.permissions;
  const artifacts = env.WAYPOST_ARTIFACTS ?? cwd;
  const way = relative(cwd, artifacts);
  const outside = (way.startsWith('..') || isAbsolute(way)) && existsSync(artifacts);
  return [
    name,
    ...client.flags({ hasFallback: fallbacks.length > 0 }),
    ...(outside ? [client.addFolder, artifacts] : []),
    ...(args.some((arg) => chosenBy.test(arg)) ? [] : flags),
    ...(model ? ['--model', model] : []),
    ...hookFlags,
    ...args,
    ...client.lastArguments(sessionId),
  ];
}

/** A line that is not an event, or not of a shape that we know, is shown as it is. */
function readLine(
  client: HeadlessClient<never>,
  line: string,
  turn: Turn,
  cwd: string,
): string | undefined {
  if (line.trim() === '') return undefined;
  try {
    return client.read(JSON.parse(line) as never, turn, cwd);
  } catch {
    return `${line}\n`;
  }
}

async function tryClient(
  provider: NamedProvider,
  request: PromptRequest,
  session?: ClientSession,
): Promise<Try> {
  const { name, model, args = [] } = provider;
  if (!Object.hasOwn(HEADLESS_CLIENTS, name)) {
    const known = Object.keys(HEADLESS_CLIENTS).join(', ');
    const error = `There is no provider "${name}". Use ${known}, or { command: <a shell line> }.`;
    return { provider: name, outcome: 'failed', output: '', error };
  }
  const client: HeadlessClient<never> = HEADLESS_CLIENTS[name as keyof typeof HEADLESS_CLIENTS];
  const turn: Turn = { answer: '', calls: [] };
  let partial = '';
  let stderr = '';
  // Codex numbers the calls of each try from zero.
  const prefix = randomUUID().slice(0, 8);
  const unique = (id: string): string => `${prefix}-${id}`.slice(0, LIMITS.nameChars);
  const strayed = new AbortController();
  const take = (line: string): void => {
    const text = readLine(client, line, turn, request.cwd);
    if (text) request.onOutput?.(text);
    for (const { id, parent, ...news } of turn.calls.splice(0))
      request.onCall?.({ ...news, id: unique(id), parent: parent && unique(parent) });
    // In any other session, the prompt lacks the task.
    if (session && turn.sessionId && turn.sessionId !== session.id) strayed.abort();
  };

  const process = await runProcess({
    ...request,
    command: commandLine(client, provider, request, session?.id),
    signal: AbortSignal.any([strayed.signal, ...(request.signal ? [request.signal] : [])]),
    stdin: request.prompt,
    onOutput(text, stream) {
      if (stream === 'stderr') {
        stderr = (stderr + text).slice(-STDERR_CHARS);
        return request.onOutput?.(text, stream);
      }
      const lines = text.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      lines.forEach(take);
    },
  });
  take(partial);

  const { exitCode } = process;
  if (process.outcome === 'not_started') {
    const error = `${process.error} To install ${client.label}: npm install -g ${client.npmPackage}`;
    return { provider: name, outcome: 'failed', output: '', exitCode, error, unavailable: true };
  }
  const { sessionId: id, totals } = turn;
  const hasOwn = turn.usage?.totalTokens !== undefined;
  const figures = totals && !hasOwn ? spentSince(totals, session?.spent) : turn.usage;
  const usage = { ...figures, model: turn.usage?.model || model };
  const result = { provider: name, output: turn.answer, exitCode, usage };
  if (strayed.signal.aborted && !request.signal?.aborted)
    return { ...result, outcome: 'failed', error: `${client.label} opened another conversation.` };
  const stopped = cutShort(process);
  if (stopped) return { ...result, ...stopped };
  if (turn.ended === 'completed' && exitCode === 0) {
    const mayGoOn = isSessionId(id) && !args.some((arg) => client.sessionChosenBy.test(arg));
    const left = mayGoOn ? { provider: request.provider, id, spent: totals } : undefined;
    return { ...result, outcome: 'completed', session: left };
  }

  const status = turn.status ?? client.statusOf?.(exitCode);
  const said = oneLine(turn.error ?? process.error ?? lastLines(stderr), 1000);
  const what = turn.ended ? 'failed' : `exited with code ${exitCode} before it finished its turn`;
  return {
    ...result,
    outcome: 'failed',
    error: `${client.label} ${what}${said ? `: ${said}` : '.'}`,
    wasStopped: turn.wasStopped,
    unavailable: status === undefined ? OUTAGE.test(said) : status === 429 || status >= 500,
  };
}

export function tryProvider(request: PromptRequest, session?: ClientSession): Promise<Try> {
  const { provider } = request;
  if (typeof provider === 'string') return tryClient({ name: provider }, request, session);
  return 'command' in provider
    ? tryCommand(provider.command, request)
    : tryClient(provider, request, session);
}
