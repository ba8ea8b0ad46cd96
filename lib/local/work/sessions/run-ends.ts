// The start and the end of a run. A conversation may go on for a year, and its agent waits for these.
import type { Attempt, Checkpoint } from '@/lib/domain/model';
import type { Workspace } from '../../store/workspace/workspace';

/** Those of about the last hundred turns. */
const RECENT_CHECKPOINTS = 300;

/** Oldest first, and without the words that only this machine has. */
export function firstTurns({ journal }: Workspace, stream: string, limit: number): Attempt[] {
  return journal.list('attempt', { stream, has: 'turn', limit });
}

/** Likewise. */
export function lastTurns({ journal }: Workspace, stream: string, limit: number): Attempt[] {
  return journal.list('attempt', { stream, has: 'turn', order: 'newest', limit }).reverse();
}

/** Those with files, newest first. */
export function recentSaves({ journal }: Workspace, stream: string): Checkpoint[] {
  const query = { stream, has: 'snapshot', order: 'newest', limit: RECENT_CHECKPOINTS } as const;
  return journal.list('checkpoint', query);
}
