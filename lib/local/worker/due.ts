// Which of a repository's runs a worker should take up.
import { cueOf, type Cue } from '@/lib/domain/cues';
import type { Approval, Run } from '@/lib/domain/model';
import type { Workspace } from '../store/workspace/workspace';
import { homeOf, type RunHome } from '../work/runs/home';

export interface Due extends Cue {
  run: Run;
  home: RunHome;
}

/** The server's word on who owns a run is not enough: only a command on this machine gives it a home. */
function ownHome(workspace: Workspace, run: Run): RunHome | undefined {
  const home = homeOf(workspace, run.id);
  return run.owner === workspace.id && home?.epoch === run.epoch ? home : undefined;
}

/** The unfinished pipelines that this machine began or took over, oldest first. */
export function ownRuns(workspace: Workspace): Run[] {
  const where = { status: ['running', 'paused', 'failed'], kind: 'pipeline', owner: workspace.id };
  return workspace.journal.list('run', { where }).filter((run) => ownHome(workspace, run));
}

export function dueOf(workspace: Workspace, run: Run): Due | undefined {
  const home = ownHome(workspace, run);
  const approvals = (): Approval[] => workspace.journal.list('approval', { stream: run.id });
  const cue = home && cueOf(run, approvals, home.worker, Date.now());
  return cue && { run, home, ...cue };
}
