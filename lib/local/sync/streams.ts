// A journal holds a stream from its first event on, or not at all. These fetch whole streams.
import { codeOf } from '@/lib/domain/errors';
import type { WaypostEvent } from '@/lib/domain/model';
import { beginsStream } from '@/lib/domain/resending';
import type { PresentResponse, StoredEvent } from '@/lib/protocol/sync';
import { OLDER_KEY, olderWork } from '../store/workspace/older';
import type { Workspace } from '../store/workspace/workspace';
import type { ServerClient } from './client';
import { continuesHistory, fetchChanges, notWaypost, readPosition } from './position';
import { writePosition, type Patience } from './position';

/** Their ids must fit in an address. */
const STREAMS_AT_ONCE = 50;

/**
 * Returns how many events were new, or nothing if the server turns out to have been restored.
 * `onTaken` is given the last id of each group, in the transaction that stores the group.
 */
export async function fetchStreams(
  workspace: Workspace,
  client: ServerClient,
  ids: readonly string[],
  patience: Patience,
  onTaken?: (last: string) => void,
): Promise<number | undefined> {
  const { journal } = workspace;
  let added = 0;
  for (let start = 0; start < ids.length; start += STREAMS_AT_ONCE) {
    const group = ids.slice(start, start + STREAMS_AT_ONCE);
    const events: StoredEvent[] = [];
    for (let [after, more] = [0, true]; more;) {
      const page = await fetchChanges(
        client,
        { after, streams: group.join(), limit: 1000 },
        patience,
      );
      if (!continuesHistory(workspace, client, page.generation)) return undefined;
      events.push(...page.events);
      [after, more] = [page.cursor, page.more];
    }
    journal.transaction(() => {
      added += journal.outbox.absorb(events);
      onTaken?.(group.at(-1) ?? '');
    });
  }
  return added;
}

/**
 * The first read of a server with a long history: the streams that matter now, and those that the
 * journal has already. The feed goes on from there. If it is cut short, the next read carries on.
 */
export async function startAtPresent(
  workspace: Workspace,
  client: ServerClient,
  patience: Patience,
): Promise<number | undefined> {
  const { journal } = workspace;
  const present = await client
    .json<PresentResponse>('/streams/present', patience)
    .catch((error: unknown) => {
      // An older server can only be read from its beginning.
      if (codeOf(error) !== 'not_found') throw error;
    });
  if (present) {
    if (!Array.isArray(present.streams) || !Number.isInteger(present.cursor))
      throw notWaypost(client);
    continuesHistory(workspace, client, present.generation);
  }
  if (!present || present.whole) {
    if (olderWork(workspace)) journal.setMeta(OLDER_KEY, undefined);
    return 0;
  }

  const { generation, runsAfter } = present;
  const { cursor, upTo } = readPosition(workspace, client).starting ?? { ...present, upTo: '' };
  const note = (progress: object): void => {
    const { starting: _before, ...position } = readPosition(workspace, client);
    if (position.generation === generation && position.cursor === 0)
      writePosition(workspace, { ...position, ...progress });
  };
  journal.setMeta(OLDER_KEY, { runsAfter });
  const ids = [...new Set([...present.streams, ...journal.outbox.streams()])]
    .filter((id) => id > upTo && !journal.outbox.isForgotten(id))
    .sort();
  const added = await fetchStreams(workspace, client, ids, patience, (last) =>
    note({ starting: { cursor, upTo: last } }),
  );
  if (added !== undefined) journal.transaction(() => note({ cursor }));
  return added;
}

/** Retention does this to many old runs, and it makes none of them matter again. */
const isUpkeep = ({ type }: StoredEvent): boolean =>
  type === 'subject.deleted' || type === 'checkpoint.thinned';

/** The older streams that must be fetched before these events from the feed make sense. */
export function streamsRevivedBy(workspace: Workspace, events: StoredEvent[]): string[] {
  if (!olderWork(workspace)) return [];
  const { outbox } = workspace.journal;
  const [begun, named] = [new Set<string>(), new Set<string>()];
  for (const event of events) {
    if (!event.superseded && beginsStream(event as WaypostEvent)) begun.add(event.stream);
    if (!isUpkeep(event)) named.add(event.stream);
    if (typeof event.data.taskId === 'string') named.add(event.data.taskId);
  }
  return [...named].filter((id) => !begun.has(id) && outbox.lacks(id));
}

/** Without what would become the only event that the journal has of its stream. */
export function withoutStrays(workspace: Workspace, events: StoredEvent[]): StoredEvent[] {
  const { outbox } = workspace.journal;
  const begun = new Set(
    events.filter((event) => beginsStream(event as WaypostEvent)).map(({ stream }) => stream),
  );
  return events.filter(
    ({ type, stream }) =>
      type !== 'checkpoint.thinned' || begun.has(stream) || !outbox.lacks(stream),
  );
}
