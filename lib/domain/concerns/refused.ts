// Another run's work that a person said no to, or has yet to answer, and that is in the files.
import { letsRunGoOn } from '../approval-rules';
import { aboutFiles, isAsk } from '../asks';
import type { Approval, Checkpoint, Credit, Run } from '../model';
import { arrivedBetween, pathsIn } from '../own-changes';
import { hasPauses } from '../pauses';
import { footingOf } from './footing';

/** How far back to look, among the runs of each status and among each kind of answer. */
export const LOOKED_BACK = 30;
export const REFUSING: Approval['status'][] = ['changes_requested', 'aborted'];
/** Such runs are many, so only those of the same workspace are looked at. */
export const UNANSWERED: Run['status'][] = ['paused', 'failed'];

export interface RunHistory {
  run: Run;
  checkpoints: readonly Checkpoint[];
  approvals: readonly Approval[];
}

export interface Refusal {
  run: Run;
  how: 'aborted' | 'sent back' | 'unanswered';
  by?: Credit;
  /** The refused work is what differs between these. */
  from: Checkpoint;
  to: Checkpoint;
  /** Less these paths, which the run only pulled. */
  arrived: ReadonlySet<string>;
}

export interface RefusedWork extends Pick<Refusal, 'run' | 'how' | 'by'> {
  paths: string[];
}

/** Both answer with nothing for files that cannot be read. */
export interface FileLists {
  changed(from: Checkpoint, to: Checkpoint): Promise<string[]>;
  /** Those of the paths at which the two have the same content, or both have no file. */
  alike(one: Checkpoint, other: Checkpoint, paths: string[]): Promise<string[]>;
}

/** Whether `other` is as good a yes as the one that `asked` wants. */
export function clearsRefusal(run: Run, asked: Approval, other: Approval): boolean {
  if (other.status !== 'approved' || isAsk(other) || other.kind === 'budget') return false;
  if (asked.kind === 'interactive') return true;
  return other.kind !== 'interactive' && !other.decision?.bypass && letsRunGoOn(run, other);
}

/** Newest first. An approval in between does not cut the range: it clears only what it held. */
export function refusalsIn({ run, checkpoints, approvals }: RunHistory): Refusal[] {
  const saved = checkpoints.filter(({ snapshot }) => snapshot);
  const [first] = saved;
  // A session's first snapshot may already hold its work.
  const from = first?.kind === 'start' ? first : (footingOf(checkpoints)?.base ?? first);
  if (!first || !from) return [];
  const upTo = (to: Checkpoint): Pick<Refusal, 'from' | 'to' | 'arrived'> => {
    const arrived = arrivedBetween(saved, first.id, to.id);
    if (from !== first) for (const path of pathsIn(from.snapshot)) arrived.delete(path);
    return { from, to, arrived };
  };
  const refusals = aboutFiles(approvals).flatMap(
    ({ status, decision, checkpointId }): Refusal[] => {
      const to = saved.find(({ id }) => id === checkpointId);
      const how = status === 'aborted' ? 'aborted' : 'sent back';
      return to && REFUSING.includes(status) ? [{ run, how, by: decision?.by, ...upTo(to) }] : [];
    },
  );
  const last = saved.at(-1);
  // A branch's review that ends with no answer was only withdrawn.
  if (run.status === 'aborted' && last && !run.review) {
    refusals.push({ run, how: 'aborted', by: run.abortedBy, ...upTo(last) });
  }
  const needsYes = hasPauses(run) || run.openApprovalIds.length > 0;
  if (UNANSWERED.includes(run.status) && needsYes && last && refusals.at(-1)?.to !== last) {
    refusals.push({ run, how: 'unanswered', ...upTo(last) });
  }
  return refusals.reverse();
}

/**
 * The refused versions that `reviewed` holds, or that its run began on and has not taken back, each
 * named once. A version that a person has approved
 * in the refused run, or in any run since, is no longer refused.
 */
export async function refusedWorkIn(
  { reviewed, begunOn }: { reviewed: Checkpoint; begunOn?: Checkpoint },
  refusals: readonly Refusal[],
  approved: readonly Checkpoint[],
  files: FileLists,
): Promise<RefusedWork[]> {
  const found: RefusedWork[] = [];
  const named = new Set<string>();
  for (const { from, to, arrived, ...refusal } of refusals.toSorted(
    (a, b) => b.to.seq - a.to.seq,
  )) {
    if (to.stream === reviewed.stream) continue;
    const changed = (await files.changed(from, to)).filter(
      (path) => !named.has(path) && !arrived.has(path),
    );
    let paths = changed.length > 0 ? await files.alike(to, reviewed, changed) : [];
    const kept = new Set(paths);
    const rest = changed.filter((path) => !kept.has(path));
    if (begunOn && rest.length > 0) {
      const builtOn = await files.alike(to, begunOn, rest);
      const takenBack = new Set(await files.alike(from, reviewed, builtOn));
      paths = [...paths, ...builtOn.filter((path) => !takenBack.has(path))];
    }
    for (const other of approved) {
      if (paths.length === 0) break;
      if (other.seq < to.seq && other.stream !== to.stream) continue;
      const cleared = new Set(await files.alike(to, other, paths));
      paths = paths.filter((path) => !cleared.has(path));
    }
    for (const path of paths) named.add(path);
    if (paths.length > 0) found.push({ ...refusal, paths });
  }
  return found;
}
