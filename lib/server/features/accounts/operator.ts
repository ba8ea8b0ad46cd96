// What `waypost admin` does. Whoever can open the database is trusted with everything.
import type { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';
import { serverConfig } from '../../config';
import { db, transaction } from '../../store/db';
import { auditAccount, OPERATOR } from '../audit/record';
import { settleApprovals } from '../intake/settle';
import { storePassword } from './credentials';
import { createLink, signInLink } from './links';
import { addMember, changeRole, listMembers, removeMember } from './members';
import { hashPassword } from './passwords';
import * as projects from './projects';
import { emailSchema, nameSchema, passwordSchema, slugSchema } from './schemas';
import * as tokens from './tokens';
import { createUser, findUser, USER_FIELDS, type User } from './users';

export interface Account extends User {
  projects: { slug: string; role: Role }[];
}

function check<S extends z.ZodType>(schema: S, value: unknown): z.output<S> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new WaypostError('usage', parsed.error.issues[0]?.message ?? 'That value is not valid.');
}

function missing(what: string, command: string): WaypostError {
  const hint = `Run "waypost admin ${command}", or give the server's own --data or DATABASE_URL.`;
  return new WaypostError('not_found', `There is no ${what}.`, hint);
}

async function projectNamed(slug: string): Promise<projects.Project> {
  const project = await projects.findProject(slug);
  if (!project) throw missing(`project "${slug}"`, `project create ${slug}`);
  return project;
}

export async function userNamed(email: string): Promise<User> {
  const user = await findUser(check(emailSchema, email));
  if (!user) throw missing(`account for ${email}`, `user create ${email}`);
  return user;
}

export const { listProjects } = projects;

export function createProject(
  slug: string,
  name: string = slug,
  sharing: Partial<projects.Sharing> = {},
): Promise<projects.Project> {
  const project = { slug: check(slugSchema, slug), name: check(nameSchema, name) };
  return projects.createProject({ ...project, ...sharing }, OPERATOR);
}

export async function listUsers(): Promise<Account[]> {
  const rows = await db().user.findMany({
    select: { ...USER_FIELDS, memberships: { include: { project: { select: { slug: true } } } } },
    orderBy: { email: 'asc' },
  });
  return rows.map(({ memberships, ...user }) => ({
    ...user,
    projects: memberships.map(({ project, role }) => ({ slug: project.slug, role: role as Role })),
  }));
}

/** Brings an account to the given state, so that a script can run twice. */
export async function ensureUser(
  address: string,
  wanted: { name?: string; project?: string; role?: Role; password?: string; owner?: boolean },
): Promise<User & { created: boolean; project?: string; role?: Role }> {
  const email = check(emailSchema, address);
  const name = check(nameSchema.optional(), wanted.name);
  const password = check(passwordSchema.optional(), wanted.password);
  const project = wanted.project === undefined ? undefined : await projectNamed(wanted.project);
  const passwordHash = password && (await hashPassword(password));

  const user = await transaction(async (tx) => {
    const existing = await findUser(email, tx);
    const { id } = existing ?? (await createUser(tx, { email }));
    const data = { name, isOwner: wanted.owner };
    const stored = await tx.user.update({ where: { id }, data, select: USER_FIELDS });
    if (passwordHash) {
      await storePassword(tx, id, passwordHash);
      await auditAccount(
        tx,
        id,
        OPERATOR,
        'member.password_set',
        `Set a new password for ${email}`,
      );
    }
    if (project) {
      const role = wanted.role ?? 'member';
      await addMember(tx, { projectId: project.id, user: stored, role }, OPERATOR);
    }
    return { ...stored, created: !existing };
  });
  if (!project) return user;
  if (wanted.role) {
    await changeRole({ projectId: project.id, userId: user.id, role: wanted.role }, OPERATOR);
  } else await settleApprovals(project.id);
  const membership = await projects.membershipIn(project.slug, user.id);
  return { ...user, project: project.slug, role: membership?.role };
}

export async function removeUser(email: string, slug: string): Promise<void> {
  const [user, project] = [await userNamed(email), await projectNamed(slug)];
  await removeMember({ projectId: project.id, userId: user.id }, OPERATOR);
}

export async function resetLink(email: string): Promise<string> {
  const user = await userNamed(email);
  const path = await transaction(async (tx) => {
    const summary = `Made a password reset link for ${user.email}`;
    await auditAccount(tx, user.id, OPERATOR, 'member.password_reset', summary);
    return createLink(tx, 'reset', user.id);
  });
  return serverConfig().publicUrl + path;
}

export async function linkFor(email: string): Promise<string> {
  const user = await userNamed(email);
  const summary = `Made a sign-in link for ${user.email}`;
  await transaction((tx) => auditAccount(tx, user.id, OPERATOR, 'member.sign_in_link', summary));
  return signInLink(user.id);
}

export async function createToken(
  slug: string,
  options: { user?: string; name?: string },
): Promise<{ id: string; token: string; url: string }> {
  const project = await projectNamed(slug);
  const user = options.user === undefined ? undefined : await userNamed(options.user);
  if (user && !(await listMembers(project.id)).some(({ id }) => id === user.id)) {
    throw new WaypostError(
      'not_found',
      `${user.email} is not a member of ${slug}.`,
      `Run: waypost admin user create ${user.email} --project ${slug}`,
    );
  }
  const name = check(nameSchema, options.name ?? 'agent');
  const token = await tokens.createToken(project.id, { name, user }, OPERATOR);
  return { ...token, url: serverConfig().publicUrl };
}

export async function listTokens(slug: string): Promise<tokens.TokenSummary[]> {
  return tokens.listTokens((await projectNamed(slug)).id);
}

/** `reference` is an id or its start, or the token itself, as when it has turned up in a leak. */
export async function revokeToken(slug: string, reference: string): Promise<tokens.TokenSummary> {
  const { id: projectId } = await projectNamed(slug);
  const [token, ...others] = (await tokens.listTokens(projectId)).filter(
    ({ id, prefix }) =>
      reference !== '' && (id.startsWith(reference) || reference.startsWith(prefix)),
  );
  if (!token) throw missing(`such token in ${slug}`, `token list ${slug}`);
  if (others.length > 0) {
    const candidates = [token, ...others].map(({ id, name }) => `${id} (${name})`).join(', ');
    throw new WaypostError(
      'ambiguous',
      `That could be any of ${candidates}.`,
      'Give the whole id.',
    );
  }
  await tokens.revokeToken({ projectId, id: token.id }, OPERATOR);
  return token;
}
