import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, type ErrorCode } from '@/lib/domain/errors';
import { resolveLink } from '../store/workspace/link';
import type { Workspace } from '../store/workspace/workspace';
import { ServerClient, ServerError } from './client';
import { noteContact, pushEvents } from './exchange';
import { continuesHistory, fetchChanges, readPosition } from './position';
import { startSender } from './start-sender';

/** How soon another process's write to the journal is noticed. */
const JOURNAL_POLL_MS = 50;
const WAIT_SECONDS = 20;
const MAX_RETRY_MS = 2000;
const REFUSALS: ErrorCode[] = ['unauthorized', 'forbidden', 'not_found'];

export interface Follower {
  /** Why the server cannot be heard at the moment, if it cannot. */
  readonly problem: string | undefined;
  /** Waiting will not mend the problem: the server refuses this machine, until a person acts. */
  readonly isRefused: boolean;
  /**
   * Resolves with the first truthy value of `check`, which reads the journal and runs after every
   * change, from the server or from another process. Undefined on a timeout, an abort or `stop`.
   */
  until<T>(
    check: () => T | undefined | false,
    options?: { timeoutMs?: number; signal?: AbortSignal },
  ): Promise<T | undefined>;
  stop(): void;
}

/** Only for the same project: a run stays with the server that it is waiting on. */
function withNewestToken(workspace: Workspace, client: ServerClient): ServerClient {
  const { url, project, projectId, token } = client.link;
  try {
    const link = resolveLink(workspace.home, workspace.homeDataDir, workspace.env);
    if (link?.url !== url || link.project !== project) return client;
    if (link.token === token && link.projectId === projectId) return client;
    workspace.reloadLink();
    return new ServerClient(link);
  } catch {
    // The next try reads the logins again.
    return client;
  }
}

/**
 * Keeps one stream current in the journal, until `stop`. On a linked workspace it holds a long poll
 * open, which also tells the server that the run's runner is there. If the server refuses the token,
 * `onRefused` is told once, and a token from a later `waypost login` carries on.
 */
export function followStream(
  workspace: Workspace,
  stream: string,
  onRefused?: (problem: string) => void,
): Follower {
  const stopped = new AbortController();
  const { signal } = stopped;
  const waiters = new Set<() => void>();
  let problem: string | undefined;
  let isRefused = false;

  async function listen(client: ServerClient): Promise<void> {
    let after: number | undefined;
    for (let failures = 0; !signal.aborted;) {
      try {
        // The server must know the run before it can count us as its runner.
        await pushEvents(workspace, client, { signal });
        if (failures > 0) startSender(workspace);
        const wait = after === undefined || failures > 0 ? 0 : WAIT_SECONDS;
        after ??= readPosition(workspace, client).cursor;
        const patience = { signal, timeoutMs: (wait + 10) * 1000 };
        const reports = workspace.journal.get('run', stream)?.owner !== workspace.id;
        const changes = await fetchChanges(client, { after, stream, wait, reports }, patience);
        if (signal.aborted) return;
        const continues = continuesHistory(workspace, client, changes.generation);
        after = continues ? changes.cursor : 0;
        if (continues) workspace.journal.outbox.absorb(changes.events);
        [failures, problem, isRefused] = [0, undefined, false];
        for (const wake of waiters) wake();
        if (!signal.aborted) noteContact(workspace);
      } catch (error) {
        if (signal.aborted) return;
        problem = messageOf(error);
        if (error instanceof ServerError && REFUSALS.includes(error.code)) {
          problem = [problem, error.hint].filter(Boolean).join(' ');
          if (!isRefused) onRefused?.(problem);
          isRefused = true;
          client = withNewestToken(workspace, client);
        }
        const asked = error instanceof ServerError ? error.retryAfterMs : undefined;
        const backoff = Math.min(MAX_RETRY_MS, 100 * 2 ** failures++) * (0.5 + Math.random() / 2);
        await delay(asked ?? backoff, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  if (workspace.link) void listen(new ServerClient(workspace.link));

  return {
    get problem() {
      return problem;
    },
    get isRefused() {
      return isRefused;
    },
    stop() {
      stopped.abort();
      for (const wake of waiters) wake();
    },
    until(check, { timeoutMs = Infinity, signal: given } = {}) {
      const deadline = performance.now() + timeoutMs;
      return new Promise((resolve, reject) => {
        const finish = (): void => {
          clearInterval(timer);
          waiters.delete(wake);
          given?.removeEventListener('abort', wake);
        };
        const wake = (): void => {
          try {
            const value = signal.aborted || given?.aborted ? undefined : check();
            if (!value && !signal.aborted && !given?.aborted && performance.now() < deadline)
              return;
            finish();
            resolve(value || undefined);
          } catch (error) {
            finish();
            reject(error);
          }
        };
        const timer = setInterval(wake, JOURNAL_POLL_MS);
        waiters.add(wake);
        given?.addEventListener('abort', wake);
        wake();
      });
    },
  };
}
