import { codeOf, WaypostError } from '@/lib/domain/errors';
import { nameOf, personOf } from '@/lib/domain/identity';
import type { ChangedPath, Plan, Run } from '@/lib/domain/model';
import { firstUnfinished } from '@/lib/domain/next-action';
import { shortId, stageTyped } from '@/lib/domain/references';
import { retryToHonour } from '@/lib/domain/retry';
import { rewound } from '@/lib/domain/trail';
import { hasSnapshot } from '../snapshots/read';
import { changesSince } from '../snapshots/save';
import type { Settings } from '../store/settings';
import type { Workspace } from '../store/workspace/workspace';
import { putUnderRules } from '../sync/authority';
import type { Lock } from '../system/lock';
import { markInterrupted } from '../work/runs/dead-runners';
import { RunFolder } from '../work/runs/folder';
import { homeOf, keepPlan, keptPlan, lockRun, openHome, setHome } from '../work/runs/home';
import { readRun, recordFacts, type HeldRun } from './driven-run';
import { applyFlags, defaultMode, type ModeFlags } from './mode';
import { loadProfile } from './profiles/load-profile';
import { trailFromRecords, updateTrail } from './trail';

/** `runs list` holds a dead runner's lock for a moment. */
const LOCK_WAIT_MS = 500;

export interface Drift {
  filesChanged: number;
  changes: ChangedPath[];
}

/** The run's plan, or why it can never go on. */
export function planToResume(run: Run): Plan {
  const id = shortId(run.id);
  if (run.status === 'aborted') {
    const message = `Run ${id} was aborted by ${run.abortedBy ? nameOf(run.abortedBy) : 'someone'}, so it cannot be resumed.`;
    throw new WaypostError(
      'conflict',
      message,
      `Start a new one: waypost run ${run.agent} "<task>"`,
    );
  }
  if (run.plan) return run.plan;
  const hint = `Read what it did: waypost runs show ${id}`;
  throw new WaypostError('invalid', `Run ${id} has no record of its stages' commands.`, hint);
}

/**
 * The plan in the profile's file, if that is still the run's. It is preferred to the recorded one,
 * which had its secrets redacted if it came by way of the server.
 */
export function planInFile(root: string, run: Run): Plan | 'changed' | 'gone' {
  // Another tool's run never came from a file of ours.
  if (run.source) return planToResume(run);
  try {
    const { plan } = loadProfile(root, run.agent);
    return plan.hash === run.plan?.hash ? plan : 'changed';
  } catch (error) {
    return codeOf(error) === 'not_found' ? 'gone' : 'changed';
  }
}

export function lockForResume(workspace: Workspace, runId: string): Lock {
  const lock = lockRun(workspace, runId, LOCK_WAIT_MS);
  if (lock) return lock;
  const id = shortId(runId);
  throw new WaypostError(
    'conflict',
    `Run ${id} already has a runner on this machine.`,
    `Stop that one first, or see how it is doing: waypost runs show ${id}`,
  );
}

/** The workspace that has the run's files, or undefined if this machine does not. */
export function workspaceOf(here: Workspace, run: Run): Workspace | undefined {
  const home = homeOf(here, run.id);
  if (!home) return run.source && run.owner === here.id ? here : undefined;
  return home.epoch === run.epoch ? openHome(here, home) : undefined;
}

function elsewhereError(here: Workspace, run: Run): WaypostError {
  const id = shortId(run.id);
  const home = homeOf(here, run.id);
  let why = `belongs to ${personOf(run)}'s workspace on ${run.machine}`;
  if (run.owner === here.id) {
    why =
      home?.epoch === run.epoch ? `worked in ${home.root}, which is gone` : 'has no files here yet';
  }
  const hint = `Bring it and its files here: waypost resume ${id} --take-over`;
  return new WaypostError('conflict', `Run ${id} ${why}.`, hint);
}

/** Makes this process the run's runner. The caller holds the lock, and `run` was read under it. */
export function takeUpRun(
  here: Workspace,
  settings: Settings,
  { run, lock, flags }: { run: Run; lock: Lock; flags: ModeFlags },
): HeldRun & { profile: 'same' | 'changed' | 'gone' } {
  const { id, epoch } = run;
  const recorded = planToResume(run);
  const workspace = workspaceOf(here, run);
  if (!workspace) throw elsewhereError(here, run);
  const base = run.mode ?? defaultMode(true);
  const mode = applyFlags({ ...base, resumable: base.resumable || !!run.source }, flags, recorded);
  if (!mode.resumable) {
    throw new WaypostError(
      'conflict',
      `Run ${shortId(id)} was not saved for resuming, since execution.stages.enabled was false.`,
      'Add --resumable to go on all the same, from the files as they are now.',
    );
  }
  const folder = new RunFolder(workspace, settings, id);
  const { root, treeId } = workspace;
  workspace.journal.outbox.undoRejected(id);
  putUnderRules(workspace, run);
  const home = homeOf(workspace, id);
  setHome(workspace, id, {
    ...home,
    root,
    treeId,
    epoch,
    trail: home?.trail ?? trailFromRecords(workspace, run),
    worker: home?.worker && { spent: home.worker.spent },
  });
  markInterrupted(workspace, id, epoch);
  const inFile = planInFile(here.root, run);
  const kept = keptPlan(workspace, id);
  if (!kept && !run.source && typeof inFile !== 'string') keepPlan(workspace, id, inFile);
  const plan = kept ?? (typeof inFile === 'string' ? recorded : inFile);
  const profile = typeof inFile === 'string' ? inFile : 'same';
  return { workspace, settings, id, epoch, plan, mode, lock, folder, profile };
}

/** The stage that `--from` names, by its name or its number from 1. */
export function stageToRerun({ journal }: Workspace, run: Run, typed: string): string {
  const names = planToResume(run).stages.map(({ name }) => name);
  const name = stageTyped(run, typed);
  if (name === undefined) {
    const message = `Run ${shortId(run.id)} has no stage "${typed}".`;
    throw new WaypostError('not_found', message, `Its stages are: ${names.join(', ')}.`);
  }
  const reached = firstUnfinished(journal, run);
  if (names.indexOf(name) <= reached) return name;
  throw new WaypostError(
    'invalid',
    `--from cannot skip ahead: stage "${names[reached]}" comes before "${name}" and is not done.`,
    'Name that stage or an earlier one.',
  );
}

/** `from` comes before a stage that a retry from the web has named. */
export function recordResume(held: HeldRun, from?: string): void {
  const run = readRun(held);
  const retry = run && from === undefined ? retryToHonour(run) : undefined;
  const stage = from ?? retry?.backTo;
  const rewind =
    stage === undefined
      ? []
      : [{ type: 'run.rewound', data: { stage, retryId: retry?.id } } as const];
  const index = held.plan.stages.findIndex(({ name }) => name === from);
  if (index >= 0) updateTrail(held, (trail) => rewound(trail, index));
  recordFacts(held, ...rewind, { type: 'run.resumed', data: { mode: held.mode } });
}

/** How the files differ from a snapshot, by default the run's last. Undefined if it is not here. */
export async function driftOf(
  held: HeldRun,
  snapshotId: string | undefined = readRun(held)?.lastSnapshot?.id,
): Promise<Drift | undefined> {
  if (!snapshotId) return undefined;
  if (!(await hasSnapshot(held.workspace, snapshotId))) return undefined;
  return changesSince(held.workspace, snapshotId);
}
