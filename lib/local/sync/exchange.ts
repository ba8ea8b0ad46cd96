// Pushing and pulling events. Both are safe to repeat and to run in several processes at once:
// the server takes an event once, and every process sends the oldest unsent ones first.
import { codeOf, isWaypostError, messageOf } from '@/lib/domain/errors';
import { mapFreeText } from '@/lib/domain/free-text';
import type { WaypostEvent } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { policyOf } from '@/lib/domain/policy';
import { redact, type Known } from '@/lib/domain/redact';
import { beginsStream } from '@/lib/domain/resending';
import { choiceOf, keepChosen, NO_WORDS } from '@/lib/domain/word-choice';
import type { PushResponse, PushResult } from '@/lib/protocol/sync';
import { olderWork } from '../store/workspace/older';
import type { Workspace } from '../store/workspace/workspace';
import { secretsToKeepBack } from '../system/secrets';
import { ServerError, type ServerClient } from './client';
import {
  continuesHistory,
  fetchChanges,
  readPosition,
  writePosition,
  type Patience,
} from './position';
import { fetchStreams, startAtPresent, streamsRevivedBy, withoutStrays } from './streams';

/** Well under the body limit, and under nginx's default of 1 MB. */
const BATCH_BYTES = 900_000;

export interface Contact {
  /** The last time that the server answered. */
  at?: string;
  /** Why the last try failed, if it did. */
  problem?: { message: string; hint?: string; at: string };
}

export function lastContact(workspace: Workspace): Contact {
  return workspace.journal.getMeta<Contact>('sync.contact') ?? {};
}

/** Keeps the outcome for `waypost status`. */
export function noteContact(workspace: Workspace, error?: unknown): void {
  const before = lastContact(workspace);
  const at = new Date().toISOString();
  if (error === undefined) {
    const isFresh = !before.problem && Date.now() - Date.parse(before.at ?? '') < 30_000;
    if (!isFresh) workspace.journal.setMeta('sync.contact', { at });
    return;
  }
  const hint = isWaypostError(error) ? error.hint : undefined;
  workspace.journal.setMeta('sync.contact', {
    at: before.at,
    problem: { message: messageOf(error), hint, at },
  });
}

async function pushBatch(
  client: ServerClient,
  batch: WaypostEvent[],
  known: Known,
  generation: string | undefined,
  patience: Patience,
): Promise<PushResult[]> {
  const events = batch.map((event) => mapFreeText(event, (text) => redact(text, known)));
  try {
    const { results } = await client.json<Partial<PushResponse>>('/events', {
      ...patience,
      json: { events, generation },
      accept: [422],
    });
    if (
      results?.length === batch.length &&
      results.every(({ id }, index) => id === null || id === batch[index]?.id)
    ) {
      return results;
    }
    throw new ServerError('unreachable', `${client.link.url} did not answer for the events sent.`);
  } catch (error) {
    const isAboutContent =
      isWaypostError(error) && (error.code === 'too_large' || error.code === 'invalid');
    if (!isAboutContent || error.message.includes(' redirects to ')) throw error;
    // The request as a whole was refused. Halve it until the event at fault stands alone.
    if (batch.length > 1)
      return pushBatch(client, batch.slice(0, batch.length >> 1), known, generation, patience);
    return batch.map(({ id }) => ({ id, status: 'rejected', reason: error.message }));
  }
}

const isDecision = (event: WaypostEvent): boolean =>
  !event.resent &&
  (['run.aborted', 'run.told'].includes(event.type) || policyOf(event)?.decision !== undefined);

/**
 * Makes a request that names the history which it follows from. A server that was restored since
 * refuses it: it is then read anew, and this returns nothing.
 */
export async function onKnownHistory<T>(
  workspace: Workspace,
  client: ServerClient,
  patience: Patience,
  request: (generation?: string) => Promise<T>,
): Promise<T | undefined> {
  const { generation, restored } = readPosition(workspace, client);
  try {
    if (!restored) return await request(generation);
    await pullEvents(workspace, client, patience);
  } catch (error) {
    if (codeOf(error) !== 'conflict') throw error;
    await pullEvents(workspace, client, patience);
    if (readPosition(workspace, client).generation === generation) throw error;
  }
  return undefined;
}

