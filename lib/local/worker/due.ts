// Which of a repository's runs a worker should take up.
import { withoutAsks } from '@/lib/domain/asks';
import type { Run } from '@/lib/domain/model';
import { retryToHonour } from '@/lib/domain/retry';
import type { Workspace } from '../store/workspace/workspace';
import { homeOf, type RunHome } from '../work/runs/home';

export interface Due {
  run: Run;
  home: RunHome;
  /** The id of the answer or retry. */
  cue: string;
  /** `cut_short`: a worker had it, and stopped or was killed. */
  why: 'answered' | 'retried' | 'cut_short';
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

/** A run that a person interrupted stays so: nobody has asked for it to go on. */
function answerTo({ journal }: Workspace, run: Run): string | undefined {
  if (run.status !== 'paused' || run.pauseReason === 'interrupted') return undefined;
  const last = withoutAsks(journal.list('approval', { stream: run.id })).at(-1);
  return last?.decision && last.id;
}

export function dueOf(workspace: Workspace, run: Run): Due | undefined {
  const home = ownHome(workspace, run);
  if (!home || run.openApprovalIds.length > 0) return undefined;
  const { worker: note } = home;
  const retry = retryToHonour(run);
  const cue = retry?.id ?? answerTo(workspace, run);
  if (cue && cue !== note?.cue) return { run, home, cue, why: retry ? 'retried' : 'answered' };
  const isUnfinished = run.status === 'running' || run.status === 'paused' || retry;
  return note?.carrying && isUnfinished && Date.now() >= (note.carrying.notBefore ?? 0)
    ? { run, home, cue: note.cue, why: 'cut_short' }
    : undefined;
}
