// Which lines two texts have in common. The work is bounded by their length and never by a clock,
// so every machine finds the same.

/** A position on each side that holds the same line. Lists of them are in order. */
export type Pair = [before: number, after: number];

/** Myers's search takes the square of this many edits. */
const SEARCHED_EDITS = 200;
/** Going on through a long text, it looks less far ahead. */
const FURTHER_EDITS = 50;
/** How many possible pairs are weighed for each line, once that search has given up. */
const PAIRS_PER_LINE = 8;

/** Where the furthest path of so many edits ends on a diagonal, from `-edits` to `edits` by twos. */
const cell = (edits: number, diagonal: number): number =>
  (edits * (edits + 1) + edits + diagonal) >> 1;
const reach = new Int32Array(cell(SEARCHED_EDITS, SEARCHED_EDITS) + 1);

/** Myers's search from `[x0, y0]` towards `[x1, y1]`. Adds its best path, and says where that ends. */
function search(
  a: number[],
  b: number[],
  [x0, y0]: Pair,
  [x1, y1]: Pair,
  pairs: Pair[],
  most: number,
): Pair {
  const [width, height] = [x1 - x0, y1 - y0];
  /** Where one more edit leads, by adding a line or by removing one. -1 is off the edge. */
  const byAdding = (edits: number, k: number): number => {
    const x = k < edits ? (reach[cell(edits - 1, k + 1)] as number) : -1;
    return x - k <= height ? x : -1;
  };
  const byRemoving = (edits: number, k: number): number => {
    const x = k > -edits ? (reach[cell(edits - 1, k - 1)] as number) : -1;
    return x >= 0 && x < width ? x + 1 : -1;
  };
  let best = { edits: 0, k: 0, x: 0, lines: -1 };
  for (let edits = 0; edits <= most && best.lines < width + height; edits++) {
    for (let k = -edits; k <= edits; k += 2) {
      let x = edits === 0 ? 0 : Math.max(byAdding(edits, k), byRemoving(edits, k));
      while (x >= 0 && x < width && x - k < height && a[x0 + x] === b[y0 + x - k]) x++;
      reach[cell(edits, k)] = x;
      if (x >= 0 && 2 * x - k > best.lines) best = { edits, k, x, lines: 2 * x - k };
    }
  }
  const backwards: Pair[] = [];
  for (let { edits, k } = best; edits >= 0; edits--) {
    const added = edits === 0 ? 0 : byAdding(edits, k);
    const removed = byRemoving(edits, k);
    for (let x = (reach[cell(edits, k)] as number) - 1; x >= Math.max(added, removed); x--) {
      backwards.push([x0 + x, y0 + x - k]);
    }
    k += added >= removed ? 1 : -1;
  }
  for (const pair of backwards.reverse()) pairs.push(pair);
  return [x0 + best.x, y0 + best.x - best.k];
}

/** Goes on from wherever a search gave up. */
function searchOn(a: number[], b: number[], from: Pair, to: Pair, pairs: Pair[]): void {
  for (let at = from; at[0] < to[0] && at[1] < to[1];)
    at = search(a, b, at, to, pairs, FURTHER_EDITS);
}

/** Where each line of `b` stands, but for the commonest if they would make too many pairs. */
function rarePlaces(a: number[], b: number[], kinds: number): { places: number[][]; all: boolean } {
  const places = Array.from({ length: kinds }, (): number[] => []);
  b.forEach((line, at) => places[line]?.push(at));
  const costs = places.map(() => 0);
  for (const line of a) costs[line] = (costs[line] ?? 0) + (places[line]?.length ?? 0);
  let left = PAIRS_PER_LINE * (a.length + b.length);
  for (const line of [...costs.keys()].sort((x, y) => (costs[x] ?? 0) - (costs[y] ?? 0))) {
    left -= costs[line] ?? 0;
    if (left < 0) places[line] = [];
  }
  return { places, all: left >= 0 };
}

interface Chain {
  pair: Pair;
  previous?: Chain;
}

/** Hunt and Szymanski's method, whose time goes by the possible pairs and not by the edits. */
function longestChain(a: number[], places: number[][]): Pair[] {
  const ends: Chain[] = [];
  a.forEach((line, x) => {
    const found = places[line] ?? [];
    for (let at = found.length - 1; at >= 0; at--) {
      const y = found[at] as number;
      let low = 0;
      let high = ends.length;
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((ends[middle] as Chain).pair[1] < y) low = middle + 1;
        else high = middle;
      }
      if (ends[low]?.pair[1] !== y) ends[low] = { pair: [x, y], previous: ends[low - 1] };
    }
  });
  const pairs: Pair[] = [];
  for (let link = ends.at(-1); link; link = link.previous) pairs.push(link.pair);
  return pairs.reverse();
}

function matchNumbers(a: number[], b: number[], kinds: number): Pair[] {
  const end: Pair = [a.length, b.length];
  const searched: Pair[] = [];
  const reached = search(a, b, [0, 0], end, searched, SEARCHED_EDITS);
  if (reached[0] === a.length && reached[1] === b.length) return searched;

  const { places, all } = rarePlaces(a, b, kinds);
  const anchors = longestChain(a, places);
  if (all) return anchors;
  const anchored: Pair[] = [];
  let from: Pair = [0, 0];
  for (const anchor of anchors) {
    searchOn(a, b, from, anchor, anchored);
    anchored.push(anchor);
    from = [anchor[0] + 1, anchor[1] + 1];
  }
  searchOn(a, b, from, end, anchored);
  if (anchors.length === 0) return anchored;
  // One rare line that moved far would otherwise cost all the common ones that it passed.
  searchOn(a, b, reached, end, searched);
  return searched.length > anchored.length ? searched : anchored;
}

/** As many as can be, unless there are hundreds of edits among lines that repeat a lot. */
export function matchLines(before: string[], after: string[]): Pair[] {
  const numbers = new Map<string, number>();
  for (const line of before) if (!numbers.has(line)) numbers.set(line, numbers.size);
  // A line that only one side has cannot match. Leaving those out makes a rewrite cheap.
  const shared = (lines: string[], isKept: (line: number) => boolean): [number[], number[]] => {
    const [kept, places]: [number[], number[]] = [[], []];
    lines.forEach((text, at) => {
      const line = numbers.get(text);
      if (line === undefined || !isKept(line)) return;
      kept.push(line);
      places.push(at);
    });
    return [kept, places];
  };
  const [b, afterPlaces] = shared(after, () => true);
  const inAfter = new Set(b);
  const [a, beforePlaces] = shared(before, (line) => inAfter.has(line));
  return matchNumbers(a, b, numbers.size).map((pair) => [
    beforePlaces[pair[0]] as number,
    afterPlaces[pair[1]] as number,
  ]);
}
