import { z } from 'zod';
import { spanOf, zoneBehind } from '@/lib/domain/days';
import { formerName } from '@/lib/domain/identity';
import type { Subject } from '@/lib/domain/model';
import { db, type Prisma } from '../../store/db';
import { AUDIT_CATEGORIES, type AuditCategory } from './actions';

export interface AuditEntry {
  id: number;
  at: string;
  category: AuditCategory;
  action: string;
  /** For a token, the name that the sender gave. */
  actorName: string;
  /** The account that signed in or owns the token. Unlike `actorName`, the server vouches for it. */
  email?: string;
  via: 'web' | 'token' | 'operator';
  tokenName?: string;
  summary: string;
  subject?: Subject;
  stream?: string;
}

/** A form sends an empty field as an empty string. */
const optional = <S extends z.ZodType>(schema: S): z.ZodType<z.output<S> | undefined> =>
  z.preprocess((value) => value || undefined, schema.optional());

export const auditFilterSchema = z.object({
  category: optional(z.enum(Object.keys(AUDIT_CATEGORIES) as AuditCategory[])),
  /** An account's id. */
  person: optional(z.string().max(64)),
  /** These four are `Days`. */
  when: optional(z.string().max(64)),
  tz: optional(z.string().max(64)),
  from: optional(z.iso.date()),
  to: optional(z.iso.date()),
  /** In older addresses, for `tz`: minutes behind UTC. */
  zone: optional(z.coerce.number().int().min(-900).max(900)),
  before: optional(
    z.coerce
      .number()
      .int()
      .positive()
      .max(2 ** 31 - 1),
  ),
});
export type AuditFilter = Partial<z.output<typeof auditFilterSchema>>;

function whereOf(projectId: string, filter: AuditFilter): Prisma.AuditEntryWhereInput {
  const { from, to } = spanOf({ ...filter, tz: filter.tz ?? zoneBehind(filter.zone ?? 0) });
  return {
    projectId,
    category: filter.category,
    userId: filter.person,
    id: { lt: filter.before },
    at: { gte: from, lt: to },
  };
}

const idsIn = (ids: (string | null)[]): { id: { in: string[] } } => ({
  id: { in: [...new Set(ids.filter((id) => id !== null))] },
});

/** Newest first. `next` is the following page's `before`. */
export async function listAudit(
  projectId: string,
  filter: AuditFilter,
  limit = 50,
): Promise<{ entries: AuditEntry[]; next?: number }> {
  const rows = await db().auditEntry.findMany({
    where: whereOf(projectId, filter),
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const users = await db().user.findMany({ where: idsIn(rows.map((row) => row.userId)) });
  const tokens = await db().agentToken.findMany({ where: idsIn(rows.map((row) => row.tokenId)) });
  const entries = rows.slice(0, limit).map((row) => ({
    id: row.id,
    at: row.at.toISOString(),
    category: row.category as AuditCategory,
    action: row.action,
    actorName: row.actorName,
    email: users.find(({ id }) => id === row.userId)?.email,
    via: row.via as AuditEntry['via'],
    tokenName: tokens.find(({ id }) => id === row.tokenId)?.name,
    summary: row.summary,
    subject: (row.subject ?? undefined) as Subject | undefined,
    stream: row.stream ?? undefined,
  }));
  return { entries, next: rows.length > limit ? entries.at(-1)?.id : undefined };
}

/** Everyone who appears in the log, also those who have left the project. */
export async function auditPeople(projectId: string): Promise<{ id: string; name: string }[]> {
  const rows = await db().auditEntry.groupBy({ by: ['userId'], where: { projectId } });
  const where = idsIn(rows.map((row) => row.userId));
  const users = await db().user.findMany({
    where,
    select: { id: true, name: true },
    orderBy: { name: 'asc' },
  });
  const deleted = where.id.in.filter((id) => !users.some((user) => user.id === id));
  return [...users, ...deleted.map((id) => ({ id, name: formerName(id) }))];
}
