// Each client's hook input and output, in one shape.
import { CLIENTS, type Client, type ClientName, type Moment } from '@/lib/domain/clients';
import { WaypostError } from '@/lib/domain/errors';
import type { Ask } from '@/lib/domain/model';
import { fieldsOf, list, name as nameIn, text, type Fields } from './fields';
import { readToolUse, type ToolUse } from './tool-payload';

export interface Ending {
  status: 'completed' | 'failed' | 'interrupted';
  error?: string;
  /** A fault that the client may yet get over, if it lives. */
  mayPass?: true;
  /** When the agent was last at work, if that is not now. */
  at?: string;
}

export interface HookEvent {
  client: ClientName;
  /** The client's own name for the event. */
  name: string;
  moment: Exclude<Moment, 'notice'> | 'idle';
  at: string;
  conversation: string;
  /** The folder that the agent works in. */
  cwd: string;
  /** The client's own id for the turn. */
  turnKey?: string;
  /** Set if the event is a subagent's, or about one. Cursor ends one without naming it. */
  subagent?: { id?: string; type?: string };
  prompt?: string;
  /** The prompt is the client's word that background work has ended, and nobody typed it. */
  isWakeUp?: boolean;
  /** What the agent said last. */
  answer?: string;
  ending?: Ending;
  /** The subagents that go on in the background, if the client lists them. */
  background?: { id?: string; type?: string }[];
  use?: ToolUse;
  ask?: Ask;
  /** The client reminds its person of a prompt, which another event may have told in full. */
  isReminder?: true;
  /** The session is new, so all that its transcript holds is its own. */
  isNewSession?: boolean;
  /** A compaction that the person asked for. */
  manual: boolean;
  transcript?: string;
}

export interface HookReply {
  /** For the model. */
  context?: string;
  /** For the person. */
  message?: string;
  /** Why the tool may not run, for the model. It also ends the turn, where the client allows that. */
  refusal?: string;
  /** The refusal is of this one call, and the turn goes on. */
  isOfCall?: true;
  /** At the end of a turn: what the agent is sent back to work with. */
  goOn?: string;
}

function momentOf({ events }: Client, name: string): Moment | undefined {
  return Object.hasOwn(events, name) ? events[name] : undefined;
}

function promptOf(fields: Fields): Pick<HookEvent, 'prompt' | 'isWakeUp'> {
  const prompt = text(fields.prompt) ?? text(fields.task);
  if (prompt?.startsWith('<task-notification>')) {
    return { prompt: /<summary>([^]*?)<\/summary>/.exec(prompt)?.[1], isWakeUp: true };
  }
  // Headless, Gemini CLI puts the brief in front of the first prompt.
  return { prompt: text(prompt?.replace(/^\s*<hook_context>[^]*?<\/hook_context>\s*/, '')) };
}

function answerOf(fields: Fields): string | undefined {
  const said =
    fields.last_assistant_message ?? fields.prompt_response ?? fields.text ?? fields.summary;
  return said === '[no response text]' ? undefined : text(said);
}

function endOf(fields: Fields): Pick<HookEvent, 'ending' | 'answer'> {
  const { hook_event_name: name, status } = fields;
  if (name === 'StopFailure') {
    const error = answerOf(fields) ?? text(fields.error_details) ?? text(fields.error);
    return { ending: { status: 'failed', error }, answer: undefined };
  }
  if (name === 'Interrupt' || status === 'aborted') return { ending: { status: 'interrupted' } };
  return { ending: { status: status === 'error' ? 'failed' : 'completed' } };
}

function backgroundOf(tasks: unknown): HookEvent['background'] {
  if (!Array.isArray(tasks)) return undefined;
  return tasks
    .map(fieldsOf)
    .filter(({ type }) => type === 'subagent')
    .map(({ id, agent_type: type }) => ({ id: nameIn(id), type: nameIn(type) }));
}

function noticeOf(fields: Fields): Pick<HookEvent, 'moment' | 'ask' | 'isReminder'> | undefined {
  const { type, command, toolName } = fieldsOf(fields.details);
  switch (fields.notification_type) {
    case 'idle_prompt':
      return { moment: 'idle' };
    case 'permission_prompt':
      return { moment: 'ask', ask: { kind: 'permission' }, isReminder: true };
    case 'elicitation_dialog':
      return { moment: 'ask', ask: { kind: 'question', text: text(fields.message) } };
    case 'ToolPermission': {
      // A question is known from its tool already.
      if (type === 'ask_user' || type === 'exit_plan_mode') return undefined;
      const tool = type === 'exec' ? 'run_shell_command' : undefined;
      return { moment: 'ask', ask: { kind: 'permission', tool, text: text(command ?? toolName) } };
    }
    default:
      return undefined;
  }
}

