// A worker's turn at one run: `resume` with nobody to ask.
import type { WorkerNote } from '@/lib/domain/cues';
import { codeOf, messageWithHint, WaypostError } from '@/lib/domain/errors';
import type { Plan, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { shortId } from '@/lib/domain/references';
import { cutAt } from '@/lib/domain/text';
import { branchWords, otherBranch } from '../runner/branch';
import { driveRun, type Outcome } from '../runner/drive';
import type { Operator } from '../runner/driven-run';
import { planInFile, recordResume, takeUpRun } from '../runner/resume';
import { loadSettings } from '../store/settings';
import type { Workspace } from '../store/workspace/workspace';
import type { Lock } from '../system/lock';
import { markInterrupted } from '../work/runs/dead-runners';
import { homeOf, keptPlan, openHome, setHome } from '../work/runs/home';
import { afterSaves } from '../work/space/after-saves';
import type { Due } from './due';

/** `put_off`: the server was needed and away, so the worker tries again. */
export type Ending = { outcome: Outcome } | { outcome: 'stalled' | 'put_off'; reason: string };

/** How often a run is started with no attempt coming to an end, before the worker gives up. */
const MAX_TRIES = 4;
const PUT_OFF_MS = 5000;

const byHand = ({ id }: Run, flags = ''): string => `waypost resume ${shortId(id)}${flags}`;

/** What the runner reads from the records, and so from the server. The commands it never does. */
function outline({ hash, budget, stages }: Plan): string {
  const steps = stages.map(({ name, run, approval, backTo, loops, retries }) => [
    name,
    run === undefined,
    !!approval,
    backTo,
    loops,
    retries,
  ]);
  return JSON.stringify([hash, Object.entries(budget ?? {}).sort(), steps]);
}

function refuseOtherPlan(place: Workspace, run: Run): void {
  const own = run.source ? 'gone' : (keptPlan(place, run.id) ?? planInFile(place.root, run));
  if (typeof own === 'string') {
    throw new WaypostError(
      'forbidden',
      `This machine has not got the profile "${run.agent}" as the run began with it, and a worker runs no commands that came from elsewhere.`,
      `Put the profile back, or go on by hand: ${byHand(run)}`,
    );
  }
  if (run.plan && outline(own) === outline(run.plan)) return;
  const message = "The server's plan for this run is not the one that it began with.";
  throw new WaypostError('forbidden', message, 'Start a new run. Your files are as they were.');
}

function refuseMovedFolder(place: Workspace, run: Run): void {
  const other = otherBranch(place, run);
  if (!other) return;
  throw new WaypostError(
    'conflict',
    `It belongs to ${branchWords(other.branch)}, and its folder is on ${branchWords(other.here)}.`,
    `Switch back and retry, or run: ${byHand(run, ' --switch')}`,
  );
}

function setNote(workspace: Workspace, runId: string, worker: WorkerNote): void {
  workspace.journal.transaction(() => {
    const home = homeOf(workspace, runId);
    if (home) setHome(workspace, runId, { ...home, worker });
  });
}

function thisTry(workspace: Workspace, { run, home, why }: Due): { tries: number; ended: number } {
  const where = { status: ['completed', 'failed', 'timed_out'] };
  const ended = workspace.journal.count('attempt', { stream: run.id, where });
  const before = why === 'cut_short' ? home.worker?.carrying : undefined;
  return { tries: before?.ended === ended ? before.tries + 1 : 1, ended };
}

function stall(workspace: Workspace, { run, spent }: Due, reason: string): void {
  const { id: stream, epoch } = run;
  workspace.journal.transaction(() => {
    setNote(workspace, stream, { spent });
    if (workspace.journal.get('run', stream)?.epoch !== epoch) return;
    markInterrupted(workspace, stream, epoch);
    workspace.record([{ type: 'run.stalled', stream, epoch, data: { reason } }]);
  });
}

/** `repository` is the main work tree. The caller read `due` under the run's lock, and releases it. */
export async function carryOn(
  repository: Workspace,
  due: Due,
  lock: Lock,
  operator: Operator,
): Promise<Ending> {
  const { run, home, spent } = due;
  const carrying = thisTry(repository, due);
  let place: Workspace | undefined;
  try {
    if (carrying.tries > MAX_TRIES) {
      const message = `The worker ended ${MAX_TRIES} times in a row before a stage of this run did.`;
      throw new WaypostError(
        'failed',
        message,
        `Retry it, or watch it in a terminal: ${byHand(run)}`,
      );
    }
    setNote(repository, run.id, { spent, carrying });
    place = openHome(repository, home);
    if (!place) {
      const hint = `Bring its files to another: ${byHand(run, ' --take-over')}`;
      throw new WaypostError('not_found', `Its folder, ${home.root}, is gone.`, hint);
    }
    // A run's own work tree lacks the settings that were never committed.
    const { settings } = await loadSettings(
      home.worktree?.startedIn === repository.treeId ? repository : place,
    );
    refuseOtherPlan(place, run);
    refuseMovedFolder(place, run);
    const here = place;
    // In one step, so that a kill uses up neither the answer nor the retry.
    const held = here.journal.transaction(() => {
      const taken = takeUpRun(here, settings, { run, lock, flags: {} });
      setNote(here, run.id, { spent, carrying });
      recordResume(taken);
      return taken;
    });
    // The lock outlasts the runner, so that the note below never overwrites a person's resume.
    const outcome = await driveRun({ ...held, lock: { release: () => {} } }, operator);
    const stopped = outcome === 'interrupted' ? { ...carrying, tries: 0 } : undefined;
    setNote(repository, run.id, { spent, carrying: stopped });
    for (const message of await afterSaves(here)) operator.report({ type: 'warning', message });
    return { outcome };
  } catch (error) {
    const reason = cutAt(messageWithHint(error), LIMITS.nameChars * 4);
    const isPassing = codeOf(error) === 'unreachable' || codeOf(error) === 'rate_limited';
    if (isPassing && carrying.tries < MAX_TRIES) {
      const notBefore = Date.now() + PUT_OFF_MS * carrying.tries ** 2;
      setNote(repository, run.id, { spent, carrying: { ...carrying, notBefore } });
      return { outcome: 'put_off', reason };
    }
    stall(repository, due, reason);
    return { outcome: 'stalled', reason };
  } finally {
    if (place !== repository) place?.close();
  }
}
