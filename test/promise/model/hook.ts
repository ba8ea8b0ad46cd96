// The guard's own hook on one laptop. What it does with an answer is the product's rule.
import { verdictOnCall, type OwnAsk } from '@/lib/domain/held-calls';
import type { Laptop } from './laptop';
import { GUARDED, type Oracle } from './oracle';

export class Hook {
  /** How many guarded lines have run, to show that the sequences get that far. */
  calls = 0;
  /** By line. */
  private readonly own = new Map<string, OwnAsk>();
  private waitsFor?: string;

  constructor(
    private readonly laptop: Laptop,
    private readonly oracle: Oracle,
  ) {}

  /** Looks again for the answer that it waits for. Meanwhile its agent does nothing else. */
  isHolding(): boolean {
    const line = this.waitsFor;
    if (line) this.call(line);
    return line !== undefined;
  }

  /** The agent tries a line. */
  call(line: string) {
    const { laptop, oracle } = this;
    this.waitsFor = undefined;
    const isUpToDate = laptop.sync();
    if (!laptop.attempt) return;
    const own = this.own.get(line)!;
    const verdict = verdictOnCall(laptop.ledger, own, GUARDED[line]!, oracle.now);
    if (verdict === 'ask') return this.ask(line, laptop.attempt);
    if (verdict === 'wait') {
      if (isUpToDate) own.seenOpenAt = oracle.now;
      this.waitsFor = line;
      return;
    }
    own.isSpent = true;
    laptop.record('run.heard', { approvalIds: [own.approvalId] });
    if (verdict === 'refuse') return;
    oracle.ran(line, laptop.hasServer);
    this.calls += 1;
  }

  /** The client's time is up. What was asked stays open for a late yes. */
  giveUp() {
    const own = this.own.get(this.waitsFor ?? '');
    if (own) this.laptop.record('approval.timed_out', { approvalId: own.approvalId });
    this.waitsFor = undefined;
  }

  private ask(line: string, { attemptId, stage }: { attemptId: string; stage: string }) {
    const { laptop } = this;
    const snapshot = { id: laptop.files, tree: laptop.files };
    const checkpointId = laptop.record('checkpoint.saved', { kind: 'manual', attemptId, snapshot });
    const call = { tool: 'Bash', command: line, folder: '.' };
    const asked = { kind: 'guard', guards: GUARDED[line], call, checkpointId, stage };
    const approvalId = laptop.record('approval.requested', asked);
    if (!approvalId) return;
    this.own.set(line, { approvalId });
    this.waitsFor = line;
    laptop.sync();
  }
}
