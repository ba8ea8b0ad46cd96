import { closeSync, constants, fstatSync, openSync, readlinkSync, type Stats } from 'node:fs';
import { baseName, foldersAbove } from '@/lib/domain/diff/changes';
import { onDisk } from '../git/names';
import type { Objects } from '../git/objects';
import { readAt, readChunks } from '../git/pack';
import { LARGE_BYTES } from '../git/pack-format';
import { kindOfMode, writeTree, type TreeEntry } from '../git/tree';
import type { SavedRules } from '../repository/commit';
import { writeFileSet, type FileSet } from '../repository/file-set';
import { Permissions } from '../repository/permissions';
import { refuseUnfitRoot, type Place } from '../repository/place';
import type { Store } from '../repository/store';
import type { OnProgress, Progress, Skipped } from '../repository/types';
import { isGone, Scan, whyUnreadable, type Folder } from './scan';
import { Sight } from './sight';
import { readStatCache, serializeStatCache, State, type StatCache } from './stat-cache';
import { isRecent } from './timestamps';

/** A file swapped for a link or a pipe since the scan must be neither followed nor waited on. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const READ_TRIES = 3;
/** How long a save may keep the process from its timers and signals. */
const TURN_MS = 100;
/** Fewer are stored before a second thread has started. */
const FILES_FOR_A_THREAD = 1000;

type Sink = Pick<Objects, 'write' | 'writeLarge'>;

/** The working files, with their contents in the store. */
export interface Capture extends FileSet {
  fileCount: number;
  skipped: Skipped[];
  rules: SavedRules;
  sight: Sight;
  /** Temporary files of a restore that was killed. */
  leftovers: string[];
  /** Whether the file at `path` is still the one that was captured. */
  isCurrent(path: string, stat: Stats): boolean;
  holdsFiles(folder: string): boolean;
}

/** Drops what the cache remembers of objects that were pruned or lost since. */
function forgetMissing({ packs, folders }: StatCache, objects: Objects): boolean {
  if (packs.length > 0 && packs.every((name) => objects.packs.has(name))) return false;
  for (const rows of folders.values()) {
    if (rows.tree && !objects.has(rows.tree)) rows.tree = '';
    for (let row = 0; row < rows.count; row++) {
      if (rows.state(row) === State.stored && !objects.has(rows.id(row)))
        rows.set(row, State.recent);
    }
  }
  return true;
}

type Stored = { id: string; stat: Stats } | undefined;

/** The stat is from before the read, so an edit during the read shows at the next save. */
export async function storeFile(
  objects: Sink,
  path: string | Buffer,
  seen: Stats,
  onBytes: (bytes: number) => void,
): Promise<Stored> {
  if (seen.isSymbolicLink()) {
    return { id: objects.write('blob', readlinkSync(path, 'buffer')), stat: seen };
  }
  const fd = openSync(path, READ_FLAGS);
  try {
    for (let tries = 0; tries < READ_TRIES; tries++) {
      const stat = fstatSync(fd);
      if (!stat.isFile()) break;
      if (stat.size <= LARGE_BYTES) {
        return { id: objects.write('blob', readAt(fd, 0, stat.size)), stat };
      }
      const chunks = function* (): Generator<Buffer> {
        for (const chunk of readChunks(fd, 0, stat.size)) {
          // It is read twice: to hash it and to compress it.
          onBytes(chunk.length / 2);
          yield chunk;
        }
      };
      const id = await objects.writeLarge({ size: stat.size, chunks });
      if (id) return { id, stat };
    }
    return undefined;
  } finally {
    closeSync(fd);
  }
}

