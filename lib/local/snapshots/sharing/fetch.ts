// Brings a teammate's snapshot from the server. Whoever holds a token can write a listing, so
// nothing in one is trusted: not its names, its hashes, its sizes or its depth.
import { createHash } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import type { Checkpoint } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { listingSchema, type ListingEntry } from '@/lib/protocol/listing';
import type { Workspace } from '../../store/workspace/workspace';
import { capture } from '../capture/capture';
import { isSafeName } from '../git/names';
import { LARGE_BYTES } from '../git/pack-format';
import { kindOfVersion, writeTree, type EntryKind, type TreeEntry } from '../git/tree';
import { FileReader, writeFileSet } from '../repository/file-set';
import { writeStore } from '../repository/open';
import { Permissions } from '../repository/permissions';
import { addAside } from '../repository/references';
import type { Store } from '../repository/store';
import type { Skipped } from '../repository/types';
import { NOT_SHARED } from './listings';

const MAX_LISTING_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 256;
const PARALLEL_DOWNLOADS = 8;
const WITHHELD = 'withheld: ';

export interface BlobSource {
  getBlob(hash: string): Promise<AsyncIterable<Buffer>>;
}

function refusal(why: string): WaypostError {
  return new WaypostError(
    'damaged',
    `The server's copy of these files cannot be used: ${why}.`,
    'No file here was changed. Ask whoever saved the checkpoint for the files.',
  );
}

export function notSharedError(person: string, orElse = ''): WaypostError {
  return new WaypostError(
    'not_found',
    `The server has only the names of these files: the project, or ${person}'s workspace, shares no file contents.`,
    `Ask ${person} to push the work, and get it through git. Or, where the project allows it, to run \`waypost join --share-files\` and save again. ${orElse}`.trim(),
  );
}

class Fetcher {
  /** A withheld file's size is the only sign of whether it changed. */
  readonly skipped: (Skipped & { bytes: number })[] = [];
  readonly modes: [kind: EntryKind, mode: number, folder: string, name: string][] = [];
  private entries = 0;
  private bytes = 0;

  constructor(
    private readonly store: Store,
    private readonly client: BlobSource,
    /** The working files. A clone has most of the snapshot already. */
    private readonly local: FileReader,
  ) {}

