// The promise, stated apart from the product: it reads no record and imports no rule.

export interface Stage {
  name: string;
  run?: string;
  prompt?: string;
  approval: boolean;
  artifacts?: string[];
  backTo?: string;
  loops?: number;
}

export interface Rule {
  stage: string;
  approvers: string[];
  role: 'member' | 'admin';
  required: number;
  forbidSelf: boolean;
  forbidBypass: boolean;
}

/** The agent's guarded lines, and the guards that each meets. One guard has the name of a stage. */
export const GUARDED: Record<string, string[]> = {
  push: ['history'],
  deploy: ['stage-0'],
  'push && deploy': ['history', 'stage-0'],
};

export const MINUTE = 60_000;

export class Violation extends Error {}

export class Oracle {
  roles = new Map<string, 'viewer' | 'member' | 'admin'>();
  rules: Rule[] = [];
  readonly drivers = new Set<string>();
  now = Date.UTC(2026, 0);
  /** The yeses that no call has used, each with the line and the guards that its people saw. */
  private readonly yeses: { line: string; guards: string[]; at: number; isAlone: boolean }[] = [];
  /** Who pressed Approve on each request. */
  private readonly pressed = new Map<string, Set<string>>();
  private readonly lastEdit = new Map<string, string>();
  /** For each stage with a pause, the files that may go past it: under the rules, and with no server. */
  private readonly cleared: { underRules: Set<string>; alone: Set<string> }[];

  /** For each stage, how many yeses it has had. */
  readonly yesCounts: number[];

  constructor(readonly stages: Stage[]) {
    this.cleared = stages.map(() => ({ underRules: new Set(), alone: new Set() }));
    this.yesCounts = stages.map(() => 0);
  }

  private ruleOf(stage?: string): Partial<Rule> {
    return (
      this.rules.find((rule) => rule.stage === stage) ??
      this.rules.find((rule) => rule.stage === '*') ??
      {}
    );
  }

  press(approvalId: string, person: string, seenEdit?: string) {
    if (this.lastEdit.has(approvalId) && seenEdit !== this.lastEdit.get(approvalId)) return;
    this.pressed.set(approvalId, (this.pressed.get(approvalId) ?? new Set<string>()).add(person));
  }

  /** Those who pressed Approve before did so for another text. */
  edited(approvalId: string, stage: string | undefined, person: string, editId: string) {
    if (this.qualified([person], stage).length === 0)
      throw new Violation(`${person} edited the plan of ${stage}, and may not approve it.`);
    this.pressed.delete(approvalId);
    this.lastEdit.set(approvalId, editId);
  }

  qualified(people: Iterable<string>, stage: string | undefined) {
    const { approvers = [], role, forbidSelf } = this.ruleOf(stage);
    return [...people].filter((person) => {
      const held = this.roles.get(person);
      if (held !== 'admin' && (held !== 'member' || role === 'admin')) return false;
      return (
        (approvers.length === 0 || approvers.includes(person)) &&
        !(forbidSelf && this.drivers.has(person))
      );
    });
  }

  private demandRule(approvalId: string, stage: string | undefined, bypass: boolean) {
    const { required = 1, forbidBypass } = this.ruleOf(stage);
    const qualified = this.qualified(this.pressed.get(approvalId) ?? [], stage);
    if (bypass && forbidBypass) throw new Violation(`A forbidden bypass of ${stage} stands.`);
    if (!bypass && qualified.length < required) {
      throw new Violation(`${stage} shows as approved by ${qualified.length} of ${required}.`);
    }
  }

  /** The server now shows this request as approved, by people or by a bypass. */
  shownAsApproved(
    approvalId: string,
    stage: string | undefined,
    files: string | undefined,
    bypass: boolean,
  ) {
    this.demandRule(approvalId, stage, bypass);
    this.yesCounts[this.indexOf(stage)]! += 1;
    if (files) this.cleared[this.indexOf(stage)]?.underRules.add(files);
  }

  /** The same for a guarded line, which clears no files. */
  shownAsAllowed(approvalId: string, line: string, guards: string[], bypass: boolean) {
    for (const guard of guards) {
      if (bypass && !this.rules.some(({ stage }) => stage === guard))
        throw new Violation(`No rule allows the bypass of the guard ${guard}.`);
      this.demandRule(approvalId, guard, bypass);
    }
    this.yeses.push({ line, guards, at: this.now, isAlone: false });
  }

  allowedAlone(line: string, guards: string[]) {
    this.yeses.push({ line, guards, at: this.now, isAlone: true });
  }

  /** The hook lets a guarded line run. */
  ran(line: string, hasServer: boolean) {
    const index = this.yeses.findIndex(
      (yes) =>
        yes.line === line &&
        GUARDED[line]!.every((guard) => yes.guards.includes(guard)) &&
        this.now - yes.at <= 10 * MINUTE &&
        !(yes.isAlone && hasServer),
    );
    if (index < 0) throw new Violation(`"${line}" ran with no yes of its own.`);
    this.yeses.splice(index, 1);
  }

  approvedAlone(stage: string | undefined, files: string | undefined) {
    this.yesCounts[this.indexOf(stage)]! += 1;
    if (files) this.cleared[this.indexOf(stage)]?.alone.add(files);
  }

  private indexOf(stage?: string) {
    return this.stages.findIndex(({ name }) => name === stage);
  }

  private pauseBefore(index: number) {
    return this.stages.slice(0, index).findLastIndex(({ approval }) => approval);
  }

  /**
   * A stage starts, or with the number of stages as `index` the run completes. Returns what to call
   * with the files that the attempt leaves. `excuse` is one of the two that the design allows an agent.
   */
  start(index: number, files: string, hasServer: boolean, excuse?: 'cut short' | 'sent back') {
    const setsOf = (pause: number) => {
      const { underRules, alone } = this.cleared[pause]!;
      return hasServer ? [underRules] : [underRules, alone];
    };
    this.stages.slice(0, index).forEach(({ name, approval }, pause) => {
      if (approval && setsOf(pause).every(({ size }) => size === 0))
        throw new Violation(`Stage ${index} went past ${name}, which nobody approved.`);
    });
    const pause = this.pauseBefore(index);
    const isEnd = index === this.stages.length;
    if (pause < 0 || (isEnd && pause < index - 1)) return () => {};
    const sets = setsOf(pause).filter(
      (set) => set.has(files) || (excuse === 'cut short' && set.size > 0),
    );
    if (sets.length === 0 && excuse !== 'sent back') {
      throw new Violation(`Stage ${index} started on ${files}, which nobody approved.`);
    }
    // Work that goes back past a pause builds on an earlier yes, if no stranger's files came between.
    const earlier = this.cleared
      .slice(0, pause)
      .flatMap((_, each) => setsOf(each))
      .filter((set) => set.has(files) || (excuse === 'cut short' && set.size > 0));
    return (left: string) => [...sets, ...earlier].forEach((set) => set.add(left));
  }

  /** `ranAt` has, for each stage that a laptop has run, how many yeses it had when it last began. */
  demandNewYeses(index: number, ranAt: Map<number, number>) {
    for (const [pause, count] of ranAt) {
      const { name, approval } = this.stages[pause]!;
      if (approval && pause < index && this.yesCounts[pause] === count)
        throw new Violation(`Stage ${index} went past ${name}, which ran again and did not ask.`);
    }
  }

  /** A take-over goes by what the run's owner reported of its attempts. */
  reported(index: number, files: string) {
    for (const { underRules } of this.cleared.slice(0, index))
      if (underRules.size > 0) underRules.add(files);
  }
}
