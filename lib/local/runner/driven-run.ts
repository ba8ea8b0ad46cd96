import type {
  Approval,
  Attempt,
  Checkpoint,
  Draft,
  EventData,
  EventType,
  Mode,
  Plan,
  Run,
  Stage,
} from '@/lib/domain/model';
import { stopReason } from '@/lib/domain/next-action';
import type { Remark } from '@/lib/domain/remarks';
import type { Settings } from '../store/settings';
import type { Workspace } from '../store/workspace/workspace';
import type { Lock } from '../system/lock';
import type { RunFolder } from '../work/runs/folder';

/** A run that this process alone may drive, from `startRun` or `takeUpRun`. */
export interface HeldRun {
  /** Where its files are: under `--worktree`, not where the command was typed. */
  workspace: Workspace;
  settings: Settings;
  id: string;
  epoch: number;
  plan: Plan;
  mode: Mode;
  lock: Lock;
  /** Absent when the run is not saved for resuming. */
  folder?: RunFolder;
}

export type Report =
  | { type: 'stage started'; stage: Stage; reason: Attempt['reason'] }
  /** Whole lines, already redacted. */
  | { type: 'output'; text: string }
  | { type: 'stage ended'; attempt: Attempt; artifacts: number; logEnd: string; logPath?: string }
  | { type: 'checkpoint'; checkpoint: Checkpoint }
  | { type: 'retrying'; retry: number; retries: number; delayMs: number }
  | { type: 'going back'; to: string; loop: number; loops: number }
  | { type: 'out of loops'; message: string }
  | { type: 'drifted'; checkpoint: Checkpoint }
  | { type: 'waiting'; approval: Approval }
  | { type: 'decided'; approval: Approval }
  /** In the middle of a stage: a question, or a guarded call. */
  | { type: 'asked' | 'ask ended'; ask: Approval }
  | { type: 'told'; message: Remark }
  | { type: 'warning'; message: string };

/** How the runner reaches the person who started it. */
export interface Operator {
  report(report: Report): void;
  /**
   * Offers a pause in the terminal, and submits the answer. It must end when `signal` says that the
   * question is closed. Absent when there is nobody to ask.
   */
  ask?(approval: Approval, signal: AbortSignal): Promise<'answered' | 'quit' | 'no_answer'>;
  /** `--no-wait`: leave at the first pause. */
  leavesAtPause: boolean;
  /** Ctrl-C, or the terminal went away. */
  interrupted: AbortSignal;
}

export interface DrivenRun extends HeldRun {
  operator: Operator;
  /** Interrupted, aborted, deleted or taken over. */
  halted: AbortSignal;
}

export type Fact = { [T in EventType]: { id?: string; type: T; data: EventData<T> } }[EventType];

export function readRun({ workspace, id }: HeldRun): Run | undefined {
  return workspace.journal.get('run', id);
}

/** What a stage leaves behind is kept even if the run was aborted under it. */
const LEFT_BEHIND: readonly EventType[] = ['log.appended', 'artifact.saved'];

/** Records facts in one step. False if the run is no longer this runner's to move on. */
export function recordFacts(held: HeldRun, ...facts: Fact[]): boolean {
  const { workspace, id: stream, epoch } = held;
  const isMilestone = facts.some(({ type }) => /^(run|approval)\./.test(type));
  // Between two stages, waiting for the disk would cost more than all the rest of the runner.
  return workspace.journal[isMilestone ? 'transaction' : 'quickTransaction'](() => {
    const reason = stopReason(readRun(held), epoch);
    if (reason === 'deleted' || reason === 'taken_over') return false;
    const kept = facts.filter(({ type }) => reason !== 'aborted' || LEFT_BEHIND.includes(type));
    workspace.record(kept.map((fact) => ({ ...fact, stream, epoch }) as Draft));
    return reason !== 'aborted';
  });
}
