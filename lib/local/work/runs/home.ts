// Work trees of one repository share a journal, so the journal notes where each run's files are.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkerNote } from '@/lib/domain/cues';
import type { Plan, Provider, Run, Usage } from '@/lib/domain/model';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import type { Trail } from '@/lib/domain/trail';
import type { Workspace } from '../../store/workspace/workspace';
import { isLocked, tryLock, type Lock } from '../../system/lock';

export interface RunHome {
  root: string;
  treeId: string;
  /** The epoch for which these files are the run's. A take-over outdates them. */
  epoch: number;
  /** Under `--worktree`: the top of the run's own work tree, and the tree that it was started in. */
  worktree?: { path: string; startedIn: string };
  /** Absent until a runner has had the run in this home. */
  trail?: Trail;
  /** What a worker last did about the run. A person's `resume` clears `carrying`. */
  worker?: WorkerNote;
  /** For each prompt stage, the client's session that its agent last finished a turn in. */
  sessions?: {
    stage: string;
    attemptId: string;
    provider: Provider;
    id: string;
    spent?: Usage;
    /** Stands for the folder's last restore at the time. */
    restore?: string;
  }[];
}

const key = (runId: string): string => `run.home.${runId}`;
const planKey = (runId: string): string => `run.plan.${runId}`;

export function homeOf(workspace: Workspace, runId: string): RunHome | undefined {
  return workspace.journal.getMeta<RunHome>(key(runId));
}

export function setHome(workspace: Workspace, runId: string, home: RunHome | undefined): void {
  workspace.journal.setMeta(key(runId), home);
  if (!home) workspace.journal.setMeta(planKey(runId), undefined);
}

/** The plan as this machine read it from the profile. No event can change it. */
export function keptPlan(workspace: Workspace, runId: string): Plan | undefined {
  return workspace.journal.getMeta<Plan>(planKey(runId));
}

export function keepPlan(workspace: Workspace, runId: string, plan: Plan): void {
  workspace.journal.setMeta(planKey(runId), plan);
}

/** The workspace that holds a run's files. Undefined if its folder is gone. */
export function openHome(workspace: Workspace, home: RunHome): Workspace | undefined {
  if (home.treeId === workspace.treeId) return workspace;
  if (!existsSync(home.root)) return undefined;
  const opened = workspace.openAt(home.root);
  return opened.dataDir === workspace.dataDir ? opened : undefined;
}

export function runnerLockPath(workspace: Workspace, runId: string): string {
  return workspace.lockPath(`run-${runId}`);
}

/** A run's one runner holds this for as long as its process lives. */
export function lockRun(workspace: Workspace, runId: string, waitMs = 0): Lock | undefined {
  return tryLock(runnerLockPath(workspace, runId), waitMs);
}

/** The worker that serves this repository holds this. */
export function workerLockPath(workspace: Workspace): string {
  return workspace.lockPath('worker');
}

/** And one that serves every repository holds this too. */
export function machineWorkerLockPath(home: string): string {
  return join(home, 'worker.lock');
}

export function hasWorkerHere(workspace: Workspace): boolean {
  return [workerLockPath(workspace), machineWorkerLockPath(workspace.home)].some(isLocked);
}

/** The pipelines that are under way in this very folder, whose diffs would take in another's files. */
export function pipelinesHere(workspace: Workspace): Run[] {
  const where = { status: OPEN_STATUSES, kind: 'pipeline', owner: workspace.id };
  return workspace.journal.list('run', { where, order: 'newest' }).filter((run) => {
    const home = homeOf(workspace, run.id);
    if (home?.treeId !== workspace.treeId || home.epoch !== run.epoch) return false;
    return run.openApprovalIds.length > 0 || isLocked(runnerLockPath(workspace, run.id));
  });
}
