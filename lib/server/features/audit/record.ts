import type { Actor, Origin, Subject } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { Tx } from '../../store/db';
import { AUDIT_ACTIONS, type AuditAction } from './actions';

/** Who did it. An `Access` is one, and so is an event. */
export interface Author {
  actor: Actor;
  origin?: Origin;
}

/** Whoever runs `waypost admin` on the server's machine. */
export const OPERATOR: Author = { actor: { kind: 'system', name: 'Server operator' } };

/** The server, acting by itself. */
export const WAYPOST: Author = { actor: { kind: 'system', name: 'Waypost' } };

export function personAuthor(user: { id: string; name: string }): Author {
  return { actor: { kind: 'person', name: user.name }, origin: { via: 'web', userId: user.id } };
}

/** Takes the transaction of the change itself, so that neither is ever stored without the other. */
export async function audit(
  tx: Tx,
  projectId: string,
  { actor, origin }: Author,
  action: AuditAction,
  summary: string,
  about?: { subject: Subject; stream: string },
): Promise<void> {
  await tx.auditEntry.createMany({
    data: {
      projectId,
      at: new Date(),
      category: AUDIT_ACTIONS[action],
      action,
      actorName: oneLine(actor.name),
      userId: origin?.userId,
      tokenId: origin?.tokenId,
      via: origin?.via ?? 'operator',
      summary: oneLine(summary),
      ...about,
    },
  });
}

/** For what happens to an account, which each of its projects should know. */
export async function auditAccount(
  tx: Tx,
  userId: string,
  by: Author,
  action: AuditAction,
  summary: string,
): Promise<void> {
  for (const { projectId } of await tx.membership.findMany({ where: { userId } })) {
    await audit(tx, projectId, by, action, summary);
  }
}
