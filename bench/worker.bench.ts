// From an answer to the first command of the next stage, with a worker and no runner waiting.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Pipeline } from '../test/runner/pipeline';
import { CLI, waitFor } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import { addProject, signIn } from '../test/support/team-server';
import { startWorker, watch } from '../test/worker/support';
import { p95Row, QUICK, type Row } from './support/measure';

const ANSWERS = QUICK ? 5 : 60;
const TARGET_MS = 1000;

const pipeline = () =>
  new Pipeline(
    Array.from({ length: ANSWERS + 1 }, (_, n) => ({
      name: `step-${n}`,
      run: `: > $OUT/began-${n}; echo ${n} >> file`,
      approval: n < ANSWERS,
    })),
  ).commitAll();

/** `prepare` is not timed. What it returns gives the answer, and is. */
async function measure(
  work: string,
  box: Pipeline,
  prepare: (approvalId: string) => Promise<() => Promise<unknown>>,
): Promise<Row> {
  const { begin, runOf, becomes } = watch(box);
  const worker = await startWorker(box);
  const id = await begin(3, 'p', 'Measure the worker');
  const times: number[] = [];
  for (let n = 1; n <= ANSWERS; n += 1) {
    const hasLeft = (run = runOf(id)) => run.runnerLeft && run.openApprovalIds[0];
    const answer = await prepare(await waitFor(() => hasLeft(), 'the next pause'));
    const answeredAt = Date.now();
    await answer();
    const began = () => statSync(join(box.base, `began-${n}`), { throwIfNoEntry: false });
    times.push((await waitFor(began)).mtimeMs - answeredAt);
  }
  await becomes(id, 'completed');
  await worker.stop();
  return p95Row(`${work} to a worker's next stage, ${ANSWERS} answers`, times, TARGET_MS);
}

export default async function worker(): Promise<Row[]> {
  const server = await startServer({ cli: CLI });
  try {
    const project = await addProject(server);
    const reviewer = await signIn(server, project.project);
    const linked = await pipeline().link(project);
    const fromTheWeb = await measure("A reviewer's approval", linked, async (approvalId) => {
      await waitFor(async () => (await project.get(`/approvals/${approvalId}`)).ok);
      return () => reviewer.decide({ type: 'approval.decide', approvalId, choice: 'approve' });
    });
    const alone = pipeline();
    const approve = async () => () => alone.ok(['approve', 'last']);
    return [fromTheWeb, await measure('`waypost approve` with no server', alone, approve)];
  } finally {
    await server.stop();
  }
}
