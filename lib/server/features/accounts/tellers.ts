// The members whom a person lets send messages to their agents.
import { hasRole } from '@/lib/domain/approval-rules';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { audit, type Author } from '../audit/record';

interface Seat {
  projectId: string;
  userId: string;
}

export async function listTellers({ projectId, userId }: Seat, tx: Tx = db()): Promise<string[]> {
  const row = await tx.membership.findFirst({ where: { projectId, userId } });
  return JSON.parse(row?.tellers ?? '[]') as string[];
}

async function storeTellers(tx: Tx, { projectId, userId }: Seat, ids: string[]): Promise<void> {
  const data = { tellers: JSON.stringify(ids) };
  await tx.membership.updateMany({ where: { projectId, userId }, data });
}

/** One member at a time, so that an old page cannot bring back a permission that was taken away. */
export async function setTeller(
  seat: Seat,
  { tellerId, isAllowed }: { tellerId: string; isAllowed: boolean },
  by: Author,
): Promise<void> {
  const { projectId } = seat;
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    const where = { projectId, userId: tellerId };
    const teller = await tx.membership.findFirst({ where, include: { user: true } });
    if (!teller) throw new WaypostError('not_found', 'This person is not a member of the project.');
    if (isAllowed && !hasRole(teller.role as Role, 'member')) {
      const message = `${teller.user.name} is a viewer, and viewers cannot send messages.`;
      throw new WaypostError('conflict', message, 'Ask an admin to make them a member.');
    }
    const ids = await listTellers(seat, tx);
    if (tellerId === seat.userId || ids.includes(tellerId) === isAllowed) return;
    const others = ids.filter((id) => id !== tellerId);
    await storeTellers(tx, seat, isAllowed ? [...others, tellerId] : others);
    const summary = `${isAllowed ? 'Allowed' : 'No longer allows'} ${teller.user.email} to message their agents`;
    await audit(tx, projectId, by, isAllowed ? 'teller.allowed' : 'teller.removed', summary);
  });
}

/** Someone who left and is invited again starts with nobody's permission. */
export async function forgetTeller(tx: Tx, { projectId, userId: tellerId }: Seat): Promise<void> {
  const where = { projectId, tellers: { contains: JSON.stringify(tellerId) } };
  for (const row of await tx.membership.findMany({ where })) {
    const ids = (JSON.parse(row.tellers) as string[]).filter((id) => id !== tellerId);
    await storeTellers(tx, row, ids);
  }
}
