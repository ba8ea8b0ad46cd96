// A workspace with its journal and runner, moved one step at a time. A word stands for its files.
import { admit, type Door } from '@/lib/domain/admit';
import { decide } from '@/lib/domain/decide';
import { OFFLINE } from '@/lib/domain/verdict';
import { evolve } from '@/lib/domain/evolve';
import { isSentBack } from '@/lib/domain/going-back';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import { firstUnfinished, nextAction } from '@/lib/domain/next-action';
import type { Action, RunnerState } from '@/lib/domain/next-action';
import { retryToHonour } from '@/lib/domain/retry';
import {
  approvalBehind,
  baseOf,
  ended,
  isCovered,
  reportedTrail,
  rewound,
  withLeft,
} from '@/lib/domain/trail';
import type { Trail } from '@/lib/domain/trail';
import { offer, takeEdit } from './edits';
import type { Oracle } from './oracle';
import { newId, RUN, type Server, type Token } from './server';

export interface Flags {
  interactive: boolean;
  snapshots: boolean;
}

type Outcome = 'completed' | 'failed' | 'interrupted';

let versions = 0;

export class Laptop {
  ledger = new MemoryLedger();
  files = 'files-0';
  linked = true;
  online = true;
  runner?: RunnerState & { snapshots: boolean };
  /** How many attempts have started behind a pause, to show that the sequences get that far. */
  passes = 0;
  /** The edited files that its runner has had to write. */
  readonly written = new Set<string>();
  private readonly ranAt = new Map<number, number>();
  private home?: { epoch: number; trail: Trail };
  private working?: { id: string; index: number; leave(files: string): void };
  /** What the oracle goes by: the agent's stage that was really cut short, and whether a server was met. */
  private cutShort?: number;
  hasServer = false;
  private cursor = 0;
  private readonly heard: any[] = [];
  private unsent: any[] = [];
  private seq = 0;

  constructor(
    readonly id: string,
    public token: Token,
    private readonly server: Server,
    private readonly oracle: Oracle,
  ) {}

  get run() {
    return this.ledger.get('run', RUN);
  }

  /** The attempt whose agent could call a tool now. */
  get attempt() {
    const { id, index } = this.working ?? {};
    return id && { attemptId: id, stage: this.oracle.stages[index!]!.name };
  }

  edit() {
    // No runner can see an edit between its look at the files and its very next event.
    if (!this.runner?.verified) this.files = `files-${(versions += 1)}`;
  }

  record(type: string, data: object, by: Door['by'] = 'command', stream = RUN): string | undefined {
    const event: any = {
      id: newId(),
      at: this.server.at,
      actor: { kind: 'agent', name: 'a' },
      stream,
      type,
      data,
    };
    if (by === 'command' && this.runner) event.epoch = this.runner.epoch;
    if (admit(this.ledger, event, { by, workspace: this.id }).status !== 'accepted')
      return undefined;
    evolve(this.ledger, { ...event, seq: (this.seq += 1) });
    this.unsent.push(event);
    return event.id;
  }

  sync(): boolean {
    if (!this.linked || !this.online || !this.server.mayWrite(this.token)) return false;
    const statuses = this.unsent.map((event) => this.server.push(this.token, event));
    const news = this.server.log.slice(this.cursor).filter(({ superseded }) => !superseded);
    const isInOrder =
      news.length === statuses.length && statuses.every((status) => status === 'accepted');
    [this.cursor, this.unsent] = [this.server.log.length, []];
    this.heard.push(...news);
    if (statuses.includes('rejected') || this.server.isForestalled) this.kill();
    if (isInOrder) return true;
    // An attempt that the server turned down is in no record.
    if (statuses.some((status) => status !== 'accepted')) this.ranAt.clear();
    // With nothing of its own among them the news simply follows. Otherwise the stream is replayed.
    if (statuses.length > 0) this.ledger = new MemoryLedger();
    for (const event of statuses.length > 0 ? this.heard : news)
      evolve(this.ledger, { ...event, seq: (this.seq += 1) });
    return true;
  }

