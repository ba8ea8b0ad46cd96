import { describeCollision, findCollisions, LIVE_FOR_MS } from '@/lib/domain/collisions';
import type { Run } from '@/lib/domain/model';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import type { Workspace } from '../../store/workspace/workspace';
import { recentSaves } from '../sessions/run-ends';

/** One line for each live run that has lately changed a file which this one changed too. */
export function collisionsOf(workspace: Workspace, run: Run): string[] {
  if (run.empty) return [];
  const open = workspace.journal.list('run', {
    where: { status: OPEN_STATUSES },
    activeSince: new Date(Date.now() - LIVE_FOR_MS).toISOString(),
  });
  return findCollisions(run, open, (id) => recentSaves(workspace, id)).map(describeCollision);
}
