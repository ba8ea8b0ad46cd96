import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { holderOf } from '@/lib/domain/identity';
import type { Task } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { OPEN_TASK_STATUSES } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import { matchReference } from '@/lib/local/store/workspace/references';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import type { DecisionOutcome } from '@/lib/local/sync/decisions';
import { refresh } from '@/lib/local/sync/refresh';
import { findAnywhere } from '@/lib/local/work/older';
import { claimTask, releaseTask } from '@/lib/local/work/tasks/claims';
import { commentOnTask } from '@/lib/local/work/tasks/notes';
import { addTask, updateTask } from '@/lib/local/work/tasks/tasks';
import { needed, tool } from './tool';

const TASKS_LISTED = 30;

function describe({ id, status, claim, title }: Task): string {
  return oneLine(`${shortId(id)} (${status}${claim ? `, ${holderOf(claim)}` : ''}) ${title}`, 160);
}

async function list(workspace: Workspace): Promise<string> {
  await refresh(workspace);
  const open = { where: { status: OPEN_TASK_STATUSES } };
  const tasks = workspace.journal.list('task', { ...open, order: 'newest', limit: TASKS_LISTED });
  const more = workspace.journal.count('task', open) - tasks.length;
  const rest = more > 0 ? `\n${more} older ones: waypost task list --open` : '';
  return tasks.map(describe).join('\n') + rest || 'No open tasks.';
}

function settled(outcome: DecisionOutcome, done: string): string {
  if (!outcome.ok) throw new WaypostError('conflict', outcome.message, outcome.hint);
  return outcome.confirmed ? done : `${done} It is not confirmed: ${outcome.why}`;
}

export const task = tool('task', {
  description: "The team's task list. Claim a task before you work on it. To read one, use brief.",
  input: z.object({
    action: z.enum(['list', 'add', 'claim', 'release', 'comment', 'done']),
    id: z.string().optional(),
    text: z.string().optional().describe('The title to add, or the comment.'),
  }),
  async run({ action, id, text }, { workspace }) {
    if (action === 'list') return list(workspace);
    if (action === 'add') {
      return `Added ${describe(addTask(workspace, { title: needed(text, 'text') }))}`;
    }
    const reference = needed(id, 'id');
    const isHere = matchReference(workspace, 'task', reference).length > 0;
    const away = isHere ? undefined : await refresh(workspace);
    const found = await findAnywhere(workspace, 'task', reference, away);
    switch (action) {
      case 'claim':
        return settled(await claimTask(workspace, found), 'You hold the claim.');
      case 'release':
        return settled(await releaseTask(workspace, found), 'Released.');
      case 'comment':
        await commentOnTask(workspace, found, needed(text, 'text'));
        return 'Commented.';
      case 'done':
        return describe(updateTask(workspace, found, { status: 'done' }));
    }
  },
});