async function storeEach(
  objects: Sink,
  place: Place,
  scan: Scan,
  onProgress?: OnProgress,
): Promise<void> {
  const totalBytes = scan.unread.reduce((sum, file) => sum + file.stat.size, 0);
  const done: Progress = { files: 0, totalFiles: scan.unread.length, bytes: 0, totalBytes };
  let turnEnds = Date.now() + TURN_MS;
  for (const { folder, row, path, stat } of scan.unread) {
    const bytesAfter = done.bytes + stat.size;
    try {
      const stored = await storeFile(objects, onDisk(`${place.root}/${path}`), stat, (bytes) => {
        done.bytes = Math.min(bytesAfter, done.bytes + bytes);
        onProgress?.({ ...done });
      });
      if (stored) {
        folder.rows.setStat(row, stored.stat);
        folder.rows.set(
          row,
          isRecent(stored.stat, scan.startedAt) ? State.recent : State.stored,
          stored.id,
        );
        folder.changed = true;
      } else {
        scan.skipped.push({ path, reason: 'kept changing while it was read' });
      }
    } catch (error) {
      // A failure to write to the store names another path, and must fail the save.
      if (String((error as NodeJS.ErrnoException).path).startsWith(place.storeDir)) throw error;
      if (!isGone(error)) scan.skipped.push({ path, reason: whyUnreadable(error) });
    }
    done.files++;
    done.bytes = bytesAfter;
    if (Date.now() > turnEnds) {
      onProgress?.({ ...done });
      await new Promise(setImmediate);
      turnEnds = Date.now() + TURN_MS;
    }
  }
}

async function storeFiles(
  { objects, place }: Store,
  scan: Scan,
  onProgress?: OnProgress,
): Promise<void> {
  if (scan.unread.length < FILES_FOR_A_THREAD) return storeEach(objects, place, scan, onProgress);
  const batches = new (await import('../git/blob-batches')).BlobBatches(objects);
  try {
    await storeEach(batches, place, scan, onProgress);
    batches.finish();
  } finally {
    batches.close();
  }
}

/** Builds the trees of the folders that changed, and of those above them. Returns the top one. */
function storeTrees(objects: Objects, folders: Folder[]): string {
  for (const { names, rows, changed, parent } of folders) {
    if (changed || !rows.tree) {
      const entries: TreeEntry[] = [];
      names.forEach((name, row) => {
        const kind = kindOfMode(rows.mode(row));
        if (kind && rows.isSaved(row)) entries.push({ name, kind, id: rows.id(row) });
      });
      rows.tree = entries.length > 0 || !parent ? writeTree(objects, entries) : '';
    }
    if (!parent) return rows.tree;
    const { folder, row } = parent;
    if (rows.tree !== (folder.rows.isSaved(row) ? folder.rows.id(row) : '')) folder.changed = true;
    folder.rows.set(row, rows.tree ? State.stored : State.absent, rows.tree);
  }
  throw new Error('The scan has no top folder.');
}

/** Call it under the store's lock. `force` names files to take although they are ignored. */
export async function capture(
  store: Store,
  options: { force?: string[]; onProgress?: OnProgress } = {},
): Promise<Capture> {
  const { objects, place } = store;
  refuseUnfitRoot(place);
  const cacheName = `stat-cache/${place.treeId}`;
  const cache = readStatCache(store.ownFile(cacheName));
  const wasStale = forgetMissing(cache, objects);

  const forced = new Set(options.force?.flatMap((path) => [...foldersAbove(path), path]));
  const sight = await Sight.of(store);
  const scan = new Scan(place, sight, cache.folders, forced);
  await scan.run();
  await storeFiles(store, scan, options.onProgress);
  const tree = storeTrees(objects, scan.folders);

  let fileCount = 0;
  const permissions = Permissions.collect((visit) => {
    fileCount = 0;
    for (const { path, names, rows } of scan.folders) {
      for (let row = 0; row < rows.count; row++) {
        const mode = rows.mode(row);
        const kind = kindOfMode(mode);
        if (!kind || !rows.isSaved(row)) continue;
        if (kind !== 'folder') fileCount++;
        visit(kind, mode & 0o7777, path, names[row] as string);
      }
    }
  });

  const folders = new Map(scan.folders.map(({ path, rows }) => [path, rows]));
  if (wasStale || scan.folders.some((folder) => folder.changed)) {
    store.afterFlush(cacheName, () =>
      serializeStatCache({ packs: [...objects.packs.keys()], folders }),
    );
  }
  return {
    ...writeFileSet(objects, tree, permissions),
    fileCount,
    skipped: scan.skipped,
    rules: scan.rules,
    sight,
    leftovers: scan.leftovers,
    holdsFiles: (folder) => Boolean(folders.get(`${folder}/`)?.tree),
    isCurrent(path, stat) {
      const name = baseName(path);
      const rows = folders.get(path.slice(0, -name.length));
      const row = rows?.positionOf(name);
      return !!rows && row !== undefined && rows.isSaved(row) && rows.matches(row, stat);
    },
  };
}
