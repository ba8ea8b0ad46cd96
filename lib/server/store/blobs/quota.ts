// A quota counts blobs. Events are always taken, so a full project still records and approves work.
import { comeBackLater } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { db, projectIsGone, type Tx } from '../db';

export interface Storage {
  usedBytes: number;
  quotaBytes: number | null;
}

const RETRY_SECONDS = 300;

export async function readStorage(projectId: string): Promise<Storage> {
  const row = await db().projectStorage.findUnique({ where: { projectId } });
  return row ?? { usedBytes: 0, quotaBytes: null };
}

/** Whoever changes a project's blob rows does this first, and so they take turns. */
export async function lockStorage(tx: Tx, projectId: string): Promise<Storage> {
  const storage = await tx.projectStorage.upsert({
    where: { projectId },
    create: { projectId },
    update: { usedBytes: { increment: 0 } },
  });
  // Only now: a deletion holds this lock too.
  if ((await tx.project.count({ where: { id: projectId } })) === 0) throw projectIsGone();
  return storage;
}

export function checkQuota({ usedBytes, quotaBytes }: Storage, addedBytes: number): void {
  if (quotaBytes === null || addedBytes === 0 || usedBytes + addedBytes <= quotaBytes) return;
  throw comeBackLater(
    `This upload would pass the project's storage quota: ${formatBytes(usedBytes)} of ${formatBytes(quotaBytes)} is in use.`,
    'It is sent once there is room. An admin can raise the quota or delete old runs.',
    RETRY_SECONDS,
  );
}
