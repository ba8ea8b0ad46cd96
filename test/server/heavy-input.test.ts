// Input that is large enough to go to the built server's other threads.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '@/lib/domain/model/limits';
import { putBlob, readBlob } from '@/lib/server/store/blobs';
import { db } from '@/lib/server/store/db';
import { sha256 } from '@/lib/server/hash';
import { event, taskCreated } from '../support/events';
import { createInstallation, jsonOf, type Installation } from '../support/installation';

let installation: Installation;
let server: Awaited<ReturnType<Installation['serve']>>;
beforeAll(async () => {
  installation = await createInstallation();
  server = await installation.serve();
});
afterAll(() => installation.remove());

const SECRET = `ghp_${'a1B2'.repeat(9)}`;
const WORDS = 'word '.repeat(40_000);
const html = async (path: string) => (await server.page(path)).text();

test('a heavy batch is redacted and stored in order, past events that are too deep or wide', async () => {
  const task = taskCreated();
  const comments = ['first', 'second', 'third'].map((end) =>
    event('comment.added', task.stream, { subject: 'task', body: `${SECRET} ${WORDS}${end}-end` }),
  );
  const wide = { ...taskCreated(), more: Array(LIMITS.eventValues).fill(0) };
  const deep = `{"id":"${crypto.randomUUID()}","more":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
  const events = [task, wide, ...comments].map((each) => JSON.stringify(each));
  const { results } = await jsonOf(server.agent('/events', `{"events":[${deep},${events}]}`));
  expect(results).toMatchObject([
    { reason: expect.stringContaining('nested more than 32') },
    { seq: 1 },
    { id: wide.id, reason: expect.stringContaining('more than 200,000 values') },
    ...comments.map(({ id }, at) => ({ id, seq: at + 2 })),
  ]);
  expect(await db().event.count({ where: { data: { contains: SECRET } } })).toBe(0);

  // Their page has room for one, and leads to each of the others.
  const page = await html(`/shop/tasks/${task.stream}`);
  expect(page.match(/\w+-end/g)).toEqual(expect.not.arrayContaining(['second-end', 'third-end']));
  expect(page).toContain('first-end');
  const links = [...page.matchAll(/href="([^"]+\?whole=\w+)"/g)].map(([, href]) => href);
  expect(links).toHaveLength(2);
  expect(await html(links[1])).toContain('third-end');
});

test('a broken heavy request is told why', async () => {
  const answer = await server.agent('/events', `{"events":["${WORDS}`);
  expect([answer.status, await answer.text()]).toEqual([400, expect.stringContaining('not valid')]);
});

test('a long message and a long artifact lose their secrets', async () => {
  const text = WORDS + SECRET;
  await jsonOf(server.agent('/checkpoints', { message: text, artifacts: [{ path: 'a', text }] }));
  const kept = `${WORDS}[redacted]`;
  expect(String(await readBlob(installation.project.id, sha256(kept), 1e6))).toBe(kept);
  expect(await db().event.count({ where: { data: { contains: SECRET } } })).toBe(0);
});

test('Markdown from a thread is as harmless as any, and a vast table shows as typed', async () => {
  const pageOf = async (body: string) => {
    const task = event('task.created', crypto.randomUUID(), { title: 'Heavy', body });
    await jsonOf(server.agent('/events', { events: [task] }));
    return html(`/shop/tasks/${task.stream}`);
  };
  const table = (rows: number) => `| a | b |\n|-|-|\n${'| one | two |\n'.repeat(rows)}`;
  const page = await pageOf(`${table(30)}\n<u>a</u> [b](javascript:x()) ![c](https://a.test/c)`);
  expect(page).toContain('<td>two</td>');
  expect(page).not.toMatch(/<u>|href="javascript|<img[^>]+a\.test/);
  expect(await pageOf(table(3000))).toContain('| one | two |\n'.repeat(2999));
});

test("a file's lines come from a thread", async () => {
  const { hash } = await putBlob(installation.project.id, Buffer.from('one\n'));
  const { lines } = await jsonOf(server.page(`/api/ui/shop/diffs/file?path=a.txt&after=${hash}`));
  expect(lines).toEqual([{ new: 1, spans: [{ text: 'one' }] }]);
});
