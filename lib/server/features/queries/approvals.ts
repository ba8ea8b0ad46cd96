import { WaypostError } from '@/lib/domain/errors';
import type { Approval } from '@/lib/domain/model';
import type { SeenRun } from '@/lib/domain/presence';
import { db } from '../../store/db';
import { requireRecord } from '../../store/records/read';
import { seenRun } from './runs';

/** By its id, or by a beginning that no other has. */
export async function findApproval(
  projectId: string,
  reference: string,
): Promise<{ approval: Approval; run: SeenRun } | undefined> {
  if (!/^[\w-]{8,64}$/.test(reference)) return undefined;
  const approval = await requireRecord(projectId, 'approval', reference).catch((error: unknown) => {
    const code = error instanceof WaypostError && error.code;
    if (code !== 'not_found' && code !== 'gone' && code !== 'ambiguous') throw error;
  });
  if (!approval) return undefined;
  const row = await db().run.findFirst({ where: { projectId, id: approval.stream } });
  return row ? { approval, run: seenRun(row) } : undefined;
}
