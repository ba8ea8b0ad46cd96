// One backup and one restore serve every story here: each has a project of its own.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Draft, UnkeyedCommand } from '@/lib/domain/model';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { ServerClient, ServerError } from '@/lib/local/sync/client';
import { submitDecision } from '@/lib/local/sync/decisions';
import { syncNow } from '@/lib/local/sync/sync';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { closeDatabase } from '@/lib/server/store/db';
import { BUILD, SHIP, startTeamServer, STRICT } from '../promise/team';
import { Pipeline } from '../runner/pipeline';
import { event, runStarted } from '../support/events';
import { personIn } from '../support/project';
import { backUp } from '../support/restore';
import type { TestServer } from '../support/server';
import { newPerson, newProject } from '../support/team';

let server: TestServer;

async function newTeam() {
  const project = await newProject(server.url);
  const laptopOf = async (name: string) => {
    const { token } = await project.as(await newPerson(project.slug, 'member', name));
    const box = new Pipeline([BUILD, SHIP]);
    Object.assign(box.env, {
      WAYPOST_URL: server.url,
      WAYPOST_PROJECT: project.slug,
      WAYPOST_TOKEN: token,
      WAYPOST_SHARE_FILES: '1',
      WAYPOST_BACKGROUND_SYNC: '0',
    });
    const workspace = openWorkspace({ dir: box.root, env: box.env });
    const sync = (retryRejected = false) => syncNow(workspace, { retryRejected });
    /** With the team's latest before it, and sent after it. */
    const add = async (type: Draft['type'], stream: string, data: object = {}) => {
      await sync();
      const epoch = workspace.journal.get('run', stream)?.epoch;
      const [{ id }] = workspace.record([{ type, stream, data, epoch } as Draft]);
      await sync();
      return id;
    };
    const begin = async (type: Draft['type'], data: object) => {
      const stream = randomUUID();
      await add(type, stream, data);
      return stream;
    };
    const decide = async (command: UnkeyedCommand) => {
      await sync();
      expect(await submitDecision(workspace, command)).toMatchObject({ ok: true });
    };
    return {
      ...{ box, workspace, journal: workspace.journal, sync, add, decide },
      task: () => begin('task.created', { title: 'Limit requests' }),
      run: () =>
        begin('run.started', {
          ...{ kind: 'session', agent: 'claude', title: 'Work' },
          ...workspace.runContext(),
        }),
      async pause(stream: string) {
        const checkpointId = await add('checkpoint.saved', stream, {
          kind: 'manual',
          message: 'x',
        });
        return add('approval.requested', stream, { kind: 'request', checkpointId });
      },
      takeOver(runId: string) {
        const { owner, person, machine } = workspace.runContext();
        return decide({ type: 'run.take_over', runId, epoch: 1, owner, person, machine });
      },
    };
  };
  const onWeb = async (command: UnkeyedCommand) =>
    expect(await runDecision(personIn(project, 'Reviewer', 'admin'), command)).toMatchObject({
      ok: true,
    });
  const runOf = (id: string) => project.api(`/runs/${id}`);
  return { project, onWeb, runOf, ann: await laptopOf('Ann'), bob: await laptopOf('Bob') };
}

/** Each story runs up to its first `yield` before the backup, and on to the second after it. */
type Story = AsyncGenerator<void, void>;

