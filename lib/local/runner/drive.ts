// The runner's loop. `nextAction` decides; this file carries the decisions out.
import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { afterFailure, loopsOf } from '@/lib/domain/going-back';
import type { Attempt, Run } from '@/lib/domain/model';
import { stageId } from '@/lib/domain/model/ledger';
import { nextAction, stopReason } from '@/lib/domain/next-action';
import type { Action, RunnerState, StopReason } from '@/lib/domain/next-action';
import { shortId } from '@/lib/domain/references';
import { followStream, type Follower } from '../sync/follow';
import { LONGEST_TIMER_MS } from '../system/process';
import { markInterrupted } from '../work/runs/dead-runners';
import { scratchFolder } from '../work/runs/folder';
import { noteStopped } from '../work/runs/messages';
import { filesAreApproved, refuseOtherBranch } from './approved-files';
import { salvageArtifacts } from './artifacts';
import { attemptStage } from './attempt';
import { pauseAtBudget } from './budget';
import { checkpointOthers, checkpointRun } from './checkpoints';
import {
  artifactsAreApproved,
  editableDocuments,
  editsLeftOut,
  keepLocalEdits,
  settleDocuments,
} from './documents';
import { readRun, recordFacts, type DrivenRun, type HeldRun, type Operator } from './driven-run';
import { showMessages } from './messages';
import { waitForDecision } from './pause';
import { trailOf } from './trail';

/** Why the runner stopped. With `left`, `no_answer` and `interrupted`, the run is paused. */
export type Outcome = StopReason | 'failed' | 'left' | 'no_answer' | 'interrupted';

type ActionOf<T extends Action['type']> = Extract<Action, { type: T }>;

/** Stops a runner whose run the server has otherwise than this workspace told it. */
function refuseIfDisowned({ workspace, id }: HeldRun, since: number): void {
  const { outbox } = workspace.journal;
  if (outbox.wasForestalled(id)) {
    const message = `The server has another run under the id ${shortId(id)}, which someone sent first.`;
    throw new WaypostError('conflict', message, 'Start a new run. Your files are as they were.');
  }
  // A rejected report has no effect, so going on would do its stage over and over.
  const rejection = workspace.link && outbox.rejection(id, since);
  if (!rejection) return;
  const message = `The server refused a report of this run. ${rejection}`;
  throw new WaypostError('forbidden', message, 'See what else it refused: waypost status');
}

class Runner {
  private readonly state: RunnerState;
  private readonly skipsPauses: boolean;
  /** Copied once: reading `process.env` is slow enough to show in a stage's cost. */
  private readonly env: NodeJS.ProcessEnv;
  /** Of the current stage, in this sitting. A resume gives a stage its retries afresh. */
  private failures = 0;
  /** People may have edited documents since this runner last looked. */
  private isUnsettled = true;
  /** People may have had the files since the last attempt. */
  private hasRested = true;

  constructor(
    private readonly run: DrivenRun,
    private readonly follower: Follower,
  ) {
    const { mode, epoch, workspace } = run;
    const { prompts, autoSaveCheckpoint } = run.settings.execution.stages;
    this.skipsPauses = mode.autoContinue || prompts.autoConfirm;
    const pauses = mode.interactive && !this.skipsPauses;
    // Without files, a checkpoint adds nothing to the attempt, unless someone is to decide on it.
    const saves = mode.snapshots && autoSaveCheckpoint;
    this.state = { epoch, pauses, saves, begun: trailOf(run).begun };
    this.env = { ...workspace.env } as NodeJS.ProcessEnv;
  }

  async drive(): Promise<Outcome> {
    const { run, state } = this;
    const { journal } = run.workspace;
    const from = journal.position();
    for (;;) {
      refuseIfDisowned(run, from);
      const record = readRun(run);
      const action = nextAction(journal, run.id, state);
      state.verified = undefined;
      if (action.type === 'stop' || !record) return stopReason(record, run.epoch) ?? 'deleted';
      if (run.halted.aborted) return action.type === 'wait' ? 'left' : 'interrupted';
      if (action.type !== 'wait' && record.status !== 'running') {
        recordFacts(run, { type: 'run.resumed', data: {} });
      }
      if (action.type === 'wait') this.isUnsettled = this.hasRested = true;
      else if (this.isUnsettled) {
        this.isUnsettled = false;
        await settleDocuments(run);
        continue;
      }
      const outcome = await this.perform(action, record);
      if (outcome) return stopReason(readRun(run), run.epoch) ?? outcome;
    }
  }

  private async perform(
    action: Exclude<Action, ActionOf<'stop'>>,
    record: Run,
  ): Promise<Outcome | void> {
    const { run } = this;
    switch (action.type) {
      case 'attempt':
        if (action.planned.run === undefined && (await pauseAtBudget(run, record))) return;
        return this.attempt(action, record);
      case 'checkpoint': {
        const { name, lastAttemptId: attemptId } = action.stage;
        const about = { kind: 'stage', message: `After ${name}`, attemptId } as const;
        const checkpoint = await checkpointRun(run, about, { forReview: action.forReview });
        return checkpoint && run.operator.report({ type: 'checkpoint', checkpoint });
      }
      case 'verify':
        return this.verify(action, record);
      case 'ask': {
        const { kind, checkpointId, sinceCheckpointId, stage } = action;
        const data = {
          kind,
          checkpointId,
          sinceCheckpointId,
          stage: stage.name,
          receipts: true,
          question: kind === 'drift' ? editsLeftOut(run) : undefined,
          editable: editableDocuments(run),
          goesBack: true,
        } as const;
        return void recordFacts(run, { type: 'approval.requested', data });
      }
      case 'wait': {
        const end = await waitForDecision(run, this.follower, action.approval, this.skipsPauses);
        return end === 'decided' ? undefined : end;
      }
      case 'go_back':
        return this.goBack(action);
      case 'fail': {
        const { planned, attempt } = action;
        const times = loopsOf(planned) === 1 ? 'once' : `${loopsOf(planned)} times`;
        const message = `The work had gone back to "${planned.backTo}" ${times}, which is its limit.`;
        run.operator.report({ type: 'out of loops', message });
        return this.fail(attempt, message);
      }
      case 'finish':
        return void recordFacts(run, { type: 'run.finished', data: { status: 'completed' } });
    }
  }

