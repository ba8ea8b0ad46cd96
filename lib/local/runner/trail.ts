// Keeps a run's trail in its home.
import type { Attempt, Run } from '@/lib/domain/model';
import { hasPauses } from '@/lib/domain/pauses';
import {
  approvalBehind,
  baseOf,
  ended,
  reportedTrail,
  withLeft,
  type Trail,
} from '@/lib/domain/trail';
import { workingTree } from '../snapshots/save';
import { hiddenSeal } from '../snapshots/surroundings';
import { gitBranch } from '../store/workspace/git';
import type { Workspace } from '../store/workspace/workspace';
import { homeOf, setHome } from '../work/runs/home';
import { adoptBranch } from './branch';
import { readRun, type HeldRun } from './driven-run';

export function trailOf({ workspace, id }: HeldRun): Trail {
  return homeOf(workspace, id)?.trail ?? { left: [] };
}

export function updateTrail(held: HeldRun, change: (trail: Trail) => Trail): void {
  if (!hasPauses(held)) return;
  const { workspace, id } = held;
  workspace.journal.quickTransaction(() => {
    const home = homeOf(workspace, id);
    if (home) setHome(workspace, id, { ...home, trail: change(trailOf(held)) });
  });
}

export function trailFromRecords({ journal }: Workspace, run: Run): Trail {
  const stream = run.id;
  const attempts = journal.list('attempt', { stream });
  const checkpoints = journal.list('checkpoint', { stream, where: { kind: 'stage' } });
  // Version 1 reported no tree, but saved a checkpoint after an attempt.
  const saved = (id: string): string | undefined =>
    checkpoints.find(({ attemptId }) => attemptId === id)?.snapshot?.tree;
  const hasTrees = attempts.some(({ tree }) => tree);
  return reportedTrail(
    journal,
    run,
    hasTrees ? attempts : attempts.map((each) => ({ ...each, tree: saved(each.id) })),
  );
}

/** Notes the branch and the files as an attempt has just left them. Returns the files, if they count. */
export async function noteWhatWasLeft(
  held: HeldRun,
  stage: number,
  status: Attempt['status'],
): Promise<string | undefined> {
  const { workspace } = held;
  const branch = gitBranch(workspace.root);
  const hasMoved = branch !== trailOf(held).branch;
  const run = hasMoved || hasPauses(held) ? readRun(held) : undefined;
  if (!run) return undefined;
  if (hasMoved) adoptBranch(workspace, { ...run, epoch: held.epoch });
  const approval = approvalBehind(workspace.journal, run, stage);
  const [approvalId, base] = approval ? [approval.id, baseOf(workspace.journal, approval)] : [];
  // If the files cannot be read, the check before the next attempt says why.
  const tree = approvalId && (await workingTree(workspace).catch(() => undefined));
  const seal = tree && (await hiddenSeal(workspace, run).catch(() => undefined));
  updateTrail(held, (trail) =>
    ended(
      approvalId && tree ? withLeft(trail, { approvalId, stage, tree, seal, base }) : trail,
      status,
    ),
  );
  return tree;
}
