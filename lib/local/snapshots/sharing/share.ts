import { Readable } from 'node:stream';
import type { Checkpoint } from '@/lib/domain/model';
import { sha256 } from '../../store/journal/blobs';
import type { Workspace } from '../../store/workspace/workspace';
import { secretsToKeepBack } from '../../system/secrets';
import type { Objects } from '../git/objects';
import { FileReader } from '../repository/file-set';
import { knownStores, readStore } from '../repository/open';
import { loadById } from '../repository/references';
import { SnapshotRefs } from '../repository/refs';
import type { Store } from '../repository/store';
import { Listings } from './listings';

const BATCH_BYTES = 3 * 1024 * 1024;
const BATCH_BLOBS = 1000;
const SMALL_BYTES = 1024 * 1024;

/** Where shared files go: a server, or an archive. */
export interface BlobSink {
  missingBlobs(hashes: string[]): Promise<string[]>;
  putBlob(hash: string, content: { open(): Readable; bytes: number }): Promise<void>;
  putBlobs(blobs: { hash: string; content: Buffer }[]): Promise<void>;
}

/** Sends blobs in the order given, small ones many at a time. */
class Uploader {
  private batch: { hash: string; content: Buffer }[] = [];
  private bytes = 0;

  constructor(private readonly client: BlobSink) {}

  async add(hash: string, content: Buffer): Promise<void> {
    if (content.length > SMALL_BYTES) return this.stream(hash, content.length, () => [content]);
    this.batch.push({ hash, content });
    this.bytes += content.length;
    if (this.bytes >= BATCH_BYTES || this.batch.length >= BATCH_BLOBS) await this.flush();
  }

  async stream(
    hash: string,
    bytes: number,
    chunks: () => Iterable<Buffer> | AsyncIterable<Buffer>,
  ): Promise<void> {
    await this.flush();
    const open = (): Readable => Readable.from(chunks(), { objectMode: false });
    await this.client.putBlob(hash, { open, bytes });
  }

  async flush(): Promise<void> {
    if (this.batch.length > 0) await this.client.putBlobs(this.batch);
    this.batch = [];
    this.bytes = 0;
  }
}

/**
 * Goes down the folders that the server lacks, a level at a time. A listing is sent after all that
 * it names, so a folder that the server has is complete there. Returns the top listing's hash.
 */
async function upload(
  client: BlobSink,
  objects: Objects,
  listings: Listings,
  tree: string,
): Promise<string> {
  const top = sha256((await listings.build('', tree)).content);
  const levels: Buffer[][] = [];
  const files = new Map<string, { id: string; bytes: number; isMasked?: true }>();
  let level = new Map([[top, { folder: '', tree }]]);
  while (level.size > 0) {
    const missing = new Set(await client.missingBlobs([...level.keys()]));
    const next: typeof level = new Map();
    const contents: Buffer[] = [];
    for (const [hash, { folder, tree }] of level) {
      if (!missing.has(hash)) continue;
      const { content, children } = await listings.build(folder, tree);
      contents.push(content);
      for (const { entry, source } of children) {
        if (entry.masked)
          files.set(entry.masked.blob, { ...entry.masked, id: source.id, isMasked: true });
        if (!entry.blob) continue;
        if (entry.type !== 'folder') files.set(entry.blob, { id: source.id, bytes: entry.bytes });
        else next.set(entry.blob, { folder: `${folder}${entry.name}/`, tree: source.id });
      }
    }
    levels.unshift(contents);
    level = next;
  }

  const uploader = new Uploader(client);
  for (const hash of await client.missingBlobs([...files.keys()])) {
    const file = files.get(hash);
    if (!file) continue;
    if (file.isMasked) {
      const copy = await listings.maskedCopy(file.id);
      if (copy) await uploader.add(hash, copy);
    } else if (file.bytes <= SMALL_BYTES) await uploader.add(hash, await objects.read(file.id));
    else await uploader.stream(hash, file.bytes, () => objects.stream(file.id));
  }
  for (const contents of levels) {
    await uploader.flush();
    for (const content of contents) await uploader.add(sha256(content), content);
  }
  await uploader.flush();
  return top;
}

/** The sender serves every folder of the repository, whichever one started it. */
function storeOf(workspace: Workspace, snapshotId: string): string | undefined {
  return knownStores(workspace).find((gitdir) => new SnapshotRefs(gitdir).find(snapshotId));
}

/** Gives the sink what it lacks of a snapshot, and returns the hash of the top listing. */
export function publishSnapshot(
  workspace: Workspace,
  sink: BlobSink,
  snapshotId: string,
  { shareFiles }: { shareFiles: boolean },
): Promise<string> {
  const publish = async (store: Store): Promise<string> => {
    const files = await FileReader.open(store.objects, await loadById(store, snapshotId));
    const secrets = await secretsToKeepBack(workspace.secrets);
    const listings = new Listings(store.objects, files, shareFiles, secrets, workspace.dataDir);
    try {
      return await upload(sink, store.objects, listings, files.tree);
    } finally {
      listings.save();
    }
  };
  return readStore(workspace, publish, storeOf(workspace, snapshotId));
}

/** Puts a checkpoint's file list on the server, with the contents that may be shared. */
export async function shareSnapshot(
  workspace: Workspace,
  client: BlobSink,
  { id: checkpointId, stream, snapshot, footing, fine, listing: shared }: Checkpoint,
): Promise<void> {
  // A new server is offered every checkpoint again, also those that were thinned or pruned since.
  if (!snapshot || ((fine || shared) && !storeOf(workspace, snapshot.id))) return;
  const shareFiles = workspace.link?.shareFiles ?? false;
  const listing = await publishSnapshot(workspace, client, snapshot.id, { shareFiles });
  const base = footing?.base?.id;
  // A base that was deleted must not keep the snapshot itself from its reviewers.
  const baseListing =
    base &&
    storeOf(workspace, base) &&
    (await publishSnapshot(workspace, client, base, { shareFiles }));
  if (workspace.journal.get('checkpoint', checkpointId)?.listing) return;
  workspace.record([
    { type: 'checkpoint.shared', stream, data: { checkpointId, listing, baseListing } },
  ]);
}
