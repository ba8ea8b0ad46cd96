// Which run, task and handoffs a brief is about.
import type { Handoff, Run, Task } from '@/lib/domain/model';
import { meansLatest, onlyMatch } from '@/lib/domain/references';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import { isClosed } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import type { Query } from '../../store/journal/journal';
import { matchReference } from '../../store/workspace/references';
import type { Workspace } from '../../store/workspace/workspace';
import { claimedTasks, openRunOf } from '../claimed-tasks';
import { fetchOlder, requireOlder } from '../older';
import { openSessions } from '../sessions/join';
import { findSession } from '../sessions/session';
import { NEWS_MS } from './changes';

export interface Scope {
  subject: 'run' | 'task' | 'handoff' | 'workspace';
  run?: Run;
  task?: Task;
  /** Newest first. Those that a person or an agent wrote come before an automatic one. */
  handoffs: Handoff[];
}

const HANDOFFS_READ = 5;
const PICKED_UP_READ = 3;

function mostUseful(handoffs: Handoff[]): Handoff[] {
  const isAutomatic = (handoff: Handoff): number => Number(handoff.automatic ?? false);
  return [...new Map(handoffs.map((handoff) => [handoff.id, handoff])).values()]
    .sort((a, b) => isAutomatic(a) - isAutomatic(b) || Date.parse(b.at) - Date.parse(a.at))
    .slice(0, HANDOFFS_READ);
}

function handoffsOf(workspace: Workspace, places: Query['where'][]): Handoff[] {
  const found = places.flatMap((where) =>
    [[null, HANDOFFS_READ] as const, [true, 1] as const].flatMap(([automatic, limit]) =>
      workspace.journal.list('handoff', { where: { ...where, automatic }, order: 'newest', limit }),
    ),
  );
  return mostUseful(found);
}

function around(workspace: Workspace, subject: Scope['subject'], run?: Run, known?: Task): Scope {
  const task = known ?? workspace.journal.get('task', run?.taskId ?? '');
  const places = [run && { runId: run.id }, task && { taskId: task.id }].filter(Boolean);
  return { subject, run, task, handoffs: handoffsOf(workspace, places) };
}

function taskScope(workspace: Workspace, task: Task): Scope {
  const where = { taskId: task.id };
  const run = openRunOf(workspace, task) ?? workspace.journal.latest('run', { where });
  return around(workspace, 'task', run, task);
}

/** Whether an agent has reported anything on it. A conversation's turns are no report. */
function hasReports(
  { journal }: Workspace,
  { id: stream, stageCount, turnCount = 0 }: Run,
): boolean {
  return Boolean(
    stageCount > turnCount ||
    journal.latest('checkpoint', { stream, where: { kind: 'note' } }) ||
    journal.latest('artifact', { stream }) ||
    journal.latest('gate', { stream }),
  );
}

const isOver = ({ journal }: Workspace, { taskId = '' }: Handoff): boolean =>
  isClosed(journal.get('task', taskId) ?? { status: 'todo' });

/** What the acting agent, or its person, has picked up lately, whatever task it holds. Latest first. */
export function pickedUpHandoffs(workspace: Workspace): Handoff[] {
  const { journal, person, actor } = workspace;
  const at = ({ pickedUp }: Handoff): number => Date.parse(pickedUp?.at ?? '');
  return journal
    .list('handoff', { where: { 'pickedUp.by.name': [person, actor.name] } })
    .filter((handoff) => Date.now() - at(handoff) < NEWS_MS && !isOver(workspace, handoff))
    .sort((a, b) => at(b) - at(a))
    .slice(0, PICKED_UP_READ);
}

/** The open run that has something to say. A session that a hook just opened has not. */
function runInProgress(workspace: Workspace, task: Task | undefined): Run | undefined {
  const { journal, agent, id: owner } = workspace;
  const where = { status: OPEN_STATUSES, kind: 'pipeline', owner };
  const sessions = openSessions(workspace).filter(
    (run) => (!task || !run.taskId || run.taskId === task.id) && hasReports(workspace, run),
  );
  const ofTask = task && (sessions.find(({ taskId }) => taskId) ?? openRunOf(workspace, task));
  const own = agent ? sessions.find(({ isOwn }) => isOwn) : undefined;
  return ofTask ?? own ?? sessions[0] ?? (task ? undefined : journal.list('run', { where }).at(-1));
}

