// Which snapshots a disk budget may take without asking: automatic saves that nothing rests on.
import { lastOfEach } from '@/lib/domain/collections';
import type { Run } from '@/lib/domain/model';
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

/** The snapshots of a run that must stay, besides those that every clean-up spares. */
function heldBy(workspace: Workspace, run: Run): string[] {
  const { journal } = workspace;
  const checkpoints = journal.list('checkpoint', { stream: run.id });
  let spare = checkpoints.filter(({ kind }) => AUTOMATIC.includes(kind));
  if (journal.outbox.owes(run, workspace.link !== undefined)) spare = [];
  else if (!isOver(run)) {
    const comments = journal.list('comment', { stream: run.id });
    spare = spareSaves({ run, checkpoints, comments, handoffs: journal.list('handoff') });
  }
  const going = new Set(spare);
  // Checkpoints between which no file changed share a snapshot.
  return checkpoints
    .filter((checkpoint) => !going.has(checkpoint))
    .flatMap(({ snapshot, footing }) => [snapshot?.id ?? [], footing?.base?.id ?? []].flat());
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
  const recorded = new Map<string, Set<string | undefined>>();
  const found: Listed[] = [];
  for (const listed of store.list({ all: true }).toReversed()) {
    if (listed.gitdir !== store.gitdir || !AUTOMATIC.includes(listed.kind)) continue;
    const { runId = '', damaged } = await describe(store, listed);
    const run = recorded.has(runId) ? undefined : journal.get('run', runId);
    if (run) {
      for (const id of heldBy(workspace, run)) held.add(id);
      const checkpoints = journal.list('checkpoint', { stream: runId });
      recorded.set(runId, new Set(checkpoints.map(({ snapshot }) => snapshot?.id)));
    }
    // One that no record names may be about to get its event.
    const isSettled =
      recorded.get(runId)?.has(listed.id) ||
      journal.outbox.isForgotten(runId) ||
      (isOwnStore && isOld(listed.stamp));
    if (isSettled && !damaged) found.push(listed);
  }
  return found.filter(({ id }) => !held.has(id));
}
