// How the server proves to a push service that it is the one that a device subscribed to (RFC 8292).
import { generateVAPIDKeys, getVapidHeaders } from 'web-push';
import { serverConfig } from '../../config';
import { db, isUniqueViolation } from '../../store/db';

const purpose = 'vapid';

/** Apple asks for no new signature within an hour of the last. */
const RESIGN_AFTER_MS = 4 * 60 * 60_000;

const signed = { since: 0, headers: new Map<string, string>() };

/** Every subscription is tied to the pair, so it is made once, and lives with them in the database. */
export async function vapidKeys(): Promise<{ publicKey: string; privateKey: string }> {
  const stored = await db().keyPair.findUnique({ where: { purpose } });
  if (stored) return stored;
  try {
    return await db().keyPair.create({ data: { purpose, ...generateVAPIDKeys() } });
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    return db().keyPair.findUniqueOrThrow({ where: { purpose } });
  }
}

/** It must be an https or mailto address, and Apple refuses one at localhost. */
function contact(): string {
  const { protocol, hostname, origin } = new URL(serverConfig().publicUrl);
  return protocol === 'https:' && hostname.includes('.') ? origin : 'mailto:waypost@example.com';
}

export async function vapidAuthorization(endpoint: string): Promise<string> {
  const { publicKey, privateKey } = await vapidKeys();
  const { origin } = new URL(endpoint);
  if (Date.now() - signed.since > RESIGN_AFTER_MS) {
    signed.headers.clear();
    signed.since = Date.now();
  }
  const key = `${origin} ${publicKey}`;
  const header =
    signed.headers.get(key) ??
    getVapidHeaders(origin, contact(), publicKey, privateKey, 'aes128gcm').Authorization;
  signed.headers.set(key, header);
  return header;
}
