import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { perProcess } from '../../config';
import type { Tx } from '../../store/db';
import { audienceOf } from './audience';
import type { Notice } from './notices';

interface Addressed {
  targetId: string;
  notice: Notice;
}

export const outboxBell = perProcess('outbox-bell', () => new EventEmitter<{ ring: [] }>());

/** Once a message is committed: an agent may be waiting, so it should not lie until the next tick. */
export function wakeNotifier(): void {
  outboxBell.emit('ring');
}

export async function enqueueFor(
  tx: Tx,
  projectId: string,
  letters: readonly Addressed[],
): Promise<void> {
  if (letters.length === 0) return;
  const now = new Date();
  await tx.delivery.createMany({
    data: letters.map(({ targetId, notice }) => ({
      messageId: `msg_${randomUUID().replaceAll('-', '')}`,
      projectId,
      targetId,
      topic: notice.topic,
      stream: notice.stream,
      notice: JSON.stringify(notice),
      status: 'pending',
      nextAttemptAt: now,
      createdAt: now,
    })),
  });
}

async function toTargets(
  tx: Tx,
  projectId: string,
  notices: readonly Notice[],
): Promise<Addressed[]> {
  const targets = await tx.notificationTarget.findMany({ where: { projectId, enabled: true } });
  return targets.flatMap((target) => {
    const topics: string[] = JSON.parse(target.topics);
    return notices
      .filter((notice) => !notice.isPersonal && topics.includes(notice.topic))
      .map((notice) => ({ targetId: target.id, notice }));
  });
}

async function toDevices(
  tx: Tx,
  projectId: string,
  notices: readonly Notice[],
): Promise<Addressed[]> {
  const waiting = notices.filter(({ approvalId }) => approvalId);
  if (waiting.length === 0) return [];
  const devices = await tx.notificationTarget.findMany({
    where: { user: { memberships: { some: { projectId } } } },
    select: { id: true, userId: true },
  });
  const letters: Addressed[] = [];
  for (const notice of devices.length > 0 ? waiting : []) {
    const audience = await audienceOf(tx, projectId, notice);
    for (const { id: targetId, userId } of devices) {
      if (userId && audience?.userIds.includes(userId)) letters.push({ targetId, notice });
    }
  }
  return letters;
}

/**
 * One delivery for each target that takes a notice's topic, and for each device of the people who
 * can answer it. Returns whether there was any.
 */
export async function enqueue(
  tx: Tx,
  projectId: string,
  notices: readonly Notice[],
): Promise<boolean> {
  if (notices.length === 0) return false;
  const letters = [
    ...(await toDevices(tx, projectId, notices)),
    ...(await toTargets(tx, projectId, notices)),
  ];
  await enqueueFor(tx, projectId, letters);
  return letters.length > 0;
}