  link() {
    this.linked = true;
    this.putUnderRules();
    this.sync();
  }

  private putUnderRules() {
    if (!this.linked || !this.run) return;
    if (this.run.authority === 'local') this.record('run.updated', { authority: 'server' });
    this.hasServer = true;
  }

  start(flags: Flags) {
    this.hasServer = this.linked;
    const plan = { hash: '', stages: this.oracle.stages };
    const authority = this.linked ? 'server' : 'local';
    this.record('run.started', {
      kind: 'pipeline',
      owner: this.id,
      person: 'p',
      machine: 'm',
      authority,
      plan,
    });
    this.home = { epoch: 1, trail: { left: [] } };
    this.resume(flags);
  }

  resume({ interactive, snapshots }: Flags, from?: number) {
    if (this.runner) return;
    this.sync();
    const { run, home } = this;
    if (this.server.isForestalled && this.heard.length > 0) return;
    if (!run || run.status === 'aborted' || run.owner !== this.id || home?.epoch !== run.epoch)
      return;
    this.putUnderRules();
    this.runner = { epoch: run.epoch, pauses: interactive, saves: snapshots, snapshots };
    for (const { id: attemptId, status } of this.ledger.all('attempt')) {
      if (status === 'running')
        this.record('attempt.finished', { attemptId, status: 'interrupted' });
    }
    if (from !== undefined && from <= firstUnfinished(this.ledger, run)) {
      home.trail = rewound(home.trail, from);
      this.record('run.rewound', { stage: this.oracle.stages[from]!.name });
    } else {
      const { id: retryId, backTo: stage } = retryToHonour(run) ?? {};
      if (stage) this.record('run.rewound', { stage, retryId });
    }
    this.runner.begun = home.trail.begun;
    this.record('run.resumed', {});
  }

  takeOver(flags: Flags, keepFiles: boolean) {
    if (this.runner || !this.sync() || !this.run) return;
    const claim = { runId: RUN, epoch: this.run.epoch, owner: this.id, person: 'p', machine: 'm' };
    if (!this.server.decide(this.token, { type: 'run.take_over', ...claim })) return;
    this.sync();
    const attempts = this.ledger.all('attempt').sort((a, b) => a.seq - b.seq);
    const indexOf = (name: string) => this.oracle.stages.findIndex((stage) => stage.name === name);
    for (const { stage, tree } of attempts) if (tree) this.oracle.reported(indexOf(stage), tree);
    this.ranAt.clear();
    const last = attempts.at(-1);
    this.cutShort = last?.status === 'interrupted' ? indexOf(last.stage) : undefined;
    this.home = { epoch: this.run.epoch, trail: reportedTrail(this.ledger, this.run, attempts) };
    if (!keepFiles) this.files = this.run.lastSnapshot?.tree ?? this.files;
    this.resume(flags);
  }

  /** `approve`, `reject` and `runs abort`. */
  answer(command: any) {
    this.putUnderRules();
    if (this.sync()) this.server.decide(this.token, command);
    else {
      const verdict = command.bypass
        ? undefined
        : decide(this.ledger, { key: newId(), ...command }, OFFLINE);
      if (!verdict?.ok || !verdict.event) return;
      const approval = this.ledger.get('approval', command.approvalId);
      this.record(verdict.event.type, verdict.event.data);
      if (command.choice !== 'approve') return;
      if (approval?.kind === 'guard')
        return this.oracle.allowedAlone(approval.call!.command!, approval.guards!);
      if (approval?.kind === 'question') return;
      this.oracle.approvedAlone(
        approval?.stage,
        this.ledger.get('checkpoint', approval!.checkpointId)?.snapshot?.tree,
      );
    }
    this.sync();
  }

  kill() {
    if (this.working) {
      this.files = `files-${(versions += 1)}`;
      this.working.leave(this.files);
      this.cutShort = this.working.index;
    }
    this.runner = this.working = undefined;
  }

