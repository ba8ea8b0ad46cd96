// Reads shared snapshots. Any token can write a listing, so one may be malformed or endless.
import { displayPath, type Change, type Version } from '@/lib/domain/diff/changes';
import { WaypostError } from '@/lib/domain/errors';
import { listingSchema, type ListingEntry } from '@/lib/protocol/listing';
import { readBlob } from '../../store/blobs';
import { MAX_LISTING_BYTES } from '../../store/blobs/contents';
import { getRecord } from '../../store/records/read';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_CHANGES = 5000;
const MAX_FOLDERS = 20_000;
const MAX_DEPTH = 256;

export type SharedVersion = Version & Omit<ListingEntry, 'name'>;

async function readListing(projectId: string, blob?: string): Promise<Map<string, ListingEntry>> {
  if (!blob) return new Map();
  const content = await readBlob(projectId, blob, MAX_LISTING_BYTES);
  try {
    const { entries } = listingSchema.parse(JSON.parse(content?.toString() ?? ''));
    const named = new Map(entries.map((entry) => [entry.name, entry]));
    // A second entry of one name would hide the first from the reviewer.
    if (named.size < entries.length) throw new Error('A name is repeated.');
    return named;
  } catch (cause) {
    throw new WaypostError(
      content ? 'invalid' : 'not_found',
      `The list of this checkpoint's files is ${content ? 'malformed' : 'not on the server'}.`,
      'See the changes on the machine that saved it: waypost checkpoint diff',
      { cause },
    );
  }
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
  let folders = 0;
  let truncated = false;

  const walk = async (
    folder: string,
    depth: number,
    oldBlob?: string,
    newBlob?: string,
  ): Promise<void> => {
    if (oldBlob === newBlob) return;
    if (depth > MAX_DEPTH || ++folders > MAX_FOLDERS || changes.length > MAX_CHANGES) {
      truncated = true;
      return;
    }
    listings.push(...[oldBlob ?? [], newBlob ?? []].flat());
    const [olds, news] = await Promise.all([
      readListing(projectId, oldBlob),
      readListing(projectId, newBlob),
    ]);
    const here: Change<SharedVersion>[] = [];
    for (const name of [...new Set([...olds.keys(), ...news.keys()])].sort()) {
      const path = folder + displayPath(name);
      const [old, next] = [olds.get(name), news.get(name)].map(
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
    for (const change of here) changes.push(change);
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
  const folders = new Map<string | undefined, Map<string, SharedVersion>>();
  return async (top, path) => {
    let found: SharedVersion | undefined;
    let blob: string | undefined = top;
    for (const name of path.split('/')) {
      if (!folders.has(blob)) {
        const entries = [...(await readListing(projectId, blob)).values()];
        folders.set(
          blob,
          new Map(entries.map((each) => [displayPath(each.name), versionOf(each)])),
        );
      }
      found = folders.get(blob)?.get(name);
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
    entry = (await readListing(projectId, blob)).get(name);
    if (!entry) return { state: 'absent' };
    blob = entry.blob;
  }
  if (!entry || entry.type === 'folder') return { state: 'absent' };
  if (!blob) return { state: 'unavailable', reason: entry.withheld ?? 'it was withheld' };
  const content = await readBlob(projectId, blob, MAX_FILE_BYTES + 1);
  if (content && content.length <= MAX_FILE_BYTES) return { state: 'shared', content };
  return { state: 'unavailable', reason: content ? 'it is too large' : 'it is not on the server' };
}
