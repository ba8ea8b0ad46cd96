// A run belongs to the branch on which it left off.
import { aboutFiles } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import type { CheckpointGit, Run } from '@/lib/domain/model';
import { pausesBefore } from '@/lib/domain/pauses';
import { shortId } from '@/lib/domain/references';
import { isFinished } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { findGit, gitInfo } from '../store/workspace/git';
import type { Workspace } from '../store/workspace/workspace';
import { Git } from '../system/git-command';
import { runProcess } from '../system/process';
import { homeOf, setHome } from '../work/runs/home';

export interface OtherBranch {
  /** The run's. */
  branch: string;
  here: string | undefined;
}

export function branchWords(branch: string | undefined): string {
  return branch ? `the branch ${oneLine(branch)}` : 'no branch';
}

/** The branch of a run's own work tree was only a place to work, until something was approved on it. */
export function mayLeaveWorktree(workspace: Workspace, run: Run): boolean {
  const pauses = pausesBefore(workspace.journal, run, Infinity);
  return !!homeOf(workspace, run.id)?.worktree && !pauses.some((pause) => pause.isApproved);
}

/** A session has no runner to report where it stands, so its last snapshot tells. */
function positionOf({ journal }: Workspace, run: Run): CheckpointGit | undefined {
  if (run.kind !== 'session') return undefined;
  return journal.get('checkpoint', run.lastSnapshot?.checkpointId ?? '')?.git;
}

export function otherBranch(workspace: Workspace, run: Run): OtherBranch | undefined {
  const home = homeOf(workspace, run.id);
  const { branch } =
    positionOf(workspace, run) ?? ((home?.epoch === run.epoch && home.trail) || run);
  const { branch: here } = gitInfo(workspace.root);
  return branch && branch !== here && findGit(workspace.root) ? { branch, here } : undefined;
}

/** People who were asked about a run were told its branch. Of an ended session, only files move. */
export function mayChangeBranch({ journal }: Workspace, run: Run): boolean {
  if (run.kind === 'session' && isFinished(run)) return true;
  const pauses = aboutFiles(journal.list('approval', { stream: run.id }));
  return pauses.every(({ kind }) => kind === 'interactive');
}

/** Makes the branch that the folder is on the run's. */
export function adoptBranch(workspace: Workspace, { id, epoch }: Run): void {
  const { branch } = gitInfo(workspace.root);
  workspace.journal.transaction(() => {
    const home = homeOf(workspace, id);
    if (home?.trail) setHome(workspace, id, { ...home, trail: { ...home.trail, branch } });
    if (branch) workspace.record([{ type: 'run.updated', stream: id, epoch, data: { branch } }]);
  });
}

/** The arguments of `git switch` that lead to the run's branch, making it if this clone has none. */
export async function wayToBranch(
  workspace: Workspace,
  run: Run,
  branch: string,
): Promise<string[]> {
  const git = new Git(workspace.root, workspace.env);
  // The name may come from another machine, and git would read some as options or shorthands.
  if (branch.startsWith('-') || !(await git.ask(['check-ref-format', `refs/heads/${branch}`]))) {
    const message = `Run ${shortId(run.id)} names "${oneLine(branch)}" as its branch, which git does not allow.`;
    throw new WaypostError('invalid', message, 'Start a new run.');
  }
  const refs = [`refs/heads/${branch}`, `refs/remotes/*/${branch}`];
  if ((await git.read(['for-each-ref', '--count=1', ...refs])).length > 0) return [branch];
  const position = positionOf(workspace, run);
  for (const commit of [position?.commit, position?.base, run.commit]) {
    if (!commit || !/^[0-9a-f]{7,64}$/.test(commit)) continue;
    if (await git.ask(['cat-file', '-e', commit])) return ['-c', branch, commit];
  }
  return ['-c', branch];
}

export async function switchBranch({ root, env }: Workspace, way: string[]): Promise<void> {
  let said = '';
  const { exitCode, error } = await runProcess({
    command: ['git', 'switch', '--quiet', '--no-overwrite-ignore', ...way],
    cwd: root,
    env,
    onOutput: (text) => (said += text),
  });
  if (exitCode === 0) return;
  const message = `git could not switch: ${error ?? said.trim()}`;
  throw new WaypostError('conflict', message, 'Mend that, and run this command again.');
}
