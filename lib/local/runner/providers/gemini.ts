import type { Usage } from '@/lib/domain/model';
import { problemLine, tokenUsage, toolLine, type HeadlessClient } from './headless';

interface Stats {
  input_tokens?: number;
  output_tokens?: number;
  total_tokens?: number;
  cached?: number;
  models?: Record<string, { total_tokens?: number }>;
}

interface GeminiEvent {
  type?: string;
  role?: string;
  content?: string;
  message?: string;
  session_id?: string;
  tool_id?: string;
  output?: string;
  tool_name?: string;
  parameters?: Record<string, unknown>;
  status?: string;
  error?: { message?: string };
  stats?: Stats;
}

const OUTAGE_STATUSES = [429, 500, 502, 503, 504];

function usageOf({
  input_tokens,
  output_tokens,
  total_tokens: total,
  cached,
  models = {},
}: Stats): Usage {
  // With `auto`, a small model routes the request and another does the work.
  const [busiest] = Object.entries(models).sort(
    ([, a], [, b]) => (b.total_tokens ?? 0) - (a.total_tokens ?? 0),
  );
  return { model: busiest?.[0], ...tokenUsage(input_tokens, output_tokens, { total, cached }) };
}

export const gemini: HeadlessClient<GeminiEvent> = {
  label: 'Gemini CLI',
  npmPackage: '@google/gemini-cli',
  flags: () => ['--output-format', 'stream-json'],
  lastArguments: (sessionId) => (sessionId ? ['--resume', sessionId] : []),
  sessionChosenBy: /^(-r|--resume|--session-(id|file))\b/,
  permissions: {
    flags: ['--approval-mode', 'auto_edit'],
    chosenBy: /^(-y|--yolo|--approval-mode)\b/,
  },
  addFolder: '--include-directories',
  // It exits with the HTTP status, of which the system keeps one byte.
  statusOf: (exitCode) => OUTAGE_STATUSES.find((status) => status % 256 === exitCode),

  read(event, turn) {
    const lineEnd = turn.answer === '' || turn.answer.endsWith('\n') ? '' : '\n';
    const { tool_id: id } = event;
    switch (event.type) {
      case 'init':
        turn.sessionId = event.session_id;
        return undefined;
      case 'message':
        if (event.role !== 'assistant') return undefined;
        turn.answer += event.content ?? '';
        return event.content;
      case 'tool_use':
        // The answer is what it says after its last tool.
        turn.answer = '';
        if (id) turn.calls.push({ id, tool: event.tool_name, input: event.parameters });
        return lineEnd + toolLine(event.tool_name, event.parameters);
      case 'tool_result': {
        // A command that ran is a success here, whatever its exit code.
        const isOk = event.status === 'success' ? undefined : false;
        if (id)
          turn.calls.push({ id, end: { isOk, output: event.error?.message ?? event.output } });
        return undefined;
      }
      case 'error':
        turn.error = event.message;
        return lineEnd + problemLine(event.message ?? '');
      case 'result':
        turn.ended = event.status === 'success' ? 'completed' : 'failed';
        turn.error = turn.ended === 'failed' ? (event.error?.message ?? turn.error) : undefined;
        turn.usage = usageOf(event.stats ?? {});
        return lineEnd;
      default:
        return undefined;
    }
  },
};
