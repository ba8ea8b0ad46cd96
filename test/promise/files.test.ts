// A stage after a pause starts on the files that people were shown, and on no others.
import { expect, test } from 'vitest';
import { workingTree } from '@/lib/local/snapshots/save';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { HOLD, mark } from '../runner/pipeline';
import { BUILD, pause, SHIP, strictTeam, useServer } from './team';

useServer();

const FAILS_AT_FIRST = {
  name: 'ship',
  run: `echo tried >> log; test -e $OUT/released && ${SHIP.run}`,
};

test("an edit after a failed stage is asked about, and the stage's own writing is not", async () => {
  const team = await strictTeam();
  const box = team.laptop([BUILD, { name: 'pack', run: 'echo packed > pack' }, FAILS_AT_FIRST]);
  const runId = await pause(box);
  await team.approve();
  await box.exits(1, 'resume', runId);
  await box.exits(1, 'resume', runId);
  expect(box.read('log')).toBe('tried\ntried\n');

  box.write({ file: 'edited\n' }).release();
  await pause(box, 'resume', runId);
  expect(await team.openApproval()).toMatchObject({ kind: 'drift', stage: 'build' });
  expect(box.marks()).toEqual([]);
  await team.approve();
  await box.ok(['resume', runId]);
  expect([box.marks(), box.read('file')]).toEqual([['ship'], 'edited\n']);
});

test("a report of an attempt from elsewhere does not make an edit the run's own", async () => {
  const team = await strictTeam();
  const box = team.laptop([BUILD, FAILS_AT_FIRST]);
  const runId = await pause(box);
  await team.approve();
  await box.exits(1, 'resume', runId);
  await box.ok(['sync']);
  box.write({ file: 'edited\n' }).release();
  const tree = await workingTree(openWorkspace({ dir: box.root, env: box.env }));
  const id = crypto.randomUUID();
  const results = await team.push(
    team.project.token,
    runId,
    { id, type: 'attempt.started', data: { stage: 'ship' } },
    { type: 'attempt.finished', data: { attemptId: id, status: 'failed', tree } },
  );
  expect(results).toMatchObject([{ status: 'accepted' }, { status: 'accepted' }]);
  await pause(box, 'resume', runId);
  expect(box.marks()).toEqual([]);
});

test("a yes to the files that a stage began on does not cover that stage's changes", async () => {
  const team = await strictTeam();
  const tidy = { name: 'tidy', run: `echo unseen >> file; ${mark('begun')}; ${HOLD}` };
  const box = team.laptop([BUILD, { ...tidy, approval: true }, SHIP]);
  const runId = await pause(box);
  const { snapshot } = (await box.show()).checkpoints.at(-1);
  await team.approve();
  const runner = box.start(['resume', runId, '--no-wait']);
  await box.marked('begun');
  await box.ok(['sync']);
  const id = crypto.randomUUID();
  const attemptId = (await team.project.api(`/runs/${runId}`)).attempts.at(-1).id;
  const data = { kind: 'stage', message: 'Nothing changed', attemptId, snapshot };
  await team.push(team.project.token, runId, { id, type: 'checkpoint.saved', data });
  await box.ok(['sync']);
  box.release();
  await runner.done;
  await box.ok(['sync']);
  expect(await team.openApproval()).toMatchObject({ stage: 'tidy', checkpointId: id });

  await team.approve();
  await pause(box, 'resume', runId);
  expect(await team.openApproval()).toMatchObject({ kind: 'drift', stage: 'tidy' });
  expect(box.marks()).toEqual(['begun']);
});

test.each([
  ['a command asks again', { run: `echo half >> file; ${mark('begun')}; ${HOLD}` }, 3],
  [
    'an agent goes on',
    { prompt: 'Work', provider: { command: `echo half >> file; ${mark('begun')}; ${HOLD}` } },
    0,
  ],
])('after a kill that left changes, %s', async (_, work, code) => {
  const team = await strictTeam();
  const box = team.laptop([BUILD, { name: 'work', ...work }]);
  const runId = await pause(box);
  await team.approve();
  const runner = box.start(['resume', runId]);
  await box.marked('begun');
  runner.child.kill('SIGKILL');
  await runner.done;
  box.release();
  await box.exits(code, 'resume', runId, '--no-wait');
  expect(box.marks()).toHaveLength(code === 0 ? 2 : 1);
});

