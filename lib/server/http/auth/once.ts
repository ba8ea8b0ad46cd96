// A request that comes again with its key is answered as it was the first time, and does nothing.
// An answer may hold a token, so it is stored under a cipher whose key only the browser has.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WaypostError } from '@/lib/domain/errors';
import { db, isUniqueViolation } from '../../store/db';

const KEPT_MS = 24 * 60 * 60_000;
/** With no answer after this long, the server that took the request has gone. */
const ABANDONED_MS = 60_000;
const WAIT_MS = 10_000;

function seal(secret: Buffer, value: unknown): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', secret, nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify({ value })), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

function unseal<T>(secret: Buffer, sealed: string): T {
  const bytes = Buffer.from(sealed, 'base64');
  const cipher = createDecipheriv('aes-256-gcm', secret, bytes.subarray(0, 12));
  cipher.setAuthTag(bytes.subarray(12, 28));
  const text = Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]);
  return (JSON.parse(text.toString()) as { value: T }).value;
}

/** Returns the first request's answer, or nothing if this is the first. */
async function claim(id: string): Promise<string | undefined> {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(100)) {
    await db().receipt.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    const earlier = await db().receipt.findUnique({ where: { id } });
    if (earlier?.answer) return earlier.answer;
    if (earlier) continue;
    try {
      await db().receipt.create({ data: { id, expiresAt: new Date(Date.now() + ABANDONED_MS) } });
      return undefined;
    } catch (error) {
      if (!isUniqueViolation(error)) throw error;
    }
  }
  const message = 'The server is still working on your first try.';
  throw new WaypostError('unreachable', message, 'Try again in a minute. Nothing happens twice.');
}

/**
 * `request` is who asks for what: the same key with anything else is another request. `work` gets
 * an id that is the same each time. As an event's id, it holds where the receipt does not.
 */
export async function once<T>(
  key: string,
  request: unknown,
  work: (id: string) => Promise<T>,
): Promise<T> {
  const derive = (purpose: string): Buffer =>
    createHmac('sha256', key)
      .update(JSON.stringify([purpose, request]))
      .digest();
  const id = derive('id')
    .toString('hex')
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  const secret = derive('answer');
  const earlier = await claim(id);
  if (earlier) return unseal(secret, earlier);
  const value = await work(id).catch(async (error: unknown) => {
    await db().receipt.deleteMany({ where: { id } });
    throw error;
  });
  const data = { answer: seal(secret, value), expiresAt: new Date(Date.now() + KEPT_MS) };
  await db().receipt.updateMany({ where: { id }, data });
  return value;
}
