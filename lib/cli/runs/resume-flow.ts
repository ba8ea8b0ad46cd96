import { nameOf } from '@/lib/domain/identity';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { retryToHonour } from '@/lib/domain/retry';
import { oneLine, plural } from '@/lib/domain/text';
import { adoptBranch, mayLeaveWorktree } from '@/lib/local/runner/branch';
import { checkpointRun } from '@/lib/local/runner/checkpoints';
import type { HeldRun } from '@/lib/local/runner/driven-run';
import {
  driftOf,
  lockForResume,
  planToResume,
  recordResume,
  stageToRerun,
  takeUpRun,
  workspaceOf,
} from '@/lib/local/runner/resume';
import { isDisowned } from '@/lib/local/runner/take-over';
import { resolveReference } from '@/lib/local/store/workspace/references';
import { describeRun } from '@/lib/local/work/runs/describe-run';
import { checkpointBefore } from '@/lib/local/work/runs/stage-checkpoints';
import { restoreWithPreview } from '../snapshots/restore-flow';
import { EXIT, type Context } from '../terminal';
import { settleBranch, type BranchOptions } from './branch-flow';
import { listChangedFiles } from './changed-files';
import type { RunOptions } from './mode-options';
import { operate } from './operate';
import { takeOverWithPreview, type TakeOverOptions } from './take-over-flow';

export interface ResumeOptions extends RunOptions, TakeOverOptions, BranchOptions {
  takeOver?: boolean;
}

async function mentionDrift(context: Context, held: HeldRun): Promise<void> {
  const drift = held.mode.snapshots && (await driftOf(held));
  if (!drift || drift.filesChanged === 0) return;
  context.warn(
    `The files have drifted: ${plural(drift.filesChanged, 'file')} changed since the run's last checkpoint.`,
  );
  context.info(listChangedFiles(drift));
}

/** Offers the files as they were before the stage. Returns whether they were put back. */
async function offerEarlierFiles(
  context: Context,
  held: HeldRun,
  stage: string,
  { yes }: ResumeOptions,
): Promise<boolean> {
  const before = checkpointBefore(held.workspace.journal, held.id, stage)?.snapshot?.id;
  const drift = before && (await driftOf(held, before));
  const when = `before "${oneLine(stage)}"`;
  if (!before || !drift) {
    context.warn(`There is no snapshot from ${when}, so it runs on the files as they are now.`);
    return false;
  }
  if (drift.filesChanged === 0) return false;
  if (yes || context.canPrompt) {
    context.info(`The files can be put back as they were ${when}.`);
    return (await restoreWithPreview(held.workspace, before, { yes, quiet: true })) !== undefined;
  }
  context.warn(
    `${plural(drift.filesChanged, 'file')} changed since ${when}, and will stay so. To put files back first, add --yes.`,
  );
  context.info(listChangedFiles(drift));
  return false;
}

export async function resumePipeline(
  context: Context,
  found: Run,
  options: ResumeOptions,
): Promise<number> {
  const { workspace } = context;
  const id = shortId(found.id);
  if (found.status === 'completed' && options.from === undefined) {
    const hint = `To run part of it again: waypost resume ${id} --from <stage>`;
    context.result(describeRun(workspace, found), `Run ${id} has already completed.\n${hint}`);
    return EXIT.done;
  }
  planToResume(found);
  const settings = await context.settings();
  const lock = lockForResume(workspace, found.id);
  try {
    let run: Run | undefined = resolveReference(workspace, 'run', found.id);
    const from =
      options.from === undefined ? undefined : stageToRerun(workspace, run, options.from);
    if (run.status === 'completed' && from === undefined) return EXIT.done;
    const home = workspaceOf(workspace, run);
    const takesOver = options.takeOver && (!home || isDisowned(workspace, run));
    const place = takesOver ? !mayLeaveWorktree(workspace, run) && workspace : home;
    const moves = place && (await settleBranch(context, place, run, options));
    if (takesOver) {
      run = await takeOverWithPreview(context, run, { ...options, from });
    }
    if (!run) {
      context.result({ id: found.id, takenOver: false }, 'Nothing was changed.');
      return EXIT.failed;
    }

    const held = takeUpRun(workspace, settings, { run, lock, flags: options });
    if (moves) adoptBranch(held.workspace, run);
    if (held.profile !== 'same') {
      const what = held.profile === 'gone' ? 'is no longer there' : 'has changed';
      context.warn(
        `The profile "${run.agent}" ${what}. The run goes on with the stages that it started with.`,
      );
    }
    let putBack = takesOver && from !== undefined;
    if (from === undefined && !takesOver) await mentionDrift(context, held);
    else if (from !== undefined && !takesOver && !options.keepFiles) {
      putBack = await offerEarlierFiles(context, held, from, options);
    }
    const retry = from === undefined ? retryToHonour(run) : undefined;
    if (retry?.backTo)
      context.info(oneLine(`${nameOf(retry.by)} sent this run back to "${retry.backTo}".`));
    recordResume(held, from);
    // So that the stage's changes count from these files, not from those of its last try.
    if (putBack) await checkpointRun(held, { kind: 'manual', message: `Before ${from} ran again` });
    return await operate(context, held, options, 'Resuming run');
  } finally {
    lock.release();
  }
}
