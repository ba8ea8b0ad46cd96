import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import type { ApprovalRule, Guard, Price, Role } from '@/lib/domain/model';
import { db, isUniqueViolation, lockProject, transaction } from '../../store/db';
import { audit, type Author } from '../audit/record';
import { SLUG } from './schemas';
import type { User } from './users';

export interface Project {
  id: string;
  slug: string;
  name: string;
  shareFiles: boolean;
  sharePrompts: boolean;
  shareCommands: boolean;
  rules: ApprovalRule[];
  /** Its own, for `costOf`. */
  prices: Price[];
  guards: Guard[];
}

/** What a project takes. Of conversations nothing, unless it is chosen. */
export type Sharing = Pick<Project, 'shareFiles' | 'sharePrompts' | 'shareCommands'>;

export type ProjectSettings = Pick<Project, 'name'> & Sharing;

const SHARED = {
  shareFiles: 'files',
  sharePrompts: 'prompts and answers',
  shareCommands: 'command lines and tool output',
} as const;

/** For the audit log. */
function sharingChanges(before: Project, after: Project): string[] {
  return (Object.keys(SHARED) as (keyof typeof SHARED)[])
    .filter((choice) => after[choice] !== before[choice])
    .map((choice) => `Turned ${after[choice] ? 'on' : 'off'} sharing of ${SHARED[choice]}`);
}

export function toProject(
  row: Omit<Project, 'rules' | 'prices' | 'guards'> &
    Record<'approvalRules' | 'prices' | 'guards', string>,
): Project {
  const { id, slug, name, shareFiles, sharePrompts, shareCommands, approvalRules } = row;
  return {
    id,
    slug,
    name,
    shareFiles,
    sharePrompts,
    shareCommands,
    rules: JSON.parse(approvalRules),
    prices: JSON.parse(row.prices),
    guards: JSON.parse(row.guards),
  };
}

export async function findProject(slug: string): Promise<Project | undefined> {
  const row = SLUG.test(slug) && (await db().project.findUnique({ where: { slug } }));
  return row ? toProject(row) : undefined;
}

export async function listProjects(): Promise<Project[]> {
  return (await db().project.findMany({ orderBy: { slug: 'asc' } })).map(toProject);
}

export async function projectsOf(userId: string): Promise<(Project & { role: Role })[]> {
  const memberships = await db().membership.findMany({
    where: { userId },
    include: { project: true },
  });
  return memberships
    .map(({ project, role }) => ({ ...toProject(project), role: role as Role }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export async function membershipIn(
  slug: string,
  userId: string,
): Promise<{ project: Project; role: Role } | undefined> {
  if (!SLUG.test(slug)) return undefined;
  const row = await db().membership.findFirst({
    where: { userId, project: { slug } },
    include: { project: true },
  });
  return row ? { project: toProject(row.project), role: row.role as Role } : undefined;
}

export async function mayCreateProjects(user: User): Promise<boolean> {
  const where = { userId: user.id, role: 'admin' };
  return user.isOwner || (await db().membership.count({ where })) > 0;
}

/** A person who creates a project becomes its admin. */
export async function createProject(
  { slug, name = slug, ...sharing }: { slug: string } & Partial<ProjectSettings>,
  by: Author,
): Promise<Project> {
  try {
    return await transaction(async (tx) => {
      // Workspaces go by slug, and must not take this history for the rest of a deleted one's.
      const generation =
        (await tx.deletion.count({ where: { slug } })) > 0 ? randomUUID() : undefined;
      const row = await tx.project.create({
        data: { id: randomUUID(), slug, name, generation, ...sharing },
      });
      const { userId } = by.origin ?? {};
      if (userId)
        await tx.membership.create({
          data: { projectId: row.id, userId, role: 'admin', showsChecklist: true },
        });
      await audit(tx, row.id, by, 'project.created', `Created the project ${name}`);
      const project = toProject(row);
      const unchosen = { ...project, shareFiles: true, sharePrompts: false, shareCommands: false };
      for (const summary of sharingChanges(unchosen, project))
        await audit(tx, row.id, by, 'project.changed', summary);
      return project;
    });
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new WaypostError('conflict', `The slug "${slug}" is taken.`, 'Choose another.');
  }
}

export async function updateProject(
  id: string,
  { seen, ...wanted }: Partial<ProjectSettings> & { seen?: Partial<ProjectSettings> },
  by: Author,
): Promise<Project> {
  return transaction(async (tx) => {
    await lockProject(tx, id);
    const before = await tx.project.findUniqueOrThrow({ where: { id } });
    const data = changesOf<ProjectSettings>(before, wanted, seen);
    const after = toProject(await tx.project.update({ where: { id }, data }));
    const summaries = [
      after.name !== before.name && `Renamed the project from ${before.name} to ${after.name}`,
      ...sharingChanges(toProject(before), after),
    ];
    for (const summary of summaries) {
      if (summary) await audit(tx, id, by, 'project.changed', summary);
    }
    return after;
  });
}
