// A pause's documents can change in the browser and on this machine. This brings the two together.
// Each step looks at the files and the records afresh, so after a kill it is simply done again.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { aboutFiles } from '@/lib/domain/asks';
import { lastOfEach } from '@/lib/domain/collections';
import { isDeclaredBy } from '@/lib/domain/declared-artifacts';
import { versionsBefore, wasReplacedAt, whyNotEditable } from '@/lib/domain/edits';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Artifact } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { hasPauses } from '@/lib/domain/pauses';
import { currentArtifacts } from '@/lib/domain/review';
import { oneLine } from '@/lib/domain/text';
import { readSnapshotFile } from '../snapshots/read';
import { ifReadable } from '../snapshots/save';
import { sha256 } from '../store/journal/blobs';
import { artifactContentPath } from '../sync/downloads';
import { plainFileAt, removeHalfWritten, replacePlainFile } from '../system/plain-file';
import { copyArtifact, scratchFolder } from '../work/runs/folder';
import { holdsEditsOf } from './approved-files';
import { checkpointRun } from './checkpoints';
import { readRun, recordFacts, type DrivenRun, type HeldRun } from './driven-run';

function versionsOf({ workspace, id: stream }: HeldRun, path?: string): Artifact[] {
  return workspace.journal.list('artifact', { stream, where: { path } });
}

/** Where a person finds an artifact's file: in the workspace, or else in the run's folder. */
function homeOf(run: HeldRun, { inWorkspace }: Artifact): string | undefined {
  return inWorkspace ? run.workspace.root : run.folder?.artifacts;
}

/** The hash of a document's file, or what is there instead: `missing`, `other` or `large`. */
function hashAt(folder: string, path: string): string {
  const found = plainFileAt(folder, path);
  if (typeof found === 'string') return found;
  return found.size > LIMITS.documentBytes ? 'large' : sha256(readFileSync(join(folder, path)));
}

/** Whether a copy in the run's folder holds nothing of a person's own. */
function isMereCopy(run: HeldRun, folder: string, path: string): boolean {
  const hash = hashAt(folder, path);
  return hash === 'missing' || versionsOf(run, path).some(({ blob }) => blob === hash);
}

/** No stage has run since, so whatever has changed was changed by a person. */
function isStillAt({ workspace, id: stream }: HeldRun, { seq }: Approval): boolean {
  return (workspace.journal.latest('attempt', { stream })?.seq ?? 0) < seq;
}

/** The documents that a pause offers for editing: those whose files are as their artifacts show them. */
export function editableDocuments(run: HeldRun): string[] {
  return currentArtifacts(versionsOf(run))
    .filter((artifact) => !whyNotEditable(run.plan, artifact))
    .slice(-LIMITS.documents)
    .filter((artifact) => {
      const { path, blob, inWorkspace } = artifact;
      const home = homeOf(run, artifact);
      return !home || (inWorkspace ? hashAt(home, path) === blob : isMereCopy(run, home, path));
    })
    .map(({ id }) => id);
}

function refreshCopies(run: HeldRun, artifact: Artifact): void {
  const { workspace, folder } = run;
  const scratch = scratchFolder(workspace, run.id);
  if (existsSync(scratch)) copyArtifact(workspace, artifact, scratch);
  if (folder && isMereCopy(run, folder.artifacts, artifact.path))
    copyArtifact(workspace, artifact, folder.artifacts);
}

function saveVersion(run: HeldRun, { path, blob, bytes, inWorkspace }: Artifact): void {
  recordFacts(run, { type: 'artifact.saved', data: { path, blob, bytes, inWorkspace } });
  const saved = versionsOf(run, path).at(-1);
  if (saved) refreshCopies(run, saved);
}

/** Makes a person's change to an artifact's file its newest version. False if there is none. */
async function keepLocalVersion(run: HeldRun, artifact: Artifact): Promise<boolean> {
  const { path, inWorkspace } = artifact;
  const home = homeOf(run, artifact);
  if (!home || typeof plainFileAt(home, path) === 'string') return false;
  if (!inWorkspace && isMereCopy(run, home, path)) return false;
  const stored = await run.workspace.blobs.putFile(join(home, path)).catch(() => undefined);
  if (!stored || stored.blob === artifact.blob) return false;
  saveVersion(run, { ...artifact, ...stored });
  return true;
}

/** For the documents that this pause offered, and with `ofStage` for all that its stage left. */
export async function keepLocalEdits(
  run: HeldRun,
  { editable = [], stage }: Approval,
  { ofStage = false } = {},
): Promise<void> {
  const versions = versionsOf(run);
  const watched = versions.filter(
    (each) => editable.includes(each.id) || (ofStage && each.inWorkspace && each.stage === stage),
  );
  const paths = new Set(watched.map(({ path }) => path));
  for (const artifact of currentArtifacts(versions)) {
    // Whatever holds the run's token can name any path, so only the plan's own are read.
    if (paths.has(artifact.path) && isDeclaredBy(run.plan, artifact.path))
      await keepLocalVersion(run, artifact);
  }
}

/** Whether the files that were shown at this pause had the path. If they are not here, it may be so. */
async function wasShown(
  { workspace }: HeldRun,
  approval: Approval,
  path: string,
): Promise<boolean> {
  const id = workspace.journal.get('checkpoint', approval.checkpointId)?.snapshot?.id ?? '';
  return (await ifReadable(async () => !!(await readSnapshotFile(workspace, id, path)))) ?? true;
}

