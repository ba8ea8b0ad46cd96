// A notice as a Web Push message (RFC 8030), which only its device can read (RFC 8291).
import { encrypt } from 'web-push';
import { oneLine } from '@/lib/domain/text';
import { sha256 } from '../../hash';
import { db, type Prisma } from '../../store/db';
import { audienceOf } from './audience';
import type { Subscription } from './devices';
import type { Letter } from './messages';
import type { Message } from './post';
import { PUSH_TOPICS } from './topics';
import { vapidAuthorization } from './vapid';

type Device = Prisma.NotificationTargetGetPayload<object>;

/** What public/sw.js shows. A message with the tag of an earlier one takes its place. */
interface Shown {
  title: string;
  body: string;
  url: string;
  tag: string;
}

const TEST = { urgency: 'high', keptMinutes: 5 };

const WORDLESS = {
  title: 'An agent waits for you',
  body: 'Sign in to Waypost again to see what it asks.',
};

/** Short enough that any text stays under the 4 KB that a push service takes. */
function wordsOf({ notice, project }: Letter): Pick<Shown, 'title' | 'body'> {
  const where = [project?.name, notice.title].filter(Boolean).join(' · ');
  const lines = [oneLine(notice.detail ?? '', 300), oneLine(where, 120)];
  return { title: oneLine(notice.summary, 160), body: lines.filter(Boolean).join('\n') };
}

async function isSignedIn({ sessionHash }: Device): Promise<boolean> {
  const where = { secretHash: sessionHash ?? '', expiresAt: { gt: new Date() } };
  return (await db().browserSession.count({ where })) > 0;
}

async function handlingOf(
  { notice }: Letter,
  projectId: string,
  { userId }: Device,
): Promise<typeof TEST | undefined> {
  if (notice.topic === 'test') return TEST;
  const audience = await audienceOf(db(), projectId, notice);
  return userId && audience?.userIds.includes(userId) ? PUSH_TOPICS[audience.topic] : undefined;
}

/** Nothing, once it is too old or the device's person can no longer answer it. */
export async function pushMessage(
  letter: Letter,
  projectId: string,
  device: Device,
): Promise<Message | undefined> {
  const handling = await handlingOf(letter, projectId, device);
  if (!handling) return undefined;
  const ageSeconds = Math.floor((Date.now() - letter.createdAt.getTime()) / 1000);
  const secondsLeft = handling.keptMinutes * 60 - ageSeconds;
  if (secondsLeft <= 0) return undefined;

  const tag = sha256(`${projectId} ${letter.notice.approvalId ?? 'test'}`).slice(0, 32);
  const words = (await isSignedIn(device)) ? wordsOf(letter) : WORDLESS;
  const shown: Shown = { ...words, url: letter.url, tag };
  const { p256dh, auth }: Subscription['keys'] = JSON.parse(device.secret ?? '{}');
  return {
    headers: {
      authorization: await vapidAuthorization(device.url),
      'content-type': 'application/octet-stream',
      'content-encoding': 'aes128gcm',
      ttl: String(secondsLeft),
      urgency: handling.urgency,
      topic: tag,
    },
    body: encrypt(p256dh, auth, JSON.stringify(shown), 'aes128gcm').cipherText,
  };
}
