import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { submitDecision } from '@/lib/local/sync/decisions';
import { mark, Pipeline } from '../runner/pipeline';
import { waitFor } from '../support/sandbox';
import { watch } from './support';

test('a worker killed at random points loses no answer, repeats no finished stage and passes no pause', async () => {
  const names = Array.from({ length: 16 }, (_, index) => `s${index}`);
  const isGuarded = (name: string) => names.indexOf(name) % 4 === 0;
  const box = new Pipeline(
    names.map((name) => ({
      name,
      run: `${mark(name)}; echo ${name} > state`,
      approval: isGuarded(name),
    })),
  );
  const { workspace, journal, begin, runOf } = watch(box);
  const id = await begin(3, 'p', 'task');
  const delays = fc.sample(fc.integer({ min: 0, max: 150 }), { seed: 11, numRuns: 10 });
  const stagesThat = (...status: string[]) =>
    journal.list('stage', { where: { status } }).map(({ name }) => name);

  let [kills, fruitless] = [0, 0];
  while (runOf(id).status !== 'completed') {
    const [approvalId] = runOf(id).openApprovalIds;
    if (approvalId)
      await submitDecision(workspace, { type: 'approval.decide', approvalId, choice: 'approve' });
    const [finished, before] = [stagesThat('completed'), box.marks().length];
    const worker = box.start(['worker']);
    // Its first words say that it has taken the run up.
    await new Promise((resolve) => worker.child.stderr.once('data', resolve));
    // After four fruitless starts it would rightly give up.
    const wait = fruitless < 3 ? delays.pop() : undefined;
    if (wait !== undefined) await delay(wait);
    else await waitFor(() => /Waits for an|Completed|Cannot/.test(worker.seen.stderr));
    kills += Number(!/Waits for an|Completed/.test(worker.seen.stderr));
    worker.child.kill('SIGKILL');
    await worker.done;
    expect(runOf(id).stalled).toBeUndefined();
    fruitless = stagesThat('completed', 'waiting').length > finished.length ? 0 : fruitless + 1;

    const ran = box.marks().slice(before);
    expect(finished.filter((name) => ran.includes(name))).toEqual([]);
    const approved = journal.list('approval', { where: { status: 'approved' } });
    const barrier = names.findIndex(
      (name) => isGuarded(name) && !approved.some(({ stage }) => stage === name),
    );
    if (barrier >= 0) expect(ran.filter((name) => names.indexOf(name) > barrier)).toEqual([]);
  }

  expect(kills).toBeGreaterThanOrEqual(2);
  expect([...new Set(box.marks())]).toEqual(names);
  const completed = journal.list('attempt', { stream: id, where: { status: 'completed' } });
  expect(completed.map(({ stage }) => stage)).toEqual(names);
});
