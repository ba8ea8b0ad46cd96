import { groupBy } from '../collections';
import { baseName, type Change, type Version } from './changes';

/** Git's threshold: half of the larger file must be shared. */
const MIN_SIMILARITY = 0.5;
/** With more removed or added files than this, only those with the same name are compared. */
const MAX_CANDIDATES = 100;
const MAX_NAMESAKES = 1000;

type ReadText<V> = (version: V) => Promise<string | undefined>;

/** For each of the texts `from`, how much of it and of each of those `to` is the same. */
export function similarities(from: string[], to: string[]): number[][] {
  const numbers = new Map<string, number>();
  /** Characters by distinct line. */
  const weigh = (text: string): { lines: number[]; weights: number[]; size: number } => {
    const found = new Map<number, number>();
    for (const line of text.split('\n')) {
      const number = numbers.get(line) ?? numbers.size;
      numbers.set(line, number);
      found.set(number, (found.get(number) ?? 0) + line.length);
    }
    const weights = [...found.values()];
    return { lines: [...found.keys()], weights, size: weights.reduce((sum, one) => sum + one, 0) };
  };
  const [sources, targets] = [from.map(weigh), to.map(weigh)];
  const inSource = new Int32Array(numbers.size);
  return sources.map((source) => {
    inSource.fill(0);
    source.lines.forEach((line, at) => (inSource[line] = source.weights[at] ?? 0));
    return targets.map(({ lines, weights, size }) => {
      const shared = lines.reduce(
        (sum, line, at) => sum + Math.min(inSource[line] ?? 0, weights[at] ?? 0),
        0,
      );
      return shared / Math.max(1, source.size, size);
    });
  });
}

/**
 * Joins a removal and an addition into a rename when the contents are equal or alike. `readText`
 * gives nothing for a file that is not worth comparing; without it only equal contents are joined.
 */
export async function findRenames<V extends Version>(
  changes: Change<V>[],
  readText?: ReadText<V>,
  compare: (from: string[], to: string[]) => number[][] | Promise<number[][]> = similarities,
): Promise<Change<V>[]> {
  const removed = new Set(changes.filter((change) => !change.after));
  const added = new Set(changes.filter((change) => !change.before));
  if (removed.size === 0 || added.size === 0) return changes;

  const sources = new Map<Change<V>, Change<V>>();
  const join = (from: Change<V> | undefined, to: Change<V>): void => {
    if (!from || !removed.has(from) || !added.has(to)) return;
    removed.delete(from);
    added.delete(to);
    sources.set(to, from);
  };

  const content = ({ before, after }: Change<V>): string =>
    `${(before ?? after)?.type} ${(before ?? after)?.id}`;
  const name = (change: Change<V>): string => baseName(change.path);
  for (const keyOf of [(change: Change<V>) => `${content(change)} ${name(change)}`, content]) {
    const groups = groupBy(removed, keyOf);
    for (const to of added) join(groups.get(keyOf(to))?.pop(), to);
  }

  const joinAlike = async (from: Change<V>[], to: Change<V>[]): Promise<void> => {
    const texts: string[] = [];
    for (const change of [...from, ...to]) {
      const version = change.before ?? change.after;
      texts.push((version?.type === 'file' && (await readText?.(version))) || '');
    }
    const scores = await compare(texts.slice(0, from.length), texts.slice(from.length));
    const pairs = from.flatMap((source, row) =>
      to.map((target, column) => ({ source, target, score: scores[row]?.[column] ?? 0 })),
    );
    for (const { source, target, score } of pairs.sort((a, b) => b.score - a.score)) {
      if (score >= MIN_SIMILARITY) join(source, target);
    }
  };
  if (readText && removed.size > 0 && added.size > 0) {
    if (Math.max(removed.size, added.size) <= MAX_CANDIDATES) {
      await joinAlike([...removed], [...added]);
    } else {
      const groups = groupBy(removed, name);
      const namesakes = [...added].filter((to) => groups.get(name(to))?.length === 1);
      for (const to of namesakes.slice(0, MAX_NAMESAKES)) {
        await joinAlike(groups.get(name(to)) ?? [], [to]);
      }
    }
  }

  return changes.flatMap((change) => {
    const from = sources.get(change);
    if (from) return [{ ...change, oldPath: from.path, before: from.before }];
    return change.after || removed.has(change) ? [change] : [];
  });
}
