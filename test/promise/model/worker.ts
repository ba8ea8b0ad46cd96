// A laptop's worker, and people who retry on the web. What each may do is stated here, apart from the product.
import { cueOf, type WorkerNote } from '@/lib/domain/cues';
import { stoppedAt } from '@/lib/domain/retry';
import type { Dice } from './dice';
import type { Laptop } from './laptop';
import { Violation, type Oracle } from './oracle';
import { newId, RUN, type Server } from './server';

export function workers(laptops: Laptop[], server: Server, oracle: Oracle, dice: Dice) {
  /** The retries that the server took from a person, and the stops that they were for. */
  const [granted, retriedStops] = [new Set<string>(), new Set<string>()];
  const states = new Map(
    laptops.map((laptop) => [
      laptop,
      { used: new Set<string>() } as {
        used: Set<string>;
        note?: WorkerNote;
        runner?: Laptop['runner'];
      },
    ]),
  );
  const tally = { starts: 0 };

  function retry(person: string) {
    const run = server.ledger.get('run', RUN);
    if (!run?.plan) return;
    const backTo = dice.chance(50) ? dice.pick(oracle.stages).name : undefined;
    const key = newId();
    const command = { type: 'run.retry', key, runId: RUN, stoppedAt: stoppedAt(run), backTo };
    if (!command.stoppedAt || !server.decide(person, command)) return;
    const isDriver = server.log.findLast(isChangeOfHands).origin.userId === person;
    const pauses = oracle.stages.filter(({ approval }) => approval).map(({ name }) => name);
    const names = pauses.length > 0 ? pauses : [run.currentStage];
    if (!isDriver && !names.some((name) => oracle.qualified([person], name).length > 0))
      throw new Violation(`${person} retried a run that they neither own nor may approve.`);
    const stop = server.log.findLast(isStop).id;
    if (retriedStops.has(stop)) throw new Violation('One stop was retried twice.');
    retriedStops.add(stop);
    granted.add(key);
  }

  function look(laptop: Laptop) {
    const state = states.get(laptop)!;
    laptop.sync();
    const { run, ledger, runner } = laptop;
    if (!run) return;
    if (runner) {
      // A person's runner leaves a pause too, under `--no-wait` or when its time is up.
      const leaves = run.openApprovalIds.length > 0 && (runner === state.runner || dice.chance(80));
      if (runner === state.runner && !leaves) return;
      // Either way, the worker no longer carries the run.
      [state.runner, state.note] = [undefined, state.note && { spent: state.note.spent }];
      if (leaves) laptop.record('run.paused', { reason: 'approval' });
      return leaves ? laptop.kill() : undefined;
    }
    const approvals = ledger.all('approval').sort((a, b) => a.seq - b.seq);
    const due = run.owner === laptop.id && cueOf(run, () => approvals, state.note, 0);
    if (!due) return;

    const mandates = [
      ...approvals.flatMap(({ id, decision }) => (decision ? id : [])),
      ...(run.retry && granted.has(run.retry.id) ? [run.retry.id] : []),
    ].filter((id) => !state.used.has(id));
    if (mandates.length === 0 && !state.runner)
      throw new Violation('A worker took a run up with no new answer or retry.');
    for (const id of mandates) state.used.add(id);

    if (dice.chance(20)) laptop.record('run.stalled', { reason: 'Another branch.' });
    else laptop.resume({ interactive: false, snapshots: true });
    state.runner = laptop.runner;
    state.note = { spent: due.spent, carrying: laptop.runner && { tries: 1, ended: 0 } };
    tally.starts += Number(!!laptop.runner);
  }

  return { retry, look, tally };
}

const counts = (event: any) => !event.superseded && event.stream === RUN;
const isChangeOfHands = (event: any) =>
  counts(event) && ['run.started', 'run.taken_over'].includes(event.type);
const isStop = (event: any) =>
  counts(event) && ['run.finished', 'run.stalled'].includes(event.type);
