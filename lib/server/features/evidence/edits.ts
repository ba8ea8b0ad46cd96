// Reviewers' edits at the merge. The text that they replaced was never approved.
import { groupBy } from '@/lib/domain/collections';
import type { Approval, Artifact, Step, StepSide } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { streamRecords } from '../../store/records/read';
import { runTask } from '../../threads/task';
import { readText } from '../diffs/text';
import { editTask } from '../diffs/text-tasks';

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

/** A diff from the text that an edit replaced hides it when a stage has undone some of the edit. */
async function keepsEdit(projectId: string, edit: Step, { after }: Step): Promise<boolean> {
  const [replaced, made, later] = await Promise.all(
    [edit.before, edit.after, after].map(async (side) => {
      const found = side?.hash && (await readText(projectId, side.hash, LIMITS.shownBytes));
      return found && found.kind === 'text' ? found.text : undefined;
    }),
  );
  if (replaced === undefined || made === undefined || later === undefined) return !after;
  return runTask(editTask, replaced, made, later);
}

/**
 * A review's diff runs between two snapshots, and neither holds the edits made at its pause. This
 * makes it run from what an earlier review approved to what this one did.
 */
export async function withEdits(
  projectId: string,
  steps: readonly Step[],
  edits: readonly Step[],
  earlierEdits: readonly Step[],
): Promise<Step[]> {
  const used = new Set<Step | undefined>();
  const moved: Step[] = [];
  for (const step of steps) {
    const earlier = editOf(earlierEdits, step.oldPath ?? step.path, step.before);
    const from = earlier && (await keepsEdit(projectId, earlier, step)) ? earlier : undefined;
    const to = editOf(edits, step.path, step.after);
    used.add(to);
    const sides = { before: edited(step.before, from), after: edited(step.after, to) };
    moved.push(from || to ? { ...step, ...sides, keepsContent: undefined } : step);
  }
  return [...edits.filter((edit) => !used.has(edit)), ...moved];
}