/** Writes an edit to its file, if that is one of the versions that it replaced. Returns why not. */
async function writeEdit(
  run: HeldRun,
  approval: Approval,
  artifact: Artifact,
  earlier: readonly Artifact[],
): Promise<string | undefined> {
  const { path, blob } = artifact;
  const content = readFileSync(await artifactContentPath(run.workspace, artifact));
  if (!artifact.inWorkspace) {
    const home = homeOf(run, artifact);
    return !home || isMereCopy(run, home, path) ? undefined : 'It was changed here too.';
  }
  const { root } = run.workspace;
  removeHalfWritten(root, path);
  const found = hashAt(root, path);
  if (found === blob) return undefined;
  if (found === 'other') return 'It is now a link, is behind one, or is no plain file.';
  if (found === 'missing') {
    // No snapshot holds an ignored file, so a take-over brings none.
    const isDue = isStillAt(run, approval) || run.epoch > 1;
    if (!isDue || (await wasShown(run, approval, path))) return 'It was removed here.';
  } else if (!earlier.some((version) => version.blob === found)) return 'It was changed here too.';
  const isWritten = replacePlainFile(root, path, content, () => hashAt(root, path) === found);
  return isWritten ? undefined : 'It was changed here too.';
}

/** The server's word is not enough: this machine goes by its own plan. */
function whyRefused(
  run: HeldRun,
  approval: Approval,
  artifact: Artifact,
  earlier: readonly Artifact[],
): string | undefined {
  const isPersons = approval.edits?.some(
    ({ artifactId, via }) => artifactId === artifact.id && via === 'web',
  );
  const isOffered = earlier.some(({ id }) => approval.editable?.includes(id));
  const isSameFile = earlier.every(
    ({ path, inWorkspace }) => path === artifact.path && inWorkspace === artifact.inWorkspace,
  );
  if (!isPersons) return 'It did not come from a signed-in person.';
  const unfit = [artifact, ...earlier].map((each) => whyNotEditable(run.plan, each)).find(Boolean);
  return (
    unfit ?? (isOffered && isSameFile ? undefined : 'This machine did not offer it for editing.')
  );
}

async function takeInEdit(run: DrivenRun, approval: Approval, artifact: Artifact): Promise<void> {
  const { workspace, operator, folder } = run;
  const earlier = versionsBefore(workspace.journal, artifact);
  const refusal = whyRefused(run, approval, artifact, earlier);
  const obstacle = refusal ?? (await writeEdit(run, approval, artifact, earlier));
  // Once stages have run on an edit, what has become of its file is the usual check's business.
  if (!obstacle || (!refusal && !isStillAt(run, approval))) return refreshCopies(run, artifact);

  const aside = !refusal && folder ? join(folder.path, 'edits') : undefined;
  if (aside) copyArtifact(workspace, artifact, aside);
  const own = versionsOf(run, artifact.path).findLast(({ edit }) => !edit);
  const isKept = !refusal && (await keepLocalVersion(run, artifact));
  if (!isKept && own) saveVersion(run, own);
  const where = aside ? `It is in ${join(aside, artifact.path)}` : "It stays on the run's page";
  const message = `The edit of ${artifact.path} by ${nameOf(artifact.by)} was not written. ${obstacle} ${where}.`;
  operator.report({ type: 'warning', message: oneLine(message) });
}

/** So that the next stage's changes count from the edited files, and a take-over brings those. */
async function checkpointEdits(run: HeldRun, approval: Approval): Promise<void> {
  const { lastSnapshot } = readRun(run) ?? {};
  if (!run.mode.snapshots || lastSnapshot?.checkpointId !== approval.checkpointId) return;
  const [edit] = (approval.edits ?? []).filter(({ inWorkspace }) => inWorkspace).slice(-1);
  if (!edit || !(await wasShown(run, approval, edit.path))) return;
  if (!(await holdsEditsOf(run.workspace, approval, lastSnapshot.id))) return;
  const editors = new Set(approval.edits?.map(({ by }) => nameOf(by)));
  await checkpointRun(run, { kind: 'manual', message: `Edited by ${[...editors].join(', ')}` });
}

/** Once no pause is open: the browser's edits become files, and this machine's become artifacts. */
export async function settleDocuments(run: DrivenRun): Promise<void> {
  const { journal } = run.workspace;
  const last = aboutFiles(journal.list('approval', { stream: run.id })).at(-1);
  if (!last) return;
  for (const artifact of hasPauses(run) ? currentArtifacts(versionsOf(run)) : []) {
    const approval = artifact.edit && journal.get('approval', artifact.edit.approvalId);
    if (approval) await takeInEdit(run, approval, artifact);
  }
  if (!isStillAt(run, last)) return;
  await keepLocalEdits(run, last);
  await checkpointEdits(run, last);
}

/** For those who are asked again: the runner's own warning may reach only a worker's log. */
export function editsLeftOut(run: HeldRun): string | undefined {
  const last = aboutFiles(run.workspace.journal.list('approval', { stream: run.id })).at(-1);
  if (!last || !isStillAt(run, last)) return undefined;
  const lost = lastOfEach(last.edits ?? [], ({ path }) => path)
    .filter(({ path, blob }) => versionsOf(run, path).at(-1)?.blob !== blob)
    .map(({ path, by }) => `${path} by ${nameOf(by)}`);
  if (lost.length === 0) return undefined;
  const which = oneLine(lost.join(', '), 500);
  return `This lacks the edit of ${which}: the run's machine kept its own version. The edit is still under "Checkpoints and notes".`;
}

/** Whether the next stage would get the artifacts that this pause's reviewers saw. */
export function artifactsAreApproved(run: HeldRun, approval: Approval): boolean {
  return !isStillAt(run, approval) || !wasReplacedAt(approval, versionsOf(run));
}