  private async *download(blob: string, maxBytes: number): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    let bytes = 0;
    for await (const chunk of await this.client.getBlob(blob)) {
      if ((bytes += chunk.length) > maxBytes) throw refusal(`blob ${shortId(blob)} is too long`);
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== blob) throw refusal(`blob ${shortId(blob)} is damaged`);
  }

  private async whole(blob: string, maxBytes: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.download(blob, maxBytes)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  private async listing(blob: string): Promise<ListingEntry[]> {
    const text = (await this.whole(blob, MAX_LISTING_BYTES)).toString();
    let entries: ListingEntry[];
    try {
      ({ entries } = listingSchema.parse(JSON.parse(text)));
    } catch {
      throw refusal(`blob ${shortId(blob)} is not a file list`);
    }
    const names = new Set<string>();
    for (const { name } of entries) {
      if (!isSafeName(name) || names.has(name)) {
        throw refusal(`its list has the name ${JSON.stringify(name)}, which is unsafe or repeated`);
      }
      names.add(name);
    }
    return entries;
  }

  private async file(path: string, blob: string, bytes: number): Promise<string> {
    const { objects } = this.store;
    const here = await this.local.find(path);
    if (here && here.type !== 'folder' && (await objects.sizeOf(here.id)) === bytes) {
      const hash = createHash('sha256');
      for await (const chunk of objects.stream(here.id)) hash.update(chunk);
      if (hash.digest('hex') === blob) return here.id;
    }
    if (bytes <= LARGE_BYTES) return objects.write('blob', await this.whole(blob, bytes));
    const id = await objects.writer.addLarge({
      size: bytes,
      chunks: () => this.download(blob, bytes),
    });
    if (!id) throw refusal(`${path} is not as long as its list says`);
    return id;
  }

  private admit(path: string, { type, bytes, blob, withheld }: ListingEntry): string | undefined {
    const { maxFiles, maxFileSize, maxTotalSize } = this.store.place.limits;
    if (type !== 'folder') this.bytes += bytes;
    // Folders count too, since one listing can name another many times over.
    if (++this.entries > 2 * maxFiles || this.bytes > maxTotalSize) {
      throw refusal('it is past the limits for a snapshot');
    }
    if (blob && bytes <= maxFileSize) return blob;
    const why = blob ? `larger than ${formatBytes(maxFileSize)}` : (withheld ?? 'no reason given');
    this.skipped.push({ path, reason: WITHHELD + why, bytes });
    return undefined;
  }

  async folder(folder: string, blob: string, depth = 0): Promise<string | undefined> {
    if (depth > MAX_DEPTH) throw refusal('its folders nest too deeply');
    const entries: TreeEntry[] = [];
    const take = async (entry: ListingEntry): Promise<void> => {
      const { name, type, bytes } = entry;
      const content = this.admit(folder + name, entry);
      if (!content) return;
      const id =
        type === 'folder'
          ? await this.folder(`${folder}${name}/`, content, depth + 1)
          : await this.file(folder + name, content, bytes);
      if (!id) return;
      // Never set-user-id and the like.
      const mode = entry.mode & 0o777;
      const kind = kindOfVersion({ type, mode });
      entries.push({ name, kind, id });
      this.modes.push([kind, mode, folder, name]);
    };
    const listed = await this.listing(blob);
    const files = listed.filter(({ type }) => type !== 'folder');
    for (let start = 0; start < files.length; start += PARALLEL_DOWNLOADS) {
      // All must end before a failure lets go of the store.
      const results = await Promise.allSettled(
        files.slice(start, start + PARALLEL_DOWNLOADS).map(take),
      );
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    }
    for (const entry of listed) if (entry.type === 'folder') await take(entry);
    return entries.length > 0 || depth === 0 ? writeTree(this.store.objects, entries) : undefined;
  }
}

interface FetchOptions {
  aside?: boolean;
  /** For a caller that needs contents. Names alone are then not stored, so a later try can succeed. */
  ifNotShared?: () => WaypostError;
}

/**
 * Puts a shared checkpoint's files in the local store, under the id that its snapshot has. Restore
 * that id to get them: the withheld files are then left as they are here.
 */
export async function fetchSnapshot(
  workspace: Workspace,
  client: BlobSource,
  checkpoint: Checkpoint,
  { aside, ifNotShared }: FetchOptions = {},
): Promise<{ id: string; withheld: Skipped[] }> {
  const { snapshot: wanted, listing, message, at, by, stream: runId } = checkpoint;
  const snapshot = await writeStore(workspace, async (store) => {
    const listed = wanted && store.find(wanted.id);
    if (listed) return store.load(listed);
    if (!wanted || !listing) {
      throw new WaypostError(
        'not_found',
        `The files of checkpoint ${shortId(checkpoint.id)} are not on the server.`,
        `Ask ${by.name} to run \`waypost sync\` on the machine that saved it.`,
      );
    }
    const { objects } = store;
    const fetcher = new Fetcher(
      store,
      client,
      await FileReader.open(objects, await capture(store)),
    );
    const tree = (await fetcher.folder('', listing)) ?? writeTree(objects, []);
    if (ifNotShared && fetcher.skipped.some(({ reason }) => reason === WITHHELD + NOT_SHARED)) {
      throw ifNotShared();
    }
    const modes = Permissions.collect((visit) => fetcher.modes.forEach((mode) => visit(...mode)));
    const skipped = [...(wanted.skipped ?? []), ...fetcher.skipped];
    const description = { message, createdAt: at, author: by.name, runId, skipped };
    const files = writeFileSet(objects, tree, modes);
    const fetched = { ...files, ...description, kind: 'import' } as const;
    return aside
      ? addAside(store, fetched, { id: wanted.id })
      : store.add(fetched, { id: wanted.id });
  });
  const withheld = snapshot.skipped.flatMap(({ path, reason }) =>
    reason.startsWith(WITHHELD) ? [{ path, reason: reason.slice(WITHHELD.length) }] : [],
  );
  return { id: snapshot.id, withheld };
}
