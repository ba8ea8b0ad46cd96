// The files that runs changed themselves, at a cost that does not grow with their checkpoints.
import type { ChangedPath, Checkpoint } from '@/lib/domain/model';
import { indexedPath } from '../../events/columns';
import { database, db, inProject } from '../../store/db';
import { recordOf } from '../../store/records/read';

export type OwnPath = Pick<ChangedPath, 'path' | 'status'> & {
  /** Of the latest checkpoint that changed it. */
  seq: number;
};

export async function firstSnapshot(
  projectId: string,
  stream: string,
): Promise<Checkpoint | undefined> {
  const where = { projectId, stream, hasSnapshot: true };
  const row = await db().checkpoint.findFirst({ where, orderBy: { seq: 'asc' } });
  return row ? recordOf('checkpoint', row) : undefined;
}

/** What `pathsChangedIn` finds in a run's checkpoints. */
export async function ownPaths(projectId: string, stream: string): Promise<OwnPath[]> {
  const [baseline, rows] = await Promise.all([
    firstSnapshot(projectId, stream),
    db().changedPath.findMany({
      where: { projectId, stream },
      select: { path: true, status: true, seq: true },
    }),
  ]);
  return rows.filter(({ seq }) => seq !== baseline?.seq) as OwnPath[];
}

export const storedPath = (typed: string): string => indexedPath(typed.replace(/^\.\//, ''));

/** The runs that changed anything in a folder, the latest to do so first. */
export function runsUnder(
  projectId: string,
  typed: string,
  limit: number,
): Promise<{ stream: string }[]> {
  const folder = `${storedPath(typed).replace(/\/$/, '')}/`;
  return database().query(
    `SELECT "stream" FROM "ChangedPath"
     WHERE ${inProject()} AND substr("path", 1, ${[...folder].length}) = ?
     GROUP BY "stream" ORDER BY max("seq") DESC LIMIT ${limit}`,
    [projectId, folder],
  );
}

export type FileChange = Pick<ChangedPath, 'path' | 'status'> & { checkpointId: string };

/** By run, the last change that each of these made to the file. */
export async function lastChangesTo(
  projectId: string,
  path: string,
  runs: readonly { id: string }[],
): Promise<Map<string, FileChange>> {
  const rows = await db().changedPath.findMany({
    where: { projectId, path: storedPath(path), stream: { in: runs.map(({ id }) => id) } },
    select: { stream: true, path: true, status: true, checkpointId: true },
  });
  return new Map(rows.map(({ stream, ...change }) => [stream, change as FileChange]));
}

/** Where in the run's order its agent last went into another work tree, or 0. */
export async function lastMove(projectId: string, stream: string): Promise<number> {
  const where = { projectId, stream, kind: 'start', data: { contains: '"entered":true' } };
  const row = await db().checkpoint.findFirst({
    where,
    orderBy: { seq: 'desc' },
    select: { seq: true },
  });
  return row?.seq ?? 0;
}
