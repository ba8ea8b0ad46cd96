// A client's own prompt, offered on the web while the terminal shows it. The first answer counts.
// The client does not tell this hook of an answer in the terminal, so it reads what the others note.
import { CLIENTS, PROMPT_HOOK_SECONDS, whyClientCannot } from '@/lib/domain/clients';
import { clientNamed } from '@/lib/domain/clients';
import { abortForAgent } from '@/lib/domain/hearing';
import { isOpen } from '@/lib/domain/run-state';
import { sendsPrompts } from '../../store/workspace/web-prompts';
import { openWorkspace, type Workspace } from '../../store/workspace/workspace';
import { putUnderRules } from '../../sync/authority';
import { startSender } from '../../sync/start-sender';
import { isAlive } from '../../system/process-facts';
import { awaitApproval } from '../../work/sessions/approvals';
import { noteHeard, putAsk, withdrawAsk } from '../../work/sessions/asks';
import { openConversationRun } from '../../work/sessions/conversation-run';
import { readConversation, type Conversation } from '../../work/sessions/conversations';
import type { OpenCall } from '../../work/sessions/conversations';
import { closeAsk, grantedAsks, OUTLIVED } from './asks';
import { placeOfCall, showsContent } from './call-place';
import { logFault } from './fault-log';
import { fieldsOf, text, type Fields } from './fields';
import { hidesCommand } from './hidden-commands';
import type { HookOptions } from './index';
import { readEvents, type HookEvent } from './payload';
import { decisionOf, promptToAsk, type Decision } from './prompt-payload';
import { sit } from './sitting';
import type { ToolUse } from './tool-payload';
import { Tray } from './tray';

const LOOK_MS = 200;
const WAIT_MS = (PROMPT_HOOK_SECONDS - 60) * 1000;
const ANSWERED = 'This was answered in the terminal.';

type Prompt = HookEvent & { use: ToolUse };

/** With nobody at a terminal, Claude Code waits for this hook before it refuses, so a script would hang. */
const isHeadless = ({ env }: NodeJS.Process): boolean =>
  env.CLAUDE_CODE_SESSION_ATTENDED === '0' || env.CLAUDE_CODE_ENTRYPOINT === 'sdk-cli';

const ownCalls = ({ calls = [] }: Conversation): OpenCall[] =>
  calls.filter((call) => !call.subagent);

/** A prompt names no call. Another hook may have changed the input since the call began. */
function callBehind(conversation: Conversation, prompt: Prompt): OpenCall | undefined {
  const alike = ownCalls(conversation).filter(({ tool }) => tool === prompt.use.tool);
  return alike.findLast(({ key }) => key === prompt.use.key) ?? alike.at(-1);
}

function whyOver(now: Conversation, call: OpenCall, prompt: Prompt): string | undefined {
  const { process, asks = [], working, turns } = now;
  const isAtWork = working && turns?.at(-1)?.attemptId === call.attemptId;
  const calls = ownCalls(now);
  if (!calls.some(({ id }) => id === call.id)) return ANSWERED;
  if (!isAtWork || (process && !isAlive(process))) return OUTLIVED;
  // Calls that only read go side by side, each with a prompt of its own. The others go one by one.
  const later = calls.filter(({ at }) => at > call.at);
  const goesAlone = ({ kind }: Pick<OpenCall, 'kind'>): boolean =>
    kind === 'shell' || kind === 'edit';
  if (!goesAlone(call) && !prompt.use.ask) return later.some(goesAlone) ? ANSWERED : undefined;
  const isAsked = asks.some(({ subagent }) => !subagent);
  return isAsked && later.length === 0 ? undefined : ANSWERED;
}

async function offer(
  workspace: Workspace,
  prompt: Prompt,
  input: Fields,
  stop: AbortController,
): Promise<Decision | undefined> {
  const { client, conversation: id, use } = prompt;
  if (use.kind === 'shell' && (await hidesCommand(workspace, text(input.command))))
    return undefined;
  const conversation = readConversation(workspace, client, id);
  const call = conversation && callBehind(conversation, prompt);
  const written = use.kind === 'edit' ? use.files : [];
  const shown = showsContent(workspace, written) ? input : undefined;
  const place = placeOfCall(workspace.root, prompt.cwd, written);
  const asked = promptToAsk(use, shown, place);
  if (!call || !asked || whyOver(conversation, call, prompt)) return undefined;
  const run = openConversationRun(workspace, conversation);
  if (run?.owner !== workspace.id || !isOpen(run) || stop.signal.aborted) return undefined;
  putUnderRules(workspace, run);
  const ask = await putAsk(workspace, run, asked, `${CLIENTS[client].label} waits at its prompt`);

  const look = (): Conversation | undefined => {
    const now = readConversation(workspace, client, id);
    const why = now ? whyOver(now, call, prompt) : OUTLIVED;
    if (why) stop.abort(why);
    if (!sendsPrompts(workspace.home)) stop.abort('Prompts were switched off on its machine.');
    return now;
  };
  const timer = setInterval(look, LOOK_MS);
  const patience = { timeoutMs: WAIT_MS, signal: stop.signal };
  const { approval } = await awaitApproval(workspace, ask, patience).finally(() => {
    clearInterval(timer);
    const reason = stop.signal.aborted ? String(stop.signal.reason) : undefined;
    withdrawAsk(workspace, ask.id, reason ?? 'This can now be answered only in the terminal.');
  });
  const after = workspace.journal.get('run', run.id);
  // The next hook stops the agent. An interrupt from this one would not show its person why.
  if (after?.status === 'aborted') return { behavior: 'deny', message: abortForAgent(after) };
  // The terminal may have been a moment quicker, and the page must not say that this answer arrived.
  const now = look();
  if (!now || stop.signal.aborted) return undefined;
  if (grantedAsks(now).some((granted) => !granted.subagent)) return undefined;
  const decision = decisionOf(approval, use, input);
  if (decision) noteHeard(workspace, ask.id);
  return decision;
}

/** Returns what to print, which is nothing unless a person answered on the web. */
export async function offerPrompt(
  agent: string,
  payload: unknown,
  options: HookOptions,
): Promise<string> {
  const [event] = readEvents(clientNamed(agent), payload);
  if (!event?.use || whyClientCannot(event, 'prompts') || isHeadless(process)) return '';
  // A subagent's prompt reaches the terminal only after this hook, and its person would be held up.
  if (event.subagent) return '';
  const { client, conversation: id, use, name: hookEventName } = event;
  const dir = new Tray(client, id).label?.root;
  if (!dir || process.env.WAYPOST_RUN_ID) return '';
  const by = options.by || process.env.WAYPOST_AGENT || client;
  const workspace = openWorkspace({ dir, by, startSender, despiteBadSettings: true });
  if (!workspace.link?.token || workspace.isSpooling) return '';

  const stop = new AbortController();
  // Claude Code ends this hook when its person cancels the prompt.
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => stop.abort(OUTLIVED));
  const input = fieldsOf(fieldsOf(payload).tool_input);
  const decision = await offer(workspace, { ...event, use }, input, stop);
  if (!decision) return '';
  const onFault = (error: unknown): undefined =>
    void logFault(process.env, { folder: dir, source: `${agent} ${hookEventName}` }, error);
  await sit(workspace, { client, id, onFault }, async (sitting) =>
    closeAsk(sitting, undefined, use.tool),
  ).catch(onFault);
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName, decision } })}\n`;
}
