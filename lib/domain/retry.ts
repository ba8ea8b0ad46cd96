// A retry from the web. It is a request: only the run's own machine sets the run going again.
import { ruleFor, whyNotApprover } from './approval-rules';
import { waysBack, type WaysBack } from './going-back';
import { personOf, presentDriver } from './identity';
import type { ApprovalRule, Role, Run } from './model';

/** When it failed, or when a worker gave up on it. Nothing for a run that needs no retry. */
export function stoppedAt(run: Run): string | undefined {
  return run.stalled?.at ?? (run.status === 'failed' ? run.endedAt : undefined);
}

/** The stages before the one that failed. Nothing if there are none. */
export function waysBackFromFailure(run: Run): Omit<WaysBack, 'unnamed'> | undefined {
  const ways = run.status === 'failed' ? waysBack(run, run.currentStage) : undefined;
  const stages = ways?.stages.slice(0, -1) ?? [];
  const suggested =
    stages.find(({ name }) => name === ways?.suggested) ??
    stages.findLast(({ isAgent }) => isAgent) ??
    stages.at(-1);
  return suggested && { stages, suggested: suggested.name };
}

/** What keeps this run from being retried, whoever asks. */
export function whyNotRetriable(run: Run, backTo?: string): string | undefined {
  if (run.kind !== 'pipeline' || !run.plan || run.source)
    return 'Only a pipeline that Waypost ran can be retried.';
  if (run.mode && !run.mode.resumable) return 'This run was not saved for resuming.';
  const isOffered = waysBackFromFailure(run)?.stages.some(({ name }) => name === backTo);
  return backTo === undefined || isOffered ? undefined : `This run cannot go back to "${backTo}".`;
}

/** The pause that the run last passed, or else the first that it will reach. */
function nearestPause({ plan, currentStage }: Run): string | undefined {
  const stages = plan?.stages ?? [];
  const reached = stages.slice(0, stages.findIndex(({ name }) => name === currentStage) + 1);
  const pause = reached.findLast((each) => each.approval) ?? stages.find((each) => each.approval);
  return pause?.name ?? currentStage;
}

/** A retry starts commands on someone's machine, so it is for them and for whoever may approve. */
export function whyNotRetrier(
  person: { userId: string; role: Role },
  run: Run,
  rules: readonly ApprovalRule[],
): string | undefined {
  if (person.role === 'viewer') return 'Viewers cannot retry a run.';
  const rule = ruleFor(rules, { kind: 'stage', stage: nearestPause(run) });
  return person.userId !== presentDriver(run) && whyNotApprover(person, rule, run)
    ? `Only ${personOf(run)} and those who may approve this run can retry it.`
    : undefined;
}

/** The retry that waits, as far as the run's machine can check it: roles are the server's to know. */
export function retryToHonour(run: Run): Run['retry'] {
  const { retry } = run;
  return retry?.via === 'web' && !whyNotRetriable(run, retry.backTo) ? retry : undefined;
}
