import { problemLine, tokenUsage, toolLine, type HeadlessClient, type Turn } from './headless';
import type { CallNews } from './types';

interface Item {
  id?: string;
  status?: string;
  exit_code?: number | null;
  aggregated_output?: string;
  server?: string;
  query?: string;
  error?: { message?: string } | null;
  type?: string;
  text?: string;
  message?: string;
  command?: string;
  tool?: string;
  changes?: { path?: string; kind?: string }[];
}

interface CodexEvent {
  type?: string;
  thread_id?: string;
  item?: Item;
  message?: string;
  error?: { message?: string };
  usage?: { input_tokens?: number; cached_input_tokens?: number; output_tokens?: number };
}

/** The line that the model wrote, out of the `bash -c '…'` that Codex runs it with. */
function innerLine(command = ''): string {
  const [, word] = /^\S*\b(?:ba|z)?sh -l?c (.+)$/s.exec(command) ?? [];
  const unquote = (_all: string, single?: string, double?: string, escaped?: string): string =>
    single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '';
  return word?.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, unquote) ?? command;
}

function toolOf(item: Item): Omit<CallNews, 'id'> | undefined {
  switch (item.type) {
    case 'command_execution':
      return { tool: 'Bash', input: { command: innerLine(item.command) } };
    case 'file_change':
      return { tool: 'apply_patch', files: item.changes?.flatMap(({ path }) => path ?? []) };
    case 'mcp_tool_call':
      return { tool: `mcp__${item.server}__${item.tool}` };
    case 'web_search':
      return { tool: 'WebSearch', input: { query: item.query } };
    case 'collab_tool_call':
      return { tool: item.tool };
    default:
      return undefined;
  }
}

function noteCall(item: Item, turn: Turn, hasEnded: boolean): void {
  const { id, status = 'completed', exit_code: exitCode, error } = item;
  const tool = toolOf(item);
  if (!id || !tool) return;
  const end = {
    isOk: status === 'completed',
    exitCode: exitCode ?? undefined,
    output: error?.message ?? item.aggregated_output,
  };
  turn.calls.push({ id, ...tool, end: hasEnded ? end : undefined });
}

function readStarted({ type, command, tool }: Item): string | undefined {
  if (type === 'command_execution') return toolLine('shell', { command });
  return type === 'mcp_tool_call' ? toolLine(tool) : undefined;
}

function readCompleted(item: Item, turn: Turn): string | undefined {
  switch (item.type) {
    case 'agent_message':
      turn.answer = item.text ?? '';
      return `${turn.answer}\n`;
    case 'file_change':
      return item.changes?.map(({ kind, path }) => toolLine(kind, { path })).join('');
    case 'error':
      return problemLine(item.message ?? '');
    default:
      return undefined;
  }
}

export const codex: HeadlessClient<CodexEvent> = {
  label: 'Codex',
  npmPackage: '@openai/codex',
  flags: ({ hasFallback }) => [
    'exec',
    // Codex asks for git so that its edits can be undone. Snapshots do that in any folder.
    '--skip-git-repo-check',
    // Left to itself, Codex waits out an outage, and the fallback would never get its turn.
    ...(hasFallback ? ['-c', 'features.unbounded_connection_retries=false'] : []),
  ],
  // Options go before `resume`, which takes few itself. `--json` ends one that takes a list.
  lastArguments: (sessionId) => ['--json', ...(sessionId ? ['resume', sessionId] : []), '-'],
  sessionChosenBy: /^--ephemeral$/,
  permissions: {
    flags: ['--sandbox', 'workspace-write'],
    chosenBy: /^(-s|--sandbox|--approve-for-me|--yolo|--dangerously-bypass-approvals)\b/,
  },
  addFolder: '--add-dir',

  read(event, turn) {
    switch (event.type) {
      case 'thread.started':
        turn.sessionId = event.thread_id;
        return undefined;
      case 'item.started':
        noteCall(event.item ?? {}, turn, false);
        return readStarted(event.item ?? {});
      case 'item.completed':
        noteCall(event.item ?? {}, turn, true);
        return readCompleted(event.item ?? {}, turn);
      case 'error':
        // Also sent for a retry, so it does not end the turn.
        turn.error = event.message;
        return problemLine(event.message ?? '');
      case 'turn.completed':
        turn.ended = 'completed';
        turn.error = undefined;
        turn.totals = tokenUsage(event.usage?.input_tokens, event.usage?.output_tokens, {
          cached: event.usage?.cached_input_tokens,
        });
        return undefined;
      case 'turn.failed':
        turn.ended = 'failed';
        turn.error = event.error?.message ?? turn.error;
        return undefined;
      default:
        return undefined;
    }
  },
};
