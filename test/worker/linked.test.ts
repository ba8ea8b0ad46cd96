// The worker against the built server. People's decisions go through the same function as the page's.
import { expect, test } from 'vitest';
import { hasWorker } from '@/lib/domain/presence';
import { stoppedAt } from '@/lib/domain/retry';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { markWorker } from '@/lib/server/features/intake/presence';
import { findRuns } from '@/lib/server/features/queries/runs';
import { db } from '@/lib/server/store/db';
import { useServer } from '../promise/team';
import { mark, Pipeline, PROFILE } from '../runner/pipeline';
import { personIn } from '../support/project';
import { startProxy } from '../support/proxy';
import { waitFor } from '../support/sandbox';
import { newProject, type TestProject } from '../support/team';
import { startWorker, watch } from './support';

const server = useServer();

function laptop(project: TestProject, stages: object[], url = server.url) {
  const box = new Pipeline(stages, { profile: { provider: { command: 'cat > $OUT/prompt' } } });
  const { slug: WAYPOST_PROJECT, token: WAYPOST_TOKEN } = project;
  Object.assign(box.env, {
    WAYPOST_URL: url,
    WAYPOST_PROJECT,
    WAYPOST_TOKEN,
    WAYPOST_SHARE_FILES: '1',
  });
  return { box, ...watch(box) };
}

function team(project: TestProject) {
  const admin = personIn(project, 'Demo Reviewer', 'admin');
  const read = async (id: string) => (await findRuns(project.id, id))[0]!;
  type Seen = Awaited<ReturnType<typeof read>>;
  const when = (id: string, check: (run: Seen) => unknown) =>
    waitFor(async () => {
      const run = await read(id);
      return !!run && !!check(run) && run;
    }, `${check}`);
  const retry = (run: Seen, more: object = {}, who: Parameters<typeof runDecision>[0] = admin) =>
    runDecision(who, { type: 'run.retry', runId: run.id, stoppedAt: stoppedAt(run)!, ...more });
  async function approve(id: string) {
    const approvalId = (await when(id, (run) => run.openApprovalIds[0])).openApprovalIds[0]!;
    const command = { type: 'approval.decide', approvalId, choice: 'approve' } as const;
    expect(await runDecision(admin, command)).toMatchObject({ ok: true });
  }
  return { read, when, retry, approve };
}

test('a retry is for its person and for approvers, counts once, and can send the work back', async () => {
  const project = await newProject(server.url);
  const rule = {
    stage: 'build',
    approvers: [],
    role: 'admin',
    required: 1,
    forbidSelf: true,
    forbidBypass: true,
  };
  await db().project.update({
    where: { id: project.id },
    data: { approvalRules: JSON.stringify([rule]) },
  });
  const { when, retry, approve, read } = team(project);
  const { box, begin } = laptop(project, [
    { name: 'build', prompt: 'Build it.', approval: true },
    {
      name: 'ship',
      run: `${mark('ship')}; grep -q "Use port 81" $OUT/prompt || { echo port taken; exit 1; }`,
    },
  ]);
  const id = await begin(3, 'p', 'task');
  await approve(id);
  const worker = await startWorker(box);
  const first = await when(id, (run) => run.status === 'failed' && hasWorker(run));

  const member = personIn(project, 'Demo Member');
  expect(await retry(first, {}, member)).toMatchObject({ code: 'forbidden' });
  const command = { type: 'run.retry', key: 'from-a-token', runId: id, stoppedAt: first.endedAt };
  expect(await project.api('/decisions', { command })).toMatchObject({ code: 'forbidden' });
  await expect(project.push({ type: 'run.retried', stream: id, data: {} })).rejects.toThrow(
    'Only the server',
  );
  expect(await retry(first, { backTo: 'ship' })).toMatchObject({ code: 'invalid' });

  const owner = personIn(project, project.developer.id);
  const twice = await Promise.all([retry(first, {}, owner), retry(first, {}, owner)]);
  expect(twice).toMatchObject([{ ok: true }, { code: 'lost' }]);
  const second = await when(id, (run) => run.status === 'failed' && run.endedAt !== first.endedAt);
  expect(await retry(first)).toMatchObject({ code: 'lost' });
  expect(box.marks()).toEqual(['ship', 'ship']);

  expect(await retry(second, { backTo: 'build', comment: 'Use port 81.' })).toMatchObject({
    ok: true,
  });
  await when(id, (run) => run.openApprovalIds[0]);
  expect(box.out('prompt')).toContain('port taken');
  expect(box.out('prompt').match(/Demo Reviewer: Use port 81/g)).toHaveLength(1);
  expect(box.marks()).toHaveLength(2);
  await approve(id);
  await when(id, (run) => run.status === 'completed');
  await worker.stop();
  const done = await read(id);
  expect(done.rounds).toMatchObject([{ from: 'ship', to: 'build', by: { name: 'Demo Reviewer' } }]);
  expect([done.unheardIds, box.marks().length]).toEqual([undefined, 3]);
});

