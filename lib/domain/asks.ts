// An ask is an approval that an agent waits for in the middle of its work: a guarded call, a
// question, or its client's own prompt. It pauses no run, and is no review of files.
import type { Approval, Run } from './model';

export const ASK_KINDS = ['guard', 'question', 'prompt'] as const satisfies Approval['kind'][];

/** The kinds that pause a run, and are about its files. `budget` pauses one, and is not. */
export const PAUSE_KINDS = [
  'stage',
  'interactive',
  'drift',
  'request',
  'merge',
] as const satisfies Approval['kind'][];

/** How long a yes that came after the agent was refused covers the same call. */
export const LATE_YES_MS = 10 * 60_000;

export function isAsk({ kind }: Pick<Approval, 'kind'>): boolean {
  return (ASK_KINDS as readonly string[]).includes(kind);
}

/** A client's own prompts are many, and concern only its person, so no summary of a run has them. */
export const TEAM_ASK_KINDS = ['guard', 'question'] as const satisfies Approval['kind'][];

/** The approvals that pause a run. */
export function withoutAsks<A extends Pick<Approval, 'kind'>>(approvals: readonly A[]): A[] {
  return approvals.filter((approval) => !isAsk(approval));
}

/** The pauses that put a run's files before a person, which one at its budget does not. */
export function aboutFiles<A extends Pick<Approval, 'kind'>>(approvals: readonly A[]): A[] {
  return withoutAsks(approvals).filter(({ kind }) => kind !== 'budget');
}

/** Everything that a person could answer on this run now. */
export function openIdsOf(run: Pick<Run, 'openApprovalIds' | 'openAskIds'>): string[] {
  return [...run.openApprovalIds, ...(run.openAskIds ?? [])];
}
