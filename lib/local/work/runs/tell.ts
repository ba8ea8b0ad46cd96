import { whyClientCannot } from '@/lib/domain/clients';
import { WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision, type DecisionOutcome } from '../../sync/decisions';
import { requiredText } from '../words';
import { findRun } from './find-run';

/** Here `last` is the newest run that could listen, though it may have changed nothing yet. */
export function findListener(workspace: Workspace, reference: string): Promise<Run> {
  const where = { status: OPEN_STATUSES, owner: workspace.id, source: null };
  const open = reference === 'last' ? workspace.journal.latest('run', { where }) : undefined;
  return findRun(workspace, open?.id ?? reference, 'act');
}

export function tellAgent(workspace: Workspace, run: Run, text: string): Promise<DecisionOutcome> {
  const body = requiredText(text, 'message');
  const obstacle = whyClientCannot(run, 'tell');
  if (obstacle) throw new WaypostError('invalid', obstacle, 'Leave a note on the run instead.');
  return submitDecision(workspace, { type: 'run.tell', runId: run.id, body });
}
