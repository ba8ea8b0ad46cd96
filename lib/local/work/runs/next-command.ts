import { terminalMayApprove } from '@/lib/domain/approval-rules';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import type { Workspace } from '../../store/workspace/workspace';
import { runPageUrl } from './describe-run';
import { wayToAnswer } from './open-asks';

/** What moves a run on, if it stands still. */
export function nextCommand(workspace: Workspace, run: Run): string | undefined {
  const id = shortId(run.id);
  const approval = workspace.journal.get('approval', run.openApprovalIds[0] ?? '');
  if (approval && terminalMayApprove(run, approval)) return `waypost approve ${id}`;
  if (approval)
    return `approve it at ${runPageUrl(workspace, run.id) ?? "the project's dashboard"}`;
  const ask = workspace.journal.get('approval', run.openAskIds?.[0] ?? '');
  if (ask) return wayToAnswer(workspace, run, ask);
  if (run.kind === 'session' || (run.status !== 'paused' && run.status !== 'failed'))
    return undefined;
  return `waypost resume ${id}${run.owner === workspace.id ? '' : ' --take-over'}`;
}
