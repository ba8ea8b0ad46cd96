import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { sha256 } from '../../hash';
import { writeObject } from './objects';
import { s3Store } from './s3';

const pauses = vi.hoisted(() => [] as number[]);
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms: number) => void pauses.push(ms) }));

/** `early` answers before it has read the body, and `cut` drops the connection half way. */
let troubles: (number | 'early' | 'cut')[] = [];
const objects = new Map<string, Buffer>();
const server = createServer(async (request, response) => {
  const trouble = troubles.shift();
  const refuse = (status: number) =>
    void response
      .writeHead(status)
      .end(`<Code>${status < 500 ? 'AccessDenied' : 'SlowDown'}</Code>`);
  if (trouble === 'early') return refuse(503);
  if (trouble === 'cut') return void request.once('data', () => request.destroy());
  const body = await buffer(request).catch(() => undefined);
  if (!body) return;
  if (trouble) return refuse(trouble);
  if (request.method === 'PUT') objects.set(request.url!, body);
  response.end(request.method === 'GET' ? objects.get(request.url!) : '');
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address() as AddressInfo;
const store = s3Store(`s3://key:secret@bucket?endpoint=http://127.0.0.1:${port}`);

beforeEach(() => void (pauses.length = 0));
afterAll(() => void server.close().closeAllConnections());

function* inChunks(content: Buffer) {
  for (let at = 0; at < content.length; at += 50_000) yield content.subarray(at, at + 50_000);
}

test.each([
  { size: 100, known: true },
  { size: 6_000_000, known: true },
  { size: 2_000_000, known: false },
])('a stream of $size bytes outlasts a failing store (length known: $known)', async (given) => {
  const content = randomBytes(given.size);
  const expected = { hash: sha256(content), bytes: given.known ? given.size : undefined };
  troubles = ['early', 'cut', 500];
  const { key } = await writeObject(store, 'project', inChunks(content), expected);
  troubles = [503];
  expect(sha256(await buffer((await store.read(key))!))).toBe(expected.hash);
  expect(pauses).toHaveLength(4);
});

test('a store that keeps failing is blamed after ever longer pauses, and the key is not', async () => {
  troubles = Array(6).fill(503);
  await expect(store.probe()).rejects.toMatchObject({
    message: 'The object store s3://bucket/ answered 503 SlowDown, after 6 tries.',
    hint: expect.stringContaining('overloaded or failing'),
  });
  expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
  expect(pauses.at(-1)).toBeGreaterThanOrEqual(800);
});

test('neither a refused key nor wrong bytes are tried again', async () => {
  troubles = [403];
  await expect(store.probe()).rejects.toMatchObject({
    hint: expect.stringContaining('credentials'),
  });
  const expected = { hash: sha256('other bytes'), bytes: 2_000_000 };
  const stored = objects.size;
  await expect(
    writeObject(store, 'project', inChunks(randomBytes(2_000_000)), expected),
  ).rejects.toThrow('have the SHA-256');
  expect([pauses, objects.size]).toEqual([[], stored]);
});
