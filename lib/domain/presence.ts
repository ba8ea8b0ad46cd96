// What a run's status means once silence is taken into account. Silence never changes a record.
import type { Run, RunStatus } from './model';
import { isOpen } from './run-state';
import { isConversation } from './turns';

/** Longer than the longest poll, and than three missed heartbeats. */
export const SILENT_AFTER_MS = 75_000;
export const IDLE_AFTER_MS = 30 * 60_000;

export type RunState =
  RunStatus | 'needs_approval' | 'no_answer' | 'disconnected' | 'idle' | 'needs_you' | 'lost';

/** A run with the last sign of its runner or agent, by the server's clock. */
export type SeenRun = Run & { lastSeenAt?: string | Date | null; workerSeenAt?: string };

function silence({ lastSeenAt }: SeenRun, now: number): number {
  return lastSeenAt ? now - new Date(lastSeenAt).getTime() : Infinity;
}

/** Whether a decision would take effect at once, or only on `waypost resume`. */
export function isListening(run: SeenRun, now: number = Date.now()): boolean {
  return !run.source && !run.runnerLeft && silence(run, now) < SILENT_AFTER_MS;
}

/** Whether a worker on its machine would take up an answer or a retry. */
export function hasWorker({ workerSeenAt }: SeenRun, now: number = Date.now()): boolean {
  return !!workerSeenAt && now - Date.parse(workerSeenAt) < SILENT_AFTER_MS;
}

export function runState(run: SeenRun, now: number = Date.now()): RunState {
  if (run.status === 'paused' && run.openApprovalIds.length > 0) {
    return run.pauseReason === 'no_answer' ? 'no_answer' : 'needs_approval';
  }
  if (run.status !== 'running') return run.status;
  if (run.source) return 'idle';
  if (isConversation(run)) {
    const activity = activityOf(run, now);
    return activity === 'working' || activity === 'ended' ? 'running' : activity;
  }
  const state = run.openAskIds?.length ? 'needs_you' : 'running';
  if (run.kind === 'session') return silence(run, now) < IDLE_AFTER_MS ? state : 'idle';
  return isListening(run, now) ? state : 'disconnected';
}

export type Activity = 'working' | 'needs_you' | 'idle' | 'lost' | 'ended';

/** What a conversation's agent is doing. One that should be heard from and is not, is lost. */
export function activityOf(run: SeenRun, now: number = Date.now()): Activity {
  if (!isOpen(run)) return 'ended';
  if (run.openApprovalIds.length > 0) return 'needs_you';
  const said = (!run.source && run.signal?.activity) || 'idle';
  const isExpected = said === 'working' || said === 'needs_you';
  if (silence(run, now) >= SILENT_AFTER_MS) return isExpected ? 'lost' : said;
  return run.openAskIds?.length && said !== 'lost' ? 'needs_you' : said;
}
