// The upkeep that saves call for, done when a turn or a command has ended and nothing waits on it.
import { join } from 'node:path';
import { messageWithHint } from '@/lib/domain/errors';
import { placeOf } from '../../snapshots/repository/place';
import { diskBudget } from '../../store/workspace/disk-budget';
import type { Workspace } from '../../store/workspace/workspace';
import { startInBackground } from '../../sync/background';
import { diskUse } from '../../system/disk-use';
import { nameLargeFiles } from './large-files';

/** Measuring the whole machine waits for this much growth, as a share of the budget, or an hour. */
const GROWTH = 0.02;
const HOUR_MS = 60 * 60_000;
const LOOKED = 'disk-budget.looked';

async function cleanUpWhenDue(workspace: Workspace, hasEndedRun: boolean): Promise<void> {
  const budget = diskBudget(workspace.home);
  if (!budget) return;
  const { journal } = workspace;
  const bytes = diskUse(join((await placeOf(workspace)).storeDir, 'objects'));
  const last = journal.getMeta<{ at: number; bytes: number }>(LOOKED);
  const isRecent = last && Math.abs(Date.now() - last.at) < HOUR_MS;
  // A run that ends saves nothing more, and leaves its saves spare.
  if (isRecent && !hasEndedRun && Math.abs(bytes - last.bytes) < budget * GROWTH) return;
  journal.setMeta(LOOKED, { at: Date.now(), bytes });
  await startInBackground(workspace, ['space']);
}

/**
 * Returns what the person should hear. What cannot be `heard` now is said after a later save. The
 * caller's own work is done, so a fault here is only one more thing to say.
 */
export async function afterSaves(workspace: Workspace, { heard = true } = {}): Promise<string[]> {
  const { news } = workspace;
  workspace.news = undefined;
  if (!news || workspace.isSpooling) return [];
  try {
    await cleanUpWhenDue(workspace, news.hasEndedRun);
    return heard ? nameLargeFiles(workspace, news.saves) : [];
  } catch (error) {
    return [`Disk space was not looked after: ${messageWithHint(error)}`];
  }
}
