// A process that lives while an agent works, and does what no hook is there for: it tells the server
// that the agent is alive, listens there for messages and aborts, records the tray's notes, and closes
// a turn that ends without a word.
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { clientNamed } from '@/lib/domain/clients';
import {
  openWorkspace,
  type Workspace,
  type WorkspaceOptions,
} from '../../store/workspace/workspace';
import { ServerClient } from '../../sync/client';
import { followStream, type Follower } from '../../sync/follow';
import { startSender } from '../../sync/start-sender';
import { tryLock } from '../../system/lock';
import { isAlive } from '../../system/process-facts';
import { isBusy, readConversation, type Conversation } from '../../work/sessions/conversations';
import { grantedAsks } from './asks';
import { catchUpOnCalls } from './calls';
import { logFault } from './fault-log';
import { saveFiles } from './files';
import { meter } from './meter';
import type { Ending } from './payload';
import { sit, type Sitting } from './sitting';
import { runningSubagents, silentSubagents } from './subagents';
import { Tray } from './tray';
import { endSubagents, endTurn, loseAgent, unreportedEnding } from './turns';

/** Also how long a transcript is given to catch up with the end of a turn. */
const LOOK_MS = 1000;
const HEARTBEAT_MS = 20_000;
const MAX_FAULTS = 3;
/** A turn that has shown no sign for this long has ended in a way that nothing here can see. */
const GIVE_UP_MS = 3 * 86_400_000;

const isGone = ({ process }: Conversation): boolean => !process || !isAlive(process);

function sureEnding(conversation: Conversation): Ending | undefined {
  const ending = conversation.working ? unreportedEnding(conversation) : undefined;
  return ending?.mayPass ? undefined : ending;
}

function needsLook(conversation: Conversation, tray: Tray): boolean {
  const { hasRunCommand, calls = [] } = conversation;
  return (
    !isBusy(conversation) ||
    isGone(conversation) ||
    tray.hasNotes ||
    hasRunCommand === true ||
    calls.some(({ endsIn }) => endsIn) ||
    grantedAsks(conversation).length > 0 ||
    sureEnding(conversation) !== undefined
  );
}

async function look(sitting: Sitting): Promise<void> {
  const { conversation, run } = sitting;
  catchUpOnCalls(sitting);
  const granted = grantedAsks(conversation);
  conversation.asks = conversation.asks?.filter((ask) => !granted.includes(ask));
  const isAbandoned =
    !!run && !conversation.asks?.length && Date.now() - Date.parse(run.updatedAt) > GIVE_UP_MS;
  const ending = sureEnding(conversation);
  if (conversation.process && (isGone(conversation) || isAbandoned)) await loseAgent(sitting);
  else if (ending) await endTurn(sitting, ending);
  await endSubagents(sitting, silentSubagents(sitting));
  // While the model thinks, so that the next edit's save need look only at its own file.
  if (conversation.hasRunCommand && isBusy(conversation)) {
    const maker = conversation.working ? undefined : runningSubagents(sitting).at(-1);
    await saveFiles(sitting, { attemptId: maker?.attemptId, fine: true });
  }
  meter(sitting);
}

async function sendHeartbeat(workspace: Workspace, runId: string): Promise<void> {
  const { link } = workspace;
  if (!link?.token) return;
  // The last sender may have given up on a server that was away.
  if (workspace.journal.outbox.hasPending()) startSender(workspace);
  const request = { json: { runs: [runId] }, timeoutMs: HEARTBEAT_MS / 2 };
  // `waypost status` says why a server cannot be reached.
  await new ServerClient(link).json('/heartbeat', request).catch(() => undefined);
}

/** Keeps one run current in the journal, which rings its bell when there is news for the agent. */
class Listener {
  private following?: { key: string; follower: Follower };

  follow(workspace: Workspace, runId: string): void {
    const { url, project, token } = workspace.link ?? {};
    const key = JSON.stringify([runId, url, project, token]);
    if (key === this.following?.key) return;
    this.stop();
    if (token) this.following = { key, follower: followStream(workspace, runId) };
  }

  stop(): void {
    this.following?.follower.stop();
    this.following = undefined;
  }
}

export async function watchTurn(
  agent: string,
  id: string,
  options: Pick<WorkspaceOptions, 'dir' | 'by'>,
): Promise<void> {
  const client = clientNamed(agent);
  const tray = new Tray(client, id);
  const lock = tray.label && tryLock(tray.watcherLock, 100);
  if (!lock) return;
  let faults = 0;
  const onFault = (error: unknown): undefined => {
    faults += 1;
    logFault(process.env, { folder: options.dir ?? '', source: `${agent} watcher` }, error);
    return undefined;
  };
  let [isDone, beatAt] = [false, Date.now()];
  let workspace: Workspace | undefined;
  const listener = new Listener();
  for (let isFirst = true; !isDone; isFirst = false) {
    if (!isFirst) await delay(LOOK_MS);
    const dir = tray.label?.root;
    if (!dir || !existsSync(dir)) break;
    try {
      if (workspace?.root !== dir) {
        listener.stop();
        workspace?.close();
        workspace = openWorkspace({ ...options, dir, startSender, despiteBadSettings: true });
      }
      const known = readConversation(workspace, client, id);
      if (known) listener.follow(workspace, known.runId);
      // The hook that started this may not have saved the conversation yet.
      if (isFirst) continue;
      if (!known) break;
      const isDue = Math.abs(Date.now() - beatAt) >= HEARTBEAT_MS;
      if (isDue) beatAt = Date.now();
      // After a fault, only at the pace of heartbeats.
      if (
        isDue ||
        isGone(known) ||
        !isBusy(known) ||
        (faults < MAX_FAULTS && needsLook(known, tray))
      ) {
        workspace.reloadLink();
        const here = workspace;
        isDone = await sit(workspace, { client, id, onFault }, async (sitting) => {
          const { conversation } = sitting;
          // The agent moved while this waited for the lock.
          if (conversation.place?.root !== here.root) return false;
          const wasBusy = isBusy(conversation);
          await look(sitting);
          if (isBusy(conversation) && conversation.process) return false;
          // A transcript may still be catching up with a turn that has only just ended.
          const sinceEnd = Date.now() - Date.parse(sitting.turn?.endedAt ?? '');
          if (!wasBusy && sinceEnd < LOOK_MS && !isGone(conversation)) return false;
          lock.release();
          return true;
        });
      }
      if (isDue && !isDone) await sendHeartbeat(workspace, known.runId);
    } catch (error) {
      onFault(error);
      isDone = faults >= MAX_FAULTS;
    }
  }
  listener.stop();
  lock.release();
}
