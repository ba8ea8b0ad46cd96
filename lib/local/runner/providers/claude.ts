import { join } from 'node:path';
import { CLIENTS } from '@/lib/domain/clients';
import type { Usage } from '@/lib/domain/model';
import { readTextFile } from '../../system/text';
import { problemLine, tokenUsage, toolLine, type HeadlessClient, type Turn } from './headless';
import type { CallNews } from './types';

interface Block {
  id?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | Block[];
  type?: string;
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
}

interface ModelUsage {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadInputTokens?: number;
  cacheCreationInputTokens?: number;
  costUSD?: number;
  costBasis?: string;
}

interface ClaudeEvent {
  type?: string;
  subtype?: string;
  model?: string;
  session_id?: string;
  parent_tool_use_id?: string | null;
  tool_use_result?: { backgroundTaskId?: string; content?: Block['content'] } | null;
  message?: { content?: Block[] };
  error?: string;
  is_error?: boolean;
  result?: string;
  stop_reason?: string | null;
  terminal_reason?: string;
  deferred_tool_use?: { name?: string };
  mcp_servers?: { name?: string }[];
  errors?: string[];
  api_error_status?: number | null;
  total_cost_usd?: number;
  modelUsage?: Record<string, ModelUsage>;
  model_usage_since_last_result?: Record<string, ModelUsage>;
  permission_denials?: { tool_name?: string }[];
}

function usageOf(modelUsage: ClaudeEvent['modelUsage'], cost: number | undefined): Usage {
  const models = Object.values(modelUsage ?? {});
  const sum = (key: Exclude<keyof ModelUsage, 'costBasis'>): number =>
    models.reduce((total, model) => total + (model[key] ?? 0), 0);
  const input = sum('inputTokens') + sum('cacheReadInputTokens') + sum('cacheCreationInputTokens');
  // For a model that it has no price for, Claude Code's figure is a guess or a zero.
  const priced =
    typeof cost === 'number' &&
    (cost > 0 || input === 0) &&
    models.every(({ costBasis }) => costBasis !== 'unknown');
  return {
    ...(modelUsage &&
      tokenUsage(input, sum('outputTokens'), { cached: sum('cacheReadInputTokens') })),
    ...(priced && { costUsd: cost }),
  };
}

/** `modelUsage` and its cost run on from where a continued session left them. */
function noteUsage(event: ClaudeEvent, turn: Turn): void {
  const { modelUsage, total_cost_usd: total, model_usage_since_last_result: own } = event;
  // A subagent in the background can bring a second result, which counts from the first.
  const isFirst = !turn.totals;
  turn.totals = usageOf(modelUsage, total);
  const costs = Object.values(own ?? {}).map(({ costUSD = 0 }) => costUSD);
  const cost = turn.totals.costUsd && costs.reduce((sum, one) => sum + one, 0);
  turn.usage = { model: turn.usage?.model, ...(own && isFirst && usageOf(own, cost)) };
}

const textOf = (content: Block['content'] = ''): string =>
  typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('\n');

function callsIn(event: ClaudeEvent): CallNews[] {
  const { message, parent_tool_use_id: parent, tool_use_result: result } = event;
  const blocks = Array.isArray(message?.content) ? message.content : [];
  return blocks.flatMap(({ type, id, name, input, ...block }): CallNews[] => {
    if (type === 'tool_use' && id) return [{ id, tool: name, input, parent: parent ?? undefined }];
    if (type !== 'tool_result' || !block.tool_use_id) return [];
    // A subagent's own words are in the result. The block adds notes for the model.
    const said = textOf(Array.isArray(result?.content) ? result.content : block.content);
    const [line = '', code] = (block.is_error && /^Exit code (\d{1,3})\b\n?/.exec(said)) || [];
    const end = {
      isOk: !block.is_error,
      exitCode: code ? Number(code) : undefined,
      output: said.slice(line.length),
      goesOn: result?.backgroundTaskId !== undefined,
    };
    return [{ id: block.tool_use_id, end }];
  });
}

