// Passwords: signing in with one, changing it, and having it reset.
import { WaypostError } from '@/lib/domain/errors';
import { db, transaction, type Tx } from '../../store/db';
import { audit, auditAccount, personAuthor } from '../audit/record';
import { createLink, findLink, linkIsSpent, redeemLink } from './links';
import { hashPassword, verifyPassword } from './passwords';
import { endOtherSessions } from './sessions';
import { throttled, type Guesser } from './throttle';
import { createUser, type User } from './users';

async function userIdFor(guesser: Guesser, password: string): Promise<string | undefined> {
  const user = await db().user.findUnique({ where: { email: guesser.email } });
  const passwordHash = user?.passwordHash;
  const isRight = await throttled({ ...guesser, passwordHash }, () =>
    verifyPassword(password, passwordHash),
  );
  return isRight ? user?.id : undefined;
}

/** Returns the account's id. */
export async function checkPassword(guesser: Guesser, password: string): Promise<string> {
  const id = await userIdFor(guesser, password);
  if (id) return id;
  const hint = 'If you forgot your password, an admin can give you a reset link.';
  throw new WaypostError('unauthorized', 'The email or the password is wrong.', hint);
}

export async function hasPassword(id: string): Promise<boolean> {
  return (await db().user.count({ where: { id, passwordHash: { not: null } } })) > 0;
}

/** Voids every link, and every session but `keep`: whoever knew the old password is shut out. */
export async function storePassword(
  tx: Tx,
  userId: string,
  passwordHash: string,
  keep?: string,
): Promise<void> {
  await tx.user.update({ where: { id: userId }, data: { passwordHash } });
  await endOtherSessions(tx, userId, keep);
  await tx.oneTimeLink.deleteMany({ where: { userId } });
}

export async function changePassword(
  { id, email }: User,
  change: { current?: string; password: string; address: string; session?: string },
): Promise<void> {
  const { current = '', password, address, session } = change;
  if ((await hasPassword(id)) && !(await userIdFor({ email, address }, current))) {
    throw new WaypostError('invalid', 'Your current password is wrong.');
  }
  const hash = await hashPassword(password);
  await transaction((tx) => storePassword(tx, id, hash, session));
}

/**
 * Returns the path of a reset link. Whoever holds it can become that person, so an admin gets one
 * only for someone who can reach nothing that the admin cannot.
 */
export async function issueReset(projectId: string, userId: string, admin: User): Promise<string> {
  return transaction(async (tx) => {
    const user = await tx.user.findFirst({
      where: { id: userId, memberships: { some: { projectId } } },
    });
    if (!user) throw new WaypostError('not_found', 'This person is not a member of the project.');
    const elsewhere = await tx.membership.count({
      where: { userId, project: { memberships: { none: { userId: admin.id, role: 'admin' } } } },
    });
    if (user.id === admin.id) {
      throw new WaypostError('forbidden', 'Change your own password on your account page.');
    }
    if (!admin.isOwner && (user.isOwner || elsewhere > 0)) {
      throw new WaypostError(
        'forbidden',
        `${user.name} has access beyond the projects that you administer.`,
        "Ask the server's operator to run: waypost admin user reset-password <email>",
      );
    }
    const summary = `Made a password reset link for ${user.email}`;
    await audit(tx, projectId, personAuthor(admin), 'member.password_reset', summary);
    await tx.oneTimeLink.deleteMany({ where: { userId, purpose: 'reset' } });
    return createLink(tx, 'reset', userId);
  });
}

export async function resetPassword(secret: string, password: string): Promise<User> {
  // Hashing is slow on purpose, so a made-up link is turned away before it.
  if (!(await findLink('reset', secret))) throw linkIsSpent();
  const hash = await hashPassword(password);
  return transaction(async (tx) => {
    const user = await redeemLink(tx, 'reset', secret);
    if (!user) throw linkIsSpent();
    await storePassword(tx, user.id, hash);
    const summary = `Set a new password for ${user.email} with a reset link`;
    await auditAccount(tx, user.id, personAuthor(user), 'member.password_set', summary);
    return user;
  });
}

export async function createOwner(
  secret: string,
  { password, ...owner }: { name: string; email: string; password: string },
): Promise<User> {
  if (!(await findLink('setup', secret))) throw linkIsSpent();
  const passwordHash = await hashPassword(password);
  return transaction(async (tx) => {
    await redeemLink(tx, 'setup', secret);
    return createUser(tx, { ...owner, passwordHash, isOwner: true });
  });
}
