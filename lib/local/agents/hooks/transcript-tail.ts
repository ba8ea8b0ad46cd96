// What a client writes at the end of its transcript and tells no hook. The formats are the
// clients' own affair, so whatever is not recognised says nothing.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { ClientName } from '@/lib/domain/clients';
import { fieldsOf, list, text, whole, type Fields } from './fields';
import type { Ending } from './payload';
import { RAW_CHARS, type ToolResult } from './tool-payload';

const TAIL_BYTES = 1024 * 1024;
const ENDING_BYTES = 64 * 1024;

/** Empty if it cannot be read. */
export function tailOf(path: string, bytes = TAIL_BYTES): string {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const { size } = fstatSync(file);
    const tail = Buffer.alloc(Math.min(size, bytes));
    readSync(file, tail, 0, tail.length, size - tail.length);
    return tail.toString();
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** How each of these calls of Codex ended, as far as its rollout has it yet. */
export function codexResults(transcript: string, ids: string[]): Map<string, ToolResult> {
  const results = new Map<string, ToolResult>();
  for (const line of tailOf(transcript).split('\n')) {
    if (!ids.some((id) => line.includes(`"${id}"`))) continue;
    const { item, call_id: callId, output } = fieldsOf(fieldsOf(line).payload);
    const { id, exit_code: code, aggregated_output: printed } = fieldsOf(item);
    const [, said, rest] =
      /^Process exited with code (-?\d+)\n(?:.*\n)?Output:\n([^]*)/m.exec(text(output) ?? '') ?? [];
    const exitCode = whole(code ?? Number(said));
    if (exitCode === undefined) continue;
    const result = {
      isOk: exitCode === 0,
      exitCode,
      output: text(printed ?? rest)?.slice(-RAW_CHARS),
    };
    results.set(text(id ?? callId) ?? '', result);
  }
  return results;
}

function wordsOf(content: unknown): string {
  return (
    text(content) ??
    list(content)
      .map((part) => text(fieldsOf(part).text) ?? '')
      .join('')
  );
}

/** An ending, `null` for a sign that the turn goes on, and nothing for a line that is neither. */
const ENDINGS: Partial<Record<ClientName, (line: Fields) => Ending | null | undefined>> = {
  claude({ type, message, isApiErrorMessage }) {
    if (type !== 'user' && type !== 'assistant') return undefined;
    const words = wordsOf(fieldsOf(message).content);
    // Headless, it exits without waiting for its hook.
    if (isApiErrorMessage === true) return { status: 'failed', error: words, mayPass: true };
    const isMarker = words.startsWith('[Request interrupted by user');
    return type === 'user' && isMarker ? { status: 'interrupted' } : null;
  },
  codex({ payload }) {
    const { type, error } = fieldsOf(payload);
    if (type === 'turn_aborted') return { status: 'interrupted' };
    if (type !== 'task_complete') return type === 'task_started' ? null : undefined;
    if (!error) return { status: 'completed' };
    // It passes on the API's whole answer.
    const { message } = fieldsOf(error);
    return { status: 'failed', error: text(fieldsOf(fieldsOf(message).error).message ?? message) };
  },
  gemini({ type, content }) {
    const words = wordsOf(content);
    if (type === 'info' && words === 'Request cancelled.') return { status: 'interrupted' };
    if (type === 'error' && words.startsWith('[API Error'))
      return { status: 'failed', error: words };
    return type === 'user' || type === 'gemini' ? null : undefined;
  },
};

/** How a turn that began at `since` has ended, if it has. An interruption often runs no hook. */
export function endingIn(
  client: ClientName,
  transcript: string,
  since: string,
): Ending | undefined {
  for (const line of tailOf(transcript, ENDING_BYTES).split('\n').reverse()) {
    const fields = fieldsOf(line);
    const ending = ENDINGS[client]?.(fields);
    if (ending === undefined) continue;
    const at = Date.parse(text(fields.timestamp) ?? '');
    return ending && at > Date.parse(since)
      ? { ...ending, at: new Date(at).toISOString() }
      : undefined;
  }
  return undefined;
}

/** The agent's words, which are empty for any other message. Nothing for a line that is no message. */
const ANSWERS: Partial<Record<ClientName, (line: Fields) => string | undefined>> = {
  claude({ type, message, isApiErrorMessage, isSidechain }) {
    if ((type !== 'user' && type !== 'assistant') || isSidechain === true) return undefined;
    return type === 'user' || isApiErrorMessage === true ? '' : wordsOf(fieldsOf(message).content);
  },
  codex({ type, payload }) {
    const { role, content } = fieldsOf(payload);
    if (type !== 'response_item') return undefined;
    return role === 'assistant' ? wordsOf(content) : '';
  },
  gemini({ type, content }) {
    if (type !== 'user' && type !== 'gemini') return undefined;
    return type === 'user' ? '' : wordsOf(content);
  },
};

/** What the agent said, if that is the transcript's last message. */
export function answerIn(client: ClientName, transcript: string): string | undefined {
  const read = ANSWERS[client];
  if (!read) return undefined;
  for (const line of tailOf(transcript).split('\n').reverse()) {
    const words = read(fieldsOf(line));
    if (words !== undefined) return text(words);
  }
  return undefined;
}
