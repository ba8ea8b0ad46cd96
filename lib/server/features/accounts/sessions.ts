import { db, type Tx } from '../../store/db';
import { dropDeviceOf, dropOtherDevices } from '../notifications/devices';
import { hashSecret, newSecret } from './secrets';
import { USER_FIELDS, type User } from './users';

export const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** Returns the secret for the browser's cookie. */
export async function createSession(userId: string): Promise<string> {
  const secret = newSecret();
  const expiresAt = new Date(Date.now() + SESSION_SECONDS * 1000);
  await db().browserSession.deleteMany({ where: { userId, expiresAt: { lt: new Date() } } });
  await db().browserSession.create({ data: { secretHash: hashSecret(secret), userId, expiresAt } });
  return secret;
}

export async function userOfSession(secret: string): Promise<User | undefined> {
  const session = { secretHash: hashSecret(secret), expiresAt: { gt: new Date() } };
  const user = await db().user.findFirst({
    where: { sessions: { some: session } },
    select: USER_FIELDS,
  });
  return user ?? undefined;
}

/** Its browser gets no more push messages. */
export async function endSession(secret: string): Promise<void> {
  await dropDeviceOf(hashSecret(secret));
  await db().browserSession.deleteMany({ where: { secretHash: hashSecret(secret) } });
}

/** Ends all of a person's sessions but the one with this secret, and their push messages. */
export async function endOtherSessions(tx: Tx, userId: string, secret = ''): Promise<void> {
  const secretHash = hashSecret(secret);
  await dropOtherDevices(tx, { userId, sessionHash: secretHash });
  await tx.browserSession.deleteMany({ where: { userId, NOT: { secretHash } } });
}

export function countSessions(userId: string): Promise<number> {
  return db().browserSession.count({ where: { userId, expiresAt: { gt: new Date() } } });
}