/** What is going on here: the claimed task, the open run, and the handoffs left for this place. */
function workspaceScope(workspace: Workspace): Scope {
  const { journal, env, person, actor } = workspace;
  const inStage = journal.get('run', env.WAYPOST_RUN_ID ?? '');
  if (inStage) return around(workspace, 'run', inStage);
  const task = claimedTasks(workspace).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))[0];
  const scope = around(workspace, 'workspace', runInProgress(workspace, task), task);
  const recent = [null, true]
    .flatMap((automatic) =>
      journal.list('handoff', { where: { automatic }, order: 'newest', limit: 30 }),
    )
    .filter((handoff) => !isOver(workspace, handoff));
  const isForHere = ({ runId, pickedUp, taskId }: Handoff): boolean =>
    (!task || !taskId || taskId === task.id) &&
    (journal.get('run', runId ?? '')?.owner === workspace.id ||
      [person, actor.name].includes(pickedUp?.by.name ?? ''));
  const handoffs = mostUseful([
    ...scope.handoffs.filter((handoff) => !isOver(workspace, handoff)),
    ...recent.filter(isForHere),
  ]);
  // With nothing of its own, a workspace starts from the team's latest.
  const fallback = task || scope.run ? [] : recent.filter((h) => !h.automatic).slice(0, 1);
  return { ...scope, handoffs: handoffs.length > 0 ? handoffs : fallback };
}

/** A conversation that has only talked so far knows no more than one that starts now. */
export function ownScope(workspace: Workspace, run: Run): Scope {
  const scope = around(workspace, 'run', run);
  if (run.empty && !scope.task) return workspaceScope(workspace);
  // Its own latest comes first, also if a hook wrote it: that is what a compaction took away.
  const own = workspace.journal.latest('handoff', { where: { runId: run.id } });
  const others = scope.handoffs.filter(({ id }) => id !== own?.id);
  const isNewest = own && others.every(({ at }) => Date.parse(at) <= Date.parse(own.at));
  return isNewest ? { ...scope, handoffs: [own, ...others] } : scope;
}

const SUBJECTS = ['run', 'task', 'handoff'] as const;

function subjectsNamed(
  workspace: Workspace,
  reference: string,
): { id: string; title: string; subject: (typeof SUBJECTS)[number] }[] {
  return SUBJECTS.flatMap((subject) =>
    matchReference(workspace, subject, reference).map(({ id, title }) => ({ id, title, subject })),
  );
}

/** `away` is why the server did not answer just now. */
export async function briefScope(
  workspace: Workspace,
  reference?: string,
  away?: string,
): Promise<Scope> {
  const { journal } = workspace;
  if (reference === undefined) return workspaceScope(workspace);
  const [known] = subjectsNamed(workspace, reference);
  await requireOlder(
    workspace,
    reference,
    SUBJECTS,
    () => subjectsNamed(workspace, reference),
    away,
  );
  // What is here may belong with runs and handoffs that are not.
  if (known && !away) await fetchOlder(workspace, known.id, [known.subject]);
  if (journal.latest('run', { where: { name: reference } })) {
    return around(workspace, 'run', findSession(workspace, reference));
  }
  const matches = subjectsNamed(workspace, reference);
  const { id, subject } = onlyMatch(meansLatest(reference) ? matches.slice(0, 1) : matches, {
    reference,
    noun: 'session, run or task',
    listCommand: 'waypost runs list, or waypost task list',
    describe: (match) => `${match.subject}: ${oneLine(match.title, 60)}`,
  });
  if (subject === 'run') return around(workspace, subject, journal.get('run', id));
  if (subject === 'task') return taskScope(workspace, journal.get('task', id) as Task);
  const handoff = journal.get('handoff', id) as Handoff;
  const [run, task] = [
    journal.get('run', handoff.runId ?? ''),
    journal.get('task', handoff.taskId ?? ''),
  ];
  return { subject, run, task, handoffs: [handoff] };
}
