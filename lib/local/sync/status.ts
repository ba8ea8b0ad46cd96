import { isWaypostError } from '@/lib/domain/errors';
import type { Refused } from '../store/journal/outbox';
import type { Workspace } from '../store/workspace/workspace';
import { ServerClient } from './client';
import { lastContact, noteContact } from './exchange';
import { refreshSharing } from './sync';

export interface WorkspaceStatus {
  workspace: string;
  /** The folder of the journal, blobs and snapshots. */
  data: string;
  /** True when WAYPOST_HOME cannot be written, and events wait in the workspace. */
  spooling: boolean;
  linked: boolean;
  server: string | null;
  project: string | null;
  shareFiles: boolean;
  sharePrompts: boolean;
  shareCommands: boolean;
  reachable: boolean | null;
  problem: { message: string; hint?: string } | null;
  lastContactAt: string | null;
  pendingEvents: number;
  pendingUploads: number;
  /** Events that the server did not apply, each with its reason. They stay in the journal. */
  refused: Refused[];
  failedUploads: { id: string; name: string; problem: string }[];
}

/** Asks the server whether it is there and what it takes, for `timeoutMs` at most, and sends nothing. */
export async function workspaceStatus(
  workspace: Workspace,
  timeoutMs = 3000,
): Promise<WorkspaceStatus> {
  const { outbox } = workspace.journal;
  let problem: WorkspaceStatus['problem'] = null;
  if (workspace.link) {
    try {
      await refreshSharing(workspace, new ServerClient(workspace.link), { timeoutMs });
      noteContact(workspace);
    } catch (error) {
      if (!isWaypostError(error)) throw error;
      problem = { message: error.message, hint: error.hint };
    }
  }
  const { link } = workspace;
  const unsent = outbox.unsent();
  return {
    workspace: workspace.root,
    data: workspace.dataDir,
    spooling: workspace.isSpooling,
    linked: link !== undefined,
    server: link?.url ?? null,
    project: link?.project ?? null,
    shareFiles: link?.shareFiles ?? false,
    sharePrompts: link?.sharePrompts ?? false,
    shareCommands: link?.shareCommands ?? false,
    reachable: link ? problem === null : null,
    problem,
    lastContactAt: lastContact(workspace).at ?? null,
    pendingEvents: unsent.events,
    pendingUploads: unsent.uploads,
    refused: outbox.refused(),
    failedUploads: failedUploads(workspace),
  };
}

export function failedUploads(workspace: Workspace): WorkspaceStatus['failedUploads'] {
  // With no server nothing was tried, and every upload since the first day waits.
  return (workspace.link ? workspace.journal.uploads.all() : []).flatMap((upload) => {
    const name = upload.kind === 'artifact' ? upload.record.path : upload.record.message;
    return upload.problem ? [{ id: upload.record.id, name, problem: upload.problem }] : [];
  });
}
