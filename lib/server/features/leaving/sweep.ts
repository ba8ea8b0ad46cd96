import { setTimeout as sleep } from 'node:timers/promises';
import { shutdownSignal } from '../../lifecycle';
import { log } from '../../log';
import { database, db } from '../../store/db';
import { sweepAccount } from './forget';
import { sweepProject } from './project';

/** A request that had been let in may write after the first sweep, so there is one more. */
const LAST_SWEEP_MS = 10 * 60_000;
const PATIENCE_MS = 3000;

/** Purges what one deletion left. False if some of it has to wait. */
export async function sweep(id: string, signal?: AbortSignal): Promise<boolean> {
  const deletion = await db().deletion.findUniqueOrThrow({ where: { id } });
  const last = new Date(deletion.at.getTime() + LAST_SWEEP_MS);
  const sweepAt = last > new Date() ? last : null;
  if (deletion.kind === 'account') await sweepAccount(deletion, signal);
  else if (!(await sweepProject(id, signal))) return false;
  await db().deletion.update({ where: { id }, data: { sweepAt } });
  await database().upkeep.eraseOldPages();
  return true;
}

/** For a request: a small deletion is over when it is answered, and a large one goes on. */
export async function sweepAwhile(id: string): Promise<void> {
  const sweeping = sweep(id, shutdownSignal).catch((err: unknown) => {
    if (!shutdownSignal.aborted) log.error({ err }, 'A purge failed, and will be tried again');
  });
  await Promise.race([sweeping, sleep(PATIENCE_MS, undefined, { ref: false })]);
}

/** Those that are due, or with `all` every one that is not over. One's trouble holds up no other. */
export async function sweepDeletions({
  all,
  signal,
}: { all?: boolean; signal?: AbortSignal } = {}): Promise<void> {
  const where = { sweepAt: all ? { not: null } : { lte: new Date() } };
  const errors: unknown[] = [];
  for (const { id } of await db().deletion.findMany({ where, select: { id: true } }))
    await sweep(id, signal).catch((error: unknown) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
