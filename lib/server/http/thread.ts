// What the server's other threads run. It is bundled by itself, and must not reach the database.
import { isWaypostError } from '@/lib/domain/errors';
import { screenTask } from '../events/screening';
import { TEXT_TASKS } from '../features/diffs/text-tasks';
import { highlightTask } from '../features/highlight';
import { artifactTask } from '../features/intake/inline-artifact';
import { typedTask } from '../features/intake/typed-text';
import { markdownTask } from '../features/markdown';
import { listingTask } from '../store/blobs/listing';
import type { Outcome } from '../threads/pool';
import type { Job, Task } from '../threads/task';
import { pushTask } from './auth/pushed-events';

const TASKS: Task<unknown[], unknown>[] = [
  ...TEXT_TASKS,
  artifactTask,
  highlightTask,
  listingTask,
  markdownTask,
  pushTask,
  screenTask,
  typedTask,
];

/** Without a job, it only shows that the thread has started. */
export default async function run(job?: Job): Promise<Outcome> {
  if (!job) return { value: undefined };
  const task = TASKS.find(({ name }) => name === job.name);
  if (!task) throw new Error(`The threads have no task "${job.name}".`);
  try {
    return { value: await task.run(...job.args) };
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return { refusal: { code: error.code, message: error.message, hint: error.hint } };
  }
}
