// Runners against the built server. A reviewer's decisions go through the same function as the page's.
import { expect, test } from 'vitest';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { useServer } from '../promise/team';
import { personIn } from '../support/project';
import { startProxy } from '../support/proxy';
import { waitFor } from '../support/sandbox';
import { newProject, type TestProject } from '../support/team';
import { HOLD, isAlive, mark, Pipeline } from './pipeline';

const server = useServer();

const guarded = [
  {
    name: 'edit',
    run: 'echo line >> file; printf %s "$WAYPOST_FEEDBACK" > $OUT/feedback',
    approval: true,
  },
  { name: 'ship', run: mark('ship') },
];

/** Linked through the environment, which spares two commands. */
function linked(project: TestProject, stages: object[], url = server.url) {
  const box = new Pipeline(stages);
  const { slug: WAYPOST_PROJECT, token: WAYPOST_TOKEN } = project;
  Object.assign(box.env, {
    WAYPOST_URL: url,
    WAYPOST_PROJECT,
    WAYPOST_TOKEN,
    WAYPOST_SHARE_FILES: '1',
  });
  return box;
}

async function reviewer() {
  const project = await newProject(server.url);
  const person = personIn(project, 'Demo Reviewer', 'admin');
  const events = async (type: string) =>
    (await project.api('/changes?limit=1000')).events.filter((event: any) => event.type === type);
  /** The nth event of a type, once the server has it. */
  const arrived = (type: string, nth = 0) => waitFor(async () => (await events(type))[nth], type);
  const decide = async (command: object) =>
    expect(await runDecision(person, command as any)).toMatchObject({ ok: true });
  const answer = (approvalId: string, choice: string, comment?: string) =>
    decide({ type: 'approval.decide', approvalId, choice, comment });
  return { project, person, arrived, decide, answer };
}

test('line comments reach the stage as feedback, and only the browser can approve', async () => {
  const { project, person, arrived, answer } = await reviewer();
  const box = linked(project, guarded);
  const runner = box.start(['run', 'p', 'task']);
  const { id: approvalId, stream, data } = await arrived('approval.requested');
  expect(await box.exits(1, 'approve', 'last')).toContain(`${project.url}/runs/${stream}`);

  const anchor = { checkpointId: data.checkpointId, path: 'file', line: 1, side: 'new' } as const;
  const comment = { subject: 'run', body: 'Rename this', anchor, approvalId } as const;
  await recordFacts(person, [{ type: 'comment.added', stream, data: comment }]);
  await answer(approvalId, 'request_changes', 'Nearly');
  const second = await arrived('approval.requested', 1);
  expect(box.out('feedback')).toBe('Nearly\nfile:1: Rename this');
  await answer(second.id, 'approve');
  expect(await runner.done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Approved by Demo Reviewer on the web'),
  });
  expect(box.marks()).toEqual(['ship']);
});

test('an answer given before the runner waits takes effect on resume, and a bypass is recorded', async () => {
  const { project, arrived, answer } = await reviewer();
  const box = linked(
    project,
    guarded.map((stage) => ({ ...stage, approval: true })),
  );
  await box.exits(3, 'run', 'p', 'task', '--no-wait');
  await answer((await arrived('approval.requested')).id, 'approve');
  await box.exits(3, 'resume', 'last', '--no-wait');
  expect(box.marks()).toEqual(['ship']);
  await box.ok(['approve', 'last', '--bypass']);
  expect((await arrived('approval.decided', 1)).data.bypass).toBe(true);
  await box.ok(['resume', 'last']);
});

test('a hanging server holds up nothing but an approval', async () => {
  const { project, arrived } = await reviewer();
  const proxy = await startProxy(server.port);
  proxy.decide = () => 'hang';
  const box = linked(project, [{ name: 'first', run: mark('first') }, ...guarded], proxy.url);
  box.configure({ prompts: { timeout: 100 } }).env.WAYPOST_BACKGROUND_SYNC = '0';
  expect(await box.exits(3, 'run', 'p', 'task')).toMatch(/No answer[^]*waypost sync/);
  expect(box.marks()).toEqual(['first']);
  proxy.decide = () => 'pass';
  await box.ok(['runs', 'delete', 'last', '--force']);
  await arrived('run.aborted');
  await arrived('approval.requested');
  expect((await project.api('/approvals?status=open')).approvals).toEqual([]);
  proxy.stop();
});

test.each([
  ['aborted by Demo Reviewer', (id: string) => ({ type: 'run.abort', runId: id })],
  ['deleted', (id: string) => ({ type: 'subject.delete', subject: 'run', id })],
])('a run that is %s on the web stops in mid-stage', async (words, command) => {
  const { project, arrived, decide } = await reviewer();
  const box = linked(project, [
    { name: 'long', run: `echo $$ > $OUT/pid; ${mark('long')}; ${HOLD}` },
  ]);
  const runner = box.start(['run', 'p', 'task']);
  await box.marked('long');
  await decide(command((await arrived('run.started')).stream));
  expect(await runner.done).toMatchObject({ code: 1, stdout: expect.stringContaining(words) });
  expect(isAlive(box.out('pid').trim())).toBe(false);
});

test('a take-over brings the files, names what was withheld, asks first, and stops the old runner', async () => {
  const { project, arrived } = await reviewer();
  const stages = [
    { name: 'edit', run: 'echo work > file; echo A=b > .env; echo plan > $WAYPOST_ARTIFACTS/plan' },
    { name: 'ship', run: `${HOLD}; cat file $WAYPOST_ARTIFACTS/plan > $OUT/shipped` },
  ];
  const [theirs, ours] = [linked(project, stages), linked(project, stages)];
  const old = theirs.start(['run', 'p', 'task']);
  const { stream: id } = await arrived('checkpoint.shared', 1);
  ours.release();

  expect(await ours.exits(1, 'resume', id)).toContain('--take-over');
  expect(await ours.exits(1, 'resume', id, '--take-over')).toMatch(
    /run: until[^]*create +file[^]*withheld[^]*\.env[^]*--yes/,
  );
  expect([ours.exists('file'), old.child.exitCode]).toEqual([false, null]);
  await ours.ok(['resume', id, '--take-over', '--yes']);
  expect([ours.out('shipped'), ours.exists('.env')]).toEqual(['work\nplan\n', false]);
  expect(await old.done).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('taken over by'),
  });
  expect(theirs.out('shipped')).toBe('');
});
