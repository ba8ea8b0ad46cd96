// What each moment of a conversation does, once it needs the workspace.
import { join } from 'node:path';
import { CLIENTS, type ClientName } from '@/lib/domain/clients';
import { codeOf } from '@/lib/domain/errors';
import { takeSnapshot } from '../../snapshots/save';
import {
  openWorkspace,
  type Workspace,
  type WorkspaceOptions,
} from '../../store/workspace/workspace';
import { startSender } from '../../sync/start-sender';
import { isAlive } from '../../system/process-facts';
import { pathsIn } from '../../system/paths';
import { readTextFile } from '../../system/text';
import { thinWhenDue } from '../../work/checkpoints/thin-when-due';
import { forgetOldConversations, KEEP_MS } from '../../work/sessions/conversations';
import { afterSaves } from '../../work/space/after-saves';
import { openAsk } from './asks';
import { catchUpOnCalls, recordCall } from './calls';
import { clientProcess, ensureWatcher } from './client-process';
import { saveFiles, takeBaseline } from './files';
import { folderOf, inOtherWorkTree } from './folder';
import { geminiWillCompact } from './gemini-compaction';
import {
  goesPastAbort,
  hearInStage,
  hearMessages,
  holdAgent,
  noticeOfNewRun,
  turnGoesOn,
} from './hear';
import { meter, meterFromStart } from './meter';
import { joinReplies, type HookEvent, type HookReply } from './payload';
import { sit, type OnFault, type Sitting } from './sitting';
import { findSubagent, runningSubagents, tellOf, wakeSubagent } from './subagents';
import { Tray } from './tray';
import { endConversation, endSubagents, endTurn, ensureTurn } from './turns';
import { loseAgent, startTurn, tellAnswer, unreportedAnswer, unreportedEnding } from './turns';
import { followAgent, saveApart } from './work-trees';

const REPEAT_MS = 5 * 60_000;

interface Setting extends Pick<WorkspaceOptions, 'dir' | 'by'> {
  installedFor: ClientName;
  /** The workspaces that have had this event. Two of Cursor's folders may be one. */
  roots: Set<string>;
  onFault: OnFault;
}

/** While a compaction is due and keeps failing, Gemini CLI announces it with every request. */
function isRepeated({ workspace, conversation }: Sitting, event: HookEvent): boolean {
  const isAnnounced = event.client === 'gemini' && !event.manual;
  const last = isAnnounced && workspace.journal.get('handoff', conversation.handoffId ?? '');
  return last ? Date.now() - Date.parse(last.at) < REPEAT_MS : false;
}

/** Before a command, which may destroy anything, and after a tool that has written. */
async function saveAround(sitting: Sitting, event: HookEvent): Promise<void> {
  const { workspace, conversation, onFault } = sitting;
  const { use, moment, cwd } = event;
  const isCommand = use?.kind === 'shell';
  const hasWritten = use?.kind === 'edit' && moment === 'tool_end';
  const subagent = findSubagent(sitting, event.subagent);
  const apart = subagent && inOtherWorkTree(workspace.root, cwd);
  if (isCommand && moment === 'tool_end') conversation.hasRunCommand ||= !apart;
  else if (apart) await saveApart(sitting, workspace.openAt(apart), subagent).catch(onFault);
  else if (isCommand || hasWritten) {
    const paths =
      hasWritten && use.files.length > 0 ? pathsIn(workspace.root, use.files) : undefined;
    await saveFiles(sitting, { attemptId: subagent?.attemptId, fine: true, paths });
  }
}

async function onToolCall(sitting: Sitting, event: HookEvent): Promise<void> {
  const { moment, subagent, use } = event;
  // Cursor gives a subagent's calls a conversation of their own, which has no prompt and no end.
  if (event.client === 'cursor' && !sitting.turn) return;
  if (!sitting.turn || (moment === 'tool_start' && !subagent)) await ensureTurn(sitting, event);
  recordCall(sitting, event);
  if (use?.kind === 'agent' && use.result) meter(sitting);
  const { working } = sitting.conversation;
  const isAtWork = working || findSubagent(sitting, subagent)?.seenAt;
  const mayWrite = use?.kind === 'shell' || (use?.kind === 'edit' && moment === 'tool_end');
  if (isAtWork && mayWrite) await saveAround(sitting, event);
}

