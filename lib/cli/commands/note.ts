import type { Command } from 'commander';
import type { Note } from '@/lib/domain/model';
import { claimedTasks } from '@/lib/local/work/claimed-tasks';
import { addNote } from '@/lib/local/work/tasks/notes';
import { pullLatest, resolveOrPull } from '../sessions/latest';
import { action } from '../terminal';

export function register(program: Command): void {
  program
    .command('note')
    .description('save where the work stands, as a comment on the task that you claimed')
    .option('--done <text>', 'what is finished')
    .option('--open <text>', 'what is not')
    .option('--next <text>', 'your next move')
    .option('--task <id>', 'the task that it is about (default: the claimed one)')
    .examples('waypost note --done "limiter" --open "tests" --next "cover bursts" --by developer')
    .action(
      action(async (context, options: Partial<Note> & { task?: string }) => {
        const task =
          options.task === undefined
            ? undefined
            : await resolveOrPull(context, 'task', options.task);
        // A person may have assigned a task on the web since the last pull.
        const { workspace } = context;
        if (!task && !workspace.env.WAYPOST_RUN_ID && claimedTasks(workspace).length === 0) {
          await pullLatest(context);
        }
        const saved = await addNote(workspace, { ...options, task: task?.id });
        const { id, body } = saved.comment;
        context.result(
          { ok: true, id, body, taskId: saved.task.id, runId: saved.run?.id ?? null },
          'ok',
        );
      }),
    );
}
