// The one word that pages and the terminal give for a stage. Its record says only what a runner
// should do next, and that is "nothing" also where the review of its work was aborted.
import { aboutFiles } from './asks';
import type { Approval, Run, Stage } from './model';
import { isFinished, isOpen } from './run-state';

export type StageOutcome = Stage['status'] | 'not_approved' | 'not_run' | 'interrupted';

export function stageOutcome(
  { name, status, attempts }: Pick<Stage, 'name' | 'status'> & { attempts: number },
  run: Pick<Run, 'status'>,
  approvals: readonly Pick<Approval, 'kind' | 'stage' | 'status'>[],
): StageOutcome {
  if (isOpen(run)) return status;
  if (status === 'running') return 'interrupted';
  if (status === 'pending' && isFinished(run)) return attempts > 0 ? 'interrupted' : 'not_run';
  const review = aboutFiles(approvals).findLast(({ stage }) => stage === name);
  const wasCutShort = review?.status === 'aborted' || review?.status === 'cancelled';
  return status === 'completed' && wasCutShort ? 'not_approved' : status;
}