  step(outcome: Outcome) {
    const { runner, home, run } = this;
    if (!runner || !home || !run) return;
    if (this.working) return this.finishAttempt(outcome);
    const action = nextAction(this.ledger, RUN, runner);
    runner.verified = undefined;
    if (action.type !== 'wait' && action.type !== 'stop' && run.status !== 'running')
      this.record('run.resumed', {});
    this.perform(action);
  }

  private finishAttempt(status: Outcome) {
    const { id: attemptId, index: stage, leave } = this.working!;
    const home = this.home!;
    this.working = undefined;
    this.edit();
    leave(this.files);
    this.cutShort = status === 'interrupted' ? stage : undefined;
    home.trail = ended(home.trail, status);
    const approval = approvalBehind(this.ledger, this.run!, stage);
    const [approvalId, base] = approval ? [approval.id, baseOf(this.ledger, approval)] : [];
    if (approvalId)
      home.trail = withLeft(home.trail, { approvalId, stage, tree: this.files, base });
    this.record('attempt.finished', { attemptId, status, tree: approvalId && this.files });
    if (status === 'failed' && this.oracle.stages[stage]!.loops) return;
    if (status === 'failed') this.record('run.finished', { status });
    if (status !== 'completed') this.kill();
  }

  private checkpoint(attemptId: string | undefined, withFiles: boolean) {
    const snapshot = withFiles ? { id: this.files, tree: this.files } : undefined;
    if (!this.record('checkpoint.saved', { kind: 'stage', attemptId, snapshot })) this.kill();
  }

  private perform(action: Action) {
    const [runner, home] = [this.runner!, this.home!];
    switch (action.type) {
      case 'attempt': {
        const { index, name } = action.stage;
        const id = this.record('attempt.started', { stage: name });
        if (!id) return this.kill();
        const { prompt, approval } = this.oracle.stages[index]!;
        const excuse =
          approval && isSentBack(action.stage)
            ? 'sent back'
            : this.cutShort === index
              ? 'cut short'
              : undefined;
        const leave = this.oracle.start(
          index,
          this.files,
          this.hasServer,
          prompt ? excuse : undefined,
        );
        this.oracle.demandNewYeses(index, this.ranAt);
        this.ranAt.set(index, this.oracle.yesCounts[index]!);
        this.passes += Number(this.oracle.stages.slice(0, index).some((stage) => stage.approval));
        runner.begun = undefined;
        home.trail = { ...home.trail, begun: id };
        this.working = { id, index, leave };
        return;
      }
      case 'checkpoint':
        return this.checkpoint(action.stage.lastAttemptId, action.forReview || runner.snapshots);
      case 'verify':
        if (
          takeEdit(this, action.approval, action.approved.snapshot?.tree) ||
          isCovered(home.trail, action.approval, action.approved, this.files)
        )
          runner.verified = action.approval.id;
        else this.checkpoint(action.stage.lastAttemptId, true);
        return;
      case 'ask': {
        const { kind, checkpointId, stage } = action;
        if (
          !this.record('approval.requested', {
            kind,
            checkpointId,
            stage: stage.name,
            editable: offer(this),
            goesBack: true,
          })
        )
          this.kill();
        return void this.sync();
      }
      case 'finish':
        if (this.record('run.finished', { status: 'completed' })) {
          this.oracle.start(this.oracle.stages.length, this.files, this.hasServer);
          this.oracle.demandNewYeses(this.oracle.stages.length, this.ranAt);
        }
        return this.kill();
      case 'go_back':
        if (
          !this.record('run.rewound', {
            stage: action.planned.backTo,
            attemptId: action.attempt.id,
          })
        )
          this.kill();
        return;
      case 'fail':
        this.record('run.finished', { status: 'failed' });
        return this.kill();
      case 'wait':
        return void this.sync();
      case 'stop':
        return this.kill();
    }
  }
}
