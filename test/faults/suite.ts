// A team's machines and a reviewer work against a real server while things go wrong. The seed fixes
// the faults and each machine's choices; how they interleave is up to the operating system.
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { startProxy, type Mischief } from '../support/proxy';
import { seeded } from '../support/random';
import { waitFor } from '../support/sandbox';
import { addProject, signIn } from '../support/team-server';
import { sabotageSync, type Sabotage } from './sabotage';
import { startSite, type Site, type SiteOptions } from './site';
import { CANNOT_MOUNT, Tally } from './tally';
import { CHOICES, Machine, Promises } from './team';
import { verify } from './verify';

export interface SuiteOptions extends SiteOptions {
  seed: number;
  machines: number;
  /** How many requests are disturbed, at least. */
  onWire: number;
  /** Each has one of every fault of a machine, the server or the database. */
  rounds: number;
  /** After the first round, the server goes back to a backup from before it. */
  restores?: boolean;
  sabotage?: Sabotage;
}

const DAY_MS = 24 * 60 * 60 * 1000;

const ON_WIRE = new Map<Mischief, string>([
  ['refuse', 'request dropped'],
  [502, 'gateway error'],
  ['lose-reply', 'reply dropped'],
  ['cut-reply', 'reply cut off'],
  ['repeat', 'request repeated'],
]);
/** Mostly those after which the server has done what the sender cannot know of. */
const MIX: Mischief[] = [...ON_WIRE.keys(), 'lose-reply', 'lose-reply', 'repeat', 'repeat'];
const AT_STORE: Mischief[] = [503, 'refuse', 'lose-reply'];
const STORE_FAILED = 'object store failed';

class Season {
  readonly tally = new Tally();
  readonly promises = new Promises();
  private readonly random;
  private readonly machines;
  private readonly reviews: string[] = [];
  private readonly busy = new Set<Promise<unknown>>();
  private state: 'working' | 'resting' | 'over' = 'working';
  private isWireFaulty = true;
  private readonly seen = { acts: 0, onWire: 0, serverErrors: 0 };

  constructor(
    private readonly options: SuiteOptions,
    private readonly site: Site,
    proxy: Awaited<ReturnType<typeof startProxy>>,
    link: { project: string; token: string },
    private readonly reviewer: Awaited<ReturnType<typeof signIn>>,
  ) {
    const { seed } = options;
    this.random = seeded(seed);
    this.machines = Array.from(
      { length: options.machines },
      (_, n) =>
        new Machine(`agent-${n}`, { ...link, url: proxy.url }, seeded(seed + n + 1), this.promises),
    );
    for (const machine of this.machines.slice(0, 4)) machine.addTask();

    const wire = seeded(seed - 1);
    // Mostly writes, where a lost or repeated reply can do harm.
    proxy.decide = ({ method }) =>
      this.isWireFaulty && wire.below(10) < (method === 'GET' ? 4 : 7) ? wire.pick(MIX) : 'pass';
    proxy.onDone = (mischief, status = 0) => {
      if (status >= 500) this.seen.serverErrors += 1;
      if (mischief === 'pass') return;
      this.seen.onWire += 1;
      this.tally.count(ON_WIRE.get(mischief)!);
    };
    const { storeProxy } = site;
    if (!storeProxy) return;
    storeProxy.decide = ({ method }) =>
      this.isWireFaulty && method === 'PUT' && (!this.tally.struck[STORE_FAILED] || wire.oneIn(3))
        ? wire.pick(AT_STORE)
        : 'pass';
    storeProxy.onDone = (mischief) => {
      if (mischief !== 'pass') this.tally.count(STORE_FAILED);
    };
  }

  async run() {
    const { rounds, restores, onWire } = this.options;
    const reviewing = seeded(this.options.seed - 2);
    const loops = [
      ...this.machines.map((machine) =>
        this.keepDoing(() => machine.work().then(() => (this.seen.acts += 1))),
      ),
      this.keepDoing(() => this.review(reviewing.pick(CHOICES)).catch(() => undefined)),
    ];
    try {
      for (let round = 1; round <= rounds; round += 1) {
        await this.aWhile();
        const backedUp = restores && round === 1 ? await this.backUp() : undefined;
        for (const [kind, inject] of this.shuffled(this.faults()))
          if (await inject()) this.tally.count(kind);
        await this.untilOnWire((onWire * round) / (rounds + 1));
        if (backedUp !== undefined) await this.restore(backedUp);
      }
      await this.untilOnWire(onWire);
      if (this.site.storeProxy && !this.tally.struck[STORE_FAILED])
        await this.grows(() => this.tally.struck[STORE_FAILED] ?? 0);
    } finally {
      this.state = 'over';
      await Promise.all(loops);
    }

    // The faults are over. Everyone catches up, and the reviewer answers what is still open.
    this.isWireFaulty = false;
    await this.settle();
    await this.review(reviewing.pick(CHOICES), -1);
    await this.settle();
  }