/** Sends every unsent event, in order. Returns how many the server took. */
export async function pushEvents(
  workspace: Workspace,
  client: ServerClient,
  patience: Patience = {},
): Promise<number> {
  const { outbox, recovery } = workspace.journal;
  let taken = 0;
  const pushNext = async (generation?: string): Promise<'done' | 'more'> => {
    recovery.review(workspace.id);
    const batch = outbox.nextBatch(LIMITS.batchEvents, BATCH_BYTES);
    if (batch.length === 0) return 'done';
    const { known } = await secretsToKeepBack(workspace.secrets);
    // They may have been recorded for another project, or before this one turned words off.
    const choice = workspace.link ? choiceOf(workspace.link) : NO_WORDS;
    const chosen = batch.map((event) => keepChosen(event, choice));
    const results = await pushBatch(client, chosen, known, generation, patience).catch(
      (error: unknown) => {
        // Facts wait for the day that this person may write. A decision must not lie in wait for it.
        if (codeOf(error) === 'forbidden') outbox.withdraw(isDecision, messageOf(error));
        throw error;
      },
    );
    // A second import begins streams that the server has, and may have more of than was sent.
    const begun = batch.filter(
      (event, i) => results[i]?.status !== 'accepted' && beginsStream(event),
    );
    if (begun.length > 0 && olderWork(workspace))
      await fetchStreams(
        workspace,
        client,
        begun.map(({ stream }) => stream),
        patience,
      );
    outbox.settle(batch, results);
    taken += results.filter(({ status }) => status === 'accepted' || status === 'duplicate').length;
    return 'more';
  };
  while ((await onKnownHistory(workspace, client, patience, pushNext)) !== 'done');
  return taken;
}

/** Raise it when events come to add up to more, as a migration sets the server's `staleRecords`. */
const RECORDS_VERSION = 3;

/** An older Waypost stored the events of teammates who had upgraded, but made nothing of them. */
function catchUpAfterUpgrade({ journal }: Workspace): void {
  if ((journal.getMeta<number>('sync.records') ?? 1) >= RECORDS_VERSION) return;
  journal.outbox.replayPulled();
  journal.setMeta('sync.records', RECORDS_VERSION);
}

/** Settles what to send to a restored server, now that it has been read to its end. */
function takeStock(workspace: Workspace, client: ServerClient, generation: string): void {
  const { journal } = workspace;
  journal.transaction(() => {
    const { restored, ...position } = readPosition(workspace, client);
    if (!restored || position.generation !== generation) return;
    writePosition(workspace, position);
    // What teammates have sent again may stand in another order now.
    journal.outbox.replayReturned();
    const reason = 'It was answered before the server was restored from a backup.';
    workspace.record(
      journal.recovery.takeStock(workspace.id, isDecision).map(({ id: approvalId, stream }) => ({
        type: 'approval.withdrawn',
        stream,
        data: { approvalId, reason },
      })),
    );
  });
}

/** Takes in what teammates and reviewers did. Returns how many events were new here. `wait` is in seconds. */
export async function pullEvents(
  workspace: Workspace,
  client: ServerClient,
  patience: Patience = {},
  wait?: number,
): Promise<number> {
  const { journal } = workspace;
  catchUpAfterUpgrade(workspace);
  let added = 0;
  for (; ; wait = undefined) {
    if (readPosition(workspace, client).cursor === 0) {
      const started = await startAtPresent(workspace, client, patience);
      if (started === undefined) continue;
      added += started;
    }
    const { cursor: after, generation, restored } = readPosition(workspace, client);
    const query = { after, wait: added > 0 || restored ? undefined : wait };
    const changes = await fetchChanges(client, query, patience);
    if (!continuesHistory(workspace, client, changes.generation)) continue;
    // Another process has heard of a restore meanwhile, so `after` was a place in the old history.
    if (generation && generation !== changes.generation) continue;
    if (changes.cursor > readPosition(workspace, client).cursor) {
      const revived = streamsRevivedBy(workspace, changes.events);
      const fetched = await fetchStreams(workspace, client, revived, patience);
      if (fetched === undefined) continue;
      journal.transaction(() => {
        added += fetched + journal.outbox.absorb(withoutStrays(workspace, changes.events));
        const position = readPosition(workspace, client);
        if (position.generation !== changes.generation) return;
        writePosition(workspace, {
          ...position,
          cursor: Math.max(position.cursor, changes.cursor),
        });
      });
    }
    if (changes.more) continue;
    if (readPosition(workspace, client).restored) takeStock(workspace, client, changes.generation);
    journal.recovery.review(workspace.id);
    return added;
  }
}