async function onCompaction(sitting: Sitting, event: HookEvent): Promise<HookReply> {
  const { workspace, conversation } = sitting;
  if (isRepeated(sitting, event)) return {};
  if (conversation.working) await saveFiles(sitting);
  sitting.save();
  const { handoffId, message } = await (
    await import('./compaction')
  ).handOff(workspace, conversation);
  conversation.handoffId = handoffId;
  return { message };
}

async function upkeep(workspace: Workspace, event: HookEvent): Promise<HookReply> {
  if (event.moment !== 'turn_end' && event.moment !== 'end') return {};
  // Cursor shows nothing at the end of a turn, and no agent does as it exits.
  const heard = event.moment === 'turn_end' && event.client !== 'cursor';
  const notices = await afterSaves(workspace, { heard });
  return joinReplies(...notices.map((notice) => ({ message: `Waypost: ${notice}` })));
}

async function onMoment(sitting: Sitting, event: HookEvent): Promise<HookReply | void> {
  const { workspace, conversation, onFault } = sitting;
  const { moment, at } = event;
  switch (moment) {
    case 'start': {
      conversation.isLost = false;
      sitting.flush();
      forgetOldConversations(workspace);
      Tray.forgetOlderThan(KEEP_MS, workspace.home);
      const reply = await (await import('./context')).openingContext(workspace, conversation);
      // The first snapshot of a large folder is slow, so it is taken while the person is typing.
      if (!conversation.turn) await takeBaseline(sitting).catch(onFault);
      meter(sitting);
      return reply;
    }
    case 'prompt':
    case 'subagent_start': {
      // Codex reports what a subagent is asked as a prompt of the conversation.
      if (event.subagent) {
        const subagent = wakeSubagent(sitting, event.subagent, at);
        return subagent && event.prompt ? tellOf(sitting, subagent, event) : undefined;
      }
      await startTurn(sitting, event);
      // Saved first, so that a fault in the warning does not cost the turn its baseline.
      sitting.save();
      return (await import('./news')).newsAtPrompt(workspace, conversation);
    }
    case 'tool_start':
    case 'tool_end':
      return onToolCall(sitting, event);
    case 'ask':
      if (event.isReminder && conversation.asks?.length) return;
      if (!event.subagent) await ensureTurn(sitting, event);
      return event.ask && openAsk(sitting, event.ask, event.subagent?.id);
    case 'idle':
      if (!conversation.working || conversation.asks?.length) return;
      return endTurn(sitting, unreportedEnding(conversation) ?? { status: 'interrupted' });
    case 'subagent_end': {
      // Claude Code also reports the ends of its own errands, whose starts it did not.
      const subagent = findSubagent(sitting, event.subagent);
      if (subagent?.snapshotId) await saveAround(sitting, event);
      return endSubagents(sitting, subagent ? [subagent] : [], event.answer);
    }
    case 'answer':
      return tellAnswer(sitting, event.answer);
    case 'turn_end': {
      await ensureTurn(sitting, event);
      tellAnswer(sitting, event.answer ?? unreportedAnswer(sitting, event));
      if (turnGoesOn(sitting, event)) return;
      await endTurn(sitting, event.ending ?? { status: 'completed' }, event.background);
      // While the person reads the answer, no hook is likely to want the store.
      return thinWhenDue(workspace).catch(onFault);
    }
    case 'compact':
      return event.subagent ? undefined : onCompaction(sitting, event);
    case 'end':
      return endConversation(sitting);
  }
}

/** The same, unless a person has aborted the conversation's run. */
async function onMomentOfRun(sitting: Sitting, event: HookEvent): Promise<HookReply | void> {
  const { workspace, conversation, onFault } = sitting;
  if (event.moment === 'prompt' && !event.subagent && workspace.link)
    await (await import('./news')).pullAtPrompt(workspace, conversation.runId).catch(onFault);
  const { run } = sitting;
  if (run?.status !== 'aborted') return onMoment(sitting, event);
  if (!goesPastAbort(sitting, run, event))
    return (await holdAgent(sitting, run, event)) ?? onMoment(sitting, event);
  const reply = (await onMoment(sitting, event)) ?? {};
  return conversation.runId === run.id ? reply : joinReplies(noticeOfNewRun(sitting, run), reply);
}

