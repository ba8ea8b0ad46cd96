// Where a pipeline's work may go back to, after a failure or a request for changes.
import type { Approval, PlannedStage, Run, Stage } from './model';

export const DEFAULT_LOOPS = 2;

export interface WaysBack {
  /** In the plan's order, ending with the stage that the work comes from. */
  stages: { name: string; isAgent: boolean; pauses: boolean }[];
  /** What a picker starts on: the profile's `backTo`, or else the nearest prompt stage. */
  suggested: string;
  /** Where the work goes when no stage is named: the profile's `backTo`, or else the same stage. */
  unnamed: string;
}

/** Never a later stage, since that would pass over the pauses before it. */
export function waysBack({ plan }: Pick<Run, 'plan'>, from?: string): WaysBack | undefined {
  const index = plan?.stages.findIndex(({ name }) => name === from) ?? -1;
  const own = plan?.stages[index];
  if (!plan || !own) return undefined;
  const stages = plan.stages.slice(0, index + 1).map(({ name, run, approval }) => ({
    name,
    isAgent: run === undefined,
    pauses: !!approval,
  }));
  const planned = stages.find(({ name }) => name === own.backTo)?.name;
  const suggested = planned ?? stages.findLast(({ isAgent }) => isAgent)?.name ?? own.name;
  return { stages, suggested, unnamed: planned ?? own.name };
}

/** The same for a pause. An older runner can only run the stage that waits again. */
export function waysBackFromPause(
  run: Pick<Run, 'plan'>,
  { stage, goesBack }: Pick<Approval, 'stage' | 'goesBack'>,
): WaysBack | undefined {
  return goesBack ? waysBack(run, stage) : undefined;
}

/** The stage that a request for changes sends the work to. Nothing if it cannot go to `backTo`. */
export function stageForChanges(
  run: Pick<Run, 'plan'>,
  approval: Pick<Approval, 'stage' | 'goesBack'>,
  backTo?: string,
): string | undefined {
  const ways = waysBackFromPause(run, approval);
  if (backTo === undefined) return ways?.unnamed ?? approval.stage;
  const isOffered = backTo === approval.stage || ways?.stages.some(({ name }) => name === backTo);
  return isOffered ? backTo : undefined;
}

/** A stage that has work to do over, because of a reviewer or a failure. */
export function isSentBack({ reworkOf, reworkFor }: Stage): boolean {
  return !!(reworkOf ?? reworkFor);
}

export function loopsOf({ backTo, loops = DEFAULT_LOOPS }: PlannedStage): number {
  return backTo === undefined ? 0 : loops;
}

/** What follows the latest failure of a stage that loops. Nothing while it has `retries` left. */
export function afterFailure(planned: PlannedStage, stage: Stage): 'go_back' | 'fail' | undefined {
  const { status, failures = 0, loopsUsed = 0 } = stage;
  if (status !== 'failed' || failures <= (planned.retries ?? 0)) return undefined;
  return loopsUsed < loopsOf(planned) ? 'go_back' : 'fail';
}
