import { randomUUID } from 'node:crypto';
import { settlement } from '@/lib/domain/decide-approval';
import { db } from '../../store/db';
import { complete, write } from './write';

/** After a change of rules or roles: completes each approval whose votes are now enough. */
export async function settleApprovals(projectId: string): Promise<void> {
  const open = await db().approval.findMany({
    where: { projectId, status: 'open' },
    select: { id: true },
  });
  if (open.length === 0) return;
  await write(projectId, {
    run(batch) {
      for (const { id } of open) {
        const settled = settlement(batch.ledger, id, randomUUID(), batch);
        if (!settled) continue;
        const { by: actor, userId } = settled.vote;
        const author = {
          project: { id: projectId },
          actor,
          origin: { via: 'web', userId },
        } as const;
        batch.append(complete(author, settled.event, batch.now));
      }
    },
  });
}
