// A question for a person, and its answer. Asking the same again goes on waiting.
import { letsRunGoOn } from '@/lib/domain/approval-rules';
import { openIdsOf } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { sha256 } from '../../store/journal/blobs';
import type { Workspace } from '../../store/workspace/workspace';
import { putUnderRules } from '../../sync/authority';
import { waitForLock } from '../../system/lock';
import { requiredText } from '../words';
import { noteHeard, putAsk } from './asks';
import { workingConversation } from './conversation-run';
import { joinOpenRun } from './join';
import { sessionForWriting } from './session';
import { startSession } from './start';

export interface Question {
  question: string;
  choices?: string[];
  /** By default, the run that is going on. */
  session?: string;
}

/** An answer that nobody came back for is about a day that has passed. */
const ANSWER_KEPT_MS = 86_400_000;

/** Marks a session that was opened only because a question needs a run. */
const aloneKey = (runId: string): string => `question.alone:${runId}`;

function checked({ question, choices = [], session }: Question): Question {
  const offered = [...new Set(choices.map((choice) => requiredText(choice, 'choice')))];
  if (offered.length > LIMITS.choices) {
    throw new WaypostError(
      'usage',
      `A question has at most ${LIMITS.choices} choices, and this one has ${offered.length}.`,
      'Offer the likeliest: a person can also answer in words of their own.',
    );
  }
  const text = requiredText(question, 'question');
  return { question: text, choices: offered.length > 0 ? offered : undefined, session };
}

/** Kept on this machine, so that no request that someone else wrote passes for the asker's own. */
function keyOf(workspace: Workspace, asked: Question): string {
  const { env, treeId, actor } = workspace;
  const asker = env.WAYPOST_RUN_ID
    ? [env.WAYPOST_RUN_ID, env.WAYPOST_STAGE]
    : (workingConversation(workspace)?.runId ?? [treeId, actor.name]);
  return `question:${sha256(JSON.stringify([asker, asked]))}`;
}

/** It still waits, or its answer has reached nobody. */
function isPending({ journal }: Workspace, ask: Approval): boolean {
  const { status, decision, heardAt } = ask;
  const run = journal.get('run', ask.stream);
  if (!run || !decision) return status === 'open';
  if (heardAt || Date.now() - Date.parse(decision.at) > ANSWER_KEPT_MS) return false;
  return status !== 'approved' || letsRunGoOn(run, ask);
}

function runToAskOn(workspace: Workspace, { question, session }: Question): Run {
  const { journal, env } = workspace;
  if (session !== undefined) return sessionForWriting(workspace, session);
  const joiner = env.WAYPOST_RUN_ID || workspace.agent ? 'tool' : 'person';
  const joined = joinOpenRun(workspace, joiner);
  if (joined) return joined;
  const run = startSession(workspace, { title: oneLine(question, 200) });
  journal.setMeta(aloneKey(run.id), true);
  return run;
}

function refuseUnlessAtWork(workspace: Workspace, run: Run): void {
  const hint = 'Stop, and tell the person.';
  if (!isOpen(run)) throw new WaypostError('conflict', `This run was ${run.status}.`, hint);
  if (run.owner !== workspace.id)
    throw new WaypostError('conflict', `This run was taken over on ${run.machine}.`, hint);
}

export async function putQuestion(workspace: Workspace, given: Question): Promise<Approval> {
  const asked = checked(given);
  if (workspace.isSpooling) {
    throw new WaypostError(
      'failed',
      `Nothing was asked: ${workspace.home} cannot be written from here, so no answer could come back.`,
      'In a sandbox, use the MCP tool "ask", which runs outside it.',
    );
  }
  const { journal } = workspace;
  const key = keyOf(workspace, asked);
  const lock = await waitForLock(workspace.lockPath('questions'));
  try {
    const earlier = journal.get('approval', journal.getMeta<string>(key) ?? '');
    if (earlier && isPending(workspace, earlier)) return earlier;
    const run = journal.transaction(() => runToAskOn(workspace, asked));
    refuseUnlessAtWork(workspace, run);
    putUnderRules(workspace, run);
    const { question, choices } = asked;
    const ask = await putAsk(workspace, run, { kind: 'question', question, choices }, question);
    journal.setMeta(key, ask.id);
    return ask;
  } finally {
    lock?.release();
  }
}

/** The asker has the answer, so the same words are a new question from now on. */
export function closeQuestion(workspace: Workspace, ask: Approval): void {
  const { journal } = workspace;
  journal.transaction(() => {
    noteHeard(workspace, ask.id);
    const run = journal.get('run', ask.stream);
    if (run?.owner !== workspace.id || !isOpen(run) || !journal.getMeta(aloneKey(run.id))) return;
    const stream = run.id;
    // An agent's later work may have joined it.
    const holdsMore =
      journal.count('checkpoint', { stream }) > journal.count('approval', { stream }) ||
      journal.count('stage', { stream }) + journal.count('artifact', { stream }) > 0;
    if (holdsMore || openIdsOf(run).length > 0) return;
    workspace.record([{ type: 'run.finished', stream, data: { status: 'completed' } }]);
  });
}