function blockText(block: Block): string {
  if (block.type === 'tool_use') return toolLine(block.name, block.input);
  return block.type === 'text' && block.text ? `${block.text}\n` : '';
}

function denialsLine({ permission_denials: denials = [] }: ClaudeEvent): string | undefined {
  if (denials.length === 0) return undefined;
  const tools = [...new Set(denials.map((denial) => denial.tool_name))].join(', ');
  return problemLine(
    `Claude Code was not allowed to use ${tools}. Allow it in .claude/settings.json, or with --allowedTools in the provider's args.`,
  );
}

/** A hook can end a turn half way, and that too has the subtype `success`. */
function stoppedByHook(event: ClaudeEvent): string | undefined {
  if (event.stop_reason?.startsWith('tool_deferred')) {
    const tool = event.deferred_tool_use?.name ?? 'a tool';
    return `A PreToolUse hook deferred its call of ${tool}, so the work is not done. A stage cannot wait for that: have the hook allow or deny the call.`;
  }
  if (event.terminal_reason !== 'hook_stopped') return undefined;
  return "A hook stopped it before the work was done. Look at the hooks in Claude Code's settings.";
}

/** With `--bare`, which is to become the default of `-p`, it reads neither hooks nor `.mcp.json`. */
function bareLine(
  { mcp_servers: servers = [] }: ClaudeEvent,
  turn: Turn,
  cwd: string,
): string | undefined {
  const mentions = (file: string, words: string): boolean =>
    readTextFile(join(cwd, file))?.includes(words) ?? false;
  const { hooksFile, mcpFile } = CLIENTS.claude;
  if (turn.ranHooks || !mentions(hooksFile, ' hook claude')) return undefined;
  const lacksTools =
    mentions(mcpFile, '"waypost"') && !servers.some(({ name }) => name === 'waypost');
  const remedy = lacksTools
    ? ` For Waypost's tools, add --mcp-config ${mcpFile} to the provider's args.`
    : '';
  return problemLine(
    `Claude Code runs without hooks, as it does with --bare, so it gets no brief. The stage is recorded as usual.${remedy}`,
  );
}

export const claude: HeadlessClient<ClaudeEvent> = {
  label: 'Claude Code',
  npmPackage: '@anthropic-ai/claude-code',
  flags: () => ['-p', '--output-format', 'stream-json', '--verbose'],
  lastArguments: (sessionId) => (sessionId ? ['--resume', sessionId] : []),
  sessionChosenBy: /^(-[cr]|--(continue|resume|session-id|fork-session|no-session-persistence))\b/,
  permissions: {
    flags: ['--permission-mode', 'acceptEdits'],
    chosenBy: /^--(permission-mode|dangerously-skip-permissions)\b/,
  },
  addFolder: '--add-dir',

  read(event, turn, cwd) {
    turn.calls.push(...callsIn(event));
    if (event.type === 'assistant') return event.message?.content?.map(blockText).join('');
    if (event.type === 'system' && event.subtype === 'api_retry') {
      return problemLine(`The request failed (${event.error}). Claude Code is trying again.`);
    }
    if (event.type === 'system' && event.subtype === 'hook_started') turn.ranHooks = true;
    if (event.type === 'system' && event.subtype === 'init') {
      turn.usage = { model: event.model };
      turn.sessionId = event.session_id;
      return bareLine(event, turn, cwd);
    }
    if (event.type !== 'result') return undefined;

    noteUsage(event, turn);
    const stopped = stoppedByHook(event);
    turn.wasStopped = stopped !== undefined;
    // An API error has the subtype `success` too.
    turn.ended = stopped || event.is_error || event.subtype !== 'success' ? 'failed' : 'completed';
    if (turn.ended === 'completed') {
      turn.answer = event.result ?? '';
    } else {
      turn.error = stopped || event.result || event.errors?.join(' ') || event.subtype;
      turn.status = event.api_error_status ?? undefined;
    }
    return denialsLine(event);
  },
};
