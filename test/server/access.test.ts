import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { updateProject } from '@/lib/server/features/accounts/projects';
import { createToken, revokeToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { fileLines } from '@/lib/server/features/diffs/file-lines';
import { sha256 } from '@/lib/server/hash';
import { putBlob } from '@/lib/server/store/blobs';
import { database, db } from '@/lib/server/store/db';
import { onEachDatabase } from '../support/database';
import { event, runStarted, taskCreated } from '../support/events';
import { newPerson } from '../support/team';
import { callApi, projectApi, ROUTE_FILES } from './support/api';

/** A member with a token, and each way for them to lose it. */
async function member() {
  const project = await projectApi();
  const user = await newPerson(project.slug, 'member');
  const { id, token } = await createToken(project.id, { name: 'laptop', user }, OPERATOR);
  const headers = { authorization: `Bearer ${token}` };
  const seat = { projectId: project.id, userId: user.id };
  return {
    project,
    headers,
    call: (path: string, init: RequestInit = {}) =>
      callApi(`/projects/${project.slug}${path}`, {
        ...init,
        headers: { ...headers, ...init.headers },
      }),
    /** A token's first use is noted once its request has been let in. */
    arrived: () =>
      expect
        .poll(() => db().agentToken.count({ where: { id, lastUsedAt: { not: null } } }))
        .toBe(1),
    revoke: () => revokeToken({ projectId: project.id, id }, OPERATOR),
    remove: () => removeMember(seat, OPERATOR),
    demote: () => changeRole({ ...seat, role: 'viewer' }, OPERATOR),
  };
}

/** A body of which only the first byte comes, until `finish`. */
function slowBody(text: string) {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  void writer.write(Buffer.from(text.slice(0, 1)));
  const finish = () => void writer.write(Buffer.from(text.slice(1))).then(() => writer.close());
  return { init: { body: readable, duplex: 'half' } as RequestInit, finish };
}

const blob = (text: string) => ({ hash: sha256(text), base64: btoa(text) });

onEachDatabase(() => {
  test.each(['revoke', 'remove'] as const)('a quiet long poll ends: %s', async (how) => {
    const caller = await member();
    const polls = ['/changes?wait=50', '/changes/summary?wait=50'].map((path) => caller.call(path));
    await caller.arrived();
    await caller[how]();
    expect(await Promise.all(polls)).toMatchObject([{ status: 401 }, { status: 401 }]);
  });

  test('a long poll gives no event that came after its token was revoked, however soon', async () => {
    const caller = await member();
    const poll = caller.call('/changes?wait=50');
    await caller.arrived();
    await caller.revoke();
    await caller.project.push(taskCreated());
    expect((await poll).body.error.message).toContain('revoked');
  });

  test('a demotion leaves a long poll to read on', async () => {
    const caller = await member();
    const poll = caller.call('/changes?wait=50');
    await caller.arrived();
    await caller.demote();
    await caller.project.push(taskCreated());
    expect((await poll).body.events).toHaveLength(1);
  });

  test.each([
    ['revoke', 401],
    ['demote', 403],
  ] as const)('a slow push and a slow upload are not acted on: %s', async (how, status) => {
    const caller = await member();
    const push = slowBody(JSON.stringify({ events: [taskCreated()] }));
    const upload = slowBody('content');
    const answers = Promise.all([
      caller.call('/events', { method: 'POST', ...push.init }),
      caller.call(`/blobs/${sha256('content')}`, { method: 'PUT', ...upload.init }),
    ]);
    await caller.arrived();
    await caller[how]();
    expect(await answers).toMatchObject([{ status }, { status }]);
    [push, upload].forEach(({ finish }) => finish());
    const where = { projectId: caller.project.id };
    expect([await db().event.count({ where }), await db().blob.count({ where })]).toEqual([0, 0]);
  });

  test('a download stops, and does not look complete', async () => {
    const caller = await member();
    const { hash } = await putBlob(caller.project.id, Buffer.alloc(2 * 1024 * 1024));
    const { GET } = await ROUTE_FILES.find(({ path }) => path.endsWith('/{hash}'))!.load();
    const response: Response = await GET(new Request('http://localhost', caller), {
      params: Promise.resolve({ project: caller.project.slug, hash }),
    });
    const reader = response.body!.getReader();
    await reader.read();
    const poll = caller.call('/changes?wait=50');
    await caller.revoke();
    await poll;
    await vi.waitFor(() => expect(reader.read()).rejects.toThrow('revoked'), {
      interval: 200,
      timeout: 4000,
    });
  });

  test('waiting polls share their checks, and a quick request adds none', async () => {
    const caller = await member();
    const query = vi.spyOn(database(), 'query');
    const checks = () => query.mock.calls.filter(([sql]) => sql.includes('"tokenId", p."id"'));
    const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    await caller.call('/events', { method: 'POST', body: '{"events":[]}' });
    await caller.call('/runs');
    now.mockRestore();
    expect(checks()).toEqual([]);

    const polls = Array.from({ length: 200 }, () => caller.call('/changes?wait=50'));
    await expect.poll(() => checks().length, { timeout: 5000 }).toBeGreaterThan(1);
    expect(checks().length).toBeLessThan(5);
    query.mockRestore();
    await caller.revoke();
    expect(new Set((await Promise.all(polls)).map(({ status }) => status))).toEqual(new Set([401]));
  });

  test('a project that takes no contents stores and serves only artifacts and lists', async () => {
    const { project, call } = await member();
    const put = async (text: string, headers = {}) =>
      (await call(`/blobs/${sha256(text)}`, { method: 'PUT', body: text, headers })).status;
    const get = async (text: string) => (await call(`/blobs/${sha256(text)}`)).status;
    const lookalike = '{"entries": ["a file of its own"]}';
    expect([await put('earlier'), await put(lookalike)]).toEqual([204, 204]);
    await updateProject(project.id, { shareFiles: false }, OPERATOR);

    const stream = randomUUID();
    const artifact = { path: 'plan.md', blob: sha256('plan'), bytes: 4 };
    await project.push(runStarted({}, { stream }), event('artifact.saved', stream, artifact));
    const entry = { name: 'a', type: 'file', mode: 0o644, bytes: 7, version: '1' };
    const listing = JSON.stringify({ entries: [{ ...entry, blob: sha256('earlier') }] });
    const batch = async (...texts: string[]) =>
      (await project.post('/blobs', { blobs: texts.map(blob) })).status;

    expect([await put('source'), await put('x'.repeat(5000)), await put(`${lookalike} `)]).toEqual([
      403, 403, 403,
    ]);
    expect([await batch(listing, 'source'), await get(listing)]).toEqual([403, 404]);
    expect([await batch(listing, 'plan'), await put('plan'), await put(listing)]).toEqual([
      204, 204, 204,
    ]);
    expect([await get('plan'), await get(listing)]).toEqual([200, 200]);
    expect([await get('earlier'), await get(lookalike)]).toEqual([403, 403]);
    const diff = { path: 'a', after: sha256('earlier') };
    expect(await (await fileLines(project.id, diff)).json()).toEqual({ kind: 'unavailable' });

    const cli = { 'user-agent': 'waypost/1.0.0' };
    const tries = [];
    for (let count = 0; count < 4; count += 1) tries.push(await put('source', cli));
    expect(tries).toEqual([429, 429, 429, 403]);

    await updateProject(project.id, { shareFiles: true }, OPERATOR);
    expect(await get('earlier')).toBe(200);
  });
});
