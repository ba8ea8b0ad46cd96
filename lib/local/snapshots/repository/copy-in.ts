// Copies snapshots in from another store.
import { rmSync } from 'node:fs';
import { isWaypostError } from '@/lib/domain/errors';
import { isSafeName } from '../git/names';
import { Objects } from '../git/objects';
import { EMPTY_TREE, readTree, writeTree, type TreeEntry } from '../git/tree';
import { parseCommit } from './commit';
import { listSnapshotRefs, PERMISSION_REFS, readRef, refOf } from './refs';
import type { Store } from './store';

interface Copy {
  tree: string;
  /** Paths of nested repositories, whose files git never saved. */
  submodules: string[];
}

/** Copies a tree with all that it holds. A name that could not be restored safely is left out. */
export function treeCopier(source: Objects, target: Objects): (tree: string) => Promise<Copy> {
  const copied = new Map<string, Copy>();
  return async function copy(tree): Promise<Copy> {
    const known = copied.get(tree);
    if (known) return known;
    const entries = new Map<string, TreeEntry>();
    const submodules: string[] = [];
    for (const entry of await readTree(source, tree, (name) => submodules.push(name))) {
      if (!isSafeName(entry.name)) continue;
      if (entry.kind === 'folder') {
        const inner = await copy(entry.id);
        submodules.push(...inner.submodules.map((path) => `${entry.name}/${path}`));
        if (inner.tree === EMPTY_TREE) continue;
        entry.id = inner.tree;
      } else if (!target.has(entry.id)) {
        await target.copyBlob(source, entry.id);
      }
      entries.set(entry.name, entry);
    }
    const result = { tree: writeTree(target, [...entries.values()]), submodules };
    copied.set(tree, result);
    return result;
  };
}

/** Moves a sandbox's snapshots in, ids and all. Doing it twice is harmless. */
export async function takeInStore(store: Store, gitdir: string): Promise<void> {
  const source = new Objects(gitdir);
  const { objects } = store;
  const copyTree = treeCopier(source, objects);
  try {
    for (const listed of listSnapshotRefs(gitdir)) {
      const commit = listed.commit ?? readRef(gitdir, refOf(listed)) ?? listed.id;
      try {
        const content = await source.read(commit);
        const { tree, permissions } = parseCommit(commit, content);
        await copyTree(tree);
        if (permissions) await objects.copyBlob(source, permissions);
        objects.write('commit', content);
        objects.writer.flush();
        if (permissions) store.writeRef(`${PERMISSION_REFS}/${permissions}`, permissions);
      } catch (error) {
        // Its ref still comes in, so that the list shows it as damaged.
        if (!isWaypostError(error) || error.code !== 'damaged') throw error;
      }
      store.writeRef(refOf(listed), commit, true);
    }
  } finally {
    source.close();
  }
  rmSync(gitdir, { recursive: true, force: true });
}