async function inConversation(sitting: Sitting, event: HookEvent): Promise<HookReply> {
  const { conversation, onFault } = sitting;
  const { moment, transcript: path } = event;
  if (!event.subagent) {
    sitting.cwd = event.cwd;
    if (path) conversation.transcript = { ...conversation.transcript, path };
    if (event.isNewSession) meterFromStart(sitting);
  }
  catchUpOnCalls(sitting);
  if (!event.subagent) await followAgent(sitting, event).catch(onFault);
  // A conversation is resumed by another process, and no watcher may have seen the last one die.
  if (moment === 'start' || (moment === 'prompt' && !event.subagent)) {
    if (conversation.process && !isAlive(conversation.process)) await loseAgent(sitting);
    conversation.process = clientProcess(event.client);
  } else if (!sitting.turn || conversation.isLost) {
    // A turn that goes on in another process would otherwise be lost again at the watcher's next look.
    conversation.process = clientProcess(event.client) ?? conversation.process;
  }
  const reply = await onMomentOfRun(sitting, event);
  await ensureWatcher(sitting).catch(onFault);
  return reply ?? {};
}

/** Snapshots work without the journal, so a fault in it need not cost the files. */
async function rescueFiles(workspace: Workspace, event: HookEvent, error: unknown): Promise<never> {
  const isOfJournal = /^(damaged$|SQLITE_)/.test(codeOf(error) ?? '');
  if (isOfJournal && (event.moment === 'prompt' || event.moment === 'turn_end')) {
    const when = event.moment === 'prompt' ? 'Before' : 'After';
    const message = `${when} a turn of ${CLIENTS[event.client].label}`;
    await takeSnapshot(workspace, { kind: 'turn', message });
  }
  throw error;
}

/** The runner saves the files around each stage, and decides when the run ends. */
async function inStage(workspace: Workspace, event: HookEvent, runId: string): Promise<HookReply> {
  if (event.moment === 'start')
    return (await import('./context')).openingContext(workspace, { runId });
  if (event.moment !== 'compact') return hearInStage(workspace, runId, event);
  return (await import('./compaction')).handOff(workspace, { client: event.client, runId });
}

function isFalseAlarm(workspace: Workspace, event: HookEvent, installedFor: string): boolean {
  const { client, moment, manual, transcript } = event;
  if (client !== installedFor) {
    // Cursor sends each event to Claude Code's hook and to its own. Its own hook takes it.
    const own = readTextFile(join(workspace.root, CLIENTS[client].hooksFile));
    return own?.includes(` hook ${client}`) ?? false;
  }
  const isAnnouncement = client === 'gemini' && moment === 'compact' && !manual;
  return isAnnouncement && !geminiWillCompact(workspace, transcript);
}

/** Undefined if the event is not for this hook to answer. */
export async function handle(event: HookEvent, setting: Setting): Promise<HookReply | undefined> {
  const { env } = process;
  const { dir, installedFor, roots, onFault } = setting;
  const { client, conversation: id } = event;
  const by = setting.by || env.WAYPOST_AGENT || client;
  const workspace = openWorkspace({
    dir,
    cwd: folderOf(event),
    by,
    startSender,
    despiteBadSettings: true,
  });
  if (roots.has(workspace.root) || isFalseAlarm(workspace, event, installedFor)) return undefined;
  roots.add(workspace.root);
  if (env.WAYPOST_RUN_ID) return inStage(workspace, event, env.WAYPOST_RUN_ID);
  const { reply, runId } = await sit(workspace, { client, id, onFault }, async (sitting) => {
    const reply = await inConversation(sitting, event);
    // Gemini CLI does not say whose a call is. Its agent waits while a subagent works.
    const isSubagents = client === 'gemini' && event.use && runningSubagents(sitting).length > 0;
    return { reply, runId: isSubagents ? undefined : sitting.conversation.runId };
  }).catch((error: unknown) => rescueFiles(workspace, event, error));
  const notices = await upkeep(workspace, event);
  // Last, so that no fault comes between a message's receipt and the reply that carries it.
  return joinReplies(reply, notices, runId ? hearMessages(workspace, runId, event) : {});
}
