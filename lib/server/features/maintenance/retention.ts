// Deletes finished work that a project no longer keeps. Age counts from the last event's arrival,
// by the server's clock, so neither a wrong clock nor an import of old history makes anything old.
import { openIdsOf } from '@/lib/domain/asks';
import type { Run } from '@/lib/domain/model';
import { FINISHED_STATUSES } from '@/lib/domain/run-state';
import { CLOSED_TASK_STATUSES } from '@/lib/domain/tasks';
import { database, db, inProject, type Tx } from '../../store/db';
import { getRecord, recordsOf } from '../../store/records/read';
import { deleteAsSystem } from '../intake/decisions';
import { readPolicy } from './policy';

const DAY_MS = 24 * 60 * 60_000;

/**
 * A failed run can be resumed, so it is unfinished until someone aborts it. A conversation that was
 * killed never ends, but an empty one has no work to finish.
 */
function isOver(run: Run): boolean {
  return (FINISHED_STATUSES.includes(run.status) || !!run.empty) && openIdsOf(run).length === 0;
}

type Expiring = 'handoff' | 'run' | 'task';
export type Expired = Record<Expiring, string[]>;

interface Scope {
  projectId: string;
  /** Handoffs and runs that a dry run would have deleted by now. */
  gone: Expired;
}

interface Rule {
  /** Ids that may be old enough. `isSpent` has the last word. */
  candidates(projectId: string, cutoff: Date): Promise<{ id: string }[]>;
  isSpent(tx: Tx, scope: Scope, id: string): Promise<boolean>;
}

const select = { id: true };
const allGone = (rows: { id: string }[], gone: string[]): boolean =>
  rows.every(({ id }) => gone.includes(id));

async function taskIsOpen(tx: Tx, projectId: string, id?: string | null): Promise<boolean> {
  if (!id) return false;
  return (
    (await tx.task.count({ where: { projectId, id, status: { notIn: CLOSED_TASK_STATUSES } } })) > 0
  );
}

/** A handoff needs the run that wrote it, and the run whose checkpoint holds its files. */
async function handoffsNeeding(
  tx: Tx,
  projectId: string,
  runId: string,
): Promise<{ id: string }[]> {
  const open = await tx.handoff.findMany({
    where: { projectId, OR: [{ waiting: true }, { needsAnswer: true }] },
    select: { data: true },
  });
  const checkpoints = await tx.checkpoint.findMany({ where: { projectId, stream: runId }, select });
  const own = new Set<string | undefined>(checkpoints.map(({ id }) => id));
  return [
    ...(await tx.handoff.findMany({ where: { projectId, runId }, select })),
    ...recordsOf('handoff', open).filter(({ checkpointId }) => own.has(checkpointId)),
  ];
}

/** In the order in which they are applied: each kind may be all that holds the next. */
const RULES: Record<Expiring, Rule> = {
  handoff: {
    candidates: (projectId, cutoff) =>
      db().handoff.findMany({ where: { projectId, at: { lt: cutoff } }, select }),
    async isSpent(tx, { projectId }, id) {
      const closed = { projectId, id, waiting: false, needsAnswer: false };
      const handoff = await tx.handoff.findFirst({ where: closed });
      if (!handoff || (await taskIsOpen(tx, projectId, handoff.taskId))) return false;
      const run = handoff.runId ? await getRecord(projectId, 'run', handoff.runId, tx) : undefined;
      if (run && !isOver(run)) return false;
      const undecided = { projectId, handoffId: id, status: 'proposed', imported: false };
      return (await tx.lesson.count({ where: undecided })) === 0;
    },
  },
  run: {
    candidates: (projectId, cutoff) =>
      db().run.findMany({
        where: {
          projectId,
          OR: [{ status: { in: FINISHED_STATUSES } }, { data: { contains: '"empty":true' } }],
          at: { lt: cutoff },
        },
        select,
      }),
    async isSpent(tx, { projectId, gone }, id) {
      const run = await getRecord(projectId, 'run', id, tx);
      if (!run || !isOver(run)) return false;
      if (await taskIsOpen(tx, projectId, run.taskId)) return false;
      return allGone(await handoffsNeeding(tx, projectId, id), gone.handoff);
    },
  },
  task: {
    candidates: (projectId, cutoff) =>
      db().task.findMany({
        where: { projectId, status: { in: CLOSED_TASK_STATUSES }, at: { lt: cutoff } },
        select,
      }),
    async isSpent(tx, { projectId, gone }, id) {
      if (await taskIsOpen(tx, projectId, id)) return false;
      const where = { projectId, taskId: id };
      return (
        allGone(await tx.run.findMany({ where, select }), gone.run) &&
        allGone(await tx.handoff.findMany({ where, select }), gone.handoff)
      );
    },
  },
};

async function isQuietSince(
  tx: Tx,
  projectId: string,
  stream: string,
  cutoff: Date,
): Promise<boolean> {
  const { query, dialect } = database();
  const [last] = await query<{ at: number }>(
    `SELECT ${dialect.epochMs('"receivedAt"')} AS "at" FROM "Event"
     WHERE ${inProject()} AND "stream" = ? AND "type" <> 'checkpoint.thinned'
     ORDER BY "seq" DESC LIMIT 1`,
    [projectId, stream],
    tx,
  );
  return last !== undefined && last.at < cutoff.getTime();
}

/** Returns what it deleted. It is safe beside writers, and beside itself on another replica. */
export async function applyRetention(
  projectId: string,
  { dryRun, signal }: { dryRun?: boolean; signal?: AbortSignal } = {},
): Promise<Expired> {
  const gone: Expired = { handoff: [], run: [], task: [] };
  const { retentionDays } = await readPolicy(projectId);
  if (retentionDays === null) return gone;
  const cutoff = new Date(Date.now() - retentionDays * DAY_MS);

  for (const [subject, rule] of Object.entries(RULES) as [Expiring, Rule][]) {
    for (const { id } of await rule.candidates(projectId, cutoff)) {
      signal?.throwIfAborted();
      const hasExpired = async (tx: Tx): Promise<boolean> =>
        (await isQuietSince(tx, projectId, id, cutoff)) &&
        rule.isSpent(tx, { projectId, gone }, id);
      // Asked twice: first without the project's lock, since most of what stays is seen here daily.
      if (!(await hasExpired(db()))) continue;
      if (dryRun || (await deleteAsSystem(projectId, subject, id, hasExpired)))
        gone[subject].push(id);
    }
  }
  return gone;
}