async function* terminals(order: ('ann' | 'bob')[]): Story {
  const team = await newTeam();
  const { ann, bob, project, runOf } = team;
  const [aborted, stopped, taken] = [await ann.run(), await ann.run(), await ann.run()];
  const [reworked, passedOn] = [await ann.run(), await ann.task()];
  await ann.pause(aborted);
  await bob.decide({ type: 'task.claim', taskId: passedOn, holder: 'bob' });
  yield;

  await bob.decide({ type: 'run.abort', runId: aborted });
  await team.onWeb({ type: 'run.abort', runId: stopped });

  await bob.decide({ type: 'task.release', taskId: passedOn, holder: 'bob' });
  await ann.decide({ type: 'task.claim', taskId: passedOn, holder: 'ann' });
  await ann.add('task.updated', passedOn, { title: 'First' });
  await bob.add('task.updated', passedOn, { title: 'Second' });

  const late = await ann.task();
  await bob.decide({ type: 'task.claim', taskId: late, holder: 'bob' });
  await bob.add('comment.added', late, { subject: 'task', body: 'Limiter done' });

  const report = ann.workspace.blobs.put(`all tests pass for ${order}`);
  await ann.add('artifact.saved', taken, { path: 'report.txt', ...report });
  await bob.takeOver(taken);
  await bob.add('run.finished', taken, { status: 'completed' });

  const first = await ann.pause(reworked);
  const choice = 'request_changes';
  await bob.decide({ type: 'approval.decide', approvalId: first, choice, comment: 'Again' });
  const second = await ann.pause(reworked);
  await bob.decide({
    type: 'approval.decide',
    approvalId: second,
    choice: 'approve',
    bypass: true,
  });
  await ann.add('run.finished', reworked, { status: 'completed' });
  // Made while the server is away, so it is unsent when the server comes back.
  bob.workspace.record([
    { type: 'comment.added', stream: late, data: { subject: 'task', body: 'Tests done' } },
  ]);
  yield;

  for (const name of [...order, ...order]) await team[name].sync();
  for (const id of [aborted, stopped]) expect((await runOf(id)).run.status).toBe('aborted');
  expect((await project.api('/approvals?status=open')).approvals).toEqual([]);
  expect((await project.api(`/tasks/${passedOn}`)).task).toMatchObject({
    title: 'Second',
    claim: { holder: 'ann' },
  });
  expect(await project.api(`/tasks/${late}`)).toMatchObject({
    task: { by: { account: 'Ann' }, claim: { holder: 'bob', account: 'Bob' } },
    comments: [{ body: 'Limiter done' }, { body: 'Tests done' }],
  });
  expect(await runOf(taken)).toMatchObject({
    run: { status: 'completed', account: 'Bob', epoch: 2 },
    artifacts: [{ path: 'report.txt' }],
  });
  expect(await project.api('/blobs/missing', { hashes: [report.blob] })).toEqual({ hashes: [] });
  expect(await runOf(reworked)).toMatchObject({
    run: { status: 'completed' },
    approvals: [
      { status: 'changes_requested' },
      { status: 'approved', decision: { bypass: true, by: { account: 'Bob' } } },
    ],
  });
  for (const { journal } of [ann, bob]) {
    expect([journal.outbox.refused(), journal.outbox.unsent()]).toEqual([
      [],
      { events: 0, uploads: 0 },
    ]);
    expect(journal.get('task', passedOn)).toMatchObject({ title: 'Second' });
  }
}

async function* approvedOnTheWeb(): Story {
  const { ann, project, onWeb, runOf } = await newTeam();
  yield;

  await ann.box.exits(3, 'run', 'p', 'task', '--no-wait');
  await ann.sync();
  const { id: approvalId, stream, checkpointId } = ann.journal.latest('approval')!;
  const approve = () => onWeb({ type: 'approval.decide', approvalId, choice: 'approve' });
  await approve();
  await ann.sync();
  const answer = ann.journal.events({ stream, types: ['approval.decided'] })[0];
  yield;

  await ann.sync();
  const { listing } = ann.journal.get('checkpoint', checkpointId)!;
  expect(await project.api('/blobs/missing', { hashes: [listing] })).toEqual({ hashes: [] });
  await expect(project.api('/events', { events: [{ ...answer, resent: true }] })).rejects.toThrow(
    /A person must approve this in the browser/,
  );
  expect((await runOf(stream)).approvals).toMatchObject([{ status: 'open' }]);
  await ann.box.exits(3, 'resume', stream, '--no-wait');
  expect(ann.box.marks()).toEqual([]);
  await approve();
  await ann.box.exits(0, 'resume', stream);
  expect(ann.box.marks()).toEqual(['ship']);
}