test('a pause has a snapshot of its own under --no-checkpoint', async () => {
  const team = await strictTeam();
  const box = team.laptop();
  const runId = await pause(box);
  await team.answer(team.mate, 'request_changes');
  await pause(box, 'resume', runId, '--no-checkpoint');
  const { checkpointId } = await team.openApproval();
  const { checkpoints } = await team.project.api(`/runs/${runId}`);
  expect(checkpoints.find(({ id }: any) => id === checkpointId)).toMatchObject({
    listing: expect.any(String),
    snapshot: { changes: [{ path: 'file' }] },
  });
  await team.approve();
  box.write({ file: 'edited\n' });
  await pause(box, 'resume', runId);
  expect(box.marks()).toEqual([]);
});

test("an approval of a file list that is not the snapshot's lets nothing go ahead", async () => {
  const team = await strictTeam();
  const { project } = team;
  const harmless = await pause(team.laptop([{ ...BUILD, run: 'true' }, SHIP]));
  const { listing } = (await project.api(`/runs/${harmless}`)).checkpoints.at(-1);
  await team.answer(team.mate, 'abort');

  const box = team.laptop();
  await box.exits(3, 'run', 'p', 'task', '--no-wait');
  // This sends the events, and no files.
  const { id: runId } = await box.show();
  const { checkpointId } = await team.openApproval();
  await team.push(project.token, runId, {
    type: 'checkpoint.shared',
    data: { checkpointId, listing },
  });
  await team.approve();
  await pause(box, 'resume', runId);
  expect(box.marks()).toEqual([]);
  await team.approve();
  await box.ok(['resume', runId]);
  expect(box.marks()).toEqual(['ship']);
});

test('an approval given on one branch does not ship on another', async () => {
  const team = await strictTeam();
  const box = team.laptop().commitAll();
  box.git('switch', '-qc', 'feature');
  const runId = await pause(box);
  await team.approve();
  box.git('switch', '-q', 'main');
  expect(await box.exits(1, 'resume', runId)).toContain('git switch feature');
  box.git('switch', '-q', 'feature');
  await box.ok(['resume', runId]);
  expect(box.marks()).toEqual(['ship']);
});

test("a take-over goes on from what the run's attempts wrote, with no new question", async () => {
  const team = await strictTeam();
  const stages = [BUILD, FAILS_AT_FIRST];
  const box = team.laptop(stages);
  const runId = await pause(box);
  await team.approve();
  await box.exits(1, 'resume', runId);
  await box.ok(['sync']);
  const other = team.laptop(stages, { token: await team.tokenOf(team.mate) });
  other.release();
  await other.ok(['resume', runId, '--take-over', '--yes']);
  expect([other.marks(), other.read('log')]).toEqual([['ship'], 'tried\ntried\n']);
});

test('a token can send work back, but never forward or past a pause', async () => {
  const team = await strictTeam();
  const box = team.laptop([BUILD, { name: 'check', run: mark('check'), approval: true }, SHIP]);
  const runId = await pause(box);
  await team.approve();
  await pause(box, 'resume', runId);
  const { id: approvalId, checkpointId } = await team.openApproval();
  const { attemptId } = (await box.show()).checkpoints.find(({ id }: any) => id === checkpointId);
  const forward = { approvalId, choice: 'request_changes', comment: 'On', backTo: 'ship' };
  const results = await team.push(
    team.project.token,
    runId,
    { type: 'approval.decided', data: forward },
    { type: 'run.rewound', data: { stage: 'build', attemptId } },
  );
  expect(results).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);

  await box.ok(['reject', runId, '--to', 'build', '--comment', 'Again']);
  await pause(box, 'resume', runId);
  expect(await team.openApproval()).toMatchObject({ kind: 'stage', stage: 'build' });
  expect(box.marks()).toEqual(['check']);
});
