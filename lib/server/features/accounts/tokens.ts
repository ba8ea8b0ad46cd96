import { randomBytes, randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';
import { log } from '../../log';
import { database, db, transaction, type Tx } from '../../store/db';
import { audit, type Author } from '../audit/record';
import { toProject, type Project } from './projects';
import { hashSecret } from './secrets';
import { LIVE_TOKENS, roleOfToken } from './standing';
import { USER_FIELDS, type User } from './users';

export interface TokenSummary {
  id: string;
  name: string;
  prefix: string;
  user?: User;
  createdAt: string;
  lastUsedAt?: string;
  revokedAt?: string;
}

interface TokenHolder {
  token: { id: string; name: string };
  project: Project;
  user?: User;
  role: Role;
}

/** A busy agent would otherwise turn every read into a write. */
const LAST_USE_PRECISION_MS = 60_000;

/** Returns its id. */
export async function storeToken(
  tx: Tx,
  projectId: string,
  { name, user, token }: { name: string; user?: User; token: string },
  by: Author,
): Promise<string> {
  const id = randomUUID();
  const prefix = token.slice(0, 9);
  await tx.agentToken.create({
    data: { id, projectId, userId: user?.id, name, prefix, secretHash: hashSecret(token) },
  });
  const summary = `Created the token ${name} (${prefix}…)${user ? ` for ${user.email}` : ''}`;
  await audit(tx, projectId, by, 'token.created', summary);
  return id;
}

/** The only time that the token itself is known. */
export async function createToken(
  projectId: string,
  { name, user }: { name: string; user?: User },
  by: Author,
): Promise<{ id: string; token: string }> {
  const token = `wp_${randomBytes(32).toString('hex')}`;
  const id = await transaction((tx) => storeToken(tx, projectId, { name, user, token }, by));
  return { id, token };
}

export async function noteAgents(id: string, agents: string[]): Promise<void> {
  await db().agentToken.updateMany({ where: { id }, data: { agents: JSON.stringify(agents) } });
}

type HolderRow = Parameters<typeof toProject>[0] & {
  tokenId: string;
  tokenName: string;
  lastUsedMs: number | null;
  userId: string | null;
  userName: string;
  email: string;
  isOwner: boolean;
  role: Role | null;
};

/** One join, where Prisma's `include` would make four queries: every push and poll comes by here. */
async function findHolder(secret: string): Promise<HolderRow | undefined> {
  const { query, dialect } = database();
  const [row] = await query<HolderRow>(
    `SELECT p."id", p."slug", p."name", p."shareFiles", p."sharePrompts", p."shareCommands",
       p."approvalRules", p."prices", p."guards",
       t."id" AS "tokenId", t."name" AS "tokenName", t."userId",
       ${dialect.epochMs('t."lastUsedAt"')} AS "lastUsedMs",
       u."name" AS "userName", u."email", u."isOwner", m."role"
     FROM ${LIVE_TOKENS} AND t."secretHash" = ?`,
    [hashSecret(secret)],
  );
  return row;
}

export async function authenticateToken(secret: string): Promise<TokenHolder | undefined> {
  const row = await findHolder(secret);
  if (!row) return undefined;
  const { tokenId, userId, email, isOwner } = row;
  if (Date.now() - (row.lastUsedMs ?? 0) > LAST_USE_PRECISION_MS) {
    // A database that cannot be written must not stop agents from reading.
    await db()
      .agentToken.updateMany({ where: { id: tokenId }, data: { lastUsedAt: new Date() } })
      .catch((err: unknown) => log.warn({ err }, "A token's last use was not recorded"));
  }
  return {
    token: { id: tokenId, name: row.tokenName },
    project: toProject(row),
    user: userId ? { id: userId, name: row.userName, email, isOwner } : undefined,
    role: roleOfToken(row.role),
  };
}

/** With `userId`, only that person's. */
export async function listTokens(projectId: string, userId?: string): Promise<TokenSummary[]> {
  const rows = await db().agentToken.findMany({
    where: { projectId, userId },
    include: { user: { select: USER_FIELDS } },
    orderBy: { createdAt: 'desc' },
  });
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    prefix: row.prefix,
    user: row.user ?? undefined,
    createdAt: row.createdAt.toISOString(),
    lastUsedAt: row.lastUsedAt?.toISOString(),
    revokedAt: row.revokedAt?.toISOString(),
  }));
}

/** With `userId`, only if the token is that person's. */
export async function revokeToken(
  where: { projectId: string; id: string; userId?: string },
  by: Author,
): Promise<void> {
  await transaction(async (tx) => {
    const token = await tx.agentToken.findFirst({ where });
    if (!token) throw new WaypostError('not_found', 'There is no such token.');
    const { count } = await tx.agentToken.updateMany({
      where: { id: token.id, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    const summary = `Revoked the token ${token.name} (${token.prefix}…)`;
    if (count > 0) await audit(tx, where.projectId, by, 'token.revoked', summary);
  });
}
