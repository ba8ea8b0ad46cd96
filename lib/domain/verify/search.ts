// Looks for approved changes that lead from each file's base to its head, in whatever order.
import { groupBy } from '../collections';
import type { FileVersion, Step } from '../model';
import { applyStep } from './apply';
import { keyOf, lineBalance, type BranchChange, type Texts } from './versions';

/** Changes that do not touch combine in every way, so the search is bounded, and tries the nearest first. */
const MAX_VISITS = 80;

/** A version that approved changes lead to. */
export interface Reached {
  version?: FileVersion;
  via: Step[];
  /** From the head, in lines. 0 only for the head itself. */
  distance: number;
}

interface Place {
  /** Absent for a path that a file only passes through, between two renames. */
  change?: BranchChange;
  reached: Map<string, Reached>;
  waiting: Reached[];
  visits: number;
}

const nearest = (all: Iterable<Reached>): Reached =>
  [...all].reduce((best, next) => (next.distance < best.distance ? next : best));

class Search {
  private readonly places = new Map<string, Place>();
  private readonly from: Map<string, Step[]>;

  constructor(
    steps: readonly Step[],
    private readonly texts?: Texts,
  ) {
    this.from = groupBy(steps, ({ path, oldPath }) => oldPath ?? path);
  }

  async run(changes: readonly BranchChange[]): Promise<Map<string, Reached>> {
    for (const change of changes) {
      this.placeAt(change.path).change = change;
      await this.arrive(change.path, change.base, []);
    }
    // A rename gives another path something new to go on from.
    for (let isBusy = true; isBusy;) {
      isBusy = false;
      for (const [path, place] of this.places) {
        while (this.isWorthGoingOn(path, place)) {
          isBusy = true;
          await this.visit(path, place);
        }
      }
    }
    return new Map(changes.map(({ path }) => [path, nearest(this.placeAt(path).reached.values())]));
  }

  private placeAt(path: string): Place {
    const place = this.places.get(path) ?? { reached: new Map(), waiting: [], visits: 0 };
    this.places.set(path, place);
    return place;
  }

  private isWorthGoingOn(path: string, { change, reached, waiting, visits }: Place): boolean {
    if (waiting.length === 0 || visits >= MAX_VISITS) return false;
    const isThere = change && reached.has(keyOf(change.head));
    return !isThere || (this.from.get(path) ?? []).some(({ oldPath }) => oldPath !== undefined);
  }

  private async distance(version?: FileVersion, head?: FileVersion): Promise<number> {
    if (keyOf(version) === keyOf(head)) return 0;
    if (version?.hash === head?.hash) return 0.5;
    const textOf = async (one?: FileVersion): Promise<string> =>
      (one && (await this.texts?.read(one.hash))) ?? '';
    const balance = lineBalance(await textOf(version), await textOf(head));
    return [...balance.values()].reduce((sum, count) => sum + Math.abs(count), 1);
  }

  private async arrive(path: string, version: FileVersion | undefined, via: Step[]): Promise<void> {
    const { change, reached, waiting } = this.placeAt(path);
    if (reached.has(keyOf(version))) return;
    const found = { version, via, distance: await this.distance(version, change?.head) };
    reached.set(keyOf(version), found);
    waiting.push(found);
  }

  private async visit(path: string, place: Place): Promise<void> {
    const from = nearest(place.waiting);
    place.waiting.splice(place.waiting.indexOf(from), 1);
    place.visits += 1;
    for (const step of this.from.get(path) ?? []) {
      const target = this.placeAt(step.path);
      const isRename = target !== place;
      // Nobody was shown the loss of a file that stood at the new name.
      const isInTheWay = isRename && target.change && !target.reached.has(keyOf(undefined));
      if (isInTheWay || from.via.includes(step)) continue;
      const via = [...from.via, step];
      for (const version of await applyStep(step, from.version, this.texts)) {
        await this.arrive(step.path, version, via);
        if (isRename) await this.arrive(path, undefined, via);
      }
    }
  }
}

/** For each path, the version nearest to its head that the steps lead to from the base. */
export async function approvedSoFar(
  changes: readonly BranchChange[],
  steps: readonly Step[],
  texts: Texts,
): Promise<Map<string, Reached>> {
  const counting = steps.filter(({ approvalId, shown }) => approvalId && shown);
  // Most files are byte for byte what was approved, which takes no content to tell.
  const exact = await new Search(counting).run(changes);
  const renamed = new Set(
    counting.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [])),
  );
  const isOpen = ({ path }: BranchChange): boolean => exact.get(path)?.distance !== 0;
  if (!changes.some(isOpen)) return exact;
  const rest = changes.filter((change) => isOpen(change) || renamed.has(change.path));
  for (const [path, reached] of await new Search(counting, texts).run(rest)) {
    if (isOpen({ path })) exact.set(path, reached);
  }
  return exact;
}
