// When a worker may set a run going: once for each answer or retry, and to finish what it began.
import { withoutAsks } from './asks';
import type { Approval, Run } from './model';
import { retryToHonour } from './retry';
import { isOpen } from './run-state';

/** What a worker last did about a run. It stays on the machine, so no event can renew a cue. */
export interface WorkerNote {
  /** The ids of the latest answered approvals and retries that it has acted on. */
  spent: string[];
  /** It has the run, or had it when it stopped. `tries` counts its starts since `ended` attempts had. */
  carrying?: { tries: number; ended: number; notBefore?: number };
}

export interface Cue {
  /** For the next note. */
  spent: string[];
  /** `cut_short`: a worker had the run, and stopped or was killed. */
  why: 'answered' | 'retried' | 'cut_short';
}

const SPENT_KEPT = 20;

/** `approvals` lists the run's, oldest first. */
export function cueOf(
  run: Run,
  approvals: () => readonly Approval[],
  { spent, carrying }: WorkerNote = { spent: [] },
  now: number,
): Cue | undefined {
  const retry = retryToHonour(run);
  if (run.openApprovalIds.length > 0 || (!retry && !isOpen(run))) return undefined;
  // A run that a person interrupted stays so: nobody has asked for it to go on.
  const waits = run.status === 'paused' && run.pauseReason !== 'interrupted';
  const last = retry || waits ? withoutAsks(approvals()).at(-1) : undefined;
  const answer = last?.decision && last.id;
  const cue = retry?.id ?? answer;
  if (cue && !spent.includes(cue)) {
    const ids = [...new Set([...spent, answer ?? cue, cue])];
    return { spent: ids.slice(-SPENT_KEPT), why: retry ? 'retried' : 'answered' };
  }
  return carrying && now >= (carrying.notBefore ?? 0) ? { spent, why: 'cut_short' } : undefined;
}
