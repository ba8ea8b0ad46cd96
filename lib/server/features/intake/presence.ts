// Signs of life, which are no events.
import { driverOf, presentDriver } from '@/lib/domain/identity';
import { log } from '../../log';
import { database, inProject, transaction } from '../../store/db';
import { getRecords } from '../../store/records/read';
import { write, type Author } from './write';

/** Notes that these runs have a live runner or agent. Unknown ones are passed over. */
export function markSeen(projectId: string, runIds: readonly string[]): Promise<void> {
  return write(projectId, { run: (batch) => runIds.forEach((id) => batch.seenRuns.add(id)) });
}

/** In the background, so that a decision reaches its runner even while nothing can be written. */
export function markWaiting(projectId: string, runId: string): void {
  markSeen(projectId, [runId]).catch((err: unknown) =>
    log.warn({ err }, "A runner's contact was not recorded"),
  );
}

/** Notes that a worker listens for these runs, or has left. Other people's runs are passed over. */
export async function markWorker(
  { project, origin }: Author,
  { runs, listening }: { runs: string[]; listening: boolean },
): Promise<void> {
  const own = (await getRecords(project.id, 'run', runs)).filter(
    (run) => origin?.via === 'token' && presentDriver(run) === driverOf(origin),
  );
  if (own.length === 0) return;
  const { query, dialect } = database();
  await transaction((tx) =>
    query(
      `UPDATE "Run" SET "workerSeenAt" = ? WHERE ${inProject()} AND ${dialect.inJsonList('"id"')}`,
      [listening ? new Date() : null, project.id, JSON.stringify(own.map(({ id }) => id))],
      tx,
    ),
  );
}
