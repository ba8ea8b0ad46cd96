// Which snapshots a disk budget may take without asking: automatic saves that nothing rests on.
import { lastOfEach } from '@/lib/domain/collections';
import type { Checkpoint, Run } from '@/lib/domain/model';
import { FINISHED_STATUSES } from '@/lib/domain/run-state';
import { spareSaves, THIN_AFTER_MS } from '@/lib/domain/thinning';
import { recentRefusals } from '../../store/journal/refusals';
import type { Workspace } from '../../store/workspace/workspace';
import { isInside } from '../../system/paths';
import { describe, isLandmark } from '../repository/references';
import type { Listed } from '../repository/refs';
import type { Store } from '../repository/store';
import type { SnapshotKind } from '../repository/types';
import { readRestoreRecord } from '../restore/last-restore';
import { neededSnapshots } from './needed';

/** A `safety` snapshot is automatic too, but the only copy of what a restore replaced. */
const AUTOMATIC: readonly SnapshotKind[] = ['start', 'stage', 'turn', 'fine'];

const isOld = (time: number): boolean => Date.now() - time > THIN_AFTER_MS;

/** A conversation whose agent was closed or killed stays open, so a week of silence ends it here. */
function isOver({ status, conversation, updatedAt }: Run): boolean {
  if (FINISHED_STATUSES.includes(status)) return true;
  return status === 'running' && !!conversation && isOld(Date.parse(updatedAt));
}

/** How a run stands, for its snapshots. */
interface Standing {
  /** Those that its records name, each with whether it must stay. */
  recorded: Map<string, boolean>;
  /** The run is over and owes nothing, so it has no use for one that they do not name. */
  isAtRest: boolean;
}

function standingOf({ journal, link }: Workspace, stream: string): Standing {
  const recorded = new Map<string, boolean>();
  const run = journal.get('run', stream);
  if (!run) return { recorded, isAtRest: !journal.outbox.wasRefused(stream) };
  const isOwed = journal.outbox.owes(run, link !== undefined);
  const checkpoints = journal.list('checkpoint', { stream });
  const ofOpenRun = (): Checkpoint[] => {
    const comments = journal.list('comment', { stream });
    return spareSaves({ run, checkpoints, comments, handoffs: journal.list('handoff') });
  };
  const spare = new Set(isOwed ? [] : isOver(run) ? checkpoints : ofOpenRun());
  for (const checkpoint of checkpoints) {
    const { kind, snapshot, footing, listing, thinned } = checkpoint;
    // A clone that shares the store has a queue of its own.
    const isUnsent = run.authority === 'server' && !listing && !thinned;
    const stays = !spare.has(checkpoint) || !AUTOMATIC.includes(kind) || isUnsent;
    // Checkpoints between which no file changed share a snapshot.
    for (const id of [snapshot?.id ?? [], footing?.base?.id ?? []].flat())
      recorded.set(id, stays || !!recorded.get(id));
  }
  return { recorded, isAtRest: !isOwed && isOver(run) };
}

function restingOn(store: Store, workspace: Workspace): Set<string | undefined> {
  const held = new Set<string | undefined>(
    neededSnapshots(store, workspace, { cautious: true }).keys(),
  );
  // The next review looks for refused work, whether or not one is open now.
  for (const { from, to } of recentRefusals(workspace.journal, workspace.id))
    held.add(from.snapshot?.id).add(to.snapshot?.id);
  const oldestFirst = store.list({ all: true }).toReversed();
  const treeOf = ({ treeId }: Listed): string => treeId;
  for (const { id } of lastOfEach(oldestFirst.filter(isLandmark), treeOf)) held.add(id);
  for (const { id, treeId } of lastOfEach(oldestFirst, treeOf))
    held.add(id).add(readRestoreRecord({ ...store.place, treeId })?.target);
  return held;
}

/** Oldest first, and in all the work trees that share the store. */
export async function spareSnapshots(store: Store, workspace: Workspace): Promise<Listed[]> {
  const { journal } = workspace;
  const held = restingOn(store, workspace);
  // Another project may share a `storageDir`, and has a journal of its own.
  const isOwnStore = isInside(workspace.dataDir, store.gitdir);
  const standings = new Map<string, Standing>();
  const found: Listed[] = [];
  for (const listed of store.list({ all: true }).toReversed()) {
    if (listed.gitdir !== store.gitdir || !AUTOMATIC.includes(listed.kind)) continue;
    const { runId = '', damaged } = await describe(store, listed);
    const standing = standings.get(runId) ?? standingOf(workspace, runId);
    standings.set(runId, standing);
    // One that no record names may be about to get its event, or have one that the server refused.
    const isSettled =
      standing.recorded.has(listed.id) ||
      journal.outbox.isForgotten(runId) ||
      (standing.isAtRest && isOwnStore && isOld(listed.stamp));
    if (isSettled && !damaged) found.push(listed);
  }
  for (const { recorded } of standings.values())
    for (const [id, stays] of recorded) if (stays) held.add(id);
  return found.filter(({ id }) => !held.has(id));
}
