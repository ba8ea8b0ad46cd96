import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Objects } from '../git/objects';
import { formatCommit, parseCommit, type Description, type Snapshot } from './commit';
import type { FileSet } from './file-set';
import { OWN_FOLDER, type Place } from './place';
import { formatPackedRefs, looseRefs, PACKED_REFS, packedEntries, readRef, refOf } from './refs';
import { LATEST_REF, PERMISSION_REFS, SNAPSHOT_REFS, SnapshotRefs, type Listed } from './refs';

/** Packing rewrites a line for every snapshot, and a command lists those that are not packed. */
const MAX_LOOSE_REFS = 100;

interface Listing {
  refs: SnapshotRefs[];
  /** Those read so far, newest first. */
  seen: Listed[];
  rest?: Iterator<Listed>;
}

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
  private readonly lists = new Map<boolean, Listing>();
  private readonly deferred = new Map<string, () => Buffer>();

  constructor(readonly place: Place) {
    const readOnly = openIfReadable(place.readOnlyStoreDir);
    this.gitdir = place.storeDir;
    this.objects = new Objects(this.gitdir, readOnly);
    this.readable = readOnly ? [this.gitdir, readOnly.gitdir] : [this.gitdir];
  }

  private listing(all: boolean): Listing {
    const listing = this.lists.get(all) ?? {
      refs: this.readable.map(
        (gitdir) => new SnapshotRefs(gitdir, all ? undefined : this.place.treeId),
      ),
      seen: [],
    };
    this.lists.set(all, listing);
    return listing;
  }

  /** As `list`, from below a stamp. For this folder's it reads only as many as are taken. */
  *newest({ all = false, before = Infinity } = {}): Generator<Listed> {
    const listing = this.listing(all);
    const { refs, seen } = listing;
    const [own, other] = refs;
    listing.rest ??=
      own && !other && !all
        ? own[Symbol.iterator]()
        : refs
            .flatMap((each) => [...each])
            .sort((a, b) => b.stamp - a.stamp)
            .values();
    let at = 0;
    for (let high = seen.length; at < high;) {
      const middle = (at + high) >>> 1;
      if ((seen[middle]?.stamp ?? 0) >= before) at = middle + 1;
      else high = middle;
    }
    for (; ; at++) {
      const listed = seen[at] ?? (listing.rest.next().value as Listed | undefined);
      if (!listed) return;
      seen[at] = listed;
      if (listed.stamp < before) yield listed;
    }
  }

  newestWith(
    isWanted: (listed: Listed) => boolean,
    options?: Parameters<Store['newest']>[0],
  ): Listed | undefined {
    for (const listed of this.newest(options)) if (isWanted(listed)) return listed;
    return undefined;
  }

  /** This folder's snapshots, or with `all` those of every folder, newest first. */
  list({ all = false } = {}): readonly Listed[] {
    return [...this.newest({ all })];
  }

  /** A snapshot from another machine keeps its id there, although its commit here is another. */
  commitOf(listed: Listed): string {
    return listed.commit ?? readRef(listed.gitdir, refOf(listed)) ?? listed.id;
  }

  async load(listed: Listed): Promise<Snapshot> {
    return parseCommit(listed.id, await this.objects.read(this.commitOf(listed)));
  }

  find(id: string): Listed | undefined {
    const among = (all: boolean): Listed | undefined =>
      this.listing(all).refs.flatMap((refs) => refs.find(id) ?? [])[0];
    return among(false) ?? among(true);
  }

  /** The snapshot exists once its ref does, and the ref is written after all that it needs. */
  add(snapshot: Description & FileSet, from: { id?: string; stamp?: number } = {}): Snapshot {
    const commit = this.objects.write('commit', formatCommit(snapshot));
    this.objects.writer.flush();
    const stamp = from.stamp ?? Math.max(Date.now(), (this.newestWith(() => true)?.stamp ?? 0) + 1);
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

  /** The files go first, since that takes no room. */
  async deleteRefs(refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    this.removeFiles(refs);
    const entries = packedEntries(this.gitdir);
    if (refs.filter((ref) => entries.delete(ref)).length > 0) this.writePacked(entries);
  }

  packRefsIfDue(): void {
    const { gitdir, place } = this;
    if (looseRefs(gitdir, `${SNAPSHOT_REFS}/${place.treeId}`).length <= MAX_LOOSE_REFS) return;
    const loose = looseRefs(gitdir, SNAPSHOT_REFS).flatMap((ref) => {
      const commit = readRef(gitdir, ref);
      return commit ? { ref, commit } : [];
    });
    const entries = packedEntries(gitdir);
    for (const { ref, commit } of loose) entries.set(ref, `${commit} ${ref}\n`);
    this.writePacked(entries);
    this.removeFiles(loose.map(({ ref }) => ref));
  }

  private writePacked(entries: Map<string, string>): void {
    this.lists.clear();
    this.replace(join(this.gitdir, PACKED_REFS), formatPackedRefs(entries), true);
  }

  private removeFiles(refs: string[]): void {
    this.lists.clear();
    for (const ref of refs) fs.rmSync(join(this.gitdir, ref), { force: true });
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
