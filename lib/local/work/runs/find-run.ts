import { openIdsOf } from '@/lib/domain/asks';
import type { Run } from '@/lib/domain/model';
import { matchReference } from '../../store/workspace/references';
import type { Workspace } from '../../store/workspace/workspace';
import { findAnywhere } from '../older';
import { noticeDeadRunners } from './dead-runners';

/** An answer, or a run, that only the server may have is worth a longer wait than other news. */
export const NEEDED_MS = 5000;
const NEWS_MS = 1000;

/** Takes in what the server knows. Returns what kept it away, if anything. */
export async function catchUp(
  workspace: Workspace,
  timeoutMs = NEWS_MS,
): Promise<string | undefined> {
  if (!workspace.link) return undefined;
  const { refresh } = await import('../../sync/refresh');
  return refresh(workspace, timeoutMs);
}

/** A run as it stands now: after the team's decisions, and after a runner's death. */
export async function findRun(
  workspace: Workspace,
  reference: string,
  purpose: 'read' | 'act',
): Promise<Run> {
  const [known] = matchReference(workspace, 'run', reference);
  const awaitsNews = known && (openIdsOf(known).length > 0 || known.owner !== workspace.id);
  const away = await catchUp(
    workspace,
    !known || (awaitsNews && purpose === 'act') ? NEEDED_MS : NEWS_MS,
  );
  noticeDeadRunners(workspace);
  return findAnywhere(workspace, 'run', reference, away);
}
