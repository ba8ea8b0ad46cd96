// One run and everything in it. The cost follows the run's size, never the project's.
import { shortcutsIn, type Shortcut } from '@/lib/domain/approval-rules';
import { collisionsByPath, isLive, LIVE_FOR_MS, type Collision } from '@/lib/domain/collisions';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import type * as records from '@/lib/domain/model/records';
import { passedWithoutApproval } from '@/lib/domain/pauses';
import type { SeenRun } from '@/lib/domain/presence';
import { db } from '../../store/db';
import {
  beginningWith,
  getRecord,
  getRecords,
  recordOf,
  recordsOf,
  streamRecords,
} from '../../store/records/read';
import { ownPaths } from './changed-paths';

export interface RunDetail {
  run: SeenRun;
  task?: records.Task;
  stages: records.Stage[];
  attempts: records.Attempt[];
  checkpoints: records.Checkpoint[];
  approvals: records.Approval[];
  gates: records.Gate[];
  /** Every version of every path. */
  artifacts: records.Artifact[];
  comments: records.Comment[];
}

const REFERENCE = /^[\w-]{8,64}$/;
const RIVALS_COMPARED = 20;
const TASKS_OFFERED = 50;

export function seenRun(row: {
  data: string;
  lastSeenAt: Date | null;
  workerSeenAt?: Date | null;
}): SeenRun {
  const seen = {
    lastSeenAt: row.lastSeenAt?.toISOString(),
    workerSeenAt: row.workerSeenAt?.toISOString(),
  };
  return { ...recordOf('run', row), ...seen };
}

/** The runs that a full id, or its first eight or more characters, could mean. */
export async function findRuns(projectId: string, reference: string): Promise<SeenRun[]> {
  if (!REFERENCE.test(reference)) return [];
  const exact = await db().run.findUnique({
    where: { projectId_id: { projectId, id: reference } },
  });
  if (exact) return [seenRun(exact)];
  const where = { projectId, id: beginningWith(reference) };
  return (await db().run.findMany({ where, take: 10 })).map(seenRun);
}

export async function findDeletedRun(
  projectId: string,
  reference: string,
): Promise<records.Tombstone | undefined> {
  if (!REFERENCE.test(reference)) return undefined;
  const row = await db().tombstone.findFirst({
    where: { projectId, id: beginningWith(reference) },
  });
  const tombstone = row ? recordOf('tombstone', row) : undefined;
  return tombstone?.subject === 'run' ? tombstone : undefined;
}

/** The parts of a run that do not grow with each turn of a conversation. */
export async function loadRemarks(
  projectId: string,
  run: SeenRun,
): Promise<Omit<RunDetail, 'run' | 'stages' | 'attempts' | 'checkpoints'>> {
  const [task, approvals, gates, artifacts, comments] = await Promise.all([
    run.taskId ? getRecord(projectId, 'task', run.taskId) : undefined,
    streamRecords(projectId, 'approval', run.id),
    streamRecords(projectId, 'gate', run.id),
    streamRecords(projectId, 'artifact', run.id),
    streamRecords(projectId, 'comment', run.id),
  ]);
  return { task, approvals, gates, artifacts, comments };
}

export async function loadRun(projectId: string, run: SeenRun): Promise<RunDetail> {
  const [remarks, stages, attempts, checkpoints] = await Promise.all([
    loadRemarks(projectId, run),
    streamRecords(projectId, 'stage', run.id),
    streamRecords(projectId, 'attempt', run.id),
    streamRecords(projectId, 'checkpoint', run.id),
  ]);
  return { run, ...remarks, stages, attempts, checkpoints };
}

/** The stages that the run went past, though this server knows of no approval for them. */
export function unapprovedStages({ run, stages, approvals }: RunDetail): string[] {
  const ledger = new MemoryLedger();
  for (const stage of stages) ledger.put('stage', stage);
  for (const approval of approvals) ledger.put('approval', approval);
  return passedWithoutApproval(ledger, run);
}

/** By run, the ways in which it went ahead unreviewed. */
export async function loadShortcuts(
  projectId: string,
  runs: readonly { id: string }[],
): Promise<Map<string, Shortcut[]>> {
  if (runs.length === 0) return new Map();
  const where = { projectId, stream: { in: runs.map(({ id }) => id) } };
  const rows = await db().approval.findMany({ where, select: { data: true } });
  const approvals = recordsOf('approval', rows);
  return new Map(
    runs.map(({ id }) => [id, shortcutsIn(approvals.filter(({ stream }) => stream === id))]),
  );
}

/** Other live runs that changed the same files, among the newest that are open. */
export async function loadCollisions(
  projectId: string,
  { run }: Pick<RunDetail, 'run'>,
): Promise<Collision<records.Run>[]> {
  if (!isLive(run) || !run.lastSnapshot) return [];
  const newest = (status: string): Promise<{ data: string }[]> =>
    db().run.findMany({
      where: {
        projectId,
        status,
        // Conversations that were killed, or only talk, stay open and would crowd out the others.
        updatedAt: status === 'running' ? { gt: new Date(Date.now() - LIVE_FOR_MS) } : undefined,
        NOT: { data: { contains: '"empty":true' } },
      },
      orderBy: [{ at: 'desc' }, { seq: 'desc' }],
      select: { data: true },
      take: RIVALS_COMPARED,
    });
  const open = recordsOf('run', (await Promise.all([newest('running'), newest('paused')])).flat());
  const rivals = open.filter((other) => other.id !== run.id && isLive(other));
  if (rivals.length === 0) return [];
  const paths = new Map<string, Set<string>>();
  await Promise.all(
    [run, ...rivals].map(async ({ id }) => {
      paths.set(id, new Set((await ownPaths(projectId, id)).map(({ path }) => path)));
    }),
  );
  return collisionsByPath(run, rivals, (id) => paths.get(id) ?? new Set());
}

/** The newest tasks, and the one that the history is filtered by. */
export async function tasksToFilterBy(
  projectId: string,
  chosenId?: string,
): Promise<records.Task[]> {
  const rows = await db().task.findMany({
    where: { projectId },
    orderBy: { seq: 'desc' },
    take: TASKS_OFFERED,
  });
  const tasks = recordsOf('task', rows);
  if (!chosenId || tasks.some(({ id }) => id === chosenId)) return tasks;
  return [...tasks, ...(await getRecords(projectId, 'task', [chosenId]))];
}
