// How turns begin and end.
import { randomUUID } from 'node:crypto';
import { CLIENTS } from '@/lib/domain/clients';
import { LIMITS } from '@/lib/domain/model/limits';
import { linksFrom, sightingIn } from '@/lib/domain/pull-requests';
import { isOpen } from '@/lib/domain/run-state';
import { turnStage } from '@/lib/domain/turns';
import { sha256 } from '../../store/journal/blobs';
import { ensureRun, wasDeleted } from '../../work/sessions/conversation-run';
import { isBusy, saveConversation, type KnownSubagent } from '../../work/sessions/conversations';
import { withLocalWords } from '../../work/sessions/turn-words';
import { withdrawPrompts } from './asks';
import { saveFiles, takeBaseline, unclosedTurn } from './files';
import { meter } from './meter';
import type { Ending, HookEvent } from './payload';
import { forgetTurns, kept, type Sitting } from './sitting';
import { endSubagent, findSubagent, runningSubagents, wakeSubagent } from './subagents';
import { answerIn, endingIn } from './transcript-tail';

const SHARED_CHARS = 2000;
/** How many turns are remembered, besides those with a subagent at work. */
const RECENT_TURNS = 10;
/** Another hook may send the agent back to work when it has stopped. */
const GOES_ON_WITHIN_MS = 60_000;

/** Words that may name a run or a checkpoint, which they do only if the project shares them. */
function sharedWords({ workspace }: Sitting, words?: string): string | undefined {
  return workspace.link?.sharePrompts ? kept(words, SHARED_CHARS) : undefined;
}

/** A person who aborts or deletes the run has ended that run, but not the conversation. */
function leaveEndedRun({ workspace, conversation }: Sitting): void {
  const run = workspace.journal.get('run', conversation.runId);
  const isOver = run
    ? run.status === 'aborted' || run.owner !== workspace.id
    : wasDeleted(workspace, conversation.runId);
  if (!isOver) return;
  Object.assign(conversation, { runId: randomUUID(), turn: undefined });
  forgetTurns(conversation);
}

function forgetOldTurns(sitting: Sitting): void {
  const { conversation } = sitting;
  const { turns = [], subagents = [], calls = [] } = conversation;
  const running = runningSubagents(sitting);
  const needed = new Set([...turns.slice(-RECENT_TURNS), ...running].map((one) => one.attemptId));
  conversation.turns = turns.filter(({ attemptId }) => needed.has(attemptId));
  conversation.subagents = subagents.filter(({ attemptId }) => needed.has(attemptId));
  conversation.calls = calls.filter(({ subagent }) => running.some(({ id }) => id === subagent));
}

function openTurn(sitting: Sitting, { turnKey: key, prompt, at }: HookEvent): void {
  const { workspace, conversation } = sitting;
  // What a transcript was late with belongs to the turn before.
  meter(sitting);
  // After a kill, the next hook must find the run, and not count those tokens for the new turn too.
  if (!sitting.turn || sitting.drafts.some(({ type }) => type === 'attempt.metered'))
    saveConversation(workspace, conversation);
  forgetOldTurns(sitting);
  const attemptId = randomUUID();
  const run = workspace.journal.transaction(() => {
    const run = ensureRun(workspace, conversation, at);
    if (!run) return undefined;
    const turn = (run.turnCount ?? 0) + 1;
    const data = { stage: turnStage(turn), turn, agent: run.agent };
    sitting.add('attempt.started', data, { id: attemptId, at });
    if (prompt) sitting.tell({ attemptId, prompt: kept(prompt, LIMITS.textChars) });
    sitting.flush();
    return run;
  });
  const promptHash = sha256(prompt ?? '');
  if (run) conversation.turns?.push({ attemptId, key, promptHash, startedAt: at, tokens: [] });
  Object.assign(conversation, { working: true, isLost: false });
}

export function tellAnswer(sitting: Sitting, answer: string | undefined): void {
  const { turn } = sitting;
  if (answer && turn)
    sitting.tell({ attemptId: turn.attemptId, answer: kept(answer, LIMITS.textChars) });
  const sighting = sightingIn(answer);
  const run = sighting && sitting.run;
  if (run) sitting.drafts.push(...linksFrom(run, sighting, { isOutputKept: sitting.choice.words }));
}

/** Older clients leave the answer out of the event that ends a turn. */
export function unreportedAnswer(
  { choice, conversation: { client, transcript } }: Sitting,
  { ending }: HookEvent,
): string | undefined {
  if (!choice.words || !transcript || ending?.status !== 'completed') return undefined;
  return answerIn(client, transcript.path);
}

/** A message that a person sends while the agent works is more of the same turn's prompt. */
function addToPrompt(sitting: Sitting, { prompt }: HookEvent): void {
  const { workspace, turn } = sitting;
  const attempt = workspace.journal.get('attempt', turn?.attemptId ?? '');
  if (!prompt || !turn || !attempt || turn.promptHash === sha256(prompt)) return;
  turn.promptHash = sha256(prompt);
  const all = [withLocalWords(workspace, attempt).input, prompt].filter(Boolean).join('\n\n');
  sitting.tell({ attemptId: attempt.id, prompt: kept(all, LIMITS.textChars) });
}

