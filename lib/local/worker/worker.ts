// The worker's loop: it watches its repositories' journals, and gives each run that is due a turn.
import { existsSync } from 'node:fs';
import { messageOf } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import type { Report } from '../runner/driven-run';
import { isLocked } from '../system/lock';
import { homeOf, lockRun, runnerLockPath } from '../work/runs/home';
import { carryOn, type Ending } from './carry';
import { dueOf, ownRuns, type Due } from './due';
import { Listener } from './listener';
import type { Claimed, Repositories } from './repositories';

export type News =
  | { type: 'ready' }
  | { type: 'taken up'; due: Due }
  | { type: 'queued'; run: Run; behind: string }
  | { type: 'progress'; run: Run; report: Report }
  | { type: 'ended'; run: Run; ending: Ending }
  | { type: 'contact'; root: string; problem?: string }
  | { type: 'problem'; problem: string };

export interface WorkerOptions {
  maxRuns: number;
  signal: AbortSignal;
  tell(news: News): void;
}

interface Served extends Claimed {
  listener?: Listener;
  /** The journal's position at the last look. */
  seen?: number;
  problem?: string;
}

/** How soon another process's write to a journal is noticed. */
const POLL_MS = 100;
/** Between full looks, for what writes no event: a runner's death, a new repository, a new link. */
const LOOK_MS = 1000;
const SLEPT_MS = 5000;

export class Worker {
  private readonly served = new Map<string, Served>();
  /** By run. */
  private readonly turns = new Map<string, { of: Served; done: Promise<void> }>();
  /** What each run that must wait was last said to wait for. */
  private readonly queued = new Map<string, string>();
  private lookedAt = 0;

  constructor(
    private readonly repositories: Repositories,
    private readonly options: WorkerOptions,
  ) {}

  /** Resolves after `signal`, once every stage has been stopped and recorded. */
  async work(): Promise<void> {
    const { signal, tell } = this.options;
    const timer = setInterval(() => this.poll(), POLL_MS);
    this.poll();
    tell({ type: 'ready' });
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    clearInterval(timer);
    await Promise.all([...this.turns.values()].map(({ done }) => done));
    await Promise.all([...this.served.values()].map((each) => this.letGo(each)));
    this.repositories.release();
  }

  private poll(): void {
    const since = Math.abs(Date.now() - this.lookedAt);
    if (since >= LOOK_MS) {
      this.lookedAt = Date.now();
      for (const each of this.served.values()) {
        if (since > SLEPT_MS) each.listener?.reconnect();
        each.seen = undefined;
        const isBusy = [...this.turns.values()].some(({ of }) => of === each);
        if (!isBusy && !existsSync(each.workspace.root)) void this.letGo(each);
      }
      for (const claimed of this.repositories.claimNew(new Set(this.served.keys())))
        this.served.set(claimed.workspace.dataDir, claimed);
    }
    for (const each of this.served.values()) this.look(each);
  }

  /** One repository's trouble, such as a damaged journal, must not stop the others. */
  private look(served: Served): void {
    const { workspace } = served;
    if (this.options.signal.aborted || this.served.get(workspace.dataDir) !== served) return;
    try {
      const position = workspace.journal.position();
      if (position === served.seen) return;
      served.seen = position;
      const runs = ownRuns(workspace);
      this.listen(served, runs);
      if (served.listener?.isCatchingUp) return;
      for (const run of runs) this.offerTurn(served, run, runs);
      served.problem = undefined;
    } catch (error) {
      const problem = `${workspace.root}: ${messageOf(error)}`;
      if (problem !== served.problem) this.options.tell({ type: 'problem', problem });
      served.problem = problem;
    }
  }

  /** A repository with no run to carry on costs its server nothing. */
  private listen(served: Served, runs: Run[]): void {
    const { workspace, listener } = served;
    const ids = runs.map(({ id }) => id);
    if (ids.length > 0 && !listener) workspace.reloadLink();
    if (ids.length === 0 || !workspace.link) {
      served.listener = undefined;
      return void listener?.stop();
    }
    if (listener) return listener.listenFor(ids);
    served.listener = new Listener(workspace, ids, {
      onNews: () => {
        served.seen = undefined;
        this.poll();
      },
      onContact: (problem) => this.options.tell({ type: 'contact', root: workspace.root, problem }),
    });
  }

  /** What a run that is due must wait for. A person's runner counts, also while it waits at a pause. */
  private obstacleTo({ workspace }: Served, { run, home }: Due, runs: Run[]): string | undefined {
    const rival = runs.find(
      ({ id, status }) =>
        id !== run.id &&
        (status !== 'failed' || this.turns.has(id)) &&
        homeOf(workspace, id)?.treeId === home.treeId &&
        isLocked(runnerLockPath(workspace, id)),
    );
    if (rival) return `run ${shortId(rival.id)}, which has its folder`;
    return this.turns.size >= this.options.maxRuns ? 'one of the runs under way' : undefined;
  }

  private offerTurn(served: Served, listed: Run, runs: Run[]): void {
    const { workspace, listener } = served;
    const { id } = listed;
    const seen = !this.turns.has(id) && dueOf(workspace, listed);
    if (!seen) return;
    // It was put off for want of the server.
    if (seen.why === 'cut_short' && seen.home.worker?.carrying?.notBefore && listener?.problem)
      return;
    const behind = this.obstacleTo(served, seen, runs);
    const lock = !behind && lockRun(workspace, id);
    if (!lock) {
      // Its own runner may be leaving just now, which writes no event.
      served.seen = undefined;
      if (!behind || this.queued.get(id) === behind) return;
      this.queued.set(id, behind);
      return this.options.tell({ type: 'queued', run: listed, behind });
    }
    this.queued.delete(id);
    const run = workspace.journal.get('run', id);
    const due = run && dueOf(workspace, run);
    if (!due) return lock.release();

    const { tell, signal } = this.options;
    tell({ type: 'taken up', due });
    const done = carryOn(workspace, due, lock, {
      report: (report) => tell({ type: 'progress', run, report }),
      leavesAtPause: true,
      interrupted: signal,
    })
      .then(
        (ending) => tell({ type: 'ended', run: workspace.journal.get('run', id) ?? run, ending }),
        (error: unknown) =>
          tell({ type: 'problem', problem: `${shortId(id)}: ${messageOf(error)}` }),
      )
      .finally(() => {
        lock.release();
        this.turns.delete(id);
      });
    this.turns.set(id, { of: served, done });
  }

  private async letGo({ workspace, lock, listener }: Served): Promise<void> {
    this.served.delete(workspace.dataDir);
    await listener?.stop();
    workspace.close();
    lock.release();
  }
}
