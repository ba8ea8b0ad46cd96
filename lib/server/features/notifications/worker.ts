import { setTimeout as sleep } from 'node:timers/promises';
import { setting } from '../../config';
import { log } from '../../log';
import { ALLOWANCE_SETTING, parseAllowance } from './address-guard';
import { deliverTo, targetsWithWork } from './deliver';
import { pruneDeliveries } from './delivery-log';
import { outboxBell } from './outbox';
import { dropStaleReminders, queueReminders } from './reminders';

const TICK_MS = 1000;
const TIDY_EVERY_MS = 60 * 60 * 1000;

/** Every replica runs one. The returned function stops it and waits for requests under way. */
export function startNotifier(): () => Promise<void> {
  // A mistake in the setting should stop the server now, not fail each delivery later.
  parseAllowance(setting(ALLOWANCE_SETTING));
  const stopping = new AbortController();
  const { signal } = stopping;
  const sending = new Set<Promise<void>>();
  const report = (err: unknown): void => log.error({ err }, 'Sending notifications failed');
  let tidiedAt = 0;

  async function tick(): Promise<void> {
    await queueReminders();
    // Not awaited, so that one slow receiver holds up no other.
    for (const targetId of await targetsWithWork()) {
      const work = deliverTo(targetId, signal).catch(report);
      sending.add(work);
      void work.then(() => sending.delete(work));
    }
    if (Date.now() - tidiedAt < TIDY_EVERY_MS) return;
    tidiedAt = Date.now();
    await pruneDeliveries();
    await dropStaleReminders();
  }

  let rest = new AbortController();
  const wake = (): void => rest.abort();
  outboxBell.on('ring', wake);

  const loop = (async () => {
    while (!signal.aborted) {
      // Before the tick, so that a ring during it is not lost.
      rest = new AbortController();
      await tick().catch(report);
      await sleep(TICK_MS, undefined, { signal: rest.signal, ref: false }).catch(() => undefined);
    }
  })();

  return async () => {
    stopping.abort();
    outboxBell.off('ring', wake);
    wake();
    await loop;
    await Promise.all(sending);
  };
}
