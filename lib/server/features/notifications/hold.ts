// A receiver that answers 429 or 503 can ask for a pause. Its target is then busy with no lease.
import type { Tx } from '../../store/db';

export function heldUntil(target: {
  busyUntil: Date;
  leaseToken: string | null;
}): Date | undefined {
  const isHeld = target.leaseToken === null && target.busyUntil.getTime() > Date.now();
  return isHeld ? target.busyUntil : undefined;
}

/** For when a person asks for a message now. A request that is under way keeps its lease. */
export async function liftHold(tx: Tx, id: string): Promise<void> {
  await tx.notificationTarget.updateMany({
    where: { id, leaseToken: null },
    data: { busyUntil: new Date(0) },
  });
}
