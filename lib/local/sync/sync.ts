import { setTimeout as delay } from 'node:timers/promises';
import { isWaypostError } from '@/lib/domain/errors';
import type { ProjectInfo } from '@/lib/protocol/sync';
import { keepProjectGuards } from '../store/settings/guards';
import { keepProjectPrices } from '../store/settings/prices';
import { readStoredLink, sharingFile, WORDS_ENDED, writeStoredLink } from '../store/workspace/link';
import type { Workspace } from '../store/workspace/workspace';
import { tryLock, waitForLock } from '../system/lock';
import { writeFileAtomic } from '../system/write';
import { putOpenRunsUnderRules } from './authority';
import { isTemporary, ServerClient } from './client';
import { noteContact, pushEvents } from './exchange';
import type { Patience } from './position';
import { clientOf, exchange, type SyncResult } from './refresh';
import { SENDER_LOCK } from './start-sender';
import { hasUploads, sendUploads } from './uploads';

/** What this machine does about the news, such as an accepted lesson. It may record more events. */
export type AfterPull = (workspace: Workspace) => Promise<unknown>;

const UPLOAD_LOCK = 'uploads';
/** A sender stays this long after its last event, since writes come in bursts. */
const LINGER_MS = 1500;
const POLL_MS = 40;
/** A busy agent may keep one sender for an hour, and must get a new guard before then. */
const REFRESH_MS = 3000;
const RETRY_DELAYS_MS = [250, 1000, 2000, 4000];
/** The longest `Retry-After` that is waited out. */
const MAX_WAIT_MS = 65_000;

/** Keeps the project's prices, its guards and its choices on sharing, which are read offline. */
export async function refreshSharing(
  workspace: Workspace,
  client: ServerClient,
  patience: Patience = {},
): Promise<void> {
  const { project, sharing, prices, guards } = await client.json<ProjectInfo>('', patience);
  const stored = readStoredLink(workspace.homeDataDir);
  if (workspace.isSpooling) return;
  keepProjectPrices(workspace, prices);
  keepProjectGuards(workspace, guards);
  if (workspace.link?.sharePrompts && !sharing.prompts)
    workspace.journal.setMeta(WORDS_ENDED, new Date().toISOString());
  if (stored?.url !== client.link.url || stored.project !== client.link.project) {
    writeFileAtomic(
      sharingFile(workspace.dataDir),
      JSON.stringify({ ...sharing, projectId: project.id }),
    );
  } else if (
    stored.projectId !== project.id ||
    JSON.stringify(stored.projectSharing) !== JSON.stringify(sharing)
  ) {
    writeStoredLink(workspace.dataDir, {
      ...stored,
      projectId: project.id,
      projectSharing: sharing,
    });
  }
  workspace.reloadLink();
}

/** Repeats `work` for as long as the server asks us to slow down. */
export async function patiently(work: () => Promise<void>): Promise<void> {
  for (let refusals = 0; ; refusals += 1) {
    try {
      return await work();
    } catch (error) {
      if (!isTemporary(error) || error.code !== 'rate_limited' || refusals >= 100) throw error;
      const wait = error.retryAfterMs ?? 1000;
      if (wait > MAX_WAIT_MS) throw error;
      await delay(wait);
    }
  }
}

/** Sends everything and pulls everything, or throws with the reason. */
export async function syncNow(
  workspace: Workspace,
  options: { retryRejected?: boolean; afterPull?: AfterPull } = {},
): Promise<SyncResult> {
  const client = clientOf(workspace);
  const result: SyncResult = { pushed: 0, pulled: 0, uploaded: 0 };
  // Also how `link` does it, and before the network, which may be away.
  putOpenRunsUnderRules(workspace);
  workspace.journal.outbox.retry(
    options.retryRejected ? ['unsupported', 'rejected'] : ['unsupported'],
  );
  if (options.retryRejected) workspace.journal.recovery.giveUp();
  try {
    await patiently(async () => {
      await refreshSharing(workspace, client);
      await exchange(workspace, client, result);
      if (!hasUploads(workspace)) return;
      const lock = await waitForLock(workspace.lockPath(UPLOAD_LOCK));
      result.uploaded += await sendUploads(workspace, client).finally(() => lock?.release());
      result.pushed += await pushEvents(workspace, client);
    });
  } catch (error) {
    if (isWaypostError(error)) noteContact(workspace, error);
    throw error;
  }
  noteContact(workspace);
  await options.afterPull?.(workspace);
  result.pushed += await pushEvents(workspace, client);
  return result;
}

/** Sends until the outbox has been empty for a while. Uploads run beside events, not before them. */
async function sendWhileBusy(
  workspace: Workspace,
  client: ServerClient,
  afterPull: AfterPull,
): Promise<void> {
  const result: SyncResult = { pushed: 0, pulled: 0, uploaded: 0 };
  const uploads: { running?: Promise<void>; error?: unknown } = {};
  try {
    await exchange(workspace, client, result);
    await refreshSharing(workspace, client);
    noteContact(workspace);
    // Nobody is here to read an error; `waypost sync` shows it.
    await afterPull(workspace).catch(() => undefined);
    let refreshedAt = Date.now();
    for (let busyAt = Date.now(); Date.now() - busyAt < LINGER_MS; await delay(POLL_MS)) {
      if (uploads.error) throw uploads.error;
      if (Date.now() - refreshedAt > REFRESH_MS) {
        await refreshSharing(workspace, client);
        refreshedAt = Date.now();
      }
      const lock =
        !uploads.running && hasUploads(workspace) && tryLock(workspace.lockPath(UPLOAD_LOCK));
      if (lock) {
        uploads.running = sendUploads(workspace, client)
          .then(
            () => undefined,
            (error: unknown) => void (uploads.error = error),
          )
          .finally(() => {
            lock.release();
            uploads.running = undefined;
          });
      }
      const pending = workspace.journal.outbox.hasPending();
      if (pending) await exchange(workspace, client, result);
      if (pending || uploads.running) busyAt = Date.now();
    }
  } finally {
    await uploads.running;
  }
}

/** The detached sender. It gives up after a few tries; the next write or `sync` starts afresh. */
export async function runSender(
  workspace: Workspace,
  afterPull: AfterPull,
  /** Slower work, which is done without the lock so that no event waits for it. */
  whenIdle?: AfterPull,
): Promise<void> {
  const client = clientOf(workspace);
  do {
    const lock = tryLock(workspace.lockPath(SENDER_LOCK), 100);
    if (!lock) return;
    try {
      for (let failures = 0; ; failures += 1) {
        try {
          await patiently(() => sendWhileBusy(workspace, client, afterPull));
          break;
        } catch (error) {
          noteContact(workspace, error);
          const wait = RETRY_DELAYS_MS[failures];
          if (!isTemporary(error) || wait === undefined) return;
          await delay(wait);
        }
      }
    } finally {
      lock.release();
    }
    if (!workspace.journal.outbox.hasPending()) await whenIdle?.(workspace);
    // A writer that saw our lock started no sender of its own.
  } while (workspace.journal.outbox.hasPending());
}