/** How the turn has ended, if its transcript says so though no hook did. */
export function unreportedEnding({
  client,
  transcript,
  turns,
}: Sitting['conversation']): Ending | undefined {
  const turn = turns?.at(-1);
  return turn && transcript && endingIn(client, transcript.path, turn.endedAt ?? turn.startedAt);
}

export async function startTurn(sitting: Sitting, event: HookEvent): Promise<void> {
  const { conversation } = sitting;
  if (conversation.working) {
    const ending = unreportedEnding(conversation);
    const isSameTurn = event.turnKey !== undefined && event.turnKey === sitting.turn?.key;
    if (!ending && event.isWakeUp) return;
    if (!ending && isSameTurn) return addToPrompt(sitting, event);
    await endTurn(sitting, ending ?? { status: 'interrupted' });
  } else await closeBackgroundWork(sitting, runningSubagents(sitting));
  sitting.flush();
  leaveEndedRun(sitting);
  await takeBaseline(sitting, sharedWords(sitting, event.prompt)).catch((error: unknown) =>
    sitting.onFault(error, true),
  );
  openTurn(sitting, event);
}

/** For a sign that the agent is at work, when no prompt was seen: the hooks may be newer than the turn. */
export async function ensureTurn(sitting: Sitting, event: HookEvent): Promise<void> {
  const { conversation, turn } = sitting;
  if (conversation.working && turn) return;
  const unprompted = { ...event, prompt: undefined };
  if (!conversation.turn)
    await takeBaseline(sitting).catch((error: unknown) => sitting.onFault(error, true));
  if (!turn) return openTurn(sitting, unprompted);
  const goesOn =
    event.moment === 'turn_end' ||
    (event.turnKey && turn.key
      ? event.turnKey === turn.key
      : Date.now() - Date.parse(turn.endedAt ?? '') < GOES_ON_WITHIN_MS);
  if (goesOn) Object.assign(conversation, { working: true, isLost: false });
  else await startTurn(sitting, unprompted);
}

/** Saves what these subagents did after their turn had ended. */
async function closeBackgroundWork(sitting: Sitting, subagents: KnownSubagent[]): Promise<void> {
  const attemptId = subagents.at(-1)?.attemptId;
  if (attemptId) await saveFiles(sitting, { attemptId: unclosedTurn(sitting) ?? attemptId });
}

export async function endSubagents(
  sitting: Sitting,
  ended: KnownSubagent[],
  answer?: string,
): Promise<void> {
  if (ended.length === 0) return;
  if (!sitting.conversation.working) await closeBackgroundWork(sitting, ended);
  for (const subagent of ended) endSubagent(sitting, subagent, new Date().toISOString(), answer);
  meter(sitting);
}

/** `background` has the subagents that go on. Without it, all do if the turn went well. */
export async function endTurn(
  sitting: Sitting,
  { status, error, at = new Date().toISOString() }: Ending,
  background?: HookEvent['background'],
): Promise<void> {
  const { conversation, turn } = sitting;
  await saveFiles(sitting);
  // Hooks of an earlier release hear of a subagent only here.
  for (const named of background ?? []) {
    if (!findSubagent(sitting, named)) wakeSubagent(sitting, named, at);
  }
  for (const subagent of runningSubagents(sitting)) {
    const goesOn = background?.some(({ id }) => id === subagent.id) ?? status === 'completed';
    if (!goesOn) endSubagent(sitting, subagent, at);
  }
  conversation.working = false;
  conversation.asks = conversation.asks?.filter(({ subagent }) => subagent);
  withdrawPrompts(sitting);
  if (!turn) return;
  turn.endedAt = at;
  meter(sitting);
  const data = { attemptId: turn.attemptId, status, error: kept(error, LIMITS.callChars) };
  sitting.add('attempt.finished', data, { at });
}

export async function endAllWork(sitting: Sitting, ending: Ending): Promise<void> {
  if (sitting.conversation.working) await endTurn(sitting, ending, []);
  else await endSubagents(sitting, runningSubagents(sitting));
}

/** The client's process is gone. */
export async function loseAgent(sitting: Sitting): Promise<void> {
  const { conversation } = sitting;
  if (!isBusy(conversation)) return;
  const ending = conversation.working ? unreportedEnding(conversation) : undefined;
  const error = `${CLIENTS[conversation.client].label} ended before the turn did.`;
  await endAllWork(sitting, ending ?? { status: 'interrupted', error });
  conversation.isLost = !ending;
}

export async function endConversation(sitting: Sitting): Promise<void> {
  const { workspace, conversation } = sitting;
  const ending = conversation.working ? unreportedEnding(conversation) : undefined;
  await endAllWork(sitting, ending ?? { status: 'interrupted' });
  meter(sitting);
  conversation.isLost = false;
  workspace.journal.transaction(() => {
    sitting.save();
    const { run } = sitting;
    // Finishing would withdraw the question, and a conversation can be resumed for the answer.
    if (!run || !isOpen(run) || run.openApprovalIds.length > 0) return;
    workspace.record([{ type: 'run.finished', stream: run.id, data: { status: 'completed' } }]);
  });
}
