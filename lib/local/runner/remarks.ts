// What an attempt is told of people's words, and how they come to count as heard.
import { isSentBack } from '@/lib/domain/going-back';
import type { Run } from '@/lib/domain/model';
import type { Place } from '@/lib/domain/pauses';
import { isFeedbackFor, receiptsFor, remarksIn, unheardRemarks } from '@/lib/domain/remarks';
import type { Remark } from '@/lib/domain/remarks';
import { saidOn } from '../work/runs/remarks';
import type { Fact, HeldRun } from './driven-run';

/**
 * An agent gets every word that no agent has had. A command gets only the feedback that sent it
 * back, and leaves the rest for the next agent.
 */
export function remarksForAttempt(
  { workspace }: HeldRun,
  run: Run,
  { planned, stage }: Place,
): Remark[] {
  const isAgent = planned.run === undefined;
  if (!isAgent && !isSentBack(stage)) return [];
  const said = saidOn(workspace, run.id);
  const unheard = unheardRemarks(run, said);
  if (!isAgent) return unheard.filter((remark) => isFeedbackFor(stage, remark));
  // A retry of a rework that failed its gate must still know what it was sent back for.
  const again = stage.status === 'failed' ? remarksIn(said) : [];
  return [...again.filter((remark) => remark.heardAt && isFeedbackFor(stage, remark)), ...unheard];
}

/** Recorded with the attempt's end, so that one that is cut short uses up nothing. */
export function heardFacts(remarks: readonly Remark[]): Fact[] {
  const unheard = remarks.filter(({ heardAt }) => !heardAt);
  return receiptsFor(unheard).map((data) => ({ type: 'run.heard', data }));
}
