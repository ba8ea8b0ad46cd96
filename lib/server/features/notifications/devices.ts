// A device is a browser that takes push messages: a target that belongs to a person, not a project.
import { ECDH, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { db, transaction, type Tx } from '../../store/db';
import { enqueueFor, wakeNotifier } from './outbox';
import { checkedAddress } from './targets';
import { chosenTopics, type PushTopic } from './topics';

/** In place of a project's id, for a device and for its test messages. */
const NO_PROJECT = '';
const MAX_DEVICES = 20;

function isPublicKey(text: string): boolean {
  try {
    const point = Buffer.from(text, 'base64url');
    return point.length === 65 && ECDH.convertKey(point, 'prime256v1').length === 65;
  } catch {
    return false;
  }
}

const BAD_KEY = 'The browser gave a key that cannot be used. Turn notifications on again.';
const key = z.string().max(100, BAD_KEY);

/** As `PushSubscription.toJSON` gives it. */
export const subscriptionSchema = z.object({
  endpoint: z.string().max(2000, 'That address is too long.'),
  keys: z.object({
    p256dh: key.refine(isPublicKey, BAD_KEY),
    auth: key.refine((text) => Buffer.from(text, 'base64url').length === 16, BAD_KEY),
  }),
});
export type Subscription = z.infer<typeof subscriptionSchema>;

/** A signed-in browser. */
export interface Holder {
  userId: string;
  sessionHash: string;
}

export interface Device {
  id: string;
  name: string;
  addedAt: string;
  /** It is the browser that asks. */
  isThis: boolean;
  /** Its session has run out, so its messages say nothing of what is asked. */
  needsSignIn: boolean;
  last?: { status: 'pending' | 'sent' | 'failed'; at: string; problem?: string };
}

export async function listDevices({ userId, sessionHash }: Holder): Promise<Device[]> {
  const rows = await db().notificationTarget.findMany({
    where: { userId },
    orderBy: { createdAt: 'asc' },
  });
  const sessions = await db().browserSession.findMany({
    where: { userId, expiresAt: { gt: new Date() } },
  });
  const describe = async (row: (typeof rows)[number]): Promise<Device> => {
    const where = { targetId: row.id };
    const last = await db().delivery.findFirst({ where, orderBy: { id: 'desc' } });
    return {
      id: row.id,
      name: row.name,
      addedAt: row.createdAt.toISOString(),
      isThis: row.sessionHash === sessionHash,
      needsSignIn: !sessions.some(({ secretHash }) => secretHash === row.sessionHash),
      last: last
        ? {
            status: last.status as NonNullable<Device['last']>['status'],
            at: (last.lastAttemptAt ?? last.createdAt).toISOString(),
            problem: last.error ?? undefined,
          }
        : undefined,
    };
  };
  return Promise.all(rows.map(describe));
}

/** Replaces what this browser had before, whoever that belonged to. Returns the device's id. */
export async function addDevice(
  { userId, sessionHash }: Holder,
  { name, subscription }: { name: string; subscription: Subscription },
): Promise<string> {
  const url = checkedAddress(subscription.endpoint).href;
  const id = randomUUID();
  await transaction(async (tx) => {
    if ((await tx.browserSession.count({ where: { secretHash: sessionHash, userId } })) === 0) {
      throw new WaypostError('unauthorized', 'You are signed out.', 'Reload the page to sign in.');
    }
    await tx.notificationTarget.deleteMany({
      where: { projectId: NO_PROJECT, OR: [{ url }, { sessionHash }] },
    });
    if ((await tx.notificationTarget.count({ where: { userId } })) >= MAX_DEVICES) {
      const message = `An account has at most ${MAX_DEVICES} devices.`;
      throw new WaypostError('conflict', message, 'Remove one first.');
    }
    await tx.notificationTarget.create({
      data: {
        ...{ id, projectId: NO_PROJECT, userId, sessionHash, kind: 'push', name, url },
        secret: JSON.stringify(subscription.keys),
        topics: '[]',
        busyUntil: new Date(0),
      },
    });
  });
  return id;
}

export async function removeDevice(userId: string, id: string): Promise<void> {
  await db().notificationTarget.deleteMany({ where: { userId, id } });
}

/** Goes through the outbox like any other, so that it proves the whole way. */
export async function testDevice(userId: string, id: string): Promise<void> {
  await transaction(async (tx) => {
    const device = await tx.notificationTarget.findFirst({ where: { userId, id } });
    if (!device) {
      const hint = 'Turn notifications on again in its browser.';
      throw new WaypostError('not_found', 'This device no longer takes messages.', hint);
    }
    await tx.delivery.deleteMany({ where: { targetId: id, topic: 'test' } });
    const notice = {
      topic: 'test' as const,
      summary: 'Waypost can reach this device',
      title: device.name,
      path: '/account',
    };
    await enqueueFor(tx, NO_PROJECT, [{ targetId: id, notice }]);
  });
  wakeNotifier();
}

/** Someone has signed in on this device. It stays if it is theirs, and otherwise has changed hands. */
export async function passDevice(id: string, holder?: Holder): Promise<void> {
  const where = { projectId: NO_PROJECT, id };
  const kept =
    holder &&
    (await db().notificationTarget.updateMany({
      where: { ...where, userId: holder.userId },
      data: { sessionHash: holder.sessionHash },
    }));
  if (!kept?.count) await db().notificationTarget.deleteMany({ where });
}

export async function dropDeviceOf(sessionHash: string): Promise<void> {
  await db().notificationTarget.deleteMany({ where: { projectId: NO_PROJECT, sessionHash } });
}

export async function dropOtherDevices(tx: Tx, { userId, sessionHash }: Holder): Promise<void> {
  await tx.notificationTarget.deleteMany({ where: { userId, NOT: { sessionHash } } });
}

export async function pushTopicsOf(id: string): Promise<PushTopic[]> {
  return chosenTopics((await db().user.findUniqueOrThrow({ where: { id } })).pushTopics);
}

export async function choosePushTopics(id: string, topics: readonly PushTopic[]): Promise<void> {
  await db().user.update({ where: { id }, data: { pushTopics: JSON.stringify(topics) } });
}
