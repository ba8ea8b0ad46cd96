/** What a part of the suite did, and what it found. */
export class Tally {
  /** Only faults that met some work, by kind. */
  readonly struck: Record<string, number> = {};
  /** Kinds that this machine cannot make, with the reason. */
  readonly skipped: Record<string, string> = {};
  readonly violations: string[] = [];

  count(kind: string, times = 1) {
    this.struck[kind] = (this.struck[kind] ?? 0) + times;
  }

  add({ struck, skipped, violations }: Tally) {
    for (const [kind, times] of Object.entries(struck)) this.count(kind, times);
    Object.assign(this.skipped, skipped);
    this.violations.push(...violations);
  }

  get faults() {
    return Object.values(this.struck).reduce((sum, count) => sum + count, 0);
  }
}

export const CANNOT_MOUNT = 'this machine does not allow mounting a tmpfs';
