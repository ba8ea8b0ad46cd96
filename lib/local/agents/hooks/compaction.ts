import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askOutcome, askText } from '@/lib/domain/ask-words';
import { isAsk, PAUSE_KINDS, TEAM_ASK_KINDS } from '@/lib/domain/asks';
import { CLIENTS } from '@/lib/domain/clients';
import { pathsChangedIn } from '@/lib/domain/collisions';
import { parseHandoff } from '@/lib/domain/handoff/parse';
import { recapOf } from '@/lib/domain/handoff/recap';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Attempt, Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { isDone } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { WORDS_ENDED } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { writeHandoff, type HandoffSections } from '../../work/handoffs/write';
import type { Conversation } from '../../work/sessions/conversations';
import { readProgress } from '../../work/sessions/progress';
import { lastNotes } from '../../work/sessions/run-facts';
import { firstTurns, lastTurns, recentSaves } from '../../work/sessions/run-ends';
import { withLocalWords } from '../../work/sessions/turn-words';
import { warnLater } from './news';

const POINTERS = 8;
const ITEMS = 5;
const PATHS_IN_GOAL = 3;
/** Of a very long conversation, the middle gives way. */
const FIRST_TURNS = 50;
const LAST_TURNS = 150;

function decisionLine(approval: Approval): string | [] {
  const { decision, question, status } = approval;
  if (!decision) return [];
  const said = isAsk(approval)
    ? [askOutcome(approval), oneLine(askText(approval), 120)]
    : [`${nameOf(decision.by)}: ${status.replace('_', ' ')}`, question];
  return oneLine([...said, decision.comment].filter(Boolean).join(' — '), 300);
}

/** What is decided and left by the run's own records, which need no choice to be kept. */
function fromRecords(workspace: Workspace, run: Run, turns: Attempt[]): HandoffSections {
  const { journal, root } = workspace;
  const stream = run.id;
  const paths = [...pathsChangedIn(recentSaves(workspace, stream))].filter((path) =>
    existsSync(join(root, path)),
  );
  const written = journal.latest('handoff', { where: { runId: stream, automatic: null } });
  const earlier = written && parseHandoff(written.markdown);
  // Each apart, so that a run of guarded calls crowds out no review.
  const decided = [PAUSE_KINDS, TEAM_ASK_KINDS].flatMap((kind) =>
    journal.list('approval', { stream, where: { kind } }).flatMap(decisionLine).slice(-ITEMS),
  );
  const { steps, gates } = readProgress(journal, stream);
  const test = turns.flatMap(({ calls = [] }) => calls).findLast(({ isTest }) => isTest);
  // A pipeline's later stages are not this agent's to do.
  const open = run.kind === 'session' ? steps.filter(({ stage }) => !isDone(stage)) : [];
  const todos = [
    ...open.map(
      ({ stage, attempt }) => `Finish step ${stage.name}: ${attempt?.summary ?? stage.status}`,
    ),
    ...gates
      .filter(({ result }) => result === 'fail')
      .map(({ name }) => `Get gate ${name} to pass`),
    ...(test?.status === 'failed' ? ['Get the tests to pass: they failed when last run'] : []),
  ];
  const hasLaterNote = lastNotes(journal, run).some(
    ({ note, at }) => note?.next && at > (written?.at ?? ''),
  );
  return {
    goal: run.kind === 'pipeline' ? run.title : written?.goal,
    pointers: paths.slice(0, POINTERS).map((path) => ({ path, remark: 'changed in this run' })),
    decisions: [...(earlier?.decisions ?? []), ...decided],
    nextActions: hasLaterNote ? undefined : written?.nextActions,
    todos: todos.slice(-ITEMS).map((todo) => oneLine(todo, 300)),
  };
}

/** With no words, the files are all that says what the work is. */
function goalFromFiles({ pointers = [] }: HandoffSections): string | undefined {
  const paths = pointers.slice(0, PATHS_IN_GOAL).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  const files =
    oneLine(paths.join(', '), 300) + (pointers.length > paths.length ? ' and more' : '');
  return `Carry on the work on ${files} (what was asked is not kept here, so ask if unsure)`;
}

/** The same with what was said. A goal that the agent wrote down itself stands. */
function withWords(known: HandoffSections, turns: Attempt[]): HandoffSections | undefined {
  const recap = recapOf(turns);
  if (!recap) return undefined;
  const { goal, lastAnswer, decisions, left } = recap;
  const body = recap.turns.map((line) => `- ${line}`).join('\n');
  return {
    goal: known.goal ?? goal,
    state: lastAnswer && `The agent last said: ${lastAnswer}`,
    decisions: [...(known.decisions ?? []), ...decisions],
    nextActions: left,
    others: [{ heading: 'The latest turns', body }],
  };
}

/** Saves a handoff before the agent forgets. It warns of a draft plan, and never holds anything up. */
export async function handOff(
  workspace: Workspace,
  { client, runId }: Pick<Conversation, 'client' | 'runId'>,
): Promise<{ handoffId: string; message: string }> {
  const { journal, link } = workspace;
  const run = journal.get('run', runId);
  // Read afresh from the turns, so a second compaction knows what the first did.
  const opening = firstTurns(workspace, runId, FIRST_TURNS);
  const isLater = ({ seq }: Attempt): boolean => seq > (opening.at(-1)?.seq ?? 0);
  const recorded = [...opening, ...lastTurns(workspace, runId, LAST_TURNS).filter(isLater)];
  const whole = recorded.map((turn) => withLocalWords(workspace, turn));
  const known = run ? fromRecords(workspace, run, recorded) : {};
  const isShared = link?.sharePrompts ?? false;
  const endedAt = journal.getMeta<string>(WORDS_ENDED) ?? '';
  const quotable = recorded.filter(({ startedAt }) => startedAt > endedAt);
  const hasMoreHere = !isShared || whole.some((turn, index) => turn !== quotable[index]);
  const { handoff, plan } = await writeHandoff(workspace, {
    ...known,
    automatic: true,
    fallbackGoal: goalFromFiles(known),
    session: run?.id,
    title: `Before ${CLIENTS[client].label} compacted its context`,
    quoting: {
      shared: isShared ? withWords(known, quotable) : undefined,
      local: hasMoreHere ? withWords(known, whole) : undefined,
    },
  });
  const draft = plan?.isDraft
    ? ` The plan ${plan.path} is still a draft, and what was only discussed may be lost.`
    : '';
  const message = oneLine(`Waypost saved handoff ${shortId(handoff.id)}.${draft}`);
  // Claude Code shows nobody what a hook says before a compaction.
  const again = client === 'claude' ? message : undefined;
  if (draft) warnLater(workspace, runId, { context: message, message: again });
  return { handoffId: handoff.id, message };
}
