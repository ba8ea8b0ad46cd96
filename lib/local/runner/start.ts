import { randomUUID } from 'node:crypto';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Draft, SnapshotRef } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { hasPauses } from '@/lib/domain/pauses';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { gitOfCheckpoint } from '../snapshots/own';
import { takeSnapshot } from '../snapshots/save';
import { findFooting } from '../snapshots/surroundings';
import type { Settings } from '../store/settings';
import type { Workspace } from '../store/workspace/workspace';
import { RunFolder } from '../work/runs/folder';
import { keepPlan, lockRun, setHome } from '../work/runs/home';
import type { HeldRun } from './driven-run';
import { applyFlags, defaultMode, type ModeFlags } from './mode';
import type { Profile } from './profiles/load-profile';
import { addWorktree } from './worktree';

export interface StartRequest {
  profile: Profile;
  task: string;
  taskId?: string;
  flags: ModeFlags;
  worktree?: boolean;
}

async function firstSnapshot(
  workspace: Workspace,
  runId: string,
  message: string,
): Promise<SnapshotRef> {
  try {
    return await takeSnapshot(workspace, { kind: 'start', message, runId });
  } catch (cause) {
    if (!isWaypostError(cause)) throw cause;
    const hint =
      `${cause.hint ?? ''} A run with no pauses can do without snapshots: add --no-checkpoint.`.trim();
    throw new WaypostError(cause.code, cause.message, hint, { cause });
  }
}

/** Records a new run with its first checkpoint. Nothing is recorded unless all of it can be. */
export async function startRun(
  here: Workspace,
  settings: Settings,
  request: StartRequest,
): Promise<HeldRun> {
  const { profile, task, taskId, flags } = request;
  if (!task.trim())
    throw new WaypostError('usage', 'The task is empty.', 'Say what the run is for.');
  if (task.length > LIMITS.textChars) {
    const message = `The task is longer than ${LIMITS.textChars} characters.`;
    throw new WaypostError('too_large', message, 'Put the detail in a file, and name the file.');
  }
  const { plan, name: agent } = profile;
  const id = randomUUID();
  const mode = applyFlags(defaultMode(settings.execution.stages.enabled), flags, plan);
  const tree = request.worktree ? await addWorktree(here, id) : undefined;
  const workspace = tree?.workspace ?? here;
  const folder = mode.resumable ? new RunFolder(workspace, settings, id) : undefined;
  const message = `Before run ${shortId(id)}: ${oneLine(task, 80)}`;
  // A reviewer's diff counts from these files, also under --no-checkpoint.
  const snapshot =
    mode.snapshots || mode.interactive || hasPauses(profile)
      ? await firstSnapshot(workspace, id, message)
      : undefined;
  const git = await gitOfCheckpoint(workspace, id, 'start', snapshot);
  const context = workspace.runContext();
  const begun = {
    id,
    kind: 'pipeline',
    commit: context.commit,
    startedAt: new Date().toISOString(),
  } as const;
  // Whoever takes the run over before its first pause would not have these files.
  const footing =
    snapshot && hasPauses(profile) ? await findFooting(workspace, begun, snapshot.id) : undefined;

  const lock = lockRun(workspace, id);
  if (!lock) throw new WaypostError('conflict', `Run ${shortId(id)} already has a runner.`);
  const own = { stream: id, epoch: 1 };
  const started = { ...context, agent, title: task, taskId, plan, mode };
  const drafts: Draft[] = [{ ...own, type: 'run.started', data: { ...started, kind: 'pipeline' } }];
  if (mode.resumable) {
    const data = { kind: 'start', message: 'Before the run', snapshot, git, footing } as const;
    drafts.push({ ...own, type: 'checkpoint.saved', data });
  }
  workspace.journal.transaction(() => {
    workspace.record(drafts);
    keepPlan(workspace, id, plan);
    const worktree = tree && { path: tree.path, startedIn: here.treeId };
    setHome(workspace, id, {
      root: workspace.root,
      treeId: workspace.treeId,
      epoch: 1,
      worktree,
      trail: { branch: started.branch, left: [] },
    });
  });
  return { workspace, settings, id, epoch: 1, plan, mode, lock, folder };
}
