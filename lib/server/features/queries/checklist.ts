// How far a person has come in a project that is new to them. Each step is read off what happened.
import { db } from '../../store/db';
import type { Project } from '../accounts/projects';

export interface Progress {
  install: boolean;
  join: boolean;
  connect: boolean;
  run: boolean;
  invite: boolean;
}

/** Always while the project has no runs, and then to a newcomer until they hide it. */
export async function checklistState(
  projectId: string,
  userId: string,
): Promise<{ isEmpty: boolean; isWanted: boolean }> {
  const [run, wanted] = await Promise.all([
    db().run.findFirst({ where: { projectId }, select: { id: true } }),
    db().membership.count({ where: { projectId, userId, showsChecklist: true } }),
  ]);
  return { isEmpty: !run, isWanted: wanted > 0 };
}

export async function progressOf(
  { id: projectId, slug }: Pick<Project, 'id' | 'slug'>,
  userId: string,
  /** Where the person's browser is. A code from there is the first sign of their CLI. */
  address: string,
): Promise<Progress> {
  const [members, seat, invitations, tokens, codes] = await Promise.all([
    db().membership.count({ where: { projectId } }),
    db().membership.findFirst({ where: { projectId, userId } }),
    db().invitation.count({ where: { projectId, expiresAt: { gt: new Date() } } }),
    db().agentToken.findMany({ where: { projectId, userId, lastUsedAt: { not: null } } }),
    db().deviceCode.count({
      where: { project: slug, OR: [{ address, answer: null }, { userId }] },
    }),
  ]);
  // The account has no index, so only the runs since they became a member are read.
  const hasRun = async (...marks: string[]): Promise<boolean> => {
    const AND = [`"personId":${JSON.stringify(userId)}`, ...marks].map((contains) => ({
      data: { contains },
    }));
    const where = { projectId, at: { gte: seat?.createdAt }, imported: false, AND };
    return (await db().run.findFirst({ where, select: { id: true } })) !== null;
  };
  const live = tokens.filter(({ revokedAt }) => !revokedAt);
  const run = tokens.length > 0 && (await hasRun());
  return {
    install: tokens.length + codes > 0,
    join: live.length > 0,
    connect: live.some(({ agents }) => agents !== '[]') || (run && (await hasRun('"client":'))),
    run,
    invite: members + invitations > 1,
  };
}

export async function hideChecklist(projectId: string, userId: string): Promise<void> {
  await db().membership.updateMany({
    where: { projectId, userId },
    data: { showsChecklist: false },
  });
}
