import type { EventType, Task, TaskStatus } from './model';

export const OPEN_TASK_STATUSES: TaskStatus[] = [
  'backlog',
  'todo',
  'in_progress',
  'blocked',
  'in_review',
];
export const CLOSED_TASK_STATUSES: TaskStatus[] = ['done', 'canceled'];

export const TASK_CHANGES: EventType[] = [
  'task.created',
  'task.claimed',
  'task.released',
  'task.updated',
];

export function isClosed(task: Pick<Task, 'status'>): boolean {
  return CLOSED_TASK_STATUSES.includes(task.status);
}

/** A claim that a person assigned names no workspace, so its holder may work from any. */
export function holdsClaim(task: Task, holder: string, owner?: string): boolean {
  const { claim } = task;
  return claim?.holder === holder && (claim.owner === undefined || claim.owner === owner);
}

/** The latest of these signs that can be its holder's. Those before an assignment were another's. */
export function lastContact({ claim }: Task, signs: (string | undefined)[]): string | undefined {
  const since = claim?.assigned ? Date.parse(claim.at) : -Infinity;
  return signs
    .flatMap((at) => (claim && at && Date.parse(at) > since ? at : []))
    .sort((a, b) => Date.parse(a) - Date.parse(b))
    .at(-1);
}
