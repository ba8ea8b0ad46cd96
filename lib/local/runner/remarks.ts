// What an attempt is told of people's words, and how they come to count as heard.
import type { Run } from '@/lib/domain/model';
import type { Place } from '@/lib/domain/pauses';
import { isFeedbackFor, receiptsFor, remarksIn, unheardRemarks } from '@/lib/domain/remarks';
import type { Remark } from '@/lib/domain/remarks';
import { saidOn } from '../work/runs/remarks';
import type { Fact, HeldRun } from './driven-run';

/** An agent gets every word that no agent has had. A command that is given feedback uses none up. */
export function remarksForAttempt(
  { workspace }: HeldRun,
  run: Run,
  { planned, stage }: Place,
): Remark[] {
  if (planned.run !== undefined) return [];
  const said = saidOn(workspace, run.id);
  const unheard = unheardRemarks(run, said);
  // A retry of a rework that failed its gate must still know what it was sent back for.
  const again = stage.status === 'failed' ? remarksIn(said) : [];
  return [...again.filter((remark) => remark.heardAt && isFeedbackFor(stage, remark)), ...unheard];
}

/** Recorded with the attempt's end, so that one that is cut short uses up nothing. */
export function heardFacts(remarks: readonly Remark[]): Fact[] {
  const unheard = remarks.filter(({ heardAt }) => !heardAt);
  return receiptsFor(unheard).map((data) => ({ type: 'run.heard', data }));
}
