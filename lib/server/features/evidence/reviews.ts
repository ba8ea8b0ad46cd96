// Which of a run's approvals meet the merge rule, and which diffs their reviewers had before them.
import { isReview, qualifyingVotes, shortcutOf, type RoleOf } from '@/lib/domain/approval-rules';
import { aboutFiles } from '@/lib/domain/asks';
import { subjectOf, type Span } from '@/lib/domain/concerns/concerns';
import { carrierOf } from '@/lib/domain/concerns/footing';
import type { RunHistory } from '@/lib/domain/concerns/refused';
import type { Approval, ApprovalRule, Checkpoint } from '@/lib/domain/model';
import { lastApproved } from '@/lib/domain/review';
import { plural } from '@/lib/domain/text';
import { db } from '../../store/db';

export interface Judging {
  rule: ApprovalRule;
  roleOf: RoleOf;
}

export interface CountingReview {
  approval: Approval;
  approvedBy: string[];
  /** When the first of them answered. */
  readAt: Date;
  spans: Span[];
}

/** When each checkpoint's list of files reached the server. */
async function sharedTimes(projectId: string, stream: string): Promise<Map<string, number>> {
  const where = { projectId, stream, type: 'checkpoint.shared', superseded: false };
  // Newest first, so that the first of each stands, as it does in the record.
  const rows = await db().event.findMany({ where, orderBy: { seq: 'desc' } });
  return new Map(
    rows.map(({ data, receivedAt }) => [
      (JSON.parse(data) as { data: { checkpointId: string } }).data.checkpointId,
      receivedAt.getTime(),
    ]),
  );
}

/** Only the server's own clock, accounts and lists decide. */
export async function countingReviews(
  projectId: string,
  history: RunHistory,
  { rule, roleOf }: Judging,
): Promise<CountingReview[]> {
  const { run, approvals } = history;
  const reviews = approvals.filter(isReview);
  if (reviews.length === 0) return [];
  const shared = await sharedTimes(projectId, run.id);
  const sharedAt = ({ id }: Checkpoint): number =>
    shared.get(id) ?? shared.get(carrierOf(id) ?? '') ?? Infinity;

  return reviews.flatMap((approval) => {
    const { own, inherited } = subjectOf(history, approval);
    const spans = [own ?? [], inherited ?? []].flat();
    if (!approval.decision) return [];
    const earlier = lastApproved(history, approval);
    // Until then its page showed no diff, or another one.
    const showable = Math.max(
      earlier?.decision ? Date.parse(earlier.decision.at) : 0,
      ...spans.flatMap(({ from, to }) => (from ? [from, to] : [to])).map(sharedAt),
    );
    const votes = [...approval.votes, approval.decision].filter(
      ({ at }) => Date.parse(at) >= showable,
    );
    const counted = qualifyingVotes({ ...approval, votes }, run, rule, roleOf);
    if (counted.length < rule.required) return [];
    const readAt = new Date(Math.min(...counted.map(({ at }) => Date.parse(at))));
    return { approval, approvedBy: counted.map(({ by }) => by.name), readAt, spans };
  });
}

/** Why the run's latest approval does not count at the merge, if it does not. */
export function shortfallOf(
  { run, approvals }: RunHistory,
  counting: readonly CountingReview[],
  { rule, roleOf }: Judging,
): string | undefined {
  const last = aboutFiles(approvals).findLast(({ kind }) => kind !== 'interactive');
  if (!last) return 'nobody was asked';
  if (counting.some(({ approval }) => approval === last)) return undefined;
  if (last.status === 'open') return 'it waits for approval';
  if (last.status !== 'approved' || !last.decision) return 'it was not approved';
  if (shortcutOf(last) === 'bypass') return 'its approval was bypassed';
  if (!isReview(last)) return 'it was not approved on this server';
  const votes = [...last.votes, last.decision];
  const { length } = qualifyingVotes({ ...last, votes }, run, rule, roleOf);
  return length < rule.required
    ? `it has ${length} of the ${plural(rule.required, 'approval')} that the merge rule needs`
    : 'it was approved before its diff had arrived';
}
