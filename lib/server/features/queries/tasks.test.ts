import { expect, test } from 'vitest';
import { onEachDatabase } from '@/test/support/database';
import { event, taskCreated } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { runDecision } from '../intake/decisions';
import { recordFacts } from '../intake/facts';
import { findLesson, listLessons } from './handoffs';
import { findTask, listTasks, loadTaskHistory, PAGE_SIZE, type TaskFilter } from './tasks';

async function withTask() {
  const project = await newProject();
  const created = taskCreated();
  await project.push(created);
  const taskId = created.stream;
  const task = async () => (await findTask(project.id, taskId))!;
  return { project, taskId, task, history: async () => loadTaskHistory(project.id, await task()) };
}

onEachDatabase(() => {
  test('one who is assigned a task has made no contact until they are heard from', async () => {
    const { project, taskId, task } = await withTask();
    await runDecision(project.agent, { type: 'task.claim', taskId, holder: 'builder' });
    expect((await task()).lastSeenAt).toBeDefined();
    await runDecision(project.person(), { type: 'task.reassign', taskId, holder: 'tester' });
    const assigned = await task();
    expect(assigned.lastSeenAt).toBeUndefined();

    await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(assigned.updatedAt));
    const actor = { kind: 'agent', name: 'tester' } as const;
    await project.push(
      event('comment.added', taskId, { subject: 'task', body: 'On it' }, { actor }),
    );
    expect((await task()).lastSeenAt).toBeDefined();
  });

  test('claims, edits and changes of status are in the history', async () => {
    const { project, taskId, history } = await withTask();
    const ada = project.person('Ada');
    for (const holder of ['nobody-known', 'tester'])
      await runDecision(ada, { type: 'task.reassign', taskId, holder });
    for (const data of [
      { body: 'One' },
      { body: 'One' },
      { title: 'Fix it', body: 'Two' },
      { status: 'in_review' as const },
    ])
      await recordFacts(ada, [{ type: 'task.updated', stream: taskId, data }]);
    await runDecision(ada, { type: 'task.release', taskId });
    const { changes } = await history();
    expect(changes.map(({ words }) => words)).toEqual([
      'added the task',
      'assigned it to nobody-known',
      'reassigned it from nobody-known to tester',
      'added a description',
      'renamed it from “Fix the login page” to “Fix it” and edited the description',
      'moved it from in progress to in review',
      'took it from tester',
    ]);
    expect(changes.flatMap(({ earlierBody }) => earlierBody ?? [])).toEqual(['One']);
  });

  test('an older note that syncs late is not the latest', async () => {
    const { project, taskId, history } = await withTask();
    for (const [next, minutesAgo] of [
      ['newer', 1],
      ['older', 60],
    ] as const) {
      const data = { subject: 'task', body: next, note: { done: '', open: '', next } } as const;
      const at = new Date(Date.now() - minutesAgo * 60_000).toISOString();
      await project.push(event('comment.added', taskId, data, { at }));
    }
    expect((await history()).note?.body).toBe('newer');
  });

  test('filters find tasks by words and by holder, beyond the first page', async () => {
    const { project, taskId } = await withTask();
    await runDecision(project.person(), { type: 'task.reassign', taskId, holder: 'tester' });
    await project.push(...Array.from({ length: PAGE_SIZE + 5 }, () => taskCreated('Tidy up')));
    const count = async (filter: TaskFilter) => {
      const first = await listTasks(project.id, filter);
      const second = first.next && (await listTasks(project.id, { ...filter, cursor: first.next }));
      return first.tasks.length + (second ? second.tasks.length : 0);
    };
    expect(await count({ words: 'LOGIN fix' })).toBe(1);
    expect(await count({ holder: 'tester' })).toBe(1);
    expect(await count({ holder: null })).toBe(PAGE_SIZE + 5);
    expect(await count({ holder: 'tester', words: 'tidy' })).toBe(0);
  });

  test('the oldest of 55 lessons is found by its id, and among those that wait', async () => {
    const project = await newProject();
    const data = {
      category: 'ops',
      headline: 'Drain it',
      authority: 'server',
      owner: 'w',
    } as const;
    const [oldest, ...others] = Array.from({ length: 55 }, () =>
      event('lesson.proposed', crypto.randomUUID(), data),
    );
    await project.push(oldest, ...others);
    const rejected = others.map(
      ({ stream }) => ({ type: 'lesson.decide', lessonId: stream, accepted: false }) as const,
    );
    await Promise.all(rejected.map((command) => runDecision(project.person(), command)));
    const id = oldest!.stream;
    expect((await listLessons(project.id, { status: 'proposed' })).lessons).toMatchObject([{ id }]);
    expect(await findLesson(project.id, id.slice(0, 8))).toMatchObject({ id });
  });
});
