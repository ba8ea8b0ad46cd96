// What writing and pushing a handoff have in common: its place, its snapshot and its events.
import { randomUUID } from 'node:crypto';
import { isAbsolute, relative } from 'node:path';
import type { ParsedHandoff } from '@/lib/domain/handoff/parse';
import type { Draft, Handoff, Pointer, Run, Task } from '@/lib/domain/model';
import { lastBrought } from '../../snapshots/carry/arrivals';
import type { Workspace } from '../../store/workspace/workspace';
import { isInside, reachedFrom } from '../../system/paths';
import { claimedTasks, openRunOf } from '../claimed-tasks';
import { proposeLessons, type Proposal, type Proposals } from '../lessons/propose';
import { findAnywhere } from '../older';
import { trySnapshot } from '../sessions/checkpoint-files';
import { currentSession, joinSession, openSessions, peekOpenRun } from '../sessions/join';
import { fetchSession } from '../sessions/session';
import { startSession } from '../sessions/start';
import { keepLocally, type HandoffWords } from '../sessions/turn-words';
import { updateView } from '../sessions/view';

export interface HandoffOptions {
  /** A session's name or a run's id. By default, the task's open run or the open session. */
  session?: string;
  /** By default, the session's task or the one that is claimed. */
  task?: string;
  /** False proposes no lessons. */
  memory?: boolean;
}

export interface SavedHandoff extends Proposals {
  handoff: Handoff;
  warnings: string[];
}

export interface Place {
  run?: Run;
  task?: Task;
  /** With no `run`: the one that is going on, which the handoff will join. */
  beside?: Run;
}

/** Whether a run is another agent's work on a task, on which this agent's handoff has no place. */
function isAnothersWork(workspace: Workspace, run: Run, task: Task | undefined): boolean {
  if (!workspace.agent || !run.taskId || run.taskId === task?.id) return false;
  if (task) return true;
  const holder = workspace.journal.get('task', run.taskId)?.claim?.holder;
  const isOwn = openSessions(workspace).some(({ id, isOwn }) => isOwn && id === run.id);
  return !isOwn && holder !== workspace.agent;
}

/** Only what exists: no session is opened until there is something to record. */
export async function placeOf(workspace: Workspace, options: HandoffOptions): Promise<Place> {
  const { journal, env, id, agent } = workspace;
  const named = options.session ? await fetchSession(workspace, options.session) : undefined;
  const given = named ?? journal.get('run', env.WAYPOST_RUN_ID ?? '');
  const [claimed, another] = claimedTasks(workspace);
  const task = options.task
    ? await findAnywhere(workspace, 'task', options.task)
    : (journal.get('task', given?.taskId ?? '') ?? (another ? undefined : claimed));
  const ofTask = task && openRunOf(workspace, task);
  const run = given ?? (ofTask?.owner === id && ofTask.kind === 'session' ? ofTask : undefined);
  if (run) return { run, task };
  // A turn may still be open here when a teammate has taken its run, which then takes no files.
  const beside = [
    peekOpenRun(workspace, agent ? 'agent' : 'person'),
    currentSession(workspace, 'task holder'),
  ].find((open) => open?.owner === id && !isAnothersWork(workspace, open, task));
  return { beside, task: task ?? journal.get('task', beside?.taskId ?? '') };
}

/** Agents often write a full path, which means nothing on a teammate's machine. */
export function fromRoot(root: string, pointer: Pointer): Pointer {
  if (!isAbsolute(pointer.path)) return pointer;
  const path = reachedFrom(root, pointer.path);
  if (!isInside(root, path) || path === root) return pointer;
  return { ...pointer, path: relative(root, path).replaceAll('\\', '/') };
}

export interface HandoffRecording extends Place {
  id?: string;
  parsed: ParsedHandoff;
  path?: string;
  automatic?: boolean;
  /** `parsed` with a conversation's words: as the team may read it, and as only this machine may. */
  quoting?: { shared?: ParsedHandoff; local?: ParsedHandoff };
  lessons: Proposal[];
}

function wordsOf({ root }: Workspace, parsed: ParsedHandoff): HandoffWords {
  const { markdown, goal, questions, nextActions, resumePrompt } = parsed;
  const pointers = parsed.pointers.map((pointer) => fromRoot(root, pointer));
  return { markdown, goal, pointers, questions, nextActions, resumePrompt };
}

function runFor(workspace: Workspace, { run, task, beside }: Place, title: string): Run {
  if (run) return run;
  const details = { title, taskId: task?.id };
  const going = peekOpenRun(workspace, workspace.agent ? 'agent' : 'person');
  if (going?.id === beside?.id) return joinSession(workspace, details);
  return beside ?? startSession(workspace, details);
}

export async function recordHandoff(
  workspace: Workspace,
  { id = randomUUID(), parsed, path, automatic, quoting, lessons, ...place }: HandoffRecording,
): Promise<SavedHandoff> {
  const { title, status, branch } = parsed;
  // A hook fires in conversations that did no work, and must not leave a run behind for them.
  const run = automatic ? place.run : runFor(workspace, place, title);
  const about = { kind: 'handoff' as const, message: title };
  const { snapshot, git, warning } = run ? await trySnapshot(workspace, run, about) : {};
  const checkpointId = randomUUID();
  const data = {
    ...{ title, status, path, branch },
    ...wordsOf(workspace, quoting?.shared ?? parsed),
    wordless: quoting?.shared ? wordsOf(workspace, parsed) : automatic ? {} : undefined,
    automatic: automatic || undefined,
    runId: run?.id,
    taskId: place.task?.id ?? run?.taskId,
    checkpointId: run && checkpointId,
  };
  const drafts: Draft[] = [{ type: 'handoff.written', stream: id, data }];
  if (run) {
    const position = git && { ...git, brought: lastBrought(workspace) };
    const checkpoint = { ...about, snapshot, git: position, handoffId: id };
    drafts.unshift({
      id: checkpointId,
      type: 'checkpoint.saved',
      stream: run.id,
      data: checkpoint,
    });
  }
  workspace.record(drafts);
  if (run && quoting?.local) keepLocally(workspace, run.id, id, wordsOf(workspace, quoting.local));
  const proposals = await proposeLessons(workspace, lessons, id);
  if (run?.name) await updateView(workspace, run);
  return {
    handoff: workspace.journal.get('handoff', id) as Handoff,
    ...proposals,
    warnings: [...parsed.warnings, ...(warning ? [warning] : [])],
  };
}
