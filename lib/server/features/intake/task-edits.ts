import { randomUUID } from 'node:crypto';
import { changesOf } from '@/lib/domain/form-changes';
import type { Task } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import { addFact } from './facts';
import { write, type Author } from './write';

type Fields = Partial<Pick<Task, 'title' | 'body' | 'status'>>;

/** Records only what the person changed from what they had `seen`. */
export async function changeTask(
  author: Author,
  { taskId, seen, ...wanted }: Fields & { taskId: string; seen?: Fields },
): Promise<void> {
  const id = randomUUID();
  await write(author.project.id, {
    run(batch) {
      const task = batch.ledger.get('task', taskId);
      // Without a task, `addFact` says what became of it.
      const data = task
        ? changesOf<Fields>({ ...task, title: oneLine(task.title) }, wanted, seen)
        : wanted;
      if (Object.keys(data).length === 0) return;
      addFact(batch, author, { id, type: 'task.updated', stream: taskId, data });
    },
  });
}
