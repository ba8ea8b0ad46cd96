// Reviewers' edits at the merge. The text that they replaced was never approved.
import { groupBy } from '@/lib/domain/collections';
import type { Approval, Artifact, Step, StepSide } from '@/lib/domain/model';
import { streamRecords } from '../../store/records/read';

/** What reviewers made of a document in the browser, which the next stage got in place of the file. */
export async function editSteps(
  projectId: string,
  { id, stream, edits = [] }: Approval,
): Promise<Step[]> {
  const written = edits.filter(({ inWorkspace, via }) => inWorkspace && via === 'web');
  const artifacts = written.length > 0 ? await streamRecords(projectId, 'artifact', stream) : [];
  const named = (artifactId?: string): Artifact | undefined =>
    artifacts.find((artifact) => artifact.id === artifactId);
  return [...groupBy(written, ({ path }) => path)].flatMap(([path, ofPath]) => {
    const before = named(named(ofPath[0]?.artifactId)?.edit?.replaces)?.blob;
    const after = ofPath.at(-1)?.blob;
    if (!before || !after) return [];
    const sides = {
      before: { kind: 'file', hash: before },
      after: { kind: 'file', hash: after },
    } as const;
    return { runId: stream, approvalId: id, shown: 'read', path, ...sides };
  });
}

function editOf(
  edits: readonly Step[],
  path: string,
  side: StepSide | undefined,
): Step | undefined {
  return edits.find((edit) => edit.path === path && !!side && edit.before?.hash === side.hash);
}

function edited(side: StepSide | undefined, edit: Step | undefined): StepSide | undefined {
  return side && edit ? { ...side, hash: edit.after?.hash } : side;
}

/**
 * A review's diff runs between two snapshots, and neither holds the edits made at its pause. This
 * makes it run from what the last review approved to what this one did.
 */
export function withEdits(
  steps: readonly Step[],
  edits: readonly Step[],
  lastEdits: readonly Step[],
): Step[] {
  const used = new Set<Step | undefined>();
  const moved = steps.map((step) => {
    const from = editOf(lastEdits, step.oldPath ?? step.path, step.before);
    const to = editOf(edits, step.path, step.after);
    if (!from && !to) return step;
    used.add(to);
    const sides = { before: edited(step.before, from), after: edited(step.after, to) };
    return { ...step, ...sides, keepsContent: undefined };
  });
  return [...edits.filter((edit) => !used.has(edit)), ...moved];
}
