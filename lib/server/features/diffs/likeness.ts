// Whether two runs left a file alike.
import { isWaypostError } from '@/lib/domain/errors';
import type { Checkpoint } from '@/lib/domain/model';
import { listedFiles, sameContent, type SharedVersion } from './listings';

export type Likeness = 'same' | 'differs' | 'unknown';

function likenessOf(one?: SharedVersion, other?: SharedVersion): Likeness {
  if (!one || !other) return one === other ? 'same' : 'differs';
  if (one.mode !== other.mode || one.bytes !== other.bytes) return 'differs';
  if (sameContent(one, other)) return 'same';
  // Of a withheld file, two machines give different versions whatever it holds.
  return one.blob && other.blob ? 'differs' : 'unknown';
}

/** By path, how the files of two checkpoints compare. */
export async function compareFiles(
  projectId: string,
  [one, other]: readonly (Checkpoint | undefined)[],
  paths: readonly string[],
): Promise<Map<string, Likeness>> {
  const isSameTree = one?.snapshot && one.snapshot.tree === other?.snapshot?.tree;
  const otherwise = isSameTree ? 'same' : 'unknown';
  const found = new Map<string, Likeness>(paths.map((path) => [path, otherwise]));
  if (!one?.listing || !other?.listing) return found;
  const find = listedFiles(projectId);
  try {
    for (const path of paths) {
      const likeness = likenessOf(await find(one.listing, path), await find(other.listing, path));
      if (likeness !== 'unknown') found.set(path, likeness);
    }
  } catch (error) {
    // A listing that is missing or malformed leaves the rest unknown.
    if (!isWaypostError(error)) throw error;
  }
  return found;
}
