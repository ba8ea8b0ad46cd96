// Finds what changed under an agent. A hook asks at every prompt, so this loads little.
import {
  COMMENT_CHANGES,
  commentChanges,
  taskChanges,
  type Change,
} from '@/lib/domain/brief/changes';
import type { Run, Task } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { isClosed, TASK_CHANGES } from '@/lib/domain/tasks';
import type { Workspace } from '../../store/workspace/workspace';
import { claimedTasks } from '../claimed-tasks';

/** For this long, a task that was taken from an agent, or that it picked up, is news to it. */
export const NEWS_MS = 7 * 86_400_000;

/** Tasks that the agent lost lately, unless it has claimed another since. */
function lostTasks({ journal, actor, id }: Workspace): Task[] {
  const claims = journal.recentClaims(actor.name, new Date(Date.now() - NEWS_MS).toISOString());
  const own = claims.filter(({ data }) => (data.owner ?? id) === id);
  const latest = own.at(-1)?.pos ?? 0;
  return [...new Set(own.map(({ stream }) => stream))].flatMap((stream) => {
    const task = journal.get('task', stream);
    const [later] = task ? journal.events({ stream, after: latest, types: TASK_CHANGES }) : [];
    return task && later && (isClosed(task) || task.claim?.holder !== actor.name) ? task : [];
  });
}

/**
 * The changes to a run and its task, most pressing first. With `isOwnWork`, also those to the other
 * tasks that the acting agent holds or held.
 */
export function changesUnder(
  workspace: Workspace,
  { run, task, isOwnWork }: { run?: Run; task?: Task; isOwnWork: boolean },
): Change[] {
  const { journal, actor, id } = workspace;
  // A teammate's run has not changed under anyone here.
  const own = run?.owner === id ? run : undefined;
  const reader = { name: actor.name, workspace: id, run: own };
  const tasks = [
    task ?? journal.get('task', own?.taskId ?? ''),
    ...(isOwnWork ? [...lostTasks(workspace), ...claimedTasks(workspace)] : []),
  ].flatMap((one) => one ?? []);
  const ofTasks = [...new Map(tasks.map((one) => [one.id, one])).values()].flatMap((one) => {
    const events = journal.events({
      stream: one.id,
      types: [...TASK_CHANGES, ...COMMENT_CHANGES],
      lacks: 'note',
    });
    return taskChanges(one, events, reader);
  });
  const hasComments = own && journal.latest('comment', { stream: own.id });
  const comments = hasComments ? journal.events({ stream: own.id, types: COMMENT_CHANGES }) : [];
  const ofRun = commentChanges(comments, reader, `run ${shortId(own?.id ?? '')}`).reverse();
  return [...ofTasks, ...ofRun].sort((a, b) => Number(!a.stops) - Number(!b.stops));
}
