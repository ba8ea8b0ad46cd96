// What the snapshots of a store cost, by file and by snapshot. Equal content is stored once, so
// each object is put down to the first snapshot and path that are found to hold it.
import { displayPath } from '@/lib/domain/diff/changes';
import { readTree } from '../git/tree';
import type { Listed } from '../repository/refs';
import type { Store } from '../repository/store';
import { ifReadable } from '../save';

export interface FileCost {
  path: string;
  /** All of its saved versions, as they are stored. */
  bytes: number;
  versions: number;
}

export class Scale {
  private readonly seen = new Set<string>();
  private readonly files = new Map<string, FileCost>();

  constructor(private readonly store: Store) {}

  /** What a snapshot adds to those that were weighed before it. A damaged one adds nothing. */
  async weigh(listed: Listed): Promise<number> {
    const weight = await ifReadable(async () => {
      const { tree } = await this.store.load(listed);
      return this.take(this.store.commitOf(listed)) + (await this.weighTree(tree, ''));
    });
    return weight ?? 0;
  }

  costliest(count: number): FileCost[] {
    const files = [...this.files.values()].sort((a, b) => b.bytes - a.bytes).slice(0, count);
    return files.map((file) => ({ ...file, path: displayPath(file.path) }));
  }

  private take(id: string): number {
    if (this.seen.has(id)) return 0;
    this.seen.add(id);
    return this.store.objects.storedBytes(id);
  }

  private async weighTree(tree: string, folder: string): Promise<number> {
    if (this.seen.has(tree)) return 0;
    let total = this.take(tree);
    for (const { name, kind, id } of await readTree(this.store.objects, tree)) {
      if (this.seen.has(id)) continue;
      const path = folder + name;
      total += kind === 'folder' ? await this.weighTree(id, `${path}/`) : this.weighFile(id, path);
    }
    return total;
  }

  private weighFile(id: string, path: string): number {
    const added = this.take(id);
    const { bytes = 0, versions = 0 } = this.files.get(path) ?? {};
    this.files.set(path, { path, bytes: bytes + added, versions: versions + 1 });
    return added;
  }
}
