// Answers `waypost verify`. A run's own list of its paths only says where to look: a false one can
// hide an approval, or a run, but can make nothing count as approved.
import { mergeRule, type RoleOf } from '@/lib/domain/approval-rules';
import { footingOf } from '@/lib/domain/concerns/footing';
import type { RunHistory } from '@/lib/domain/concerns/refused';
import { personOf } from '@/lib/domain/identity';
import type { ApprovalRule, Price, Step } from '@/lib/domain/model';
import { costOf } from '@/lib/domain/prices';
import { currentGates } from '@/lib/domain/review';
import { oneLine } from '@/lib/domain/text';
import type { Evidence, EvidenceRequest, EvidenceRun } from '@/lib/protocol/evidence';
import { indexedPath } from '../../events/columns';
import { database, inProject } from '../../store/db';
import { getRecords, streamRecords } from '../../store/records/read';
import { describeRule } from '../accounts/approval-rules';
import { listMembers } from '../accounts/members';
import { editSteps, withEdits } from './edits';
import { countingReviews, shortfallOf, type CountingReview, type Judging } from './reviews';
import { plainSteps, reviewedSteps } from './steps';

export interface Project {
  id: string;
  rules: readonly ApprovalRule[];
  prices: readonly Price[];
}

/** The newest runs that changed each path, and the paths that have older ones. */
export async function runsOf(
  projectId: string,
  { paths, of, runs }: EvidenceRequest,
): Promise<{ ids: string[]; more: string[] }> {
  const onlyApproved = `AND EXISTS (SELECT 1 FROM "Approval" a
    WHERE a."projectId" = c."projectId" AND a."stream" = c."stream" AND a."status" || '' = 'approved')`;
  const newestIn = (table: string): string => `SELECT * FROM (
    SELECT c."stream", c."seq" FROM "${table}" c
    WHERE ${inProject('c')} AND c."path" = ? ${of === 'approved' ? onlyApproved : ''}
    ORDER BY c."seq" DESC LIMIT ${runs + 1}) AS "newest"`;
  const sql = `${newestIn('ChangedPath')} UNION ALL ${newestIn('InheritedPath')} ORDER BY "seq" DESC`;
  const newest = new Map<string, number>();
  const more: string[] = [];
  for (const path of paths) {
    const values = [projectId, indexedPath(path)];
    const rows = await database().query<{ stream: string; seq: number }>(sql, [
      ...values,
      ...values,
    ]);
    if (rows.length > runs) more.push(path);
    for (const { stream, seq } of rows.slice(0, runs))
      newest.set(stream, Math.max(Number(seq), newest.get(stream) ?? 0));
  }
  return { ids: [...newest].sort(([, a], [, b]) => b - a).map(([id]) => id), more };
}

export async function approvedSteps(
  projectId: string,
  reviews: readonly CountingReview[],
  paths: ReadonlySet<string>,
): Promise<Step[]> {
  const steps: Step[][] = [];
  const earlierEdits: Step[] = [];
  for (const { approval, readAt, spans } of reviews) {
    const { id: approvalId, stream: runId, hashed = [] } = approval;
    const edits = (await editSteps(projectId, approval)).filter(({ path }) => paths.has(path));
    const shown: Step[] = [];
    for (const span of spans)
      shown.push(...(await reviewedSteps(projectId, span, paths, { approvalId, readAt })));
    const byHash: Step[] = hashed
      .filter(({ path }) => paths.has(path))
      .map(({ path, before, after }) => ({
        runId,
        approvalId,
        shown: 'hash',
        path,
        before,
        after,
      }));
    steps.unshift(await withEdits(projectId, [...shown, ...byHash], edits, earlierEdits));
    earlierEdits.unshift(...edits);
  }
  return steps.flat();
}

/** A session's first snapshot may already hold its work. */
function wholeChange(
  projectId: string,
  { checkpoints }: RunHistory,
  paths: ReadonlySet<string>,
): Promise<Step[]> | Step[] {
  const listed = checkpoints.filter(({ listing }) => listing);
  const [first, to] = [listed[0], listed.findLast(({ kind }) => kind !== 'start')];
  const from = first?.kind === 'start' ? first : (footingOf(checkpoints)?.base ?? first);
  return to ? plainSteps(projectId, { from, to }, paths) : [];
}

export async function judgingIn(
  project: Project,
): Promise<Judging & { members: Awaited<ReturnType<typeof listMembers>> }> {
  const members = await listMembers(project.id);
  const roleOf: RoleOf = (userId) => members.find(({ id }) => id === userId)?.role;
  return { rule: mergeRule(project.rules), roleOf, members };
}

export async function findEvidence(project: Project, request: EvidenceRequest): Promise<Evidence> {
  const { id: projectId } = project;
  const { members, ...judging } = await judgingIn(project);
  const { ids, more } = await runsOf(projectId, request);
  const found = new Map((await getRecords(projectId, 'run', ids)).map((run) => [run.id, run]));
  const paths = new Set(request.paths);
  const steps: Step[][] = [];
  const runs: EvidenceRun[] = [];
  for (const run of ids.flatMap((id) => found.get(id) ?? [])) {
    // A branch review makes no change of its own.
    if (run.review && request.of === 'all') continue;
    const [checkpoints, approvals, gates] = await Promise.all([
      streamRecords(projectId, 'checkpoint', run.id),
      streamRecords(projectId, 'approval', run.id),
      streamRecords(projectId, 'gate', run.id),
    ]);
    const history = { run, checkpoints, approvals };
    const reviews = await countingReviews(projectId, history, judging);
    steps.push(
      await (request.of === 'approved'
        ? approvedSteps(projectId, reviews, paths)
        : wholeChange(projectId, history, paths)),
    );
    runs.push({
      id: run.id,
      title: oneLine(run.title, 200),
      agent: run.agent,
      person: personOf(run),
      cost: costOf(run, project.prices),
      gates: currentGates(gates).map(({ name, result }) => ({ name, result })),
      approvals: reviews.map(({ approval: { id }, approvedBy }) => ({ id, approvedBy })),
      shortfall: shortfallOf(history, reviews, judging),
    });
  }
  return { rule: describeRule(judging.rule, members).join(', '), steps: steps.flat(), runs, more };
}
