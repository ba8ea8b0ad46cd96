import { randomBytes, randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import { setting } from '../../config';
import { db, transaction, type Tx } from '../../store/db';
import { audit, type Author } from '../audit/record';
import { ALLOWANCE_SETTING, checkNewUrl, parseAllowance } from './address-guard';
import { enqueueFor } from './outbox';
import type { Topic } from './topics';

export type TargetKind = 'slack' | 'webhook';

/** Has the host only: a Slack address is itself the secret. */
export interface TargetSummary {
  id: string;
  kind: TargetKind;
  name: string;
  host: string;
  topics: Topic[];
  enabled: boolean;
}

interface TargetKey {
  projectId: string;
  id: string;
}

const MAX_TARGETS = 20;

export function checkedAddress(url: string): URL {
  return checkNewUrl(url, parseAllowance(setting(ALLOWANCE_SETTING)));
}

async function requireTarget(
  tx: Tx,
  where: TargetKey,
): Promise<{ name: string; enabled: boolean }> {
  const target = await tx.notificationTarget.findFirst({ where });
  if (!target) throw new WaypostError('not_found', 'There is no such notification target.');
  return target;
}

export async function listTargets(projectId: string): Promise<TargetSummary[]> {
  const rows = await db().notificationTarget.findMany({
    where: { projectId },
    orderBy: { createdAt: 'asc' },
  });
  return rows.map(({ id, kind, name, url, topics, enabled }) => ({
    id,
    kind: kind as TargetKind,
    name,
    host: new URL(url).host,
    topics: JSON.parse(topics),
    enabled,
  }));
}

/** A webhook's signing secret is shown only from here. */
export async function addTarget(
  projectId: string,
  target: { kind: TargetKind; name: string; url: string; topics: Topic[] },
  by: Author,
): Promise<{ id: string; secret?: string }> {
  const { kind, name } = target;
  const url = checkedAddress(target.url);
  const id = randomUUID();
  const secret = kind === 'webhook' ? `whsec_${randomBytes(32).toString('base64')}` : undefined;
  await transaction(async (tx) => {
    if ((await tx.notificationTarget.count({ where: { projectId } })) >= MAX_TARGETS) {
      const message = `A project has at most ${MAX_TARGETS} targets.`;
      throw new WaypostError('conflict', message, 'Remove one first.');
    }
    const topics = JSON.stringify(target.topics);
    await tx.notificationTarget.create({
      data: { id, projectId, kind, name, url: url.href, secret, topics, busyUntil: new Date(0) },
    });
    await audit(
      tx,
      projectId,
      by,
      'target.added',
      `Added the ${kind} target ${name} (${url.host})`,
    );
  });
  return { id, secret };
}

export async function updateTarget(
  where: TargetKey,
  change: { name?: string; url?: string; topics?: Topic[]; enabled?: boolean },
  by: Author,
): Promise<void> {
  const { name, topics, enabled } = change;
  const url = change.url ? checkedAddress(change.url) : undefined;
  await transaction(async (tx) => {
    const target = await requireTarget(tx, where);
    await tx.notificationTarget.updateMany({
      where,
      data: { name, enabled, url: url?.href, topics: topics && JSON.stringify(topics) },
    });
    const did = enabled === undefined ? 'Changed' : enabled ? 'Resumed' : 'Paused';
    const summary = `${did} the target ${target.name}${url ? ` (now ${url.host})` : ''}`;
    await audit(tx, where.projectId, by, 'target.changed', summary);
  });
}

export async function removeTarget(where: TargetKey, by: Author): Promise<void> {
  await transaction(async (tx) => {
    const { name } = await requireTarget(tx, where);
    await tx.notificationTarget.deleteMany({ where });
    await audit(tx, where.projectId, by, 'target.removed', `Removed the target ${name}`);
  });
}

/** Goes through the outbox like any other, so that it proves the whole way. */
export async function sendTest(where: TargetKey, by: Author): Promise<void> {
  await transaction(async (tx) => {
    const { name, enabled } = await requireTarget(tx, where);
    if (!enabled) throw new WaypostError('conflict', `${name} is paused.`, 'Resume it first.');
    const summary = `${by.actor.name} sent a test`;
    const notice = {
      topic: 'test' as const,
      summary,
      title: name,
      path: '/settings/notifications',
    };
    await enqueueFor(tx, where.projectId, [{ targetId: where.id, notice }]);
  });
}
