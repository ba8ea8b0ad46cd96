// Which part of a run's work is put before a person.
import { hasRole, isReview, qualifyingVotes, type RoleOf, type Vote } from './approval-rules';
import { aboutFiles } from './asks';
import { lastOfEach } from './collections';
import type {
  Approval,
  ApprovalRule,
  Artifact,
  Attempt,
  Checkpoint,
  Gate,
  Round,
  Run,
} from './model';

/** Two checkpoints with snapshots. With no `from`, `to` is the run's first. */
export interface Range {
  from?: string;
  to: string;
}

export interface Scope extends Range {
  label: string;
  /** The review opens on this one instead of the first. */
  opens?: true;
}

export interface History {
  run?: Pick<Run, 'plan' | 'rounds'>;
  checkpoints: readonly Checkpoint[];
  approvals: readonly Approval[];
}

/** The approval's own snapshot. An older one would show files other than those that go ahead. */
function filesOf(checkpoints: readonly Checkpoint[], approval: Approval): string | undefined {
  return checkpoints.find(({ id, snapshot }) => id === approval.checkpointId && snapshot)?.id;
}

/** The earlier pauses that had files to show. */
function shownBefore({ checkpoints, approvals }: History, { seq }: Approval): Approval[] {
  return aboutFiles(approvals).filter(
    (earlier) => earlier.seq < seq && filesOf(checkpoints, earlier),
  );
}

/**
 * The rounds in which the work went back from this stage or a later one, since this stage was last
 * approved. What earlier pauses have passed since then is still this stage's reviewers' to judge.
 */
function roundsPast({ run, approvals }: History, { stage, seq }: Approval): Round[] {
  const indexOf = (name?: string): number =>
    run?.plan?.stages.findIndex((each) => each.name === name) ?? -1;
  const own = approvals.findLast(
    (each) => each.seq < seq && each.stage === stage && isReview(each),
  );
  return (run?.rounds ?? []).filter(
    (round) =>
      round.seq > (own?.seq ?? 0) && round.seq < seq && indexOf(round.from) >= indexOf(stage),
  );
}

/** A bypass, or a yes from a terminal, does not show that a person saw the work. */
export function lastApproved(history: History, approval: Approval): Approval | undefined {
  const [round] = roundsPast(history, approval);
  return shownBefore(history, approval).findLast(
    (earlier) => isReview(earlier) && (!round || earlier.seq < round.seq),
  );
}

/** What came with a person's token may have come from their agent. */
function wasAnsweredBy({ votes, decision }: Approval, readerId: string | undefined): boolean {
  return [...votes, decision].some((answer) => answer?.via === 'web' && answer.userId === readerId);
}

/**
 * The diffs to offer for an approval. The first covers everything that nobody has approved yet,
 * since stages without an approval of their own go ahead with this one.
 */
export function scopesOf(history: History, approval: Approval, readerId?: string): Scope[] {
  const { checkpoints } = history;
  const to = filesOf(checkpoints, approval);
  if (!to) return [];
  const first = checkpoints.find(({ snapshot }) => snapshot)?.id;
  const shown = shownBefore(history, approval);
  const approved = lastApproved(history, approval)?.checkpointId;
  const reviewed = shown.findLast((earlier) => wasAnsweredBy(earlier, readerId))?.checkpointId;

  const scopes: Scope[] = [
    approved
      ? { label: 'Since the last approval', from: approved, to }
      : { label: 'All changes', from: first === to ? undefined : first, to },
  ];
  const offer = (scope: Scope): void => {
    if (scope.from && !scopes.some(({ from }) => from === scope.from)) scopes.push(scope);
  };
  offer({ label: 'Since your last review', from: reviewed, to, opens: true });
  if (first !== to) offer({ label: 'Whole run', from: first, to });
  return scopes;
}

export interface Tally {
  counted: Vote[];
  lapsed: { vote: Vote; reason: string }[];
}

/** The votes that count now, and for each of the others what has changed. */
export function tallyOf(approval: Approval, run: Run, rule: ApprovalRule, roleOf: RoleOf): Tally {
  const counted = qualifyingVotes(approval, run, rule, roleOf);
  const reasonOf = ({ via, userId = '' }: Vote): string => {
    const role = roleOf(userId);
    if (via !== 'web') return 'it was not given on this server';
    if (!role) return 'they are no longer in this project';
    if (!hasRole(role, 'member')) return 'they are now a viewer';
    if (!hasRole(role, rule.role)) return 'only an admin may approve this stage';
    return rule.approvers.length > 0 && !rule.approvers.includes(userId)
      ? 'the rule does not name them'
      : 'this is their own run';
  };
  const lapsed = lastOfEach(approval.votes, ({ userId, by }) => userId ?? by.name)
    .filter((vote) => !counted.some(({ userId }) => userId === vote.userId))
    .map((vote) => ({ vote, reason: reasonOf(vote) }));
  return { counted, lapsed };
}

/** What a stage had changed by the end of this attempt, its earlier tries included. */
export function stageRange(
  checkpoints: readonly Checkpoint[],
  attempt: Attempt,
): Range | undefined {
  const snapshots = checkpoints.filter(({ snapshot }) => snapshot);
  const end = snapshots.findLastIndex(({ attemptId }) => attemptId === attempt.id);
  const to = snapshots[end];
  if (!to) return undefined;
  const before = snapshots.slice(0, end + 1);
  const otherStage = before.findLastIndex(
    ({ stage }) => stage !== undefined && stage !== attempt.stage,
  );
  const start = before.slice(otherStage + 1).find(({ stage }) => stage === attempt.stage);
  return { from: start?.previousId, to: to.id };
}

export function currentGates(gates: readonly Gate[]): Gate[] {
  return lastOfEach(gates, ({ stage, name, task }) => JSON.stringify([stage, name, task]));
}

/** The newest version of each path, whichever stage wrote it: the file that the next stage gets. */
export function currentArtifacts(artifacts: readonly Artifact[]): Artifact[] {
  return lastOfEach(artifacts, ({ path }) => path);
}

/** The files have changed since the gate ran, so its result is about other work. */
export function isStale(gate: Gate, { lastSnapshot }: Run): boolean {
  return gate.tree !== undefined && lastSnapshot !== undefined && gate.tree !== lastSnapshot.tree;
}
