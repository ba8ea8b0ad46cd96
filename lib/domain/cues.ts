// When a worker may set a run going: once for each answer or retry, and to finish what it began.
import { withoutAsks } from './asks';
import type { Approval, Run } from './model';
import { retryToHonour } from './retry';
import { isOpen } from './run-state';

/** What a worker last did about a run. It stays on the machine, so no event can renew a cue. */
export interface WorkerNote {
  /** The answer or retry that it took up. */
  cue: string;
  /** It has the run, or had it when it stopped. `tries` counts its starts since `ended` attempts had. */
  carrying?: { tries: number; ended: number; notBefore?: number };
}

export interface Cue {
  /** The id of the approval or of the retry. */
  cue: string;
  /** `cut_short`: a worker had the run, and stopped or was killed. */
  why: 'answered' | 'retried' | 'cut_short';
}

/** A run that a person interrupted stays so: nobody has asked for it to go on. */
function answerTo(run: Run, approvals: () => readonly Approval[]): string | undefined {
  if (run.status !== 'paused' || run.pauseReason === 'interrupted') return undefined;
  const last = withoutAsks(approvals()).at(-1);
  return last?.decision && last.id;
}

/** `approvals` lists the run's, oldest first. */
export function cueOf(
  run: Run,
  approvals: () => readonly Approval[],
  note: WorkerNote | undefined,
  now: number,
): Cue | undefined {
  if (run.openApprovalIds.length > 0) return undefined;
  const retry = retryToHonour(run);
  const cue = retry?.id ?? answerTo(run, approvals);
  if (cue && cue !== note?.cue) return { cue, why: retry ? 'retried' : 'answered' };
  return note?.carrying && (isOpen(run) || retry) && now >= (note.carrying.notBefore ?? 0)
    ? { cue: note.cue, why: 'cut_short' }
    : undefined;
}
