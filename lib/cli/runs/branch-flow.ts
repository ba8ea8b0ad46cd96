import { WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { shellWord } from '@/lib/domain/text';
import {
  branchWords,
  mayChangeBranch,
  otherBranch,
  switchBranch,
  wayToBranch,
} from '@/lib/local/runner/branch';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import type { Context } from '../terminal';

export interface BranchOptions {
  switch?: boolean;
  thisBranch?: boolean;
}

/**
 * Stops unless the folder is on the run's branch or a person has it switched. `--yes` does not:
 * it agrees to other files. Returns true if the run is to move to the folder's branch instead.
 */
export async function settleBranch(
  context: Context,
  workspace: Workspace,
  run: Run,
  options: BranchOptions,
): Promise<boolean> {
  const other = otherBranch(workspace, run);
  if (!other) return false;
  const mayMove = mayChangeBranch(workspace, run);
  if (options.thisBranch && mayMove) return true;

  const way = await wayToBranch(workspace, run, other.branch);
  const command = ['git', 'switch', ...way].map(shellWord).join(' ');
  const message = `Run ${shortId(run.id)} belongs to ${branchWords(other.branch)}, and this workspace is on ${branchWords(other.here)}.`;
  const asks = !options.switch && !options.thisBranch && context.canPrompt;
  if (asks) context.info(message);
  if (options.switch || (asks && (await context.confirm(`Run \`${command}\`?`, { flag: '' })))) {
    await switchBranch(workspace, way);
    context.info(`Switched to ${branchWords(other.branch)}.`);
    return false;
  }
  const orElse = mayMove
    ? 'To move the run here instead, add --this-branch.'
    : 'It cannot move, since its reviewers were shown that branch.';
  const fetch = way[0] === '-c' ? ' If it has been pushed, run `git fetch` first.' : '';
  const hint = `Add --switch, or run \`${command}\`.${fetch} ${orElse}`;
  throw new WaypostError('conflict', message, hint);
}
