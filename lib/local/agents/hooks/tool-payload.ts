// What each client says of a tool call, in one shape.
import { resolve } from 'node:path';
import type { ClientName } from '@/lib/domain/clients';
import type { Ask, ToolCall } from '@/lib/domain/model';
import { sightingIn, sightingOfTool, type Sighting } from '@/lib/domain/pull-requests';
import { kindOfTool, type CallEnd } from '@/lib/domain/tool-calls';
import { fieldsOf, jsonOf, list, name, text, whole, type Fields } from './fields';

/** More than is kept, since a secret that is cut in two can no longer be redacted. */
export const RAW_CHARS = 16_000;

export interface ToolResult extends CallEnd {
  durationMs?: number;
  /** The subagent that the call started. */
  started?: string;
  /** What the subagent that it ran answered. */
  answer?: string;
  pullRequests?: Sighting;
}

export interface ToolUse extends Pick<ToolCall, 'tool' | 'kind' | 'detail'> {
  id?: string;
  /** Stands for the input, where an event has no id. */
  key?: number;
  /** Absolute. */
  files: string[];
  /** What a subagent is asked to do. */
  task?: string;
  /** The subagent's kind, if the call lasts as long as it does and nothing else reports it. */
  runs?: string;
  /** Set if the tool is a question to the person. */
  ask?: Ask;
  result?: ToolResult;
}

const QUESTIONS = /^(AskUserQuestion|ExitPlanMode|request_user_input|ask_user|exit_plan_mode)$/;
const PATCHED = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

function hashOf(input: string): number {
  let hash = 0;
  for (let at = 0; at < input.length; at++) hash = (hash * 31 + input.charCodeAt(at)) | 0;
  return hash;
}

function filesOf(tool: string, input: Fields): string[] {
  if (tool !== 'apply_patch') {
    return [
      text(input.file_path ?? input.notebook_path ?? input.path ?? input.dir_path) ?? [],
    ].flat();
  }
  return [...(text(input.command) ?? '').matchAll(PATCHED)].map(([, path = '']) => path.trim());
}

function questionOf(tool: string, input: Fields): Ask {
  const asked = list(input.questions).flatMap((one) => text(fieldsOf(one).question) ?? []);
  const plan = /plan/i.test(tool) ? 'Is the plan ready to be carried out?' : undefined;
  return { kind: 'question', tool, text: text(asked.join('\n')) ?? plan };
}

const codeIn = (words: string | undefined, pattern: RegExp): number | undefined =>
  whole(Number([...(words ?? '').matchAll(pattern)].at(-1)?.[1]));

function outcomeOf(client: ClientName, kind: ToolCall['kind'], fields: Fields): ToolResult {
  const raw = fields.tool_response ?? fields.tool_output;
  const response = fieldsOf(raw);
  if (/Failure$/.test(String(fields.hook_event_name))) {
    const error = text(fields.error) ?? text(fields.error_message);
    const exitCode = codeIn(error, /^Exit code (\d+)/g);
    return { isOk: false, exitCode, output: error?.replace(/^Exit code \d+\n?/, '') };
  }
  if (client === 'gemini') {
    const said = kind === 'shell' ? text(response.llmContent) : undefined;
    // The lines that follow the command's own output.
    const end = /(\n(Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*(\n<\/\w+>)?$/;
    const facts = end.exec(said?.slice(-1000) ?? '')?.[0];
    const exitCode = codeIn(facts, /\nExit Code: (\d+)/g);
    const isCut =
      /\nSignal: /.test(facts ?? '') || /^(<\w+>\n)?Command was (\w+ )?cancelled/.test(said ?? '');
    const output = text(response.returnDisplay) ?? text(fieldsOf(response.error).message) ?? said;
    const { result } = fieldsOf(response.returnDisplay);
    const answer = kind === 'agent' ? text(fieldsOf(result).response ?? result) : undefined;
    return { isOk: !response.error && !exitCode && !isCut, exitCode, output, answer };
  }
  // Codex gives a command's output and not its exit code.
  if (client === 'codex' && kind === 'shell') return { output: text(raw) };
  const exitCode =
    kind === 'edit' ? codeIn(text(raw), /^Exit code: (\d+)/g) : whole(response.exitCode);
  const printed = [response.stdout ?? response.output, response.stderr].flatMap(
    (part) => text(part) ?? [],
  );
  return {
    isOk: !exitCode && response.interrupted !== true && response.isError !== true,
    exitCode: kind === 'shell' ? exitCode : undefined,
    output: text(printed.join('\n')) ?? text(raw),
    goesOn: response.backgroundTaskId !== undefined || undefined,
    started: kind === 'agent' ? name(response.agentId ?? response.agent_id) : undefined,
  };
}

function resultOf(client: ClientName, kind: ToolCall['kind'], fields: Fields): ToolResult {
  const { output, ...outcome } = outcomeOf(client, kind, fields);
  const durationMs = whole(fields.duration_ms ?? fields.duration);
  return {
    ...outcome,
    ...(fieldsOf(fields.tool_input).is_background === true && { goesOn: true }),
    pullRequests:
      kind === 'shell'
        ? sightingIn(output?.slice(-RAW_CHARS), text(fieldsOf(fields.tool_input).command))
        : sightingOfTool(
            String(fields.tool_name),
            jsonOf(fields.tool_response ?? fields.tool_output),
          ),
    durationMs: durationMs && Math.max(0, durationMs),
    output: kind === 'shell' || outcome.isOk === false ? output?.slice(-RAW_CHARS) : undefined,
  };
}

export function readToolUse(
  client: ClientName,
  fields: Fields,
  { cwd, hasEnded }: { cwd: string; hasEnded: boolean },
): ToolUse | undefined {
  // Codex runs the namespace of its subagent tools into their names.
  const tool = name(fields.tool_name)?.replace(/^multi_agent_v\d(?=[a-z])/, '');
  if (!tool) return undefined;
  const input = fieldsOf(fields.tool_input);
  const kind = kindOfTool(tool);
  const id = name(fields.tool_use_id);
  const namesFiles = kind === 'read' || kind === 'edit';
  const detail = kind === 'shell' ? input.command : (input.pattern ?? input.url ?? input.query);
  return {
    id,
    key: hashOf(jsonOf(input) ?? ''),
    tool,
    kind,
    detail: text(detail)?.slice(0, RAW_CHARS),
    files: namesFiles ? filesOf(tool, input).map((path) => resolve(cwd, path)) : [],
    task: kind === 'agent' ? text(input.prompt ?? input.message) : undefined,
    runs: tool === 'invoke_agent' ? name(input.agent_name) : undefined,
    ask: QUESTIONS.test(tool) ? questionOf(tool, input) : undefined,
    result: hasEnded ? resultOf(client, kind, fields) : undefined,
  };
}
