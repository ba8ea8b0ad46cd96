import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { askText } from '@/lib/domain/ask-words';
import { isAsk, PAUSE_KINDS, TEAM_ASK_KINDS } from '@/lib/domain/asks';
import type { Brief, BriefFacts, BriefFormat, BriefLists } from '@/lib/domain/brief/brief';
import type { Change } from '@/lib/domain/brief/changes';
import { fitBrief } from '@/lib/domain/brief/fit';
import { standingAnswers } from '@/lib/domain/handoff/answers';
import { listItems } from '@/lib/domain/handoff/items';
import { scanLines } from '@/lib/domain/handoff/lines';
import { formatPointer } from '@/lib/domain/handoff/pointers';
import { splitSections } from '@/lib/domain/handoff/sections';
import { holderOf, nameOf } from '@/lib/domain/identity';
import type { Approval, Handoff, Run, Task } from '@/lib/domain/model';
import { inOrder, placeOfRecord, placeOfReview } from '@/lib/domain/order';
import { redactDeep } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { OPEN_TASK_STATUSES } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import type { Journal } from '../../store/journal/journal';
import { loadSettings } from '../../store/settings';
import type { Workspace } from '../../store/workspace/workspace';
import { knownSecrets } from '../../system/secrets';
import { vouchedFor } from '../runs/remarks';
import { currentSession } from '../sessions/join';
import { readProgress } from '../sessions/progress';
import { noteRow, NOTES_READ, notesOfWork, runFacts, withNotes } from '../sessions/run-facts';
import { handoffWithLocalWords } from '../sessions/turn-words';
import { updateView } from '../sessions/view';
import { arrivedFor } from './arrived';
import { changesUnder } from './changes';
import { collisionsOf } from './collisions';
import { goalOfRun } from './goal';
import { briefScope, ownScope, pickedUpHandoffs, type Scope } from './scope';

export interface BriefOptions {
  /** Why the server did not answer just now, which spares a second wait for it. */
  away?: string;
  /** A session's name, or a run, task or handoff. By default, what is going on in the workspace. */
  reference?: string;
  /** With no reference: the run that the asking agent reports on. */
  own?: Run;
  format?: BriefFormat;
  /** The setting `brief.maxChars` by default. */
  maxChars?: number;
}

const CHANGES_READ = 8;
const COMMENTS_READ = 10;
const ANSWERS_READ = 5;
const TASKS_READ = 10;
/** No row is shorter than this, so a limit also bounds how many are worth ranking. */
const MIN_ROW_CHARS = 6;

const newestFirst = (a: { at: string }, b: { at: string }): number =>
  Date.parse(b.at) - Date.parse(a.at);

const askLine = (ask: Approval): string =>
  `${ask.kind === 'guard' ? 'guarded call' : 'question'} "${oneLine(askText(ask), 120)}"`;

function answeredOn(approval: Approval): string {
  const { kind, stage, status } = approval;
  if (!isAsk(approval)) return `${stage ?? 'approval'} (${status.replace('_', ' ')})`;
  const yes = kind === 'guard' ? 'allowed once' : 'answered';
  return `${askLine(approval)} (${status === 'approved' ? yes : 'refused'})`;
}

/** What a person still owes this run. */
function waitsOf(journal: Journal, { id: stream, openApprovalIds }: Run): string[] {
  const where = { status: 'open', kind: TEAM_ASK_KINDS };
  const asks = journal.list('approval', { stream, where, order: 'newest', limit: ANSWERS_READ });
  return [
    ...(openApprovalIds.length > 0 ? ['Wait: a person has yet to approve this run.'] : []),
    ...asks.map((ask) => `No answer yet to the ${askLine(ask)}.`),
  ];
}

