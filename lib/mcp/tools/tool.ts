import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { z } from 'zod';
import { messageWithHint, WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { cutAt, plural } from '@/lib/domain/text';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { joinSession } from '@/lib/local/work/sessions/join';
import { afterSaves } from '@/lib/local/work/space/after-saves';
import { newMessages, whyStopped } from './hearing';

/** No answer is longer, messages aside: whatever a tool says stays in the agent's context. */
export const ANSWER_CHARS = 8000;

export interface Call {
  workspace: Workspace;
  /** Aborted when the client gives up on the call. */
  signal: AbortSignal;
}

interface Definition<Input extends z.ZodObject> {
  description: string;
  input: Input;
  readOnly?: boolean;
  run(input: z.infer<Input>, call: Call): string | Promise<string>;
}

export type Tool = (server: McpServer, workspace: () => Workspace) => void;

function answer(whole: string, isError = false, messages?: string): CallToolResult {
  const kept = cutAt(whole, ANSWER_CHARS - 100);
  const left = whole.length - kept.length;
  const text = left > 0 ? `${kept}\n[${plural(left, 'more character')} left out]` : whole;
  const all = messages ? `${text}\n\n${messages}` : text;
  return { content: [{ type: 'text', text: all }], ...(isError && { isError }) };
}

export function tool<Input extends z.ZodObject>(name: string, definition: Definition<Input>): Tool {
  const { description, input, readOnly = false } = definition;
  // Clients ask the person before a tool that does not say it is harmless.
  const annotations = { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false };
  const inputSchema: z.ZodObject = input.strict();
  return (server, workspace) => {
    server.registerTool(name, { description, inputSchema, annotations }, async (given, extra) => {
      try {
        const call = { workspace: workspace(), signal: extra.signal };
        const stopped = await whyStopped(call.workspace);
        if (stopped) return answer(stopped, true);
        const text = await definition.run(given as z.infer<Input>, call);
        await afterSaves(call.workspace, { heard: false });
        // A client that has stopped waiting shows its agent nothing.
        const messages = extra.signal.aborted ? undefined : newMessages(call.workspace);
        return answer(text, false, messages);
      } catch (error) {
        return answer(messageWithHint(error), true);
      }
    });
  };
}

/** For a field that only some actions of a tool need. */
export function needed<T>(value: T | undefined, field: string): T {
  if (value !== undefined) return value;
  throw new WaypostError('usage', `This action needs "${field}".`);
}

/** The pipeline that started the agent, the run that its hooks feed, or else a session of its own. */
export function callersRun(workspace: Workspace): Run {
  return joinSession(workspace, { title: `Session of ${workspace.actor.name}` }, 'tool');
}
