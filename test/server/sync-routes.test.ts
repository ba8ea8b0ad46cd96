import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { LIMITS } from '@/lib/domain/model/limits';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { db } from '@/lib/server/store/db';
import { onEachDatabase } from '../support/database';
import { changed, event, pausedRun, runStarted, taskCreated } from '../support/events';
import { personIn } from '../support/project';
import { callApi, projectApi } from './support/api';

const types = ({ events }: { events: { type: string }[] }) => events.map(({ type }) => type);

/** A runner that waits on its run is noted as seen, which shows that its request has arrived. */
async function waitingOn(api: Awaited<ReturnType<typeof projectApi>>, query: string) {
  const where = { projectId: api.id };
  await db().run.updateMany({ where, data: { lastSeenAt: null } });
  const answer = api.get(`/changes?wait=50&${query}`);
  await expect
    .poll(() => db().run.count({ where: { ...where, lastSeenAt: { not: null } } }))
    .toBe(1);
  return { answer };
}

onEachDatabase(() => {
  test('a token learns its project, what the project shares, and where its history ends', async () => {
    const api = await projectApi();
    await api.push(runStarted());
    const { body } = await callApi('/token', { headers: { authorization: api.authorization } });
    expect(body).toMatchObject({ project: { slug: api.slug }, token: { name: 'ci' }, seq: 1 });
    expect((await api.get('')).body).toEqual(body);
  });

  test('a push is 200 if any event is on the server, and otherwise a 4xx with the cause', async () => {
    const api = await projectApi();
    const good = runStarted();
    const deep = `{"events":[${'['.repeat(100_000)}${']'.repeat(100_000)},${JSON.stringify(good)}]}`;

    expect(await api.post('/events', deep)).toMatchObject({
      status: 200,
      body: { results: [{ id: null, status: 'rejected' }, { status: 'accepted' }] },
    });
    expect(await api.push(good)).toMatchObject({ status: 200 });
    expect(await api.push({ ...runStarted(), at: 'noon' })).toMatchObject({
      status: 422,
      body: {
        error: { message: expect.stringContaining('at:') },
        results: [{ status: 'rejected' }],
      },
    });
    expect(await api.post('/events', '{"events": [')).toMatchObject({ status: 400 });
    expect(await api.post('/events', { events: 'all' })).toMatchObject({ status: 400 });
    const tooMany = Array.from({ length: LIMITS.batchEvents + 1 }, () => runStarted());
    expect(await api.push(...tooMany)).toMatchObject({ status: 413 });
    expect((await api.get('')).body.seq).toBe(1);
    expect(await api.push(...tooMany.slice(1))).toMatchObject({ status: 200 });
  });

  test('the feed pages through every event once, and its cursor passes what is left out', async () => {
    const api = await projectApi();
    const { events, runId, attemptId } = pausedRun();
    const all = [...events, taskCreated(), event('log.appended', runId, { attemptId, text: '.' })];
    await api.push(...all);

    const read = [];
    let page = { cursor: 0, more: true };
    while (page.more) {
      const { body } = await api.get(`/changes?after=${page.cursor}&limit=4`);
      read.push(...body.events);
      page = body;
    }
    expect(read).toMatchObject(all.filter(({ type }) => type !== 'log.appended'));
    expect(page.cursor).toBe(all.length);
    const { body } = await api.get(`/changes?stream=${runId}&logs=true`);
    expect(body.events).toMatchObject(all.filter(({ stream }) => stream === runId));
  });

  test('a page of large events is cut to size, and the next one goes on from it', async () => {
    const api = await projectApi();
    for (let count = 0; count < 3; count += 1) {
      await api.push({ ...runStarted(), padding: 'x'.repeat(3 * 1024 * 1024) });
    }
    const { body } = await api.get('/changes');
    expect([body.events.length, body.cursor, body.more]).toEqual([2, 2, true]);
  });

  test('a waiting runner sleeps through other runs and wakes for its own decision', async () => {
    const api = await projectApi();
    const { events, runId, attemptId, approvalId } = pausedRun();
    await api.push(...events);
    const { answer } = await waitingOn(api, `after=${events.length}&stream=${runId}`);

    await api.push(taskCreated(), event('log.appended', runId, { attemptId, text: '.' }));
    await runDecision(personIn(api), { type: 'approval.decide', approvalId, choice: 'approve' });

    const { body } = await answer;
    expect(types(body)).toEqual(['approval.decided']);
    expect(body.cursor).toBe(events.length + 3);
    // A runner that only begins to wait after the decision gets it at once.
    const late = await api.get(`/changes?wait=50&after=${events.length}&stream=${runId}`);
    expect(late.body).toEqual(body);
  });

  test("an owner's wait sleeps through its own reports", async () => {
    const api = await projectApi();
    const { events, runId, approvalId } = pausedRun();
    await api.push(...events);
    const since = `after=${events.length}&stream=${runId}`;
    const { answer: owner } = await waitingOn(api, `${since}&reports=false`);
    const { answer: teammate } = await waitingOn(api, since);

    await api.push(changed(runId, ['src/cart.ts']));
    expect(types((await teammate).body)).toEqual(['checkpoint.saved']);
    await runDecision(personIn(api), { type: 'approval.decide', approvalId, choice: 'approve' });

    expect(types((await owner).body)).toEqual(['approval.decided']);
  });

  test('a wait ends empty when its time is up or its caller has gone', async () => {
    const api = await projectApi();
    expect((await api.get('/changes?wait=0.05')).body).toMatchObject({ events: [], cursor: 0 });
    const gone = await api.get('/changes?wait=50', AbortSignal.timeout(50));
    expect(gone.body.events).toEqual([]);
  }, 40_000);

  test('a restore wakes those who wait, and a cursor from before it is answered at once', async () => {
    const api = await projectApi();
    const started = runStarted();
    await api.push(started);
    const { answer } = await waitingOn(api, `after=1&stream=${started.stream}`);
    await db().project.update({ where: { id: api.id }, data: { generation: 'restored' } });

    const restored = { events: [], cursor: 1, generation: 'restored' };
    expect((await answer).body).toMatchObject(restored);
    expect((await api.get(`/changes?wait=50&after=${2 ** 40}`)).body).toMatchObject(restored);
    expect((await api.get(`/changes/summary?wait=50&after=${2 ** 40}`)).body.more).toBe(true);
  }, 40_000);

  test('the summary names each changed stream and type once, without the events', async () => {
    const api = await projectApi();
    const { events, runId, attemptId } = pausedRun();
    await api.push(...events);
    const summary = api.get(`/changes/summary?wait=50&after=${events.length}`);
    await api.push(...['a', 'b'].map((text) => event('log.appended', runId, { attemptId, text })));

    expect((await summary).body).toMatchObject({
      changed: [{ stream: runId, type: 'log.appended' }],
      cursor: events.length + 2,
      more: false,
    });
  });

  test('a claim whose reply was lost is confirmed, and a rival is told who holds it', async () => {
    const api = await projectApi();
    const task = taskCreated();
    await api.push(task);
    const claim = (holder: string, key = randomUUID()) =>
      api.post('/decisions', {
        command: { type: 'task.claim', key, taskId: task.stream, holder },
        actor: { kind: 'agent', name: holder },
      });
    const key = randomUUID();

    const first = await claim('claude', key);
    expect(first.body).toMatchObject({ ok: true, event: { id: key, actor: { name: 'claude' } } });
    expect((await claim('claude', key)).body).toEqual(first.body);
    expect((await claim('claude')).body).toEqual({ ok: true });
    expect(await claim('codex')).toMatchObject({
      status: 200,
      body: { ok: false, code: 'lost', winner: { name: 'claude' } },
    });
  });

  test('a token that calls itself a person still cannot approve or delete', async () => {
    const api = await projectApi();
    const { events, runId, approvalId } = pausedRun();
    await api.push(...events);
    for (const command of [
      { type: 'approval.decide', approvalId, choice: 'approve' },
      { type: 'subject.delete', subject: 'run', id: runId },
    ]) {
      const actor = { kind: 'person', name: 'Demo Reviewer' };
      const { body } = await api.post('/decisions', {
        command: { ...command, key: randomUUID() },
        actor,
      });
      expect(body).toMatchObject({ ok: false, code: 'forbidden' });
    }
    expect(await api.post('/heartbeat', { runs: [runId] })).toMatchObject({ status: 204 });
  });

  test('a long history is offered from the present, and older streams by name', async () => {
    const api = await projectApi();
    expect((await api.get('/streams/present')).body).toMatchObject({ whole: true });
    const task = taskCreated();
    const name = '100% "done" \\ ünï';
    const at = '2020-01-01T00:00:00.000Z';
    const old = runStarted({ kind: 'session', name, taskId: task.stream }, { at });
    const recent = Array.from({ length: 100 }, () => runStarted());
    const ended = event('run.finished', old.stream, { status: 'completed' });
    await api.push(
      task,
      event('task.updated', task.stream, { status: 'done' }),
      old,
      ended,
      ...recent,
    );

    const { body: present } = await api.get('/streams/present');
    expect(present).toMatchObject({ whole: false, cursor: 104 });
    expect(present.streams.sort()).toEqual([task, ...recent].map(({ stream }) => stream).sort());
    const named = async (text: string) =>
      (await api.get(`/streams?of=run,checkpoint&name=${encodeURIComponent(text)}`)).body.streams;
    for (const reference of [name, old.stream.slice(0, 8).toUpperCase()])
      expect(await named(reference)).toEqual([old.stream, task.stream]);
    for (const reference of ['100%', '\0']) expect(await named(reference)).toEqual([]);
    const { body } = await api.get(`/changes?streams=${old.stream},${task.stream}&after=1`);
    expect(types(body)).toEqual(['task.updated', 'run.started', 'run.finished']);
    expect((await api.get('/streams?of=token&name=x')).status).toBe(400);
  });
});