  private async attempt(action: ActionOf<'attempt'>, record: Run): Promise<Outcome | void> {
    const { run } = this;
    if (this.hasRested && this.state.saves) await checkpointOthers(run, record);
    this.hasRested = false;
    this.state.begun = undefined;
    const attempt = await attemptStage(run, record, action, this.env);
    run.workspace.takeInSpool();
    if (attempt?.status !== 'failed' && attempt?.status !== 'timed_out') {
      this.failures = 0;
      return;
    }
    const { defaultMaxRetries, defaultRetryDelay } = run.settings.execution.stages.retry;
    const { retries = defaultMaxRetries, retryDelay: delayMs = defaultRetryDelay } = action.planned;
    // A stage that loops has its failures in its record, and `nextAction` goes by those.
    const stage = run.workspace.journal.get('stage', action.stage.id);
    if (stage && afterFailure(action.planned, stage)) return;
    const retry = stage?.failures ?? (this.failures += 1);
    if (retry > retries) return this.fail(attempt);
    run.operator.report({ type: 'retrying', retry, retries, delayMs });
    // A halt cuts the wait short, and the loop then sees it.
    await delay(Math.min(delayMs, LONGEST_TIMER_MS), undefined, { signal: run.halted }).catch(
      () => {},
    );
  }

  /** What the stage got done is worth keeping, but its failure is the news. */
  private async saveFailure({ id: attemptId, stage }: Attempt): Promise<void> {
    const { run } = this;
    const isSaved = run.workspace.journal.get('stage', stageId(run.id, stage))?.checkpointId;
    if (!this.state.saves || isSaved) return;
    await checkpointRun(run, { kind: 'stage', message: `After ${stage} failed`, attemptId }).catch(
      (cause) => run.operator.report({ type: 'warning', message: messageOf(cause) }),
    );
  }

  private async goBack({ planned, stage, attempt }: ActionOf<'go_back'>): Promise<void> {
    const { run } = this;
    const to = planned.backTo ?? planned.name;
    await this.saveFailure(attempt);
    if (!recordFacts(run, { type: 'run.rewound', data: { stage: to, attemptId: attempt.id } }))
      return;
    const loop = (stage.loopsUsed ?? 0) + 1;
    run.operator.report({ type: 'going back', to, loop, loops: loopsOf(planned) });
  }

  private async fail(attempt: Attempt, more?: string): Promise<Outcome> {
    await this.saveFailure(attempt);
    const error = [`Stage "${attempt.stage}" failed.`, attempt.error, more]
      .filter(Boolean)
      .join(' ');
    recordFacts(this.run, { type: 'run.finished', data: { status: 'failed', error } });
    return 'failed';
  }

  private async verify(
    { approval, approved, stage }: ActionOf<'verify'>,
    record: Run,
  ): Promise<void> {
    const { run } = this;
    if (approval.kind !== 'interactive') refuseOtherBranch(run);
    const areApproved = await filesAreApproved(run, record, approval, approved);
    if (areApproved && artifactsAreApproved(run, approval)) {
      this.state.verified = approval.id;
      return;
    }
    await keepLocalEdits(run, approval, { ofStage: true });
    const message = `Changed after ${stage.name} was approved`;
    const about = { kind: 'stage', message, attemptId: stage.lastAttemptId } as const;
    const checkpoint = await checkpointRun(run, about, { forReview: true });
    if (checkpoint) run.operator.report({ type: 'drifted', checkpoint });
  }
}

/** Drives a run until it ends or has to stop, then lets go of it. */
export async function driveRun(held: HeldRun, operator: Operator): Promise<Outcome> {
  const { workspace, id, epoch } = held;
  const halt = new AbortController();
  const stop = (): void => halt.abort();
  operator.interrupted.addEventListener('abort', stop);
  if (operator.interrupted.aborted) stop();
  const follower = followStream(workspace, id, (problem) =>
    operator.report({ type: 'warning', message: `No decision can reach this run. ${problem}` }),
  );
  follower.until(() => stopReason(readRun(held), epoch)).then(stop, stop);
  showMessages(held, follower, (message) => operator.report({ type: 'told', message }));
  const clearScratch = (): void =>
    rmSync(scratchFolder(workspace, id), { recursive: true, force: true });
  try {
    await salvageArtifacts(held);
    clearScratch();
    held.folder?.rebuild();
    const outcome = await new Runner({ ...held, operator, halted: halt.signal }, follower).drive();
    clearScratch();
    if (outcome === 'aborted') noteStopped(workspace, id);
    if (outcome === 'left') {
      // So that pages stop saying that the runner is waiting.
      const reason = readRun(held)?.pauseReason ?? 'approval';
      recordFacts(held, { type: 'run.paused', data: { reason } });
    }
    return outcome;
  } finally {
    follower.stop();
    try {
      markInterrupted(workspace, id, epoch);
    } finally {
      held.lock.release();
    }
  }
}
