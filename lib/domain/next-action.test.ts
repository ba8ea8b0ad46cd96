import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from './decide';
import { OFFLINE } from './verdict';
import { evolve } from './evolve';
import { MemoryLedger } from './model/ledger';
import { firstUnfinished, nextAction, type RunnerState } from './next-action';
import { approvalBehind, isCovered, rewound, withLeft, type Trail } from './trail';

const RUN = 'run-00000001';
const MOVES = ['kill', 'edit', 'fail', 'changes', 'rewind', 'take_over', 'toggle'] as const;
type Move = (typeof MOVES)[number] | 'step' | 'abort';

/** A runner, a reviewer and some files, moved one event at a time. It checks the promises itself. */
class World {
  readonly ledger = new MemoryLedger();
  private seq = 0;
  private files = 0;
  private runner?: RunnerState;
  private attempt?: { id: string; index: number };
  /** For each stage, whether its work stands, and the files that a person approved after it. */
  private readonly done: boolean[] = [];
  private readonly approved: (string | undefined)[] = [];
  private begun = -1;
  private trail: Trail = { left: [] };

  constructor(
    private readonly guarded: boolean[],
    private pauses: boolean,
    private readonly saves: boolean,
  ) {
    const stages = guarded.map((approval, index) => ({ name: `${index}`, run: 'x', approval }));
    this.emit('run.started', { kind: 'pipeline', authority: 'local', plan: { hash: '', stages } });
  }

  get run() {
    return this.ledger.get('run', RUN)!;
  }

  get isOver() {
    return this.run.status === 'completed' || this.run.status === 'aborted';
  }

  private emit(type: string, data: object) {
    const seq = ++this.seq;
    const id = `event-${seq}`;
    const actor = { kind: 'person', name: 'p' };
    evolve(this.ledger, { id, seq, stream: RUN, at: '2026-01-01', actor, type, data } as any);
    return id;
  }

  private checkpoint(attemptId?: string) {
    const snapshot = { id: `${this.files}`, tree: `${this.files}` };
    this.emit('checkpoint.saved', { kind: 'stage', attemptId, snapshot });
  }

  private expectCleared(upTo: number) {
    for (let index = 0; index < upTo; index += 1) {
      expect(this.done[index], 'a stage was passed over').toBe(true);
      if (this.guarded[index]) expect(this.approved[index], 'nobody approved').toBeDefined();
    }
    if (this.guarded[upTo - 1] && this.begun < upTo) {
      expect(this.approved[upTo - 1], 'other files were approved').toBe(`${this.files}`);
    }
  }

  private undo(from: number) {
    this.done.length = this.approved.length = from;
  }

  move(move: Move) {
    if (move === 'edit') {
      // No runner can see an edit between its look at the files and its very next event.
      if (!this.runner?.verified) this.files += 1;
    } else if (move === 'abort') this.emit('run.aborted', {});
    else if (move === 'take_over') {
      this.emit('run.taken_over', { epoch: this.run.epoch + 1 });
      if (this.runner && !this.isOver) {
        expect(nextAction(this.ledger, RUN, this.runner)).toMatchObject({ reason: 'taken_over' });
      }
      this.runner = this.attempt = undefined;
    } else if (move === 'kill' || move === 'toggle' || move === 'rewind') {
      this.runner = this.attempt = undefined;
      if (move === 'toggle') this.pauses = !this.pauses;
      if (move !== 'rewind' || this.done.length === 0) return;
      const from = this.seq % this.done.length;
      this.emit('run.rewound', { stage: `${from}` });
      this.trail = rewound(this.trail, from);
      this.undo(from);
      this.begun = from - 1;
    } else this.step(move);
  }

  private step(move: Move) {
    if (!this.runner) {
      this.runner = { epoch: this.run.epoch, pauses: this.pauses, saves: this.saves };
      this.emit('run.resumed', {});
      return;
    }
    if (this.attempt) {
      const status = move === 'fail' ? 'failed' : 'completed';
      this.files += 1;
      const stage = this.attempt.index;
      const approvalId = approvalBehind(this.ledger, this.run, stage)?.id;
      if (approvalId)
        this.trail = withLeft(this.trail, { approvalId, stage, tree: `${this.files}` });
      this.emit('attempt.finished', { attemptId: this.attempt.id, status });
      if (status === 'completed') this.done[this.attempt.index] = true;
      this.attempt = undefined;
      return;
    }
    const action = nextAction(this.ledger, RUN, this.runner);
    this.runner.verified = undefined;
    switch (action.type) {
      case 'attempt': {
        const { index, name } = action.stage;
        expect(this.done[index], 'a finished stage ran again').toBeFalsy();
        this.expectCleared(index);
        this.begun = index;
        this.attempt = { index, id: this.emit('attempt.started', { stage: name }) };
        return;
      }
      case 'checkpoint':
        return this.checkpoint(action.stage.lastAttemptId);
      case 'verify':
        if (isCovered(this.trail, action.approval, action.approved, `${this.files}`)) {
          this.runner.verified = action.approval.id;
        } else this.checkpoint(action.stage.lastAttemptId);
        return;
      case 'ask':
        return void this.emit('approval.requested', { ...action, stage: action.stage.name });
      case 'wait': {
        const { id: approvalId, stage, checkpointId } = action.approval;
        const choice = move === 'changes' ? 'request_changes' : 'approve';
        const command = { type: 'approval.decide', key: '', approvalId, comment: 'c' } as const;
        const verdict = decide(this.ledger, { ...command, choice }, OFFLINE);
        this.emit('approval.decided', (verdict as any).event.data);
        const seen = this.ledger.get('checkpoint', checkpointId)?.snapshot?.tree;
        if (choice === 'approve') this.approved[Number(stage)] = seen;
        else this.undo(Number(stage));
        return;
      }
      case 'finish':
        this.expectCleared(this.guarded.length);
        return void this.emit('run.finished', { status: 'completed' });
      case 'stop':
        expect(this.isOver).toBe(true);
    }
  }
}

const moves = fc.array(
  fc.oneof(
    { weight: 120, arbitrary: fc.constant<Move>('step') },
    { weight: 80, arbitrary: fc.constantFrom<Move>(...MOVES) },
    { weight: 1, arbitrary: fc.constant<Move>('abort') },
  ),
  { maxLength: 80, size: 'max' },
);

test('whatever befalls a run, no finished stage repeats and nothing passes unapproved', () => {
  const stages = fc.array(fc.boolean(), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(stages, fc.boolean(), fc.boolean(), moves, (guarded, pauses, saves, sequence) => {
      const world = new World(guarded, pauses, saves);
      for (const move of sequence) {
        if (world.isOver) break;
        world.move(move);
        const scanned = firstUnfinished(world.ledger, { ...world.run, source: {} as any });
        expect(firstUnfinished(world.ledger, world.run)).toBe(scanned);
      }
      for (let step = 0; step < 60 && !world.isOver; step += 1) world.move('step');
      expect(world.isOver, 'the run never ends').toBe(true);
      expect(world.run.openApprovalIds).toEqual([]);
    }),
    { seed: 2026, numRuns: Number(process.env.PROPERTY_RUNS ?? 600) },
  );
});
