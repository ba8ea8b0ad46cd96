import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { db, transaction } from '../../store/db';
import { heldUntil, liftHold } from './hold';
import type { Notice } from './notices';

export interface DeliverySummary {
  id: number;
  target: string;
  summary: string;
  title: string;
  path: string;
  status: 'pending' | 'sent' | 'failed';
  attempts: number;
  httpStatus?: number;
  error?: string;
  createdAt: string;
  /** Absent when it is not pending, or its target is paused. */
  nextAttemptAt?: string;
  /** It waits because its receiver asked for a pause. */
  isHeld: boolean;
}

export const deliveryIdSchema = z.int32().positive();

export const DELIVERY_LOG_DAYS = 30;
const PAGE_SIZE = 25;

/** Newest first, without what went to people's own devices. `next` is the following page's `before`. */
export async function listDeliveries(
  projectId: string,
  before?: number,
): Promise<{ deliveries: DeliverySummary[]; next?: number }> {
  const rows = await db().delivery.findMany({
    where: { projectId, target: { projectId }, id: { lt: before } },
    include: {
      target: { select: { name: true, enabled: true, busyUntil: true, leaseToken: true } },
    },
    orderBy: { id: 'desc' },
    take: PAGE_SIZE + 1,
  });
  const deliveries = rows.slice(0, PAGE_SIZE).map((row): DeliverySummary => {
    const { summary, title, path }: Notice = JSON.parse(row.notice);
    const willRetry = row.status === 'pending' && row.target.enabled;
    const held = heldUntil(row.target);
    const next = held && held > row.nextAttemptAt ? held : row.nextAttemptAt;
    return {
      id: row.id,
      target: row.target.name,
      summary,
      title,
      path,
      status: row.status as DeliverySummary['status'],
      attempts: row.attempts,
      httpStatus: row.httpStatus ?? undefined,
      error: row.error ?? undefined,
      createdAt: row.createdAt.toISOString(),
      nextAttemptAt: willRetry ? next.toISOString() : undefined,
      isHeld: willRetry && held !== undefined,
    };
  });
  return { deliveries, next: rows.length > PAGE_SIZE ? deliveries.at(-1)?.id : undefined };
}

export async function retryDelivery(projectId: string, id: number): Promise<void> {
  await transaction(async (tx) => {
    const where = { projectId, id, status: { not: 'sent' }, target: { projectId, enabled: true } };
    const delivery = await tx.delivery.findFirst({ where });
    if (!delivery) {
      throw new WaypostError('conflict', 'This has been sent already, or its target is paused.');
    }
    await tx.delivery.updateMany({ where, data: { status: 'pending', nextAttemptAt: new Date() } });
    await liftHold(tx, delivery.targetId);
  });
}

export async function pruneDeliveries(): Promise<void> {
  const oldest = new Date(Date.now() - DELIVERY_LOG_DAYS * 24 * 60 * 60 * 1000);
  await db().delivery.deleteMany({ where: { createdAt: { lt: oldest } } });
}
