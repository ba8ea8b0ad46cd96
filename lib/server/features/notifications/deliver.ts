// Empties the outbox. A replica sends to a target only while it holds that target's lease, which
// keeps a message from going twice and keeps Slack's pace across replicas.
import { randomUUID } from 'node:crypto';
import { serverConfig, setting } from '../../config';
import { db, transaction, type Prisma } from '../../store/db';
import { audit, WAYPOST } from '../audit/record';
import { ALLOWANCE_SETTING, parseAllowance } from './address-guard';
import { slackMessage, webhookMessage } from './messages';
import type { Notice } from './notices';
import { post, POST_TIMEOUT_MS, type Answer } from './post';
import { pushMessage } from './push-message';
import { outcomeOf, SLACK_PACE_MS } from './retries';

type Delivery = Prisma.DeliveryGetPayload<{ include: { target: true } }>;

const LEASE_MS = 4 * POST_TIMEOUT_MS;

const after = (ms: number): Date => new Date(Date.now() + ms);
const due = (): Prisma.DeliveryWhereInput => ({
  status: 'pending',
  nextAttemptAt: { lte: new Date() },
});

export async function targetsWithWork(): Promise<string[]> {
  const targets = await db().notificationTarget.findMany({
    where: { enabled: true, busyUntil: { lte: new Date() }, deliveries: { some: due() } },
    select: { id: true },
  });
  return targets.map(({ id }) => id);
}

/** Nothing, if the message is no longer worth sending. */
async function send({ target, ...delivery }: Delivery): Promise<Answer | undefined> {
  const { projectId, messageId: id, createdAt } = delivery;
  const select = { slug: true, name: true };
  const project =
    (await db().project.findUnique({ where: { id: projectId }, select })) ?? undefined;
  const notice: Notice = JSON.parse(delivery.notice);
  const url = `${serverConfig().publicUrl}${project ? `/${project.slug}` : ''}${notice.path}`;
  const letter = { id, notice, createdAt, project, url };
  const message =
    target.kind === 'push'
      ? await pushMessage(letter, projectId, target)
      : target.secret
        ? webhookMessage(letter, target.secret, new Date())
        : slackMessage(letter);
  return message && post(target.url, message, parseAllowance(setting(ALLOWANCE_SETTING)));
}

/** Returns how long to leave the target alone. */
async function attempt(delivery: Delivery): Promise<number> {
  const result = await send(delivery).catch((error: unknown) => ({ error }));
  if (!result) {
    await db().delivery.deleteMany({ where: { id: delivery.id } });
    return 0;
  }
  const attempts = delivery.attempts + 1;
  const outcome = outcomeOf({
    kind: delivery.target.kind,
    number: attempts,
    ageMs: Date.now() - delivery.createdAt.getTime(),
    result,
  });
  const { id, url, kind, name } = delivery.target;
  return transaction(async (tx) => {
    // An answer from an address that has been replaced meanwhile must not hold the new one.
    const isStale = (await tx.notificationTarget.count({ where: { id, url } })) === 0;
    if (isStale && outcome.status !== 'sent') return 0;
    await tx.delivery.updateMany({
      where: { id: delivery.id },
      data: {
        status: outcome.status,
        attempts,
        lastAttemptAt: new Date(),
        nextAttemptAt: after(outcome.retryInMs ?? 0),
        httpStatus: 'status' in result ? result.status : null,
        error: outcome.error ?? null,
      },
    });
    // An admin can give a target a new address. A browser that subscribes again is a new device.
    if (outcome.disable && kind === 'push')
      await tx.notificationTarget.deleteMany({ where: { id } });
    else if (outcome.disable) {
      await tx.notificationTarget.updateMany({ where: { id }, data: { enabled: false } });
      const summary = `Paused the target ${name}, whose receiver answered 410 Gone`;
      await audit(tx, delivery.projectId, WAYPOST, 'target.changed', summary);
    }
    return outcome.pauseMs;
  });
}

/** Sends what is due for one target, oldest first, until the target needs a pause. */
export async function deliverTo(targetId: string, signal?: AbortSignal): Promise<void> {
  const leaseToken = randomUUID();
  const hold = async (where: Prisma.NotificationTargetWhereInput, ms: number): Promise<boolean> => {
    const { count } = await db().notificationTarget.updateMany({
      where: { id: targetId, ...where },
      data: { leaseToken, busyUntil: after(ms) },
    });
    return count > 0;
  };
  if (!(await hold({ busyUntil: { lte: new Date() } }, LEASE_MS))) return;

  let pauseMs = 0;
  try {
    while (pauseMs === 0 && !signal?.aborted) {
      const delivery = await db().delivery.findFirst({
        where: { targetId, target: { enabled: true }, ...due() },
        include: { target: true },
        orderBy: { id: 'asc' },
      });
      if (!delivery || !(await hold({ leaseToken }, LEASE_MS))) break;
      pauseMs = await attempt(delivery);
    }
  } finally {
    // Slack's own pace is no hold, and nobody may lift it.
    await db().notificationTarget.updateMany({
      where: { id: targetId, leaseToken },
      data: { busyUntil: after(pauseMs), leaseToken: pauseMs > SLACK_PACE_MS ? null : leaseToken },
    });
  }
}
