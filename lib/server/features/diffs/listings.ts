// Reads shared snapshots. Any token can write a listing, so one may be malformed or endless.
import { displayPath, type Change, type Version } from '@/lib/domain/diff/changes';
import { WaypostError } from '@/lib/domain/errors';
import type { ListingEntry } from '@/lib/protocol/listing';
import { readBlob } from '../../store/blobs';
import { MAX_LISTING_BYTES } from '../../store/blobs/contents';
import { eachEntry } from '../../store/blobs/listing';
import { getRecord } from '../../store/records/read';
import { breathe } from '../../threads/breathe';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_CHANGES = 5000;
const MAX_FOLDERS = 20_000;
const MAX_DEPTH = 256;
/** In all the folders that one diff compares. */
const MAX_ENTRIES = 2_000_000;
const MAX_BYTES = 512 * 1024 * 1024;

export type SharedVersion = Version & Omit<ListingEntry, 'name'>;

interface Folder {
  /** By name, in order. */
  entries: Map<string, ListingEntry>;
  bytes: number;
}

async function readListing(
  projectId: string,
  blob: string | undefined,
  nameOf = (name: string): string => name,
): Promise<Folder> {
  const entries = new Map<string, ListingEntry>();
  if (!blob) return { entries, bytes: 0 };
  const content = await readBlob(projectId, blob, MAX_LISTING_BYTES);
  let last: string | undefined;
  // A second entry of one name would hide the first from the reviewer.
  let isRepeated = false;
  const take = (entry: ListingEntry): void => {
    isRepeated ||= entry.name === last;
    last = entry.name;
    entries.set(nameOf(entry.name), entry);
  };
  if (content && (await eachEntry(content, take)) && !isRepeated)
    return { entries, bytes: content.length };
  throw new WaypostError(
    content ? 'invalid' : 'not_found',
    `The list of this checkpoint's files is ${content ? 'malformed' : 'not on the server'}.`,
    'See the changes on the machine that saved it: waypost checkpoint diff',
  );
}

function* namesIn(one: Folder, other: Folder): Generator<string> {
  const rest = other.entries.keys();
  let next = rest.next().value;
  for (const name of one.entries.keys()) {
    for (; next !== undefined && next <= name; next = rest.next().value)
      if (next < name) yield next;
    yield name;
  }
  for (; next !== undefined; next = rest.next().value) yield next;
}

/** Each machine has its own key for `version`, so the content's hash decides where there is one. */
export function sameContent(before?: SharedVersion, after?: SharedVersion): boolean {
  if (!before || before.type !== after?.type) return false;
  if (before.type === 'folder') return true;
  return before.blob && after.blob ? before.blob === after.blob : before.version === after.version;
}

function versionOf({ name: _name, ...entry }: ListingEntry): SharedVersion {
  return { ...entry, id: entry.blob ?? entry.version };
}

/** What differs between two top listings, folders first as a file tree shows them. */
export async function compareListings(
  projectId: string,
  from: string | undefined,
  to: string,
): Promise<{ changes: Change<SharedVersion>[]; truncated: boolean; listings: string[] }> {
  const changes: Change<SharedVersion>[] = [];
  const listings: string[] = [];
  const read = { folders: 0, entries: 0, bytes: 0 };
  let truncated = false;

  const walk = async (
    folder: string,
    depth: number,
    oldBlob?: string,
    newBlob?: string,
  ): Promise<void> => {
    if (oldBlob === newBlob) return;
    const isSpent =
      ++read.folders > MAX_FOLDERS || read.entries > MAX_ENTRIES || read.bytes > MAX_BYTES;
    if (depth > MAX_DEPTH || isSpent || changes.length > MAX_CHANGES) {
      truncated = true;
      return;
    }
    listings.push(...[oldBlob ?? [], newBlob ?? []].flat());
    const [olds, news] = await Promise.all([
      readListing(projectId, oldBlob),
      readListing(projectId, newBlob),
    ]);
    const here: Change<SharedVersion>[] = [];
    read.entries += olds.entries.size + news.entries.size;
    read.bytes += olds.bytes + news.bytes;
    for (const name of namesIn(olds, news)) {
      await breathe();
      const path = folder + displayPath(name);
      const [old, next] = [olds.entries.get(name), news.entries.get(name)].map(
        (entry) => entry && versionOf(entry),
      );
      const [oldFolder, before] = old?.type === 'folder' ? [old] : [undefined, old];
      const [newFolder, after] = next?.type === 'folder' ? [next] : [undefined, next];
      if ((before || after) && (!sameContent(before, after) || before?.mode !== after?.mode)) {
        here.push({ path, before, after });
      }
      if (oldFolder && newFolder && oldFolder.mode !== newFolder.mode) {
        here.push({ path, before: oldFolder, after: newFolder });
      }
      await walk(`${path}/`, depth + 1, oldFolder?.blob, newFolder?.blob);
    }
    for (const change of here.slice(0, MAX_CHANGES + 1)) changes.push(change);
  };
  await walk('', 0, from, to);
  return {
    changes: changes.slice(0, MAX_CHANGES),
    truncated: truncated || changes.length > MAX_CHANGES,
    listings,
  };
}

/** Finds a path under a top listing, and reads each folder once. */
export function listedFiles(
  projectId: string,
): (top: string, path: string) => Promise<SharedVersion | undefined> {
  const folders = new Map<string | undefined, Folder>();
  return async (top, path) => {
    let found: SharedVersion | undefined;
    let blob: string | undefined = top;
    for (const name of path.split('/')) {
      if (!folders.has(blob)) folders.set(blob, await readListing(projectId, blob, displayPath));
      const entry: ListingEntry | undefined = folders.get(blob)?.entries.get(name);
      found = entry && versionOf(entry);
      blob = found?.type === 'folder' ? found.blob : undefined;
    }
    return found;
  };
}

/** Those of the paths at which two top listings have the same content, or both have nothing. */
export async function alikePaths(
  projectId: string,
  one: string,
  other: string,
  paths: string[],
): Promise<string[]> {
  const find = listedFiles(projectId);
  const alike: string[] = [];
  for (const path of paths) {
    const [left, right] = [await find(one, path), await find(other, path)];
    if ((!left && !right) || sameContent(left, right)) alike.push(path);
  }
  return alike;
}

export type SharedFile =
  | { state: 'shared'; content: Buffer }
  /** The checkpoint has no such file. */
  | { state: 'absent' }
  /** It may have, but the server does not hold the content. */
  | { state: 'unavailable'; reason: string };

export async function readSharedFile(
  projectId: string,
  checkpointId: string,
  path: string,
): Promise<SharedFile> {
  let blob = (await getRecord(projectId, 'checkpoint', checkpointId))?.listing;
  if (!blob) return { state: 'unavailable', reason: 'its files are not on the server' };
  let entry: ListingEntry | undefined;
  for (const name of path.split('/').filter((part) => part !== '' && part !== '.')) {
    if (entry && entry.type !== 'folder') return { state: 'absent' };
    entry = (await readListing(projectId, blob)).entries.get(name);
    if (!entry) return { state: 'absent' };
    blob = entry.blob;
  }
  if (!entry || entry.type === 'folder') return { state: 'absent' };
  if (!blob) return { state: 'unavailable', reason: entry.withheld ?? 'it was withheld' };
  const content = await readBlob(projectId, blob, MAX_FILE_BYTES + 1);
  if (content && content.length <= MAX_FILE_BYTES) return { state: 'shared', content };
  return { state: 'unavailable', reason: content ? 'it is too large' : 'it is not on the server' };
}