async function* forbiddenBypass(): Story {
  const { ann, project, runOf } = await newTeam();
  const run = await ann.run();
  const approvalId = await ann.pause(run);
  yield;

  await ann.decide({ type: 'approval.decide', approvalId, choice: 'approve', bypass: true });
  yield;

  await saveRule(project.id, { rule: STRICT as any, replaces: '*' }, OPERATOR);
  await ann.sync();
  expect((await runOf(run)).approvals).toMatchObject([{ status: 'open' }]);
  expect(ann.journal.outbox.refused()).toMatchObject([
    { reason: expect.stringContaining('forbids --bypass') },
  ]);
  expect(ann.journal.get('approval', approvalId)?.status).toBe('open');
}

async function* refusedAfterALostBypass(by: 'ann' | 'bob'): Story {
  const team = await newTeam();
  const { ann, project, onWeb } = team;
  const approvalId = await ann.pause(await ann.run());
  yield;

  await team[by].decide({ type: 'approval.decide', approvalId, choice: 'approve', bypass: true });
  await ann.sync();
  yield;

  await saveRule(project.id, { rule: STRICT as any, replaces: '*' }, OPERATOR);
  await ann.sync();
  await onWeb({ type: 'approval.decide', approvalId, choice: 'request_changes', comment: 'No' });
  await ann.sync();
  expect(ann.journal.get('approval', approvalId)?.status).toBe('changes_requested');
}

async function* borrowedId(): Story {
  const { ann, project, onWeb } = await newTeam();
  const stream = await ann.run();
  const approvalId = await ann.pause(stream);
  yield;

  await onWeb({ type: 'approval.decide', approvalId, choice: 'approve' });
  await ann.sync();
  const [{ id, at }] = ann.journal.events({ stream, types: ['approval.decided'] });
  yield;

  await project.push(event('comment.added', stream, { subject: 'run', body: 'Hi' }, { id, at }));
  await ann.sync();
  expect(ann.journal.get('approval', approvalId)?.status).toBe('open');
}

async function* answeredQuestion(): Story {
  const { ann, onWeb, runOf } = await newTeam();
  const run = await ann.run();
  const checkpointId = await ann.add('checkpoint.saved', run, { kind: 'manual', message: 'x' });
  const asked = { kind: 'question', checkpointId, question: 'Which port?' };
  const approvalId = await ann.add('approval.requested', run, asked);
  yield;

  await onWeb({ type: 'approval.decide', approvalId, choice: 'approve', comment: '8080' });
  await ann.sync();
  yield;

  await ann.sync();
  expect((await runOf(run)).approvals).toMatchObject([{ status: 'cancelled' }]);
  expect(ann.journal.get('approval', approvalId)?.decision?.comment).toBe('8080');
}

async function* goneForGood(): Story {
  const { ann, bob, runOf } = await newTeam();
  const run = await ann.run();
  yield;

  await ann.add('attempt.started', run, { stage: 'Plan' });
  await bob.takeOver(run);
  yield;

  const { stderr } = await bob.box.ok(['sync']);
  expect(stderr).toMatch(/run.taken_over.* is waiting: .*restored.*Ann.* must come back first/);
  expect((await runOf(run)).run.account).toBe('Ann');
  await bob.sync(true);
  expect((await runOf(run)).run.account).toBe('Bob');
}

async function* decidesFirst(): Story {
  const { bob, project } = await newTeam();
  const taskId = await bob.task();
  yield;

  await bob.decide({ type: 'task.claim', taskId, holder: 'bob' });
  yield;

  await submitDecision(bob.workspace, { type: 'task.release', taskId, holder: 'bob' });
  await bob.sync();
  const { events } = await project.api('/changes');
  expect(events.map(({ type }: Draft) => type).slice(1)).toEqual(['task.claimed', 'task.released']);
}

async function* longHistory(): Story {
  const { bob, project, runOf } = await newTeam();
  const failed = Array.from({ length: 101 }, (_, index) => {
    const started = runStarted({}, { at: new Date(index * 1000).toISOString() });
    return [started, event('run.finished', started.stream, { status: 'failed' })];
  }).flat();
  await project.push(...failed);
  const runId = failed[0].stream;
  yield;

  await bob.decide({ type: 'run.abort', runId });
  yield;

  await bob.sync();
  expect((await runOf(runId)).run.status).toBe('aborted');
  expect(bob.journal.get('run', runId)).toMatchObject({ status: 'aborted' });
}

