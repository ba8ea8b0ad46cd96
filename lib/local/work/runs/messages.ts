// Hands messages and aborts over to a run's agent, each once.
import { nextMessages } from '@/lib/domain/hearing';
import { receiptsFor, type Remark } from '@/lib/domain/remarks';
import { owesAgent } from '@/lib/domain/telling';
import { setBell } from '../../store/workspace/bell';
import type { Workspace } from '../../store/workspace/workspace';
import { owedRemarks } from './remarks';

const promptedKey = (runId: string): string => `run.prompted:${runId}`;

/** What an attempt's prompt holds counts as heard only at its end, and no hook may repeat it meanwhile. */
export function notePrompted({ journal }: Workspace, runId: string, said: readonly Remark[]): void {
  const ids = said.flatMap(({ id, isMessage }) => (isMessage ? id : []));
  if (ids.length > 0 || journal.getMeta(promptedKey(runId)))
    journal.setMeta(promptedKey(runId), ids.length > 0 ? ids : undefined);
}

/** The messages to put before the agent now. They count as heard, so no other caller gets them. */
export function takeMessages(workspace: Workspace, runId: string): Remark[] {
  const { journal, home } = workspace;
  return journal.transaction(() => {
    const run = journal.get('run', runId);
    if (run?.owner !== workspace.id || run.status === 'aborted') return [];
    const prompted = journal.getMeta<string[]>(promptedKey(runId)) ?? [];
    const owed = owedRemarks(workspace, run).filter(
      ({ isMessage, id }) => isMessage && !prompted.includes(id),
    );
    const messages = nextMessages(owed, run);
    if (messages.length > 0)
      workspace.record(
        receiptsFor(messages).map((data) => ({ type: 'run.heard', stream: runId, data })),
      );
    const unheard = (journal.get('run', runId) ?? run).unheardIds ?? [];
    const waits = unheard.some((id) => !prompted.includes(id));
    setBell(home, runId, waits);
    return messages;
  });
}

/** Records that the run's agent has been stopped. Calling it again adds nothing. */
export function noteStopped(workspace: Workspace, runId: string): void {
  workspace.journal.transaction(() => {
    const run = workspace.journal.get('run', runId);
    if (run?.owner === workspace.id && run.status === 'aborted' && owesAgent(run))
      workspace.record([{ type: 'run.heard', stream: runId, data: { abort: true } }]);
  });
}
