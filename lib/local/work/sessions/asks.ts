// An agent asks in the middle of its work, and waits. Nothing here can decide.
import { randomUUID } from 'node:crypto';
import type { ASK_KINDS } from '@/lib/domain/asks';
import { isWaypostError } from '@/lib/domain/errors';
import type { Approval, EventData, Run } from '@/lib/domain/model';
import { stageId } from '@/lib/domain/model/ledger';
import { oneLine } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';
import { filesNow } from './approvals';

export type Asked = Pick<
  EventData<'approval.requested'>,
  'question' | 'guards' | 'call' | 'choices' | 'questions'
> & { kind: (typeof ASK_KINDS)[number] };

/** Records an ask with the work so far, which `message` names on the timeline. */
export async function putAsk(
  workspace: Workspace,
  run: Run,
  asked: Asked,
  message: string,
): Promise<Approval> {
  const { journal } = workspace;
  const { id: stream, epoch, currentStage: stage } = run;
  const about = { kind: 'manual', message: oneLine(message, 200) } as const;
  // Files that cannot be saved are no reason not to ask, and the page says that it has none.
  const files = await filesNow(workspace, run, about).catch((error: unknown) => {
    if (!isWaypostError(error)) throw error;
  });
  const attemptId = stage && journal.get('stage', stageId(stream, stage))?.lastAttemptId;
  const [checkpointId, id] = [randomUUID(), randomUUID()];
  const saved = { ...about, ...files, attemptId, atPrompt: asked.kind === 'prompt' || undefined };
  workspace.record([
    { id: checkpointId, type: 'checkpoint.saved', stream, epoch, data: saved },
    { id, type: 'approval.requested', stream, epoch, data: { ...asked, checkpointId, stage } },
  ]);
  return journal.get('approval', id) as Approval;
}

/** Shows the person who answered that the agent has their answer. */
export function noteHeard(workspace: Workspace, approvalId: string): void {
  const { journal } = workspace;
  const ask = journal.get('approval', approvalId);
  if (!ask?.decision || ask.heardAt || journal.get('run', ask.stream)?.owner !== workspace.id)
    return;
  workspace.record([{ type: 'run.heard', stream: ask.stream, data: { approvalIds: [ask.id] } }]);
}

/** Takes an ask out of the inbox, unless it has been answered. */
export function withdrawAsk(workspace: Workspace, approvalId: string, reason: string): void {
  workspace.journal.transaction(() => {
    const ask = workspace.journal.get('approval', approvalId);
    if (ask?.status !== 'open') return;
    const data = { approvalId, reason };
    workspace.record([{ type: 'approval.withdrawn', stream: ask.stream, data }]);
  });
}