/** Remarks on the run, the task and the handoffs, and what people said when they answered. */
function comments(
  workspace: Workspace,
  { run, task, handoffs }: Scope,
  isForItsAgent: boolean,
): BriefLists['comments'] {
  const { journal } = workspace;
  const streams = [run, task, ...handoffs].flatMap((subject) => subject?.id ?? []);
  const typed = streams
    .flatMap((stream) =>
      journal.list('comment', {
        stream,
        where: { note: null, deletedAt: null },
        order: 'newest',
        limit: COMMENTS_READ,
      }),
    )
    .flatMap((comment) => vouchedFor(workspace, [comment]))
    // A run's own agent gets a new message by itself, from a hook, a tool or its prompt.
    .filter(({ id }) => !isForItsAgent || !run?.unheardIds?.includes(id))
    .map((comment) => {
      const { by, subject, anchor, toAgent, body } = comment;
      const place = toAgent
        ? `message from ${by.kind === 'agent' ? 'an agent' : 'a person'}`
        : subject;
      const on = anchor ? `${anchor.path}:${anchor.line}` : place;
      return { by: nameOf(by), on, text: body, place: placeOfRecord(comment) };
    });
  // Each apart, so that a run of guarded calls crowds out no review.
  const approvals = (run ? [PAUSE_KINDS, TEAM_ASK_KINDS] : []).flatMap((kind) =>
    journal.list('approval', {
      stream: run?.id,
      where: { kind },
      order: 'newest',
      limit: ANSWERS_READ,
    }),
  );
  const decided = approvals.flatMap((approval) => {
    const { decision } = approval;
    if (!decision?.comment) return [];
    return {
      by: nameOf(decision.by),
      on: answeredOn(approval),
      text: decision.comment,
      place: placeOfReview(approval),
    };
  });
  return inOrder([...typed, ...decided], ({ place }) => place)
    .reverse()
    .map(({ place: _place, ...row }) => row);
}

function withTaskNotes(
  journal: Journal,
  task: Task,
  run: Run | undefined,
  facts: BriefFacts,
): BriefFacts {
  const stream = task.id;
  const all = notesOfWork(journal, task, run);
  const ofRun = all.filter((note) => note.stream !== stream);
  const total = task.commentCount - journal.count('comment', { stream, where: { note: null } });
  const notes = all.slice(0, NOTES_READ).map(noteRow);
  const totals = {
    ...facts.totals,
    notes: Math.max(total + ofRun.length, facts.totals?.notes ?? 0),
  };
  return { ...facts, lists: { ...facts.lists, notes }, totals };
}

function handoffLists({ handoffs }: Scope, notes: BriefLists['notes']): Partial<BriefLists> {
  const [latest] = handoffs;
  const note = notes.find(({ next }) => next !== '');
  const noteIsNewer = note && (!latest?.nextActions.length || newestFirst(note, latest) < 0);
  const answers = handoffs.flatMap((handoff) =>
    standingAnswers(handoff)
      .flat()
      .map(({ question, answer, by }) => ({
        question: oneLine(handoff.questions[question] ?? '', 200),
        answer,
        by: nameOf(by),
      })),
  );
  // A hook asks nothing, so its handoff leaves the questions of the one before it open.
  const asking = handoffs.find(({ automatic }) => !automatic);
  const answered = asking ? standingAnswers(asking) : [];
  const decisions = splitSections(scanLines(latest?.markdown ?? ''))
    .flatMap(({ role, lines }) => (role === 'decisions' ? listItems(lines) : []))
    .reverse();
  return {
    answers,
    nextActions: [
      ...new Set([...(noteIsNewer ? [note.next] : []), ...(latest?.nextActions ?? [])]),
    ],
    decisions,
    openQuestions: asking?.questions.filter((_, index) => !answered[index]?.length),
    pointers: latest?.pointers.map((p) => ({ at: formatPointer(p), remark: p.remark ?? '' })),
  };
}

/** A teammate's file may not be committed yet, and an automatic handoff has none. */
function whereToRead({ root }: Workspace, { id, status, path, title }: Handoff): string {
  const isHere = path !== undefined && existsSync(join(root, path));
  return `${shortId(id)} (${status}) ${isHere ? path : `waypost handoff show ${shortId(id)}: ${title}`}`;
}

function pickedUpRow(workspace: Workspace, handoff: Handoff): BriefLists['pickedUp'][number] {
  const { goal = '', nextActions } = handoff;
  return { handoff: whereToRead(workspace, handoff), goal, next: nextActions.join('; ') };
}

/** A handoff's goal comes first. That of a conversation is in its first prompt, if that was kept. */
function goalIn(workspace: Workspace, { run, task, handoffs }: Scope): string | undefined {
  const asked = (): string | undefined =>
    run?.turnCount ? goalOfRun(workspace, run.id) : undefined;
  return handoffs[0]?.goal ?? task?.body ?? asked();
}

