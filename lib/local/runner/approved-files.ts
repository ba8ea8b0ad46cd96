// The runner's half of the approval promise: are these the files that people were shown?
import { standingEdits } from '@/lib/domain/edits';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Approval, Checkpoint, Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { shellWord } from '@/lib/domain/text';
import { isCovered, leftAfter, trailForNext } from '@/lib/domain/trail';
import { hasSnapshot, resolveSnapshot } from '../snapshots/read';
import { isSnapshotWith, workingTreeAmong } from '../snapshots/same-files';
import { fetchSnapshot } from '../snapshots/sharing/fetch';
import { publishSnapshot, type BlobSink } from '../snapshots/sharing/share';
import { hidesMoreThan } from '../snapshots/surroundings';
import { gitInfo } from '../store/workspace/git';
import type { Workspace } from '../store/workspace/workspace';
import { clientOf } from '../sync/refresh';
import { branchWords } from './branch';
import { readRun, type HeldRun } from './driven-run';
import { trailOf } from './trail';

const NOWHERE: BlobSink = {
  missingBlobs: async () => [],
  putBlob: async () => {},
  putBlobs: async () => {},
};

/** Whether the file list on the server is that of the files that the checkpoint's `tree` names. */
async function isListedTruly(workspace: Workspace, checkpoint: Checkpoint): Promise<boolean> {
  const { id, stream, snapshot, listing, footing, baseListing } = checkpoint;
  // With no list, reviewers were told that nothing could be shown.
  if (!listing || !snapshot) return true;
  try {
    if (!(await hasSnapshot(workspace, snapshot.id)))
      await fetchSnapshot(workspace, clientOf(workspace), checkpoint);
    const stored = await resolveSnapshot(workspace, snapshot.id);
    if (stored.tree !== snapshot.tree) return false;
    // One that was fetched was built from the list.
    if (stored.kind === 'import') return true;
    const isOurs = (data: Record<string, unknown>): boolean =>
      data.checkpointId === id && data.listing === listing && data.baseListing === baseListing;
    if (workspace.journal.wrote(stream, 'checkpoint.shared', isOurs)) return true;
    const shareFiles = workspace.link?.shareFiles ?? false;
    const listingOf = (snapshotId: string): Promise<string> =>
      publishSnapshot(workspace, NOWHERE, snapshotId, { shareFiles });
    if (footing?.base && baseListing && baseListing !== (await listingOf(footing.base.id)))
      return false;
    return listing === (await listingOf(snapshot.id));
  } catch (error) {
    if (isWaypostError(error) && error.code !== 'unreachable') return false;
    throw error;
  }
}

/** Diffs count from the run's first files, so a false list of those would hide changes in every review. */
async function refuseFalseStart({ workspace, id: stream, epoch }: HeldRun): Promise<void> {
  const first = workspace.journal.list('checkpoint', { stream }).find(({ snapshot }) => snapshot);
  const isHere =
    epoch === 1 && first?.snapshot && (await hasSnapshot(workspace, first.snapshot.id));
  if (!isHere || (await isListedTruly(workspace, first))) return;
  throw new WaypostError(
    'conflict',
    `The server's list of the files that run ${shortId(stream)} began on did not come from here, so its diffs cannot be trusted.`,
    `Something else is using this run's token. Revoke it, and start again after: waypost runs abort ${shortId(stream)}`,
  );
}

export function refuseOtherBranch(held: HeldRun): void {
  const { branch: was } = trailOf(held);
  const { branch: is } = gitInfo(held.workspace.root);
  if (was === is || (was === undefined && !readRun(held)?.commit)) return;
  throw new WaypostError(
    'conflict',
    `Run ${shortId(held.id)} was approved on ${branchWords(was)}, and this workspace is on ${branchWords(is)}.`,
    `Go back with \`git switch ${shellWord(was ?? '--detach')}\`, then: waypost resume ${shortId(held.id)}`,
  );
}

/** Whether the working files are those that a pause showed, with its reviewers' edits and no more. */
export async function holdsEditsOf(
  workspace: Workspace,
  approval: Approval,
  snapshotId?: string,
): Promise<boolean> {
  const edits = standingEdits(approval).filter(({ inWorkspace }) => inWorkspace);
  return edits.length > 0 && !!snapshotId && isSnapshotWith(workspace, snapshotId, edits);
}

/** True for the approved files themselves, and for what the run's own attempts have since made of them. */
export async function filesAreApproved(
  held: HeldRun,
  run: Run,
  approval: Approval,
  approved: Checkpoint,
): Promise<boolean> {
  const { workspace } = held;
  const trail = trailForNext(workspace.journal, run, trailOf(held), approval);
  const covered = workspace.journal
    .list('checkpoint', { stream: held.id })
    .flatMap(({ snapshot }) =>
      snapshot && isCovered(trail, approval, approved, snapshot.tree) ? snapshot.id : [],
    );
  const tree = await workingTreeAmong(workspace, covered);
  const isEdited = await holdsEditsOf(workspace, approval, approved.snapshot?.id);
  if (!isEdited && !isCovered(trail, approval, approved, tree)) return false;
  const ownSeals = leftAfter(trail, approval).flatMap(({ seal }) => seal ?? []);
  if (await hidesMoreThan(workspace, approved, ownSeals)) return false;
  // An attempt that left other files had the lists checked before it began.
  if (approval.kind === 'interactive' || (!isEdited && tree !== approved.snapshot?.tree))
    return true;
  await refuseFalseStart(held);
  return isListedTruly(workspace, approved);
}
