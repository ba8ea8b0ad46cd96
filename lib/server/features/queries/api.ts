// What the public API's read routes answer.
import type { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import type { Artifact, Task } from '@/lib/domain/model';
import { withCost } from '@/lib/domain/prices';
import { lastContact } from '@/lib/domain/tasks';
import type * as api from '@/lib/protocol/api';
import type { ProjectInfo } from '@/lib/protocol/sync';
import { feedPosition } from '../../events/feed';
import { db } from '../../store/db';
import { positionBefore } from '../../store/records/cursor';
import { recordOf, recordsOf, requireRecord, streamRecords } from '../../store/records/read';
import type { Access } from '../accounts/access';
import type { Project } from '../accounts/projects';
import { listedRun, listRuns } from './history';
import { readLog } from './logs';

type Api = typeof api;
type Of<Name extends keyof Api> = z.output<Api[Name]>;

export async function projectInfo({ project, token, user }: Access): Promise<ProjectInfo> {
  return {
    project: { id: project.id, slug: project.slug, name: project.name },
    token: token && { name: token.name, person: user?.name },
    sharing: {
      files: project.shareFiles,
      prompts: project.sharePrompts,
      commands: project.shareCommands,
    },
    prices: project.prices,
    guards: project.guards,
    seq: (await feedPosition(project.id)).cursor,
  };
}

export async function runPage(
  { id, prices }: Project,
  query: Of<'runsQuerySchema'>,
): Promise<Of<'runsResponseSchema'>> {
  const { runs, next } = await listRuns(id, query);
  return { runs: runs.map((run) => withCost(run, prices)), next };
}

export async function wholeRun(
  { id: projectId, prices }: Project,
  reference?: string,
): Promise<Of<'runResponseSchema'>> {
  const run = await requireRecord(projectId, 'run', reference);
  const { id } = run;
  const [row, stages, attempts, gates, artifacts, checkpoints, approvals, comments] =
    await Promise.all([
      db().run.findFirst({ where: { projectId, id } }),
      streamRecords(projectId, 'stage', id),
      streamRecords(projectId, 'attempt', id),
      streamRecords(projectId, 'gate', id),
      streamRecords(projectId, 'artifact', id),
      streamRecords(projectId, 'checkpoint', id),
      streamRecords(projectId, 'approval', id),
      streamRecords(projectId, 'comment', id),
    ]);
  if (!row) throw new WaypostError('gone', 'This run was deleted.');
  const parts = { stages, gates, artifacts, checkpoints, approvals, comments };
  return {
    run: withCost(listedRun(row), prices),
    attempts: attempts.map((attempt) => withCost(attempt, prices)),
    ...parts,
  };
}

async function partOfRun<K extends 'attempt' | 'artifact'>(
  projectId: string,
  runReference: string | undefined,
  kind: K,
  reference: string | undefined,
): ReturnType<typeof requireRecord<K>> {
  const run = await requireRecord(projectId, 'run', runReference);
  const part = await requireRecord(projectId, kind, reference);
  if (part.stream !== run.id) throw new WaypostError('not_found', `This run has no such ${kind}.`);
  return part;
}

export async function attemptLog(
  projectId: string,
  runReference: string | undefined,
  attemptReference: string | undefined,
  offset: number,
): Promise<Of<'logResponseSchema'>> {
  const attempt = await partOfRun(projectId, runReference, 'attempt', attemptReference);
  const chunk = await db().logChunk.findFirst({
    where: { projectId, attemptId: attempt.id, offset: { lte: offset } },
    orderBy: { offset: 'desc' },
    select: { offset: true },
  });
  const start = chunk?.offset ?? 0;
  const { text, more } = await readLog(projectId, attempt.id, start);
  return {
    text: text.slice(offset - start),
    nextOffset: Math.max(offset, start + text.length),
    more,
    running: attempt.status === 'running',
  };
}

export async function sharedArtifact(
  projectId: string,
  runReference: string | undefined,
  reference: string | undefined,
): Promise<Artifact> {
  const artifact = await partOfRun(projectId, runReference, 'artifact', reference);
  if (!artifact.withheld) return artifact;
  throw new WaypostError('not_found', `This artifact was withheld: ${artifact.withheld}.`);
}

interface PageArguments<Filter> {
  where: Filter & { projectId: string; seq: { lt: number } };
  orderBy: { seq: 'desc' };
  take: number;
}

/** One page of a table, newest first. */
async function page<Filter extends object, Row extends { seq: number }>(
  projectId: string,
  { limit, cursor, ...filter }: Filter & { limit: number; cursor?: string },
  find: (query: PageArguments<Omit<Filter, 'limit' | 'cursor'>>) => Promise<Row[]>,
): Promise<{ rows: Row[]; next?: string }> {
  const where = { ...filter, projectId, seq: { lt: positionBefore(cursor) } };
  const rows = await find({ where, orderBy: { seq: 'desc' }, take: limit + 1 });
  const next = rows.length > limit ? String(rows[limit - 1]?.seq) : undefined;
  return { rows: rows.slice(0, limit), next };
}

function listedTask(row: {
  data: string;
  lastSeenAt: Date | null;
}): Task & { lastSeenAt?: string } {
  const task = recordOf('task', row);
  return { ...task, lastSeenAt: lastContact(task, [row.lastSeenAt?.toISOString()]) };
}

export async function taskPage(
  projectId: string,
  query: Of<'tasksQuerySchema'>,
): Promise<Of<'tasksResponseSchema'>> {
  const { rows, next } = await page(projectId, query, (args) => db().task.findMany(args));
  return { tasks: rows.map(listedTask), next };
}

export async function wholeTask(
  projectId: string,
  reference?: string,
): Promise<Of<'taskResponseSchema'>> {
  const { id } = await requireRecord(projectId, 'task', reference);
  const row = await db().task.findFirst({ where: { projectId, id } });
  if (!row) throw new WaypostError('gone', 'This task was deleted.');
  return { task: listedTask(row), comments: await streamRecords(projectId, 'comment', id) };
}

export async function handoffPage(
  projectId: string,
  query: Of<'handoffsQuerySchema'>,
): Promise<Of<'handoffsResponseSchema'>> {
  const { rows, next } = await page(projectId, query, (args) => db().handoff.findMany(args));
  return { handoffs: recordsOf('handoff', rows), next };
}

export async function wholeHandoff(
  projectId: string,
  reference?: string,
): Promise<Of<'handoffResponseSchema'>> {
  const handoff = await requireRecord(projectId, 'handoff', reference);
  return { handoff, comments: await streamRecords(projectId, 'comment', handoff.id) };
}

export async function lessonPage(
  projectId: string,
  query: Of<'lessonsQuerySchema'>,
): Promise<Of<'lessonsResponseSchema'>> {
  const { rows, next } = await page(projectId, query, (args) => db().lesson.findMany(args));
  return { lessons: recordsOf('lesson', rows), next };
}

export async function approvalPage(
  projectId: string,
  query: Of<'approvalsQuerySchema'>,
): Promise<Of<'approvalsResponseSchema'>> {
  const { rows, next } = await page(projectId, query, (args) => db().approval.findMany(args));
  return { approvals: recordsOf('approval', rows), next };
}
