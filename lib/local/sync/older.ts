// Asks the server for work that this journal left there. Neither throws for the server's sake.
import { isWaypostError } from '@/lib/domain/errors';
import type { Records } from '@/lib/domain/model';
import type { Nameable } from '@/lib/protocol/sync';
import type { Workspace } from '../store/workspace/workspace';
import { pullEvents } from './exchange';
import { notWaypost, searchOf } from './position';
import { clientOf } from './refresh';
import { fetchStreams } from './streams';

/** How long the server may stay silent. To find a name, it reads a whole table. */
const LOOKUP = { timeoutMs: 5000 };
const LISTING = { timeoutMs: 1500 };
const PAGE = 200;

async function problemOf(work: () => Promise<void>): Promise<string | undefined> {
  try {
    return void (await work());
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return error.message;
  }
}

async function hold(workspace: Workspace, ids: string[]): Promise<void> {
  const client = clientOf(workspace);
  const lacking = ids.filter((id) => workspace.journal.outbox.lacks(id));
  while ((await fetchStreams(workspace, client, lacking, LOOKUP)) === undefined)
    await pullEvents(workspace, client, LOOKUP);
}

/** Takes in whatever a reference could mean. Returns what kept the server away, if anything. */
export function fetchNamed(
  workspace: Workspace,
  name: string,
  kinds: readonly Nameable[],
): Promise<string | undefined> {
  return problemOf(async () => {
    const client = clientOf(workspace);
    const path = `/streams?${searchOf({ name, of: kinds.join() })}`;
    const { streams } = await client.json<{ streams?: string[] }>(path, LOOKUP);
    if (!Array.isArray(streams)) throw notWaypost(client);
    await hold(workspace, streams);
  });
}

/** The server's newest records that pass a filter and are not here. None of them is kept. */
export async function listLacking<S extends 'run' | 'task' | 'handoff'>(
  workspace: Workspace,
  subject: S,
  filter: Record<string, string | undefined>,
  limit: number,
): Promise<{ records: Records[S][]; problem?: string }> {
  const client = clientOf(workspace);
  const records: Records[S][] = [];
  const problem = await problemOf(async () => {
    let cursor: string | undefined;
    do {
      const page = await client.json<Record<`${S}s`, Records[S][]> & { next?: string }>(
        `/${subject}s?${searchOf({ ...filter, cursor, limit: PAGE })}`,
        LISTING,
      );
      const listed = page[`${subject}s`];
      if (!Array.isArray(listed)) throw notWaypost(client);
      records.push(...listed.filter(({ id }) => workspace.journal.outbox.lacks(id)));
      cursor = page.next;
    } while (cursor && records.length < limit);
  });
  return { records, problem };
}
