import { randomUUID } from 'node:crypto';
import type { Comment, Handoff, Note, Run, Task, TaskStatus } from '@/lib/domain/model';
import { oldestFirst } from '@/lib/domain/order';
import {
  changesOfTask,
  taskTimeline,
  type TaskChange,
  type TaskEntry,
} from '@/lib/domain/evolve/task-history';
import { lastContact, TASK_CHANGES } from '@/lib/domain/tasks';
import type { Workspace } from '../../store/workspace/workspace';
import { keptText, requiredText } from '../words';

export interface TaskFields {
  title?: string;
  body?: string;
  status?: TaskStatus;
}

export function addTask(workspace: Workspace, fields: TaskFields & { title: string }): Task {
  const stream = randomUUID();
  const title = requiredText(fields.title, 'title');
  const body = fields.body ? keptText(fields.body, 'description') : undefined;
  workspace.record([
    { type: 'task.created', stream, data: { title, body, status: fields.status } },
  ]);
  return workspace.journal.get('task', stream) as Task;
}

export function updateTask(workspace: Workspace, task: Task, fields: TaskFields): Task {
  const data = {
    title: fields.title === undefined ? undefined : requiredText(fields.title, 'title'),
    body: fields.body === undefined ? undefined : keptText(fields.body, 'description'),
    status: fields.status,
  };
  workspace.record([{ type: 'task.updated', stream: task.id, data }]);
  return workspace.journal.get('task', task.id) as Task;
}

export interface ClaimState {
  holder: string;
  account?: string;
  claimedAt: string;
  /** The holder's own claim, last comment or run. Null while one who was assigned it is silent. */
  lastContactAt: string | null;
  /** False until the linked server has agreed. */
  confirmed: boolean;
}

export function claimState(workspace: Workspace, task: Task): ClaimState | undefined {
  const { id, claim } = task;
  if (!claim) return undefined;
  const { journal, link } = workspace;
  const comment = journal.latest('comment', { stream: id, where: { 'by.name': claim.holder } });
  const runs = journal
    .list('run', { where: { taskId: id } })
    .filter((run) => run.owner === claim.owner || run.agent === claim.holder);
  const times = [claim.at, comment?.at, ...runs.map((run) => run.updatedAt)];
  return {
    holder: claim.holder,
    account: claim.account,
    claimedAt: claim.at,
    lastContactAt: lastContact(task, times) ?? null,
    confirmed: !link || journal.outbox.stateOf(claim.eventId) === 'sent',
  };
}

export interface TaskDetail extends Pick<Task, 'id' | 'title' | 'status' | 'body' | 'ref'> {
  claimedBy: string | null;
  claim?: ClaimState;
  createdAt: string;
  latestNote?: Note;
  /** Claims, edits and changes of status, oldest first. */
  changes: TaskChange[];
  /** Oldest first. */
  comments: (Pick<Comment, 'id' | 'body' | 'note' | 'at'> & { by: string; account?: string })[];
  runs: Pick<Run, 'id' | 'name' | 'agent' | 'status' | 'startedAt'>[];
  handoffs: Pick<Handoff, 'id' | 'title' | 'status' | 'at'>[];
}

function changesOf({ journal }: Workspace, { id: stream }: Task): TaskChange[] {
  return changesOfTask(journal.events({ stream, types: TASK_CHANGES }));
}

/** As the task's page has it. */
export function timelineOf(workspace: Workspace, task: Task): TaskEntry[] {
  const { journal } = workspace;
  const where = { taskId: task.id };
  return taskTimeline({
    changes: changesOf(workspace, task),
    comments: journal.list('comment', { stream: task.id }),
    runs: journal.list('run', { where }),
    handoffs: journal.list('handoff', { where }).filter(({ automatic }) => !automatic),
  });
}

export function taskDetail(workspace: Workspace, task: Task): TaskDetail {
  const { journal } = workspace;
  const where = { taskId: task.id };
  return {
    id: task.id,
    title: task.title,
    status: task.status,
    claimedBy: task.claim?.holder ?? null,
    claim: claimState(workspace, task),
    body: task.body,
    ref: task.ref,
    createdAt: task.at,
    latestNote: journal.get('comment', task.lastNoteId ?? '')?.note,
    changes: changesOf(workspace, task),
    comments: oldestFirst(journal.list('comment', { stream: task.id })).map(
      ({ id, body, note, by, at }) => ({
        id,
        body,
        note,
        by: by.name,
        account: by.account,
        at,
      }),
    ),
    runs: journal
      .list('run', { where })
      .map(({ id, name, agent, status, startedAt }) => ({ id, name, agent, status, startedAt })),
    handoffs: journal
      .list('handoff', { where })
      .map(({ id, title, status, at }) => ({ id, title, status, at })),
  };
}