function askOf(use: ToolUse | undefined): Ask {
  return use?.ask ?? { kind: 'permission', tool: use?.tool, text: use?.detail };
}

/** None for an event that Waypost has no use for, and one for each of the folders that Cursor has open. */
export function readEvents(installedFor: ClientName, payload: unknown): HookEvent[] {
  const fields = fieldsOf(payload);
  const name = text(fields.hook_event_name);
  const conversation = nameIn(
    text(fields.parent_conversation_id) ?? text(fields.conversation_id) ?? fields.session_id,
  );
  if (!name || !conversation) {
    const message = 'The input names no "hook_event_name" or no "session_id".';
    throw new WaypostError(
      'invalid',
      message,
      'Check that this version of the agent is supported.',
    );
  }
  // Cursor also runs the hooks that were installed for Claude Code.
  const client = text(fields.cursor_version) ? 'cursor' : installedFor;
  const named = momentOf(CLIENTS[client], name) ?? momentOf(CLIENTS[installedFor], name);
  const meaning = named === 'notice' ? noticeOf(fields) : named && { moment: named };
  if (!meaning) return [];

  const roots = list(fields.workspace_roots).flatMap((root) => text(root) ?? []);
  const cwd = text(fields.cwd) ?? roots[0] ?? process.cwd();
  const use = readToolUse(client, fields, { cwd, hasEnded: named === 'tool_end' });
  const id = nameIn(fields.agent_id ?? fields.subagent_id);
  const type = nameIn(fields.agent_type ?? fields.subagent_type);
  const event: HookEvent = {
    client,
    name,
    at: new Date().toISOString(),
    conversation,
    cwd,
    turnKey: nameIn(fields.prompt_id ?? fields.turn_id ?? fields.generation_id),
    subagent: id || named?.startsWith('subagent') ? { id, type } : undefined,
    ...promptOf(fields),
    answer: answerOf(fields),
    ...(named === 'turn_end' && endOf(fields)),
    background: backgroundOf(fields.background_tasks),
    use,
    ask: named === 'ask' ? askOf(use) : undefined,
    // Only Claude Code is known never to say this of a fork.
    isNewSession: client === 'claude' && named === 'start' && fields.source === 'startup',
    manual: fields.trigger === 'manual',
    transcript: text(fields.transcript_path),
    ...meaning,
  };
  if (roots.length === 0) return [event];
  return roots.map((root, index) => ({
    ...event,
    cwd: root,
    conversation: index === 0 ? conversation : `${conversation}+${index}`,
  }));
}

export function joinReplies(...replies: HookReply[]): HookReply {
  const joined = (part: keyof HookReply): string | undefined =>
    replies.flatMap((reply) => reply[part] ?? []).join('\n\n') || undefined;
  return {
    context: joined('context'),
    message: joined('message'),
    refusal: joined('refusal'),
    isOfCall: replies.find(({ refusal }) => refusal)?.isOfCall,
    goOn: joined('goOn'),
  };
}

function cursorReply(
  { moment }: HookEvent,
  { context, message, refusal, goOn }: HookReply,
): object {
  if (moment === 'turn_end') return { followup_message: goOn };
  const denial = refusal &&
    moment === 'tool_start' && { permission: 'deny', agent_message: refusal };
  return {
    continue: moment === 'prompt' ? !refusal : undefined,
    ...denial,
    additional_context: context,
    user_message: message,
  };
}

function refusalReply({ client, name }: HookEvent, reply: HookReply): object {
  const { refusal: reason, message = reason, isOfCall } = reply;
  const halt = !isOfCall && { continue: false, stopReason: message };
  if (client === 'gemini') return { decision: 'deny', reason, ...halt };
  return {
    hookSpecificOutput: {
      hookEventName: name,
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    },
    // Codex takes a halt here for a failed hook, and would run the tool.
    ...(client === 'claude' && halt),
  };
}

function commonReply(event: HookEvent, reply: HookReply): object {
  const { context, message, refusal, goOn } = reply;
  return {
    hookSpecificOutput: context
      ? { hookEventName: event.name, additionalContext: context }
      : undefined,
    ...(goOn && { decision: 'block', reason: goOn }),
    ...(refusal && refusalReply(event, reply)),
    systemMessage: message,
  };
}

/** What to print. */
export function writeReply(event: HookEvent, reply: HookReply): string {
  const shape = Object.hasOwn(CLIENTS.cursor.events, event.name) ? cursorReply : commonReply;
  const json = JSON.stringify(shape(event, reply));
  return json === '{}' ? '' : `${json}\n`;
}
