// Hears of a run's changes as an onlooker. `followStream` would tell the server that its runner is there.
import { setTimeout as delay } from 'node:timers/promises';
import { isWaypostError, type WaypostError } from '@/lib/domain/errors';
import type { Workspace } from '../../store/workspace/workspace';
import { ServerError } from '../../sync/client';
import { pullEvents } from '../../sync/exchange';
import { clientOf } from '../../sync/refresh';

const WAIT_SECONDS = 20;
/** Keeps a busy project's onlookers well under the rate limit. */
const BETWEEN_MS = 300;
const MAX_RETRY_MS = 2000;

interface Summary {
  changed: { stream: string; type: string }[];
  more: boolean;
  cursor: number;
  generation: string;
}

export interface RunNews {
  /** Goes up whenever the server may have more of the run, once the journal has its events. */
  count: number;
  /** Why the server cannot be heard at the moment. */
  problem?: WaypostError;
  /** Settles once `signal` has ended the listening. */
  done: Promise<void>;
}

/** Keeps the journal current for one run, until `signal`. */
export function listenForNews(workspace: Workspace, runId: string, signal: AbortSignal): RunNews {
  const news: RunNews = { count: 0, done: Promise.resolve() };

  async function listen(): Promise<void> {
    const client = clientOf(workspace);
    let last: Summary | undefined;
    for (let failures = 0; !signal.aborted;) {
      let pause = BETWEEN_MS;
      try {
        const wait = last && failures === 0 ? WAIT_SECONDS : 0;
        const summary = await client.json<Summary>(
          `/changes/summary?after=${last?.cursor ?? 0}&wait=${wait}`,
          { signal, timeoutMs: (wait + 10) * 1000 },
        );
        const ours = summary.changed.filter(({ stream }) => stream === runId);
        const isUnsure = summary.more || failures > 0 || summary.generation !== last?.generation;
        if (isUnsure || ours.some(({ type }) => type !== 'log.appended'))
          await pullEvents(workspace, client, { signal });
        if (isUnsure || ours.length > 0) news.count += 1;
        [last, failures, news.problem] = [summary, 0, undefined];
      } catch (error) {
        if (signal.aborted) return;
        if (!isWaypostError(error)) throw error;
        news.problem = error;
        const asked = error instanceof ServerError ? error.retryAfterMs : undefined;
        pause = asked ?? Math.min(MAX_RETRY_MS, BETWEEN_MS * 2 ** failures);
        failures += 1;
      }
      await delay(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  if (workspace.link) news.done = listen();
  return news;
}
