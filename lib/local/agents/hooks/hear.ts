// Messages and aborts, as a hook hands them to the agent and shows them to its person.
import { CLIENTS, type Client } from '@/lib/domain/clients';
import { abortForAgent, describeAbort } from '@/lib/domain/hearing';
import { messagesForAgent, messagesForPerson } from '@/lib/domain/hearing';
import type { Run } from '@/lib/domain/model';
import { isRinging } from '../../store/workspace/bell';
import type { Workspace } from '../../store/workspace/workspace';
import { noteStopped, takeMessages } from '../../work/runs/messages';
import { owedRemarks } from '../../work/runs/remarks';
import type { HookEvent, HookReply } from './payload';
import type { Sitting } from './sitting';
import { endAllWork, tellAnswer } from './turns';

/** What a subagent is told, its agent never reads. */
function reachesAgent({ client, name, moment, subagent, ending }: HookEvent): boolean {
  const { hearsAt }: Client = CLIENTS[client];
  if (subagent || !hearsAt.includes(name)) return false;
  // An agent that its person has interrupted must stay stopped.
  return moment !== 'turn_end' || ending?.status === 'completed';
}

/**
 * Whether a message will send the agent back to work in the same turn. That must stay open, or its
 * watcher would leave and miss an abort. The other clients take the message as a new prompt.
 */
export function turnGoesOn({ workspace, run }: Sitting, event: HookEvent): boolean {
  if (!run?.unheardIds || event.name !== 'Stop' || !reachesAgent(event)) return false;
  return owedRemarks(workspace, run).some(({ isMessage }) => isMessage);
}

export function hearMessages(workspace: Workspace, runId: string, event: HookEvent): HookReply {
  if (!reachesAgent(event)) return {};
  const isOwed = workspace.journal.get('run', runId)?.unheardIds;
  const messages = isOwed || isRinging(workspace.home, runId) ? takeMessages(workspace, runId) : [];
  if (messages.length === 0) return {};
  const isAtEnd = event.moment === 'turn_end';
  const words = messagesForAgent(messages, isAtEnd || event.client !== 'cursor');
  return { [isAtEnd ? 'goOn' : 'context']: words, message: messagesForPerson(messages) };
}

/** Refuses a call of an aborted run, and notes that its agent was stopped. */
export function refuseForAbort(workspace: Workspace, run: Run): HookReply {
  noteStopped(workspace, run.id);
  return { refusal: abortForAgent(run), message: `Waypost: ${describeAbort(run)}` };
}

/** The runner ends a stage's processes too, but a call may come first. */
export function hearInStage(workspace: Workspace, runId: string, event: HookEvent): HookReply {
  const run = workspace.journal.get('run', runId);
  if (run?.status !== 'aborted') return hearMessages(workspace, runId, event);
  return event.moment === 'tool_start' ? refuseForAbort(workspace, run) : {};
}

function abortedInOwnTerminal({ link, journal }: Workspace, run: Run): boolean {
  if (!link || journal.wrote(run.id, 'run.aborted', () => true)) return true;
  return run.account !== undefined && run.abortedBy?.account === run.account;
}

/** Only the conversation's person takes it past an abort, and only once they know of it. */
export function goesPastAbort({ workspace }: Sitting, run: Run, event: HookEvent): boolean {
  const isTyped = event.moment === 'prompt' && !event.subagent && !event.isWakeUp;
  return isTyped && (!!run.abortHeardAt || abortedInOwnTerminal(workspace, run));
}

export function noticeOfNewRun({ workspace }: Sitting, aborted: Run): HookReply {
  noteStopped(workspace, aborted.id);
  const told = `Waypost: ${describeAbort(aborted)}\n`;
  return {
    context: `${told}That was this conversation. Do not take its work up again unless your user asks for that now.`,
    message: `${told}This prompt begins a new run.`,
  };
}

/** Holds the agent of an aborted run. Undefined for a moment that goes on as usual. */
export async function holdAgent(
  sitting: Sitting,
  run: Run,
  event: HookEvent,
): Promise<HookReply | undefined> {
  const { workspace, onFault } = sitting;
  const { moment, client, subagent, isWakeUp } = event;
  // It would open a turn, and with it a new run.
  if (moment === 'ask') return {};
  if (moment !== 'prompt' && moment !== 'tool_start' && moment !== 'turn_end') return undefined;
  if (moment === 'turn_end' && sitting.conversation.working) tellAnswer(sitting, event.answer);
  // Most clients report no end of a turn that a hook has stopped.
  await endAllWork(sitting, event.ending ?? { status: 'interrupted' }).catch(onFault);
  const message = `Waypost: ${describeAbort(run)}\nThe agent is stopped. Your next prompt begins a new run.`;
  // What nobody sees must not count as told.
  const isUnseen =
    moment === 'turn_end'
      ? client === 'cursor' || event.ending?.status !== 'completed' || !!run.abortHeardAt
      : moment === 'prompt' && (!!subagent || !!isWakeUp);
  if (isUnseen) return {};
  try {
    noteStopped(workspace, run.id);
  } catch (error) {
    onFault(error);
  }
  if (moment === 'turn_end') return { message };
  // Cursor shows nothing with a prompt that it lets through.
  const refuses = moment === 'tool_start' || client === 'cursor';
  return { [refuses ? 'refusal' : 'context']: abortForAgent(run), message };
}
