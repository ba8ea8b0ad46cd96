import { isWaypostError } from '@/lib/domain/errors';
import type { Workspace } from '../store/workspace/workspace';

const PULL_MS = 1000;

/** Takes in the server's news while an agent waits: briefly, and not from one that is known to be away. */
export async function pullBriefly(workspace: Workspace): Promise<void> {
  if (!workspace.link?.token || workspace.env.WAYPOST_BACKGROUND_SYNC === '0') return;
  const { lastContact, pullEvents } = await import('./exchange');
  if (lastContact(workspace).problem) return;
  const { clientOf } = await import('./refresh');
  const signal = AbortSignal.timeout(PULL_MS);
  await pullEvents(workspace, clientOf(workspace), { signal }).catch((error: unknown) => {
    if (!isWaypostError(error)) throw error;
  });
}
