import { isWaypostError } from '@/lib/domain/errors';
import type { ProjectInfo } from '@/lib/protocol/sync';
import { keepProjectGuards } from '../store/settings/guards';
import type { Workspace } from '../store/workspace/workspace';
import { ServerClient } from './client';

const WAIT_MS = 1500;

/** Asks briefly for the project's guards. Returns what kept the server away, if anything did. */
export async function refreshGuards(workspace: Workspace): Promise<string | undefined> {
  if (!workspace.link) return undefined;
  try {
    const client = new ServerClient(workspace.link);
    const { guards } = await client.json<ProjectInfo>('', { timeoutMs: WAIT_MS });
    return void keepProjectGuards(workspace, guards);
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return error.message;
  }
}
