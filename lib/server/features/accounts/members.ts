import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import type { Role } from '@/lib/domain/model';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import type { AuditAction } from '../audit/actions';
import { audit, type Author } from '../audit/record';
import { settleApprovals } from '../intake/settle';
import { forgetTeller } from './tellers';
import { USER_FIELDS, type User } from './users';

export interface Member extends User {
  role: Role;
  joinedAt: string;
}

export async function listMembers(projectId: string, tx: Tx = db()): Promise<Member[]> {
  const rows = await tx.membership.findMany({
    where: { projectId },
    include: { user: { select: USER_FIELDS } },
  });
  return rows
    .map((row) => ({ ...row.user, role: row.role as Role, joinedAt: row.createdAt.toISOString() }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** Leaves someone who is a member already as they are, and says whether it added them. */
export async function addMember(
  tx: Tx,
  { projectId, user, role }: { projectId: string; user: User; role: Role },
  by: Author,
): Promise<boolean> {
  await lockProject(tx, projectId);
  await tx.invitation.deleteMany({ where: { projectId, email: user.email } });
  const key = { projectId, userId: user.id };
  if (await tx.membership.findFirst({ where: key })) return false;
  const isOwnDoing = by.origin?.userId === user.id;
  await tx.membership.create({ data: { ...key, role, showsChecklist: isOwnDoing } });
  // Another project's admin may hold a reset link, which must not open this project too.
  await tx.oneTimeLink.deleteMany({ where: { userId: user.id, purpose: 'reset' } });
  const did = isOwnDoing ? 'Joined' : `Added ${user.email}`;
  await audit(tx, projectId, by, 'member.added', `${did} as ${role}`);
  return true;
}

/** Takes the project's lock, so that two admins cannot each remove the other. */
async function lockMembers(tx: Tx, projectId: string): Promise<Member[]> {
  await lockProject(tx, projectId);
  return listMembers(projectId, tx);
}

function memberAmong(members: Member[], userId: string): Member {
  const member = members.find(({ id }) => id === userId);
  if (!member) throw new WaypostError('not_found', 'This person is not a member of the project.');
  return member;
}

/** Ends what a member has as an admin, if they are one. */
async function stepDown(
  tx: Tx,
  projectId: string,
  { member, members }: { member: Member; members: Member[] },
  by: Author,
): Promise<void> {
  if (member.role !== 'admin') return;
  if (!members.some(({ id, role }) => role === 'admin' && id !== member.id)) {
    throw new WaypostError(
      'conflict',
      `${member.name} is the last admin of this project.`,
      'Make someone else an admin first.',
    );
  }
  // The links that an admin handed out would otherwise let them back in.
  const because = `because ${member.email} is no longer an admin`;
  const invited = { projectId, invitedById: member.id };
  for (const { email } of await tx.invitation.findMany({
    where: { ...invited, expiresAt: { gt: new Date() } },
  })) {
    const summary = `Revoked the invitation of ${email}, ${because}`;
    await audit(tx, projectId, by, 'member.invitation_revoked', summary);
  }
  await tx.invitation.deleteMany({ where: invited });
  const resets = { purpose: 'reset', userId: { in: members.map(({ id }) => id) } };
  for (const { user } of await tx.oneTimeLink.findMany({
    where: { ...resets, expiresAt: { gt: new Date() } },
    select: { user: { select: { email: true } } },
  })) {
    const summary = `Revoked the password reset link of ${user?.email}, ${because}`;
    await audit(tx, projectId, by, 'member.password_reset', summary);
  }
  await tx.oneTimeLink.deleteMany({ where: resets });
}

export async function changeRole(
  { projectId, userId, role, seen }: { projectId: string; userId: string; role: Role; seen?: Role },
  by: Author,
): Promise<void> {
  await transaction(async (tx) => {
    const members = await lockMembers(tx, projectId);
    const member = memberAmong(members, userId);
    if (!changesOf({ role: member.role }, { role }, seen && { role: seen }).role) return;
    await stepDown(tx, projectId, { member, members }, by);
    await tx.membership.updateMany({ where: { projectId, userId }, data: { role } });
    const summary = `Changed the role of ${member.email} from ${member.role} to ${role}`;
    await audit(tx, projectId, by, 'member.role_changed', summary);
  });
  await settleApprovals(projectId);
}

const LEFT = 'Left the project';
const removed = ({ email }: User): string => `Removed ${email}`;

/** The projects that someone left or was removed from. Only the audit log knows them. */
export async function formerProjects(user: User, tx: Tx): Promise<string[]> {
  const OR = [{ userId: user.id, summary: LEFT }, { summary: removed(user) }];
  const rows = await tx.auditEntry.findMany({ where: { action: 'member.removed', OR } });
  return [...new Set(rows.map(({ projectId }) => projectId))];
}

/** Their tokens are revoked, so that a later invitation does not bring them back to life. */
export async function endMembership(
  tx: Tx,
  { projectId, userId }: { projectId: string; userId: string },
  by: Author,
  entry?: [action: AuditAction, summary: string],
): Promise<void> {
  const members = await lockMembers(tx, projectId);
  const member = memberAmong(members, userId);
  await stepDown(tx, projectId, { member, members }, by);
  await tx.membership.deleteMany({ where: { projectId, userId } });
  await forgetTeller(tx, { projectId, userId });
  const [action, summary] = entry ?? [
    'member.removed',
    by.origin?.userId === userId ? LEFT : removed(member),
  ];
  await audit(tx, projectId, by, action, summary);

  const where = { projectId, userId, revokedAt: null };
  for (const { name, prefix } of await tx.agentToken.findMany({ where })) {
    const revoked = `Revoked the token ${name} (${prefix}…) with the membership of ${member.email}`;
    await audit(tx, projectId, by, 'token.revoked', revoked);
  }
  await tx.agentToken.updateMany({ where, data: { revokedAt: new Date() } });
}

export function removeMember(
  seat: { projectId: string; userId: string },
  by: Author,
): Promise<void> {
  return transaction((tx) => endMembership(tx, seat, by));
}
