import { messageWithHint, WaypostError } from '@/lib/domain/errors';
import { listed } from '@/lib/domain/text';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { endMembership } from '../accounts/members';
import type { User } from '../accounts/users';
import type { Author } from '../audit/record';
import { noteDeletion } from './deletions';
import type { Traces } from './forget';

async function obstacleTo({ id, email }: User, tx: Tx): Promise<WaypostError | undefined> {
  const owners = await tx.user.findMany({ where: { isOwner: true }, select: { id: true } });
  if (owners.length === 1 && owners[0]?.id === id) {
    return new WaypostError(
      'conflict',
      `${email} is the last owner of this server.`,
      "Make someone else an owner first, on the server's machine: waypost admin user create <email> --owner",
    );
  }
  const memberships = {
    some: { userId: id, role: 'admin' },
    none: { userId: { not: id }, role: 'admin' },
  };
  const alone = await tx.project.findMany({ where: { memberships }, orderBy: { slug: 'asc' } });
  if (alone.length === 0) return undefined;
  return new WaypostError(
    'conflict',
    `${email} is the last admin of ${listed(alone.map(({ slug }) => slug))}.`,
    'Make someone else an admin first, or delete the project.',
  );
}

/** For saying so before anyone is asked to confirm. */
export async function whyAccountStays(user: User): Promise<string | undefined> {
  const obstacle = await obstacleTo(user, db());
  return obstacle && messageWithHint(obstacle);
}

/** A token's name stands for a sender that gives none. "Ada's laptop" must go, and "claude" stay. */
function namedAfter({ name, email }: User, tokens: { name: string }[]): string[] {
  const words = `${name} ${email.replace(/@.*/, '')}`.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const names = tokens.map((token) => token.name);
  return names.filter((each) => words.some((word) => each.toLowerCase().includes(word)));
}

export async function deleteAccount(userId: string, by: Author): Promise<void> {
  await transaction(async (tx) => {
    // Locks the owners, so that the last two cannot both go, and the account against a second request.
    await tx.user.updateMany({ where: { isOwner: true }, data: { isOwner: true } });
    await tx.user.updateMany({ where: { id: userId }, data: { pushTopics: null } });
    const user = await tx.user.findUnique({
      where: { id: userId },
      include: { memberships: { orderBy: { projectId: 'asc' } }, tokens: true, sessions: true },
    });
    if (!user) throw new WaypostError('not_found', 'This account no longer exists.');
    const { email, memberships, tokens, sessions } = user;
    for (const { projectId } of memberships) await lockProject(tx, projectId);
    const obstacle = await obstacleTo(user, tx);
    if (obstacle) throw obstacle;

    const summary =
      by.origin?.userId === userId ? 'Deleted their account' : `Deleted the account of ${email}`;
    for (const { projectId } of memberships)
      await endMembership(tx, { projectId, userId }, by, ['member.deleted', summary]);
    // The audit log is all that knows the projects that they have left.
    const mentions = await tx.auditEntry.groupBy({
      by: ['projectId'],
      where: { OR: [{ userId }, { summary: { contains: email } }] },
    });
    const traces: Traces = {
      projects: mentions.map(({ projectId }) => projectId),
      email,
      names: [user.name, email, ...namedAfter(user, tokens)],
      tokens: tokens.map(({ prefix }) => prefix),
    };
    const credentials = [...tokens.filter(({ revokedAt }) => !revokedAt), ...sessions];
    await noteDeletion(tx, { id: userId, kind: 'account', traces }, credentials);
    await tx.invitation.deleteMany({ where: { OR: [{ email }, { invitedById: userId }] } });
    await tx.viewedFile.deleteMany({ where: { userId } });
    await tx.user.delete({ where: { id: userId } });
  });
}
