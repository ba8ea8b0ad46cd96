import { alreadyDecided } from '@/lib/domain/decide';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Choice, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { shortId } from '@/lib/domain/references';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision, type DecisionOutcome } from '../../sync/decisions';

export interface Answer {
  choice: Choice;
  comment?: string;
  bypass?: boolean;
  backTo?: string;
}

/** A stage is the work that waits to be judged, so it cannot be the judge. */
export function refuseInsideStage(workspace: Workspace): void {
  const { WAYPOST_RUN_ID: runId } = workspace.env;
  if (!runId || workspace.journal.get('run', runId)?.kind !== 'pipeline') return;
  throw new WaypostError(
    'forbidden',
    `A stage cannot decide on an approval, and this command comes from one of run ${shortId(runId)}.`,
    'A person decides, in their own terminal or in the browser.',
  );
}

/** The question that a run has open. Without one, the error says who answered the last. */
export function openApprovalOf(workspace: Workspace, run: Run, stage?: string): Approval {
  const approvals = workspace.journal.list('approval', { stream: run.id, where: { stage } });
  const open = approvals.find(({ status }) => status === 'open');
  if (open) return open;
  const last = approvals.at(-1);
  const about = stage ? ` of stage "${stage}"` : '';
  throw new WaypostError(
    'conflict',
    `Run ${shortId(run.id)} is not waiting for approval${about}.${last ? ` ${alreadyDecided(last).message}` : ''}`,
    `See where it stands: waypost runs show ${shortId(run.id)}`,
  );
}

export function answerApproval(
  workspace: Workspace,
  approval: Approval,
  answer: Answer,
): Promise<DecisionOutcome> {
  if ((answer.comment?.length ?? 0) > LIMITS.textChars) {
    const message = `The comment is longer than ${LIMITS.textChars} characters.`;
    throw new WaypostError('too_large', message, 'Put the detail in a file, and name the file.');
  }
  return submitDecision(workspace, { type: 'approval.decide', approvalId: approval.id, ...answer });
}
