// What agents wait for in the middle of their work, and where a person answers it.
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import { askText } from '@/lib/domain/ask-words';
import { ASK_KINDS } from '@/lib/domain/asks';
import type { Approval, Run } from '@/lib/domain/model';
import { redact } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { knownSecrets } from '../../system/secrets';

/** What `status --json` promises of each. */
export interface OpenAsk extends Pick<Approval, 'id' | 'kind' | 'guards' | 'at'> {
  runId: string;
  about: string;
  next: string;
}

export const ON_THE_DASHBOARD = "answer it on the project's dashboard";

export function wayToAnswer({ link }: Workspace, run: Run, ask: Approval): string {
  if (link) return `answer it at ${pageUrl(link, `approvals/${ask.id}`)}`;
  if (!terminalMayApprove(run, ask)) return ON_THE_DASHBOARD;
  return commandToAnswer(run, ask);
}

export function commandToAnswer(run: Run, ask: Approval): string {
  const id = shortId(run.id);
  // A yes names its call, so that it cannot fall on a later one.
  const which = `--id ${shortId(ask.id)}`;
  if (ask.kind !== 'question') return `waypost approve ${id} ${which}`;
  return `waypost answer ${id} "<text>"${(run.openAskIds?.length ?? 0) > 1 ? ` ${which}` : ''}`;
}

/** Those of this workspace's own runs, oldest first. */
export function openAsks(workspace: Workspace): OpenAsk[] {
  const { journal } = workspace;
  return journal.list('approval', { where: { status: 'open', kind: ASK_KINDS } }).flatMap((ask) => {
    const { id, kind, guards, at, stream: runId } = ask;
    const run = journal.get('run', runId);
    if (run?.owner !== workspace.id) return [];
    const about = redact(askText(ask), knownSecrets());
    return { id, kind, guards, at, runId, about, next: wayToAnswer(workspace, run, ask) };
  });
}
