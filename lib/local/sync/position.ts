// How far this journal has read which server.
import type { ChangesResponse } from '@/lib/protocol/sync';
import { OLDER_KEY } from '../store/workspace/older';
import type { Workspace } from '../store/workspace/workspace';
import { ServerError, type RequestOptions, type ServerClient } from './client';

export type Patience = Pick<RequestOptions, 'timeoutMs' | 'signal'>;

export interface Position {
  server: string;
  generation?: string;
  cursor: number;
  /** The first read is under way: it has the streams up to this id, as they were at this cursor. */
  starting?: { cursor: number; upTo: string };
  /** The server was restored, and what it lost is not known until it has been read anew. */
  restored?: true;
}

export function writePosition({ journal }: Workspace, position: Position): void {
  journal.setMeta('sync.position', position);
}

/** Where to read from. A server that is new to this journal gets all of its history. */
export function readPosition(workspace: Workspace, { link }: ServerClient): Position {
  const { journal } = workspace;
  const server = `${link.url}/${link.project}`;
  const stored = journal.getMeta<Position>('sync.position');
  if (stored?.server === server) return stored;
  return journal.transaction(() => {
    const current = journal.getMeta<Position>('sync.position');
    if (current?.server === server) return current;
    if (current) journal.outbox.resendAll();
    journal.setMeta(OLDER_KEY, undefined);
    writePosition(workspace, { server, cursor: 0 });
    return { server, cursor: 0 };
  });
}

/**
 * Notes the server's generation. If it is not the one that we knew, the server has lost or
 * replaced history: everything is read and sent again, and this returns false.
 */
export function continuesHistory(
  workspace: Workspace,
  client: ServerClient,
  generation: string,
): boolean {
  const { journal } = workspace;
  if (readPosition(workspace, client).generation === generation) return true;
  return journal.transaction(() => {
    const position = readPosition(workspace, client);
    if (position.generation === undefined || position.generation === generation) {
      writePosition(workspace, { ...position, generation });
      return true;
    }
    journal.outbox.resendAll();
    writePosition(workspace, { server: position.server, generation, cursor: 0, restored: true });
    return false;
  });
}

/** Values that are undefined are left out. */
export function searchOf(query: Record<string, string | number | boolean | undefined>): string {
  return Object.entries(query)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encodeURIComponent(value)}`))
    .join('&');
}

export function notWaypost({ link }: ServerClient): ServerError {
  return new ServerError('unreachable', `${link.url} does not answer as a Waypost server.`);
}

export async function fetchChanges(
  client: ServerClient,
  query: Partial<Record<'stream' | 'streams', string>> & {
    after: number;
    limit?: number;
    wait?: number;
    logs?: boolean;
    reports?: boolean;
  },
  patience: Patience = {},
): Promise<ChangesResponse> {
  const changes = await client.json<ChangesResponse>(`/changes?${searchOf(query)}`, patience);
  if (Array.isArray(changes.events) && Number.isInteger(changes.cursor)) return changes;
  throw notWaypost(client);
}
