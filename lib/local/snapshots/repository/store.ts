import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Objects } from '../git/objects';
import { formatCommit, parseCommit, type Description, type Snapshot } from './commit';
import type { FileSet } from './file-set';
import { OWN_FOLDER, type Place } from './place';
import { LATEST_REF, listSnapshotRefs, PERMISSION_REFS, readRef, refOf, type Listed } from './refs';

function syncToDisk(path: string): void {
  if (process.platform === 'win32') return;
  const fd = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** A sandbox may hide the folder altogether. */
function openIfReadable(gitdir: string | undefined): Objects | undefined {
  try {
    return gitdir === undefined ? undefined : new Objects(gitdir);
  } catch {
    return undefined;
  }
}

/** A bare git repository of snapshots. Whatever writes to it must hold its lock: see open.ts. */
export class Store {
  readonly gitdir: string;
  readonly objects: Objects;
  private readonly readable: string[];
  private readonly lists = new Map<boolean, Listed[]>();
  private readonly deferred = new Map<string, () => Buffer>();

  constructor(readonly place: Place) {
    const readOnly = openIfReadable(place.readOnlyStoreDir);
    this.gitdir = place.storeDir;
    this.objects = new Objects(this.gitdir, readOnly);
    this.readable = readOnly ? [this.gitdir, readOnly.gitdir] : [this.gitdir];
  }

  /** This folder's snapshots, or with `all` those of every folder, newest first. */
  list({ all = false } = {}): readonly Listed[] {
    const listed =
      this.lists.get(all) ??
      this.readable
        .flatMap((gitdir) => listSnapshotRefs(gitdir, all ? undefined : this.place.treeId))
        .sort((a, b) => b.stamp - a.stamp);
    this.lists.set(all, listed);
    return listed;
  }

  /** A snapshot from another machine keeps its id there, although its commit here is another. */
  commitOf(listed: Listed): string {
    return readRef(listed.gitdir, refOf(listed)) ?? listed.id;
  }

  async load(listed: Listed): Promise<Snapshot> {
    return parseCommit(listed.id, await this.objects.read(this.commitOf(listed)));
  }

  find(id: string): Listed | undefined {
    const isIt = (listed: Listed): boolean => listed.id === id;
    return this.list().find(isIt) ?? this.list({ all: true }).find(isIt);
  }

  /** The snapshot exists once its ref does, and the ref is written after all that it needs. */
  add(snapshot: Description & FileSet, from: { id?: string; stamp?: number } = {}): Snapshot {
    const commit = this.objects.write('commit', formatCommit(snapshot));
    this.objects.writer.flush();
    const stamp = from.stamp ?? Math.max(Date.now(), (this.list()[0]?.stamp ?? 0) + 1);
    const id = from.id ?? commit;
    const { permissions, kind } = snapshot;
    const durable = kind === 'safety';
    if (durable) syncToDisk(join(this.gitdir, 'objects', 'pack'));
    if (permissions) this.writeRef(`${PERMISSION_REFS}/${permissions}`, permissions);
    this.writeRef(refOf({ treeId: this.place.treeId, stamp, kind, id }), commit, durable);
    if (!durable) this.writeRef(LATEST_REF, commit);
    return { ...snapshot, id };
  }

  writeRef(ref: string, id: string, durable = false): void {
    this.lists.clear();
    this.replace(join(this.gitdir, ref), `${id}\n`, durable);
  }

  async deleteRefs(refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    this.lists.clear();
    const { deleteRef } = await import('../git/isomorphic-git');
    for (const ref of refs) await deleteRef({ fs, gitdir: this.gitdir, ref });
  }

  /** The path of a file that is Waypost's rather than git's. */
  ownFile(name: string): string {
    return join(this.gitdir, 'waypost', name);
  }

  writeOwnFile(name: string, content: string | Buffer, durable = false): void {
    this.replace(this.ownFile(name), content, durable);
  }

  /** Writes a cache that speaks of objects, once those are on disk. */
  afterFlush(name: string, content: () => Buffer): void {
    this.deferred.set(name, content);
  }

  flush(): void {
    this.objects.writer.flush();
    for (const [name, content] of this.deferred) this.writeOwnFile(name, content());
    this.deferred.clear();
  }

  /** Temporary files all go in one folder, which the next holder of the lock empties. */
  private replace(path: string, content: string | Buffer, durable: boolean): void {
    const temporary = join(this.gitdir, OWN_FOLDER, randomUUID());
    fs.writeFileSync(temporary, content, { mode: 0o600 });
    if (durable) syncToDisk(temporary);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.renameSync(temporary, path);
    this.objects.unclaimed.clear();
    if (durable) syncToDisk(dirname(path));
  }
}