test('it outlasts a lost connection and sleep, and pages hear when it leaves', async () => {
  const project = await newProject(server.url);
  const { when, approve, read } = team(project);
  const proxy = await startProxy(server.port);
  const stages = ['one', 'two', 'three'].map((name) => ({ name, run: mark(name), approval: true }));
  const { box, begin } = laptop(project, stages, proxy.url);
  const id = await begin(3, 'p', 'task');
  proxy.decide = () => 'refuse';
  await approve(id);
  // Its clock jumps on a signal, as after sleep.
  box.write({
    '../sleep.cjs':
      'const { now } = Date; process.on("SIGUSR2", () => (Date.now = () => now() + 36e5));',
  });
  box.env.NODE_OPTIONS = `--require ${box.base}/sleep.cjs`;
  const worker = await startWorker(box);
  await worker.waitForOutput(/keeps trying/);

  proxy.decide = () => 'pass';
  await box.marked('two');
  let isDead = false;
  proxy.decide = ({ url = '' }) =>
    !url.includes('stream=') && url.includes('wait=20') ? ((isDead = true), 'hang') : 'pass';
  await when(id, (run) => run.currentStage === 'two' && run.openApprovalIds[0]);
  await project.push({
    type: 'comment.added',
    stream: id,
    data: { subject: 'run', body: 'Ends a poll' },
  });
  await waitFor(() => isDead);
  proxy.decide = () => 'pass';
  await approve(id);
  worker.child.kill('SIGUSR2');
  // Sooner than the dead request would time out.
  await waitFor(() => box.marks().includes('three'), 'the third stage', 20_000);

  await when(id, (run) => run.currentStage === 'three' && run.openApprovalIds[0] && hasWorker(run));
  await worker.stop();
  const stranger = { ...personIn(project), origin: { via: 'token', tokenId: 'other' } } as const;
  await markWorker(stranger, { runs: [id], listening: true });
  expect(hasWorker(await read(id))).toBe(false);
  proxy.stop();
});

test("it runs no plan that came from the server, nor a teammate's run", async () => {
  const project = await newProject(server.url);
  const { when, retry } = team(project);
  const stages = [{ name: 'ship', run: `${mark('ship')}; false` }];
  const [theirs, ours] = [laptop(project, stages), laptop(project, stages)];
  const [taken, left] = [await theirs.begin(1, 'p', 'taken'), await theirs.begin(1, 'p', 'left')];
  ours.box.write({ [PROFILE]: 'run: "true"' });
  await ours.box.exits(1, 'resume', taken, '--take-over', '--keep-files', '--yes');
  await when(taken, (run) => run.epoch === 2 && run.status === 'failed');

  for (const id of [left, taken])
    expect(await retry(await when(id, (run) => run.status === 'failed'))).toMatchObject({
      ok: true,
    });
  const worker = await startWorker(ours.box);
  const { stalled } = await when(taken, (run) => run.stalled);
  await worker.stop();
  expect(stalled?.reason).toContain('runs no commands that came from elsewhere');
  expect(ours.runOf(left).retry).toBeDefined();
  expect(ours.box.marks()).toEqual(['ship']);
});
