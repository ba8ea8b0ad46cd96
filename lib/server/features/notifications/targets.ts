import { randomBytes, randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import { setting } from '../../config';
import { db, lockProject, transaction, type Prisma, type Tx } from '../../store/db';
import { audit, type Author } from '../audit/record';
import { ALLOWANCE_SETTING, checkNewUrl, parseAllowance } from './address-guard';
import { heldUntil, liftHold } from './hold';
import { enqueueFor } from './outbox';
import { TOPICS, type Topic } from './topics';

export type TargetKind = 'slack' | 'webhook';

/** Has the host only: a Slack address is itself the secret. */
export interface TargetSummary {
  id: string;
  kind: TargetKind;
  name: string;
  host: string;
  topics: Topic[];
  enabled: boolean;
  /** Its receiver has asked to be left alone until then. */
  heldUntil?: string;
}

interface TargetKey {
  projectId: string;
  id: string;
}

const MAX_TARGETS = 20;

export function checkedAddress(url: string): URL {
  return checkNewUrl(url, parseAllowance(setting(ALLOWANCE_SETTING)));
}

function summaryOf(row: Prisma.NotificationTargetGetPayload<object>): TargetSummary {
  const { id, kind, name, url, topics, enabled } = row;
  return {
    id,
    kind: kind as TargetKind,
    name,
    host: new URL(url).host,
    topics: JSON.parse(topics),
    enabled,
    heldUntil: heldUntil(row)?.toISOString(),
  };
}

async function requireTarget(tx: Tx, where: TargetKey): Promise<TargetSummary> {
  const target = await tx.notificationTarget.findFirst({ where });
  if (target) return summaryOf(target);
  const hint = 'Someone may have removed it.';
  throw new WaypostError('not_found', 'There is no such notification target.', hint);
}

export async function listTargets(projectId: string): Promise<TargetSummary[]> {
  const rows = await db().notificationTarget.findMany({
    where: { projectId },
    orderBy: { createdAt: 'asc' },
  });
  return rows.map(summaryOf);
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

type TargetSettings = Partial<Pick<TargetSummary, 'name' | 'topics' | 'enabled'>>;

export async function updateTarget(
  where: TargetKey,
  { url: address, seen, ...wanted }: TargetSettings & { url?: string; seen?: TargetSettings },
  by: Author,
): Promise<void> {
  const url = address ? checkedAddress(address) : undefined;
  await transaction(async (tx) => {
    await lockProject(tx, where.projectId);
    const target = await requireTarget(tx, where);
    const { name, topics, enabled } = changesOf<TargetSettings>(target, wanted, seen);
    await tx.notificationTarget.updateMany({
      where,
      data: { name, enabled, url: url?.href, topics: topics && JSON.stringify(topics) },
    });
    const which = `the target ${name ?? target.name}`;
    const sent = topics?.map((topic) => TOPICS[topic].label).join('; ');
    const summaries = [
      name && `Renamed the target ${target.name} to ${name}`,
      url && `Changed ${which} (now ${url.host})`,
      topics && `Changed when ${which} is told: ${sent}`,
      enabled !== undefined && `${enabled ? 'Resumed' : 'Paused'} ${which}`,
    ];
    for (const summary of summaries) {
      if (summary) await audit(tx, where.projectId, by, 'target.changed', summary);
    }
    if (!url) return;
    // What the old address asked for, or failed at, says nothing about the new one.
    await liftHold(tx, where.id);
    await tx.delivery.updateMany({
      where: { targetId: where.id, status: 'pending' },
      data: { nextAttemptAt: new Date() },
    });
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
    await liftHold(tx, where.id);
    await enqueueFor(tx, where.projectId, [{ targetId: where.id, notice }]);
  });
}
