// A deletion has two steps. One transaction ends all access and notes what is left to do. A sweep
// then does that in small pieces, and is safe to repeat, so a kill at any moment only delays it.
import { WaypostError } from '@/lib/domain/errors';
import { inGroups } from '../../concurrency';
import type { Tx } from '../../store/db';
import type { Deleted } from '../accounts/ended';

/** Whoever deletes sweeps at once. The server's job steps in after this long. */
const HEAD_START_MS = 60_000;

export async function noteDeletion(
  tx: Tx,
  deletion: { id: string; kind: Deleted; slug?: string; traces: object },
  credentials: { secretHash: string }[],
): Promise<void> {
  const at = new Date();
  const sweepAt = new Date(at.getTime() + HEAD_START_MS);
  const traces = JSON.stringify(deletion.traces);
  await tx.deletion.create({ data: { ...deletion, traces, at, sweepAt } });
  for (const group of inGroups(credentials)) {
    const data = group.map(({ secretHash }) => ({ secretHash, deletionId: deletion.id }));
    await tx.endedCredential.createMany({ data });
  }
}

export function demandTyped(typed: string, expected: string): void {
  if (typed.trim().toLowerCase() === expected) return;
  throw new WaypostError('invalid', `That is not ${expected}.`, 'Nothing was deleted.');
}