async function gatherFacts(
  workspace: Workspace,
  scope: Scope,
  {
    changes,
    pickedUp,
    isForItsAgent,
  }: { changes: Change[]; pickedUp: Handoff[]; isForItsAgent: boolean },
  maxChars: number,
): Promise<BriefFacts> {
  const { journal } = workspace;
  const { subject, run, task } = scope;
  const [handoff] = scope.handoffs;
  let facts: BriefFacts = { head: {}, lists: {}, more: '' };
  if (run) {
    const folder = await updateView(workspace, run, { verify: true });
    const progress = readProgress(journal, run.id);
    facts = withNotes(
      journal,
      run,
      runFacts(workspace, run, progress, folder, maxChars / MIN_ROW_CHARS),
    );
  }
  if (task) facts = withTaskNotes(journal, task, run, facts);

  const open = { where: { status: OPEN_TASK_STATUSES } };
  const listsTasks = subject === 'workspace' && !task;
  const tasks = listsTasks
    ? journal.list('task', { ...open, order: 'newest', limit: TASKS_READ })
    : [];
  const holder = task?.claim ? `, claimed by ${holderOf(task.claim)}` : '';
  const waiting = run ? waitsOf(journal, run) : [];
  const working = run ?? (subject === 'workspace' ? currentSession(workspace) : undefined);
  const fromHandoffs = handoffLists(scope, facts.lists.notes ?? []);
  const goal = goalIn(workspace, scope) ?? facts.head.goal;
  // What the agent planned for a task that is no longer its own must not read as an instruction.
  const nextActions =
    task && changes.some(({ stops }) => stops === task.id)
      ? [`Stop: task ${shortId(task.id)} is no longer yours to work on. Ask what to do next.`]
      : [...waiting, ...(fromHandoffs.nextActions ?? [])];
  return {
    head: {
      about: facts.head.about ?? `workspace ${basename(workspace.root)}`,
      goal,
      task: task && `${shortId(task.id)} (${task.status}${holder}) ${task.title}`,
      description: task?.body && task.body !== goal ? task.body : undefined,
      handoff: handoff && whereToRead(workspace, handoff),
      artifactsIn: facts.head.artifactsIn,
    },
    lists: {
      ...facts.lists,
      ...fromHandoffs,
      changed: changes.slice(0, CHANGES_READ).map(({ text }) => text),
      nextActions,
      pickedUp: pickedUp
        .filter(({ id }) => id !== handoff?.id)
        .map((other) => pickedUpRow(workspace, other)),
      arrived: await arrivedFor(workspace, scope),
      comments: comments(workspace, scope, isForItsAgent),
      collisions: working ? collisionsOf(workspace, working) : [],
      tasks: tasks.map(({ id, title, status, claim }) => ({
        id: shortId(id),
        title,
        status,
        claimedBy: claim ? holderOf(claim) : '',
      })),
    },
    totals: {
      ...facts.totals,
      changed: changes.length,
      tasks: listsTasks ? journal.count('task', open) : 0,
    },
    more: `raise --max-chars, or ${task ? `waypost task show ${shortId(task.id)}` : facts.more || 'waypost handoff show last'}`,
  };
}

/**
 * What the next agent needs, within a size limit. It reads only the journal: pull first to include
 * what reviewers have just said. `isEmpty` means that there is nothing to go on from.
 */
export async function buildBrief(
  workspace: Workspace,
  { reference, own, format = 'toon', maxChars, away }: BriefOptions = {},
): Promise<{ brief: Brief; text: string; isEmpty: boolean; changes: Change[] }> {
  const limit = maxChars ?? (await loadSettings(workspace)).settings.brief.maxChars;
  const isOwnWork = reference === undefined;
  const found =
    own && isOwnWork ? ownScope(workspace, own) : await briefScope(workspace, reference, away);
  const readable = (handoff: Handoff): Handoff => handoffWithLocalWords(workspace, handoff);
  const scope = { ...found, handoffs: found.handoffs.map(readable) };
  const run = (isOwnWork && own) || scope.run;
  const changes = changesUnder(workspace, { run, task: scope.task, isOwnWork });
  const pickedUp = isOwnWork ? pickedUpHandoffs(workspace).map(readable) : [];
  const gathered = await gatherFacts(
    workspace,
    scope,
    { changes, pickedUp, isForItsAgent: !!own },
    limit,
  );
  const facts = redactDeep(gathered, knownSecrets());
  const hasRows = Object.values(facts.lists).some((rows) => rows?.length);
  const isEmpty = !hasRows && !scope.run && !scope.task && scope.handoffs.length === 0;
  return { ...fitBrief(facts, format, limit), isEmpty, changes };
}
