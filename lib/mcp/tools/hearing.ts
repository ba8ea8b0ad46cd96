// Messages and aborts, for an agent that has no hooks to bring them.
import { abortForAgent, messagesForAgent } from '@/lib/domain/hearing';
import { isConversation } from '@/lib/domain/turns';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { pullBriefly } from '@/lib/local/sync/pull-briefly';
import { noteStopped, takeMessages } from '@/lib/local/work/runs/messages';
import { peekOpenRun } from '@/lib/local/work/sessions/join';

/** The run of this server's agent. Once it is aborted, nothing else says which that was. */
let runId: string | undefined;

function noteRun(workspace: Workspace): void {
  const run = peekOpenRun(workspace, 'tool');
  if (run) runId = isConversation(run) ? undefined : run.id;
}

/** Before a call: why it must not be carried out. Said once, since a later call may be the user's wish. */
export async function whyStopped(workspace: Workspace): Promise<string | undefined> {
  if (!runId) noteRun(workspace);
  // A pipeline's runner listens to the server itself.
  if (workspace.journal.get('run', runId ?? '')?.kind === 'session') await pullBriefly(workspace);
  const run = workspace.journal.get('run', runId ?? '');
  if (run?.status !== 'aborted' || run.abortHeardAt) return undefined;
  noteStopped(workspace, run.id);
  runId = undefined;
  return abortForAgent(run);
}

/** After a call: what to add to its answer. */
export function newMessages(workspace: Workspace): string | undefined {
  noteRun(workspace);
  const run = workspace.journal.get('run', runId ?? '');
  const messages = run?.unheardIds ? takeMessages(workspace, run.id) : [];
  return messages.length > 0 ? messagesForAgent(messages, run?.kind === 'pipeline') : undefined;
}
