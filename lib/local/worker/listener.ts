// A worker's line to one repository's server: the team's answers come in, and pages hear that it listens.
import { setTimeout as delay } from 'node:timers/promises';
import { messageWithHint } from '@/lib/domain/errors';
import type { Workspace } from '../store/workspace/workspace';
import { ServerError, type ServerClient } from '../sync/client';
import { noteContact, pullEvents, pushEvents } from '../sync/exchange';
import type { Patience } from '../sync/position';
import { clientOf } from '../sync/refresh';
import { startSender } from '../sync/start-sender';

const WAIT_SECONDS = 20;
const REQUEST_MS = 10_000;
const BEAT_MS = 15_000;
const MAX_RETRY_MS = 5000;
const RUNS_PER_BEAT = 100;

export interface ListenerHooks {
  /** The journal may have changed. */
  onNews(): void;
  /** The server was lost, or with no problem, found again. */
  onContact(problem?: string): void;
}

export class Listener {
  /** The journal may lack an abort or a take-over that the server is about to tell of. */
  isCatchingUp = true;
  /** Why the server cannot be heard, while it cannot. */
  problem?: string;
  private runIds: string[] = [];
  private beatAt = 0;
  private round = new AbortController();
  private isStopped = false;
  private readonly listening: Promise<void>;

  constructor(
    private readonly workspace: Workspace,
    runIds: string[],
    private readonly hooks: ListenerHooks,
  ) {
    this.runIds = runIds;
    this.listening = this.listen();
  }

  listenFor(runIds: string[]): void {
    const hasNew = runIds.some((id) => !this.runIds.includes(id));
    this.runIds = runIds;
    if (hasNew) this.startOver();
  }

  /** After sleep, the open request may be dead with nothing to say so. */
  reconnect(): void {
    this.isCatchingUp = true;
    this.startOver();
  }

  /** Sends what is left, and says that it has gone. A server that is away holds it up briefly. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.round.abort();
    await this.listening;
    const patience = { signal: AbortSignal.timeout(2000) };
    try {
      const client = clientOf(this.workspace);
      await pushEvents(this.workspace, client, patience);
      await this.beat(client, false, patience);
    } catch {
      // The events wait for the next sender, and pages notice the silence.
    }
  }

  private startOver(): void {
    this.beatAt = 0;
    this.round.abort();
  }

  private async beat(client: ServerClient, listening: boolean, patience: Patience): Promise<void> {
    const { runIds } = this;
    for (let at = 0; at < runIds.length; at += RUNS_PER_BEAT) {
      const worker = { runs: runIds.slice(at, at + RUNS_PER_BEAT), listening };
      await client.json('/heartbeat', { ...patience, json: { runs: [], worker } });
    }
  }

  private async exchange(signal: AbortSignal): Promise<void> {
    const { workspace } = this;
    // A later `login` or `link` takes effect with no restart.
    workspace.reloadLink();
    const client = clientOf(workspace);
    const patience = { signal, timeoutMs: REQUEST_MS };
    // First, since the server must know a run before it can be told who listens for it.
    await pushEvents(workspace, client, patience);
    if (Date.now() - this.beatAt > BEAT_MS) {
      await this.beat(client, true, patience);
      if (!signal.aborted) this.beatAt = Date.now();
    }
    const wait = this.isCatchingUp || this.problem ? 0 : WAIT_SECONDS;
    await pullEvents(workspace, client, { signal, timeoutMs: wait * 1000 + REQUEST_MS }, wait);
    noteContact(workspace);
  }

  private async listen(): Promise<void> {
    for (let failures = 0; !this.isStopped;) {
      const { signal } = (this.round = new AbortController());
      let pause = 0;
      try {
        await this.exchange(signal);
        if (this.problem) {
          startSender(this.workspace);
          this.hooks.onContact();
        }
        [failures, this.problem] = [0, undefined];
      } catch (error) {
        if (signal.aborted) continue;
        const problem = messageWithHint(error);
        if (!this.problem) this.hooks.onContact(problem);
        [this.beatAt, this.problem] = [0, problem];
        const backoff = Math.min(MAX_RETRY_MS, 100 * 2 ** failures++) * (0.5 + Math.random() / 2);
        pause = (error instanceof ServerError && error.retryAfterMs) || backoff;
      }
      if (signal.aborted) continue;
      this.isCatchingUp = false;
      this.hooks.onNews();
      await delay(pause, undefined, { signal }).catch(() => undefined);
    }
  }
}
