import { isWaypostError } from '@/lib/domain/errors';
import type { Workspace } from '../store/workspace/workspace';
import { ServerClient } from './client';

/** For the project's checklist. A server that is away, or older, learns it from a conversation. */
export async function reportAgents({ link }: Workspace, agents: string[]): Promise<void> {
  if (!link?.token) return;
  await new ServerClient(link)
    .json('/agents', { method: 'PUT', json: { agents }, timeoutMs: 1500 })
    .catch((error: unknown) => {
      if (!isWaypostError(error)) throw error;
    });
}
