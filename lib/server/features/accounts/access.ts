// Who is asking, and what they are in a project.
import type { Principal } from '@/lib/domain/verdict';
import { WaypostError } from '@/lib/domain/errors';
import { driverOf } from '@/lib/domain/identity';
import type { Actor, Origin, Role } from '@/lib/domain/model';
import { whyTokenEnded } from './ended';
import { membershipIn, type Project } from './projects';
import { authenticateToken } from './tokens';
import type { User } from './users';

export interface Access {
  project: Project;
  role: Role;
  /** The signed-in person, or the one whose token this is. */
  user?: User;
  token?: { id: string; name: string };
  principal: Principal;
  origin: Origin;
  /** For a token, the name to use when the request gives none. */
  actor: Actor;
}

export interface PersonAccess extends Access {
  user: User;
  principal: Extract<Principal, { kind: 'person' }>;
}

export function notSignedIn(): WaypostError {
  return new WaypostError(
    'unauthorized',
    'You are not signed in.',
    'Sign in, or send an agent\'s token as "Authorization: Bearer <token>".',
  );
}

export function unknownToken(): WaypostError {
  return new WaypostError(
    'unauthorized',
    'The server does not know this token, or it was revoked.',
    'Run waypost join, or create one under Settings, Tokens for waypost login.',
  );
}

/** The same whether or not the project exists, so that an outsider cannot tell. */
export function noSuchProject(): WaypostError {
  return new WaypostError(
    'not_found',
    'There is no such project, or you have no access to it.',
    "Check the project's name. A token works only in the project that it was made for.",
  );
}

export async function personAccess(user: User, slug: string): Promise<PersonAccess | undefined> {
  const membership = await membershipIn(slug, user.id);
  if (!membership) return undefined;
  return {
    ...membership,
    user,
    principal: { kind: 'person', userId: user.id, role: membership.role },
    origin: { via: 'web', userId: user.id },
    actor: { kind: 'person', name: user.name },
  };
}

export async function tokenAccess(authorization: string): Promise<Access> {
  const secret = /^Bearer +(\S+) *$/i.exec(authorization)?.[1];
  const found = secret === undefined ? undefined : await authenticateToken(secret);
  if (!found) throw (await whyTokenEnded(secret ?? '')) ?? unknownToken();
  const origin: Origin = {
    via: 'token',
    tokenId: found.token.id,
    ...(found.user && { userId: found.user.id }),
    name: found.user?.name ?? `the token ${found.token.name}`,
  };
  return {
    ...found,
    principal: { kind: 'terminal', driver: driverOf(origin) },
    origin,
    actor: { kind: 'agent', name: found.token.name },
  };
}
