// The CLI's and the server's own requests, through a real tinyproxy that wants a password.
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { fetchByProxy } from '@/lib/net/fetch';
import { post } from '@/lib/server/features/notifications/post';
import { outcomeOf } from '@/lib/server/features/notifications/retries';
import { hasTinyproxy, startForwardProxy } from '../support/real-proxies';
import { startReceiver } from '../support/receiver';
import { Sandbox, waitFor } from '../support/sandbox';
import { startServer } from '../support/server';
import { createStorageUrl, hasS3 } from '../support/services';
import { addProject, signIn } from '../support/team-server';

describe.skipIf(!hasTinyproxy)('behind a forward proxy', () => {
  let proxy: Awaited<ReturnType<typeof startForwardProxy>>;
  beforeAll(async () => void (proxy = await startForwardProxy()));
  afterAll(() => proxy.stop());
  afterEach(() => void vi.unstubAllEnvs());
  const wrongPassword = () => proxy.url.replace('sesame', 'barley');

  test('a run uploads, waits for its approval and ships; a wrong password loses nothing', async ({
    onTestFinished,
  }) => {
    const storage = hasS3 ? createStorageUrl() : undefined;
    const server = await startServer({
      env: { HTTP_PROXY: proxy.url, WAYPOST_STORAGE_URL: storage },
    });
    onTestFinished(() => server.stop());
    const remote = await addProject(server);
    const reviewer = await signIn(server, remote.project);
    const box = new Sandbox({
      'report.txt': 'A line of the report\n'.repeat(60_000),
      '.waypost/agents/ship.yaml': `stages:
  - { name: plan, run: 'true', artifacts: [report.txt], approval: true }
  - { name: ship, run: touch shipped }`,
    });
    box.env.http_proxy = proxy.url;
    await box.link(remote, { shareFiles: false });

    const run = box.start(['run', 'ship', 'Report']);
    const base = `${server.url}/api/v1/projects/${remote.project}`;
    await waitFor(
      () => new RegExp(`GET ${base}/changes\\S*wait=[1-9]`).test(proxy.log()),
      proxy.log,
    );
    const events = await waitFor(async () => {
      const all = await remote.events();
      return all.some(({ type }) => type === 'approval.requested') && all;
    }, 'the pause');
    const { blob } = events.find(({ type }) => type === 'artifact.saved').data;
    await waitFor(async () => (await remote.get(`/blobs/${blob}`)).ok, 'the artifact');
    expect(await (await remote.get(`/blobs/${blob}`)).text()).toBe(box.read('report.txt'));
    expect(proxy.log()).toContain(`PUT ${base}/blobs/${blob}`);
    if (storage)
      expect(proxy.log()).toContain(`PUT ${new URL(storage).searchParams.get('endpoint')}`);
    const { id } = events.find(({ type }) => type === 'approval.requested');
    await reviewer.decide({ type: 'approval.decide', approvalId: id, choice: 'approve' });
    expect(await run.done).toMatchObject({ code: 0 });
    expect(box.exists('shipped')).toBe(true);

    const env = { http_proxy: wrongPassword(), WAYPOST_BACKGROUND_SYNC: '0' };
    await box.ok(['task', 'add', 'Written behind a wrong password'], { env });
    const refused = await box.run(['sync'], { env });
    expect(refused.code).not.toBe(0);
    expect(refused.output).toContain(`through the proxy ${proxy.origin} (http_proxy)`);
    expect(refused.output).not.toMatch(/barley|refused the token/);
    await box.ok(['sync'], { env: { ...env, NO_PROXY: 'localhost' } });
    expect(JSON.stringify(await remote.events())).toContain('Written behind a wrong password');
  });

  test('a message goes only to an address that was checked', async ({ onTestFinished }) => {
    const receiver = await startReceiver();
    onTestFinished(async () => void (await receiver.stop()));
    vi.stubEnv('HTTP_PROXY', proxy.url);
    const byName = `http://localhost:${receiver.port}/hook`;
    const message = { headers: {}, body: '{}' };
    const loopback = ['127.0.0.1/32', '::1/128'];

    for (const url of [byName, receiver.url])
      await expect(post(url, message, [])).rejects.toThrow('is a private address');
    expect(proxy.log()).not.toContain(`:${receiver.port}`);

    expect(await post(byName, message, loopback)).toMatchObject({ status: 200 });
    expect(proxy.log()).toContain(`CONNECT 127.0.0.1:${receiver.port}`);
    expect(receiver.requests[0]?.headers.host).toBe(`localhost:${receiver.port}`);
    expect(await post(byName, message, 'all')).toMatchObject({ status: 200 });
    expect(proxy.log()).toContain(`POST ${byName}`);
    expect(JSON.stringify(receiver.requests)).not.toContain('proxy-authorization');

    vi.stubEnv('HTTP_PROXY', wrongPassword());
    const result = await post(byName, message, loopback).catch((error: unknown) => ({ error }));
    expect(outcomeOf({ kind: 'slack', number: 1, ageMs: 0, result })).toMatchObject({
      status: 'pending',
      error: expect.stringMatching(/^Through the proxy http:\/\/127\S+ \(HTTP_PROXY\): .*password/),
    });
  });

  test("single sign-on's requests keep their body and answer", async ({ onTestFinished }) => {
    const receiver = await startReceiver({ status: 400, headers: { 'x-a': 'b' }, body: 'no' });
    onTestFinished(async () => void (await receiver.stop()));
    vi.stubEnv('HTTP_PROXY', proxy.url);
    const body = new URLSearchParams({ code: 'a b' });
    const response = await fetchByProxy(receiver.url, { method: 'POST', body });
    expect([response.status, response.headers.get('x-a'), await response.text()]).toEqual([
      400,
      'b',
      'no',
    ]);
    expect(receiver.requests).toMatchObject([{ body: 'code=a+b' }]);
    expect(proxy.log()).toContain(`POST ${receiver.url}`);

    vi.stubEnv('HTTP_PROXY', proxy.origin);
    await expect(fetchByProxy(receiver.url, {})).rejects.toThrow(/through the proxy .* 407/);
  });
});
