import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { audit, personAuthor } from '../audit/record';
import { settleApprovals } from '../intake/settle';
import { storePassword } from './credentials';
import { linkIsSpent } from './links';
import { addMember, formerProjects } from './members';
import { hashSecret, newSecret } from './secrets';
import { createUser, USER_FIELDS, type NewUser, type User } from './users';

export interface Invitation {
  id: string;
  email: string;
  role: Role;
  expiresAt: string;
  project: { id: string; slug: string; name: string };
}

export const INVITATION_DAYS = 7;

async function invitationsWhere(
  tx: Tx,
  where: { projectId?: string; email?: string; secretHash?: string },
): Promise<Invitation[]> {
  const rows = await tx.invitation.findMany({
    where: { ...where, expiresAt: { gt: new Date() } },
    include: { project: { select: { id: true, slug: true, name: true } } },
    orderBy: { createdAt: 'desc' },
  });
  return rows.map(({ id, email, role, expiresAt, project }) => ({
    id,
    email,
    role: role as Role,
    expiresAt: expiresAt.toISOString(),
    project,
  }));
}

export function listInvitations(projectId: string): Promise<Invitation[]> {
  return invitationsWhere(db(), { projectId });
}

export function invitationsFor(tx: Tx, email: string): Promise<Invitation[]> {
  return invitationsWhere(tx, { email });
}

export async function findInvitation(
  secret: string,
  tx: Tx = db(),
): Promise<Invitation | undefined> {
  return (await invitationsWhere(tx, { secretHash: hashSecret(secret) }))[0];
}

/** Returns the link's path. Inviting the same address again replaces the earlier link. */
export async function invite(
  projectId: string,
  { email, role }: { email: string; role: Role },
  admin: User,
): Promise<string> {
  const secret = newSecret();
  const expiresAt = new Date(Date.now() + INVITATION_DAYS * 24 * 60 * 60 * 1000);
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    if (await tx.membership.findFirst({ where: { projectId, user: { email } } })) {
      const hint = 'Change their role in the list of members.';
      throw new WaypostError('conflict', `${email} is a member already.`, hint);
    }
    await tx.invitation.deleteMany({ where: { projectId, email } });
    const secretHash = hashSecret(secret);
    await tx.invitation.create({
      data: {
        id: randomUUID(),
        projectId,
        email,
        role,
        secretHash,
        invitedById: admin.id,
        expiresAt,
      },
    });
    await audit(
      tx,
      projectId,
      personAuthor(admin),
      'member.invited',
      `Invited ${email} as ${role}`,
    );
  });
  return `/invitation?token=${secret}`;
}

export async function revokeInvitation(projectId: string, id: string, admin: User): Promise<void> {
  await transaction(async (tx) => {
    const invitation = await tx.invitation.findFirst({ where: { projectId, id } });
    if (!invitation) throw new WaypostError('gone', 'This invitation was accepted or revoked.');
    await tx.invitation.deleteMany({ where: { id } });
    const summary = `Revoked the invitation of ${invitation.email}`;
    await audit(tx, projectId, personAuthor(admin), 'member.invitation_revoked', summary);
  });
}

export async function join(tx: Tx, { id, project, role }: Invitation, user: User): Promise<void> {
  await lockProject(tx, project.id);
  if ((await tx.invitation.deleteMany({ where: { id } })).count === 0) throw linkIsSpent();
  await addMember(tx, { projectId: project.id, user, role }, personAuthor(user));
}

/**
 * An account that is in no project has no admin to reset its password, so an invitation may. Whoever
 * made the link can then become that person, votes and comments included. So, as for a reset link,
 * they must administer every project that the person was in.
 */
export async function strandedAccount(
  { id, email }: Invitation,
  tx: Tx = db(),
): Promise<User | undefined> {
  const user = await tx.user.findFirst({
    where: { email, isOwner: false, memberships: { none: {} }, identities: { none: {} } },
    select: USER_FIELDS,
  });
  const invitation = await tx.invitation.findUnique({ where: { id } });
  if (!user || !invitation) return undefined;
  const former = await formerProjects(user, tx);
  const administered = await tx.membership.count({
    where: { userId: invitation.invitedById, role: 'admin', projectId: { in: former } },
  });
  return former.length > 0 && administered === former.length ? user : undefined;
}

async function reopen(tx: Tx, invitation: Invitation, passwordHash: string): Promise<User> {
  const { email, project } = invitation;
  const user = await strandedAccount(invitation, tx);
  if (!user) {
    const hint = "Sign in, or ask one of its admins or the server's operator for a reset link.";
    throw new WaypostError(
      'forbidden',
      'This link cannot change the password of that account.',
      hint,
    );
  }
  await storePassword(tx, user.id, passwordHash);
  const summary = `Set a new password for ${email} with an invitation`;
  await audit(tx, project.id, personAuthor(user), 'member.password_set', summary);
  return user;
}

/** By the invited person's own account, a new one, or a stranded one. A link opens no other. */
export async function acceptInvitation(
  secret: string,
  who:
    | { user: User }
    | { newUser: Pick<NewUser, 'name' | 'passwordHash'> }
    | { newPasswordHash: string },
): Promise<{ user: User; slug: string }> {
  const { user, project } = await transaction(async (tx) => {
    const invitation = await findInvitation(secret, tx);
    if (!invitation) throw linkIsSpent();
    const { email, project } = invitation;
    const user =
      'user' in who
        ? who.user
        : 'newUser' in who
          ? await createUser(tx, { ...who.newUser, email })
          : await reopen(tx, invitation, who.newPasswordHash);
    if (user.email !== email) {
      const hint = 'Sign out, then open the link again.';
      throw new WaypostError('forbidden', `This invitation is for ${email}.`, hint);
    }
    await join(tx, invitation, user);
    return { user, project };
  });
  // The votes of someone who comes back count again.
  await settleApprovals(project.id);
  return { user, slug: project.slug };
}