  /** Each resolves to whether it met any work. */
  private faults() {
    const { random, seen, site, tally } = this;
    const { disk, postgres, server } = site;
    const dayOff = () => random.pick([-DAY_MS, DAY_MS]);
    const faults: Record<string, () => Promise<boolean>> = {
      'machine clock a day off': () => {
        const machine = random.pick(this.machines);
        machine.clockOffsetMs += dayOff();
        return this.grows(() => machine.saved.length);
      },
      'journal full': () => {
        const machine = random.pick(this.machines);
        machine.setDiskFull(true);
        return this.grows(() => machine.refusedWrites).finally(() => machine.setDiskFull(false));
      },
      'server killed, and its clock a day off': () =>
        this.calmly(async () => {
          // An object store refuses a signature from another day.
          if (!site.storeProxy) site.clock.set(dayOff());
          const { acts } = seen;
          await server.restart();
          return seen.acts > acts;
        }),
    };
    const outage = (begin: () => unknown, end: () => unknown) => () =>
      this.calmly(async () => {
        await begin();
        return this.grows(() => seen.serverErrors)
          .then((struck) => this.aWhile().then(() => struck))
          .finally(end);
      });
    if (disk) faults['server disk full'] = outage(disk.fill, disk.makeRoom);
    else if (!site.storeProxy) tally.skipped['server disk full'] = CANNOT_MOUNT;
    if (postgres) faults['database killed'] = outage(postgres.crash, postgres.restart);
    return Object.entries(faults);
  }

  /** While the machines work. Returns how many confirmed answers it is sure to hold. */
  private async backUp() {
    const { length } = this.promises.decisions;
    await this.calmly(() => this.site.backUp());
    return length;
  }

  private async restore(backedUp: number) {
    const { promises } = this;
    // An answer to what the restore has opened again could fairly beat the one that is on its way back.
    this.state = 'resting';
    await Promise.all(this.busy);
    await this.calmly(() => this.site.restore());
    promises.wasRestored = true;
    for (const key of this.reviews) promises.lostOnWeb.add(`${key}-words`);
    // No token can vouch for a person, so these are asked for again.
    promises.decisions = promises.decisions.filter(({ isOnWeb }, n) => n < backedUp || !isOnWeb);
    await this.calmly(() => this.settle());
    this.tally.count('older backup restored');
    this.state = 'working';
  }

  private async keepDoing(work: () => Promise<unknown>) {
    for (; this.state !== 'over'; await delay(100)) {
      if (this.state === 'resting') continue;
      const working = work();
      this.busy.add(working);
      await working.finally(() => this.busy.delete(working));
    }
  }

  private async review(choice: string, limit = 1) {
    const { journal } = this.machines[0].workspace;
    for (const { id } of journal.list('approval', { where: { status: 'open' }, limit })) {
      const decision = { approvalId: id, choice, comment: randomUUID() };
      const key = randomUUID();
      this.reviews.push(key);
      if ((await this.reviewer.decide({ type: 'approval.decide', key, ...decision })).ok)
        this.promises.decisions.push({ ...decision, isOnWeb: true });
    }
  }

  /** Everyone syncs, in any order, until nobody has anything new. */
  private async settle() {
    for (let isNew = true; isNew;) {
      isNew = false;
      for (const machine of this.shuffled(this.machines)) {
        let problem: unknown;
        machine.workspace.journal.outbox.retry([]);
        const { pushed } = await waitFor(
          () => machine.sync().catch((error) => void (problem = error)),
          () => `${machine.name} to sync: ${problem}`,
        );
        isNew ||= pushed > 0;
      }
    }
  }

  /** With a sound wire, so that no fault on it is counted for a server that is away anyway. */
  private calmly<T>(work: () => Promise<T>) {
    this.isWireFaulty = false;
    return work().finally(() => (this.isWireFaulty = true));
  }

  /** Until every machine has had about one more turn. */
  private async aWhile() {
    const until = this.seen.acts + this.machines.length;
    await waitFor(() => this.seen.acts >= until, 'the machines to work');
  }

  private async untilOnWire(count: number) {
    while (this.seen.onWire < count) await this.aWhile();
  }

  private async grows(read: () => number) {
    const before = read();
    for (let turns = 0; turns < 40 && read() === before; turns += 1) await this.aWhile();
    return read() > before;
  }

  private shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.random.below(left.length), 1)[0]);
  }
}

export async function runFaultSuite(options: SuiteOptions) {
  const site = await startSite(options);
  const proxy = await startProxy(site.server.port);
  const undoSabotage = options.sabotage && sabotageSync(options.sabotage);
  try {
    const link = await addProject(site.server);
    const reviewer = await signIn(site.server, link.project);
    const season = new Season(options, site, proxy, link, reviewer);
    await season.run();
    const { violations, ...stored } = await verify(site, season.promises);
    season.tally.violations.push(...violations);
    for (const { workspace } of season.promises.saved.keys()) workspace.close();
    return { tally: season.tally, ...stored };
  } finally {
    undoSabotage?.();
    proxy.stop();
    await site.stop();
  }
}
