// Comments and notes. These are an agent's most frequent writes, so they load little and never
// wait for the server.
import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Comment, Note, Run, Task } from '@/lib/domain/model';
import { formatNote, isEmptyNote, noteCheckpoint, parseNote } from '@/lib/domain/note';
import { shortId } from '@/lib/domain/references';
import { holdsClaim } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';
import { claimedTasks, openRunOf } from '../claimed-tasks';
import { findAnywhere } from '../older';
import { joinOpenRun } from '../sessions/join';
import { updateView } from '../sessions/view';
import { keptText, requiredText } from '../words';

export interface SavedComment {
  task: Task;
  comment: Comment;
  /** The run whose timeline got the note too. */
  run?: Run;
}

/** The one task that the acting agent holds, or the task of the run that it is a stage of. */
export function activeTask(workspace: Workspace): Task {
  const { journal, actor, env } = workspace;
  const ofRun = journal.get('task', journal.get('run', env.WAYPOST_RUN_ID ?? '')?.taskId ?? '');
  const tasks = ofRun ? [ofRun] : claimedTasks(workspace);
  const [task, another] = tasks;
  if (task && !another) return task;
  if (!task) {
    throw new WaypostError(
      'not_found',
      `${actor.name} has no claimed task, so the note was not saved.`,
      'Claim one with `waypost task claim <id>`, or name one with --task <id>.',
    );
  }
  const lines = tasks.map(({ id, title }) => `  ${shortId(id)}  ${oneLine(title, 60)}`);
  throw new WaypostError(
    'ambiguous',
    `${actor.name} has claimed several tasks, so the note was not saved:\n${lines.join('\n')}`,
    'Name one with --task <id>.',
  );
}

function adopt(workspace: Workspace, task: Task, run: Run | undefined): Run | undefined {
  if (!run || run.taskId) return run?.taskId === task.id ? run : undefined;
  workspace.record([{ type: 'run.updated', stream: run.id, data: { taskId: task.id } }]);
  return run;
}

/** The task's open run. A session that its holder opened before claiming it becomes that run. */
export function joinTaskRun(workspace: Workspace, task: Task): Run | undefined {
  const open = openRunOf(workspace, task);
  const isHolder = holdsClaim(task, workspace.actor.name, workspace.id);
  // A named session or a pipeline was tied to the task on purpose; an earlier conversation is over.
  if (!isHolder || (open && !open.conversation && open.owner === workspace.id)) return open;
  return adopt(workspace, task, joinOpenRun(workspace, 'task holder')) ?? open;
}

async function saveComment(
  workspace: Workspace,
  task: Task,
  body: string,
  note: Note | undefined,
): Promise<SavedComment> {
  const { journal } = workspace;
  // A teammate's older CLI knows the two copies of a note only by their time.
  const [id, at] = [randomUUID(), new Date().toISOString()];
  const run = journal.transaction(() => {
    const data = { subject: 'task' as const, body, note };
    workspace.record([{ id, at, type: 'comment.added', stream: task.id, data }]);
    const run = note && joinTaskRun(workspace, task);
    if (!note || !run) return undefined;
    workspace.record([
      { at, type: 'checkpoint.saved', stream: run.id, data: noteCheckpoint(note, id) },
    ]);
    return run;
  });
  const comment = journal.get('comment', id);
  if (comment?.body !== body) {
    const message = 'The comment was written, but it could not be read back.';
    throw new WaypostError('damaged', message, 'Check the journal with `waypost status`.');
  }
  if (run) await updateView(workspace, run);
  return { task, comment, run };
}

/** Saves a note on the named task, or else on the claimed one, and reads it back. */
export async function addNote(
  workspace: Workspace,
  parts: Partial<Note> & { task?: string },
): Promise<SavedComment> {
  const part = (name: keyof Note): string => keptText(parts[name]?.trim() ?? '', 'note');
  const note = { done: part('done'), open: part('open'), next: part('next') };
  if (isEmptyNote(note)) {
    const hint = 'Give --done, --open and --next, or at least one of them.';
    throw new WaypostError('usage', 'The note is empty.', hint);
  }
  const task =
    parts.task === undefined
      ? activeTask(workspace)
      : await findAnywhere(workspace, 'task', parts.task);
  return saveComment(workspace, task, keptText(formatNote(note), 'note'), note);
}

/** A comment typed as `checkpoint: done …; open …; next …` is a note. */
export async function commentOnTask(
  workspace: Workspace,
  task: Task,
  text: string,
): Promise<SavedComment> {
  const body = requiredText(text, 'comment');
  return saveComment(workspace, task, body, parseNote(body));
}
