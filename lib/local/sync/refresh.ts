import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Workspace } from '../store/workspace/workspace';
import { ServerClient } from './client';
import { noteContact, pullEvents, pushEvents } from './exchange';
import type { Patience } from './position';

export interface SyncResult {
  pushed: number;
  pulled: number;
  uploaded: number;
}

export function clientOf(workspace: Workspace): ServerClient {
  if (workspace.link) return new ServerClient(workspace.link);
  throw new WaypostError(
    'not_found',
    'This workspace is not linked to a project.',
    'Run: waypost join',
  );
}

export async function exchange(
  workspace: Workspace,
  client: ServerClient,
  result: SyncResult,
  patience?: Patience,
): Promise<void> {
  do {
    result.pushed += await pushEvents(workspace, client, patience);
    result.pulled += await pullEvents(workspace, client, patience);
    // A pull can leave events to send: everything, if the server was restored from a backup.
  } while (workspace.journal.outbox.hasPending());
}

/**
 * A quick exchange of events before a command that should see the team's latest. It never throws
 * for the server's sake and takes `timeoutMs` at most. Returns what kept the server away, if any.
 */
export async function refresh(workspace: Workspace, timeoutMs = 1500): Promise<string | undefined> {
  if (!workspace.link) return undefined;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    await exchange(
      workspace,
      clientOf(workspace),
      { pushed: 0, pulled: 0, uploaded: 0 },
      { signal },
    );
    noteContact(workspace);
    return undefined;
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return signal.aborted ? `${workspace.link.url} did not answer in time.` : error.message;
  }
}