async function* answerNeverCame(): Story {
  const { ann, bob, project, runOf } = await newTeam();
  const run = await ann.run();
  yield;

  const { json } = ServerClient.prototype;
  const spy = vi.spyOn(ServerClient.prototype, 'json');
  spy.mockImplementation(async function (this: ServerClient, path, options) {
    const answer = await json.call(this, path, options);
    if (path !== '/decisions' || this.link.project !== project.slug) return answer;
    throw new ServerError('unreachable', 'The answer was lost.');
  });
  await expect(bob.takeOver(run)).rejects.toThrow('The answer was lost.');
  spy.mockRestore();
  await bob.sync();
  yield;

  await bob.sync();
  expect((await runOf(run)).run.account).toBe('Bob');
}

async function* inAnotherOrder(): Story {
  const { ann, bob } = await newTeam();
  const taskId = await ann.task();
  yield;

  await ann.add('comment.added', taskId, { subject: 'task', body: 'First' });
  await bob.add('comment.added', taskId, { subject: 'task', body: 'Second' });
  await ann.sync();
  yield;

  for (const laptop of [bob, ann, bob]) await laptop.sync();
  const [hers, his] = [ann, bob].map(({ journal }) => journal.get('task', taskId)?.updatedAt);
  expect(hers).toBe(his);
}

async function* unheardAbort(): Story {
  const { ann, bob, onWeb, runOf } = await newTeam();
  await bob.task();
  yield;

  const runId = await ann.run();
  await onWeb({ type: 'run.abort', runId });
  await bob.sync();
  yield;

  for (const laptop of [bob, ann, bob]) await laptop.sync();
  expect((await runOf(runId)).run.status).toBe('aborted');
}

async function* abortedByTeammate(): Story {
  const { ann, bob } = await newTeam();
  yield;

  const runId = await ann.run();
  await bob.sync();
  await bob.decide({ type: 'run.abort', runId });
  await ann.sync();
  yield;

  await ann.sync();
  expect(ann.journal.get('run', runId)?.status).toBe('aborted');
}

const stories: Record<string, Story> = {
  'what terminals did comes back when the owner syncs first': terminals(['ann', 'bob']),
  'what terminals did comes back when a teammate syncs first': terminals(['bob', 'ann']),
  'an approval from the web is asked for again, and no token can bring it back': approvedOnTheWeb(),
  "a bypass is held to the project's present rules": forbiddenBypass(),
  "a person's no outranks the owner's lost bypass": refusedAfterALostBypass('ann'),
  "a person's no outranks a teammate's lost bypass": refusedAfterALostBypass('bob'),
  "an event with a lost approval's id does not bring that back": borrowedId(),
  'a question whose answer the agent has is not put again': answeredQuestion(),
  'a take-over waits for the work before it, until `sync --retry`': goneForGood(),
  'a decision comes after what its workspace did before the restore': decidesFirst(),
  'a machine that holds only part of a long history does the same': longHistory(),
  'a decision comes back although its answer was lost': answerNeverCame(),
  'journals agree on what came back in another order': inAnotherOrder(),
  'an abort from the web comes back although the owner had not heard of it': unheardAbort(),
  "a teammate's abort holds for the owner of a run that was lost whole": abortedByTeammate(),
};

describe('after a restore from an older backup', () => {
  beforeAll(async () => {
    server = await startTeamServer();
    const advance = () => Promise.all(Object.values(stories).map((story) => story.next()));
    await advance();
    const restore = await backUp(server);
    await advance();
    await restore();
  }, 180_000);
  afterAll(async () => {
    await closeDatabase();
    await server.stop();
  });

  test.concurrent.each(Object.keys(stories))('%s', async (name) => {
    expect(await stories[name].next()).toMatchObject({ done: true });
  });
});
