// A folder's snapshots as a line: each one's changes count from the one before it.
import { isWaypostError } from '@/lib/domain/errors';
import { FileReader, fingerprint, NO_FILES } from './file-set';
import type { Listed } from './refs';
import type { Store } from './store';

/**
 * A restore's safety snapshot, and one from another machine, were not where the next one started.
 * Only a fine save counts from a fine save: a turn's closing checkpoint speaks of the whole turn.
 */
export function predecessor(store: Store, listed: Listed): Listed | undefined {
  return store.newestWith(
    ({ treeId, kind }) =>
      treeId === listed.treeId &&
      kind !== 'safety' &&
      (kind !== 'fine' || listed.kind === 'fine') &&
      (kind === 'import') === (listed.kind === 'import'),
    { all: listed.treeId !== store.place.treeId, before: listed.stamp },
  );
}

/** The commit under a run's start, as `saveBase` files it. The folder may never have held it. */
async function isBase(store: Store, listed: Listed): Promise<boolean> {
  if (listed.kind !== 'import') return false;
  const start = store
    .list({ all: listed.treeId !== store.place.treeId })
    .find(
      ({ treeId, stamp, kind }) =>
        treeId === listed.treeId && stamp === listed.stamp + 1 && kind !== 'import',
    );
  return !!start && (await store.load(start)).createdAt === (await store.load(listed)).createdAt;
}

/** Whether a snapshot changed any of these paths, or with none anything. A damaged one may have. */
export async function changedPaths(
  store: Store,
  listed: Listed,
  paths: readonly string[],
): Promise<boolean> {
  try {
    if (await isBase(store, listed)) return false;
    const earlier = predecessor(store, listed);
    const [from, to] = [earlier ? await store.load(earlier) : NO_FILES, await store.load(listed)];
    if (paths.length === 0 || paths.includes('')) return fingerprint(from) !== fingerprint(to);
    const [before, after] = [
      await FileReader.open(store.objects, from),
      await FileReader.open(store.objects, to),
    ];
    for (const path of paths) {
      const [old, next] = [await before.find(path), await after.find(path)];
      if (old?.id !== next?.id || old?.mode !== next?.mode) return true;
    }
    return false;
  } catch (error) {
    if (isWaypostError(error) && error.code === 'damaged') return true;
    throw error;
  }
}
