import { Readable } from 'node:stream';
import type { Checkpoint, Draft } from '@/lib/domain/model';
import { sha256 } from '../../store/journal/blobs';
import type { Workspace } from '../../store/workspace/workspace';
import { secretsToKeepBack } from '../../system/secrets';
import type { Objects } from '../git/objects';
import { FileReader } from '../repository/file-set';
import { knownStores, readStore } from '../repository/open';
import { loadById } from '../repository/references';
import { SnapshotRefs } from '../repository/refs';
import type { Store } from '../repository/store';
import { Listings, SharedHashes } from './listings';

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
 * Goes down the folders that the server lacks, a level of all the snapshots at a time. A listing is
 * sent after all that it names, so a folder that the server has is complete there. Returns the
 * hash of each top listing.
 */
async function upload(
  client: BlobSink,
  objects: Objects,
  snapshots: Listings[],
): Promise<string[]> {
  const tops: string[] = [];
  const levels: Buffer[][] = [];
  const files = new Map<string, { id: string; bytes: number; maskedBy?: Listings }>();
  let level = new Map<string, { folder: string; tree: string; listings: Listings }>();
  for (const listings of snapshots) {
    const { tree } = listings.files;
    const top = sha256((await listings.build('', tree)).content);
    tops.push(top);
    level.set(top, { folder: '', tree, listings });
  }
  while (level.size > 0) {
    const missing = new Set(await client.missingBlobs([...level.keys()]));
    const next: typeof level = new Map();
    const contents: Buffer[] = [];
    for (const [hash, { folder, tree, listings }] of level) {
      if (!missing.has(hash)) continue;
      const { content, children } = await listings.build(folder, tree);
      contents.push(content);
      for (const { entry, source } of children) {
        if (entry.masked)
          files.set(entry.masked.blob, { ...entry.masked, id: source.id, maskedBy: listings });
        if (!entry.blob) continue;
        if (entry.type !== 'folder') files.set(entry.blob, { id: source.id, bytes: entry.bytes });
        else next.set(entry.blob, { folder: `${folder}${entry.name}/`, tree: source.id, listings });
      }
    }
    levels.unshift(contents);
    level = next;
  }

  const uploader = new Uploader(client);
  for (const hash of await client.missingBlobs([...files.keys()])) {
    const file = files.get(hash);
    if (!file) continue;
    if (file.maskedBy) {
      const copy = await file.maskedBy.maskedCopy(file.id);
      if (copy) await uploader.add(hash, copy);
    } else if (file.bytes <= SMALL_BYTES) await uploader.add(hash, await objects.read(file.id));
    else await uploader.stream(hash, file.bytes, () => objects.stream(file.id));
  }
  for (const contents of levels) {
    await uploader.flush();
    for (const content of contents) await uploader.add(sha256(content), content);
  }
  await uploader.flush();
  return tops;
}

/** The sender serves every folder of the repository, whichever one started it. */
function storeOf(workspace: Workspace, snapshotId: string): string | undefined {
  return knownStores(workspace).find((gitdir) => new SnapshotRefs(gitdir).find(snapshotId));
}

/** Gives the sink what it lacks of some snapshots. Returns the hash of each one's top listing. */
async function publishSnapshots(
  workspace: Workspace,
  sink: BlobSink,
  ids: string[],
  shareFiles: boolean,
): Promise<Map<string, string | undefined>> {
  const byStore = new Map<string | undefined, string[]>();
  for (const id of new Set(ids)) {
    const gitdir = storeOf(workspace, id);
    byStore.set(gitdir, [...(byStore.get(gitdir) ?? []), id]);
  }
  const secrets = await secretsToKeepBack(workspace.secrets);
  const hashes = new SharedHashes(workspace.dataDir, shareFiles, secrets);
  const published = new Map<string, string | undefined>();
  try {
    for (const [gitdir, group] of byStore) {
      const publish = async (store: Store): Promise<string[]> => {
        const snapshots: Listings[] = [];
        for (const id of group) {
          const files = await FileReader.open(store.objects, await loadById(store, id));
          snapshots.push(new Listings(store.objects, files, hashes));
        }
        return upload(sink, store.objects, snapshots);
      };
      const tops = await readStore(workspace, publish, gitdir);
      group.forEach((id, index) => published.set(id, tops[index]));
    }
  } finally {
    hashes.save();
  }
  return published;
}

export async function publishSnapshot(
  workspace: Workspace,
  sink: BlobSink,
  snapshotId: string,
  { shareFiles }: { shareFiles: boolean },
): Promise<string> {
  return (await publishSnapshots(workspace, sink, [snapshotId], shareFiles)).get(snapshotId) ?? '';
}

/** Puts checkpoints' file lists on the server, with the contents that may be shared. */
export async function shareSnapshots(
  workspace: Workspace,
  client: BlobSink,
  checkpoints: Checkpoint[],
): Promise<void> {
  const { journal, link } = workspace;
  const wanted = checkpoints.flatMap(({ id, stream, snapshot, footing, fine, listing }) => {
    // A new server is offered every checkpoint again, also those that were thinned or pruned since.
    if (!snapshot || ((fine || listing) && !storeOf(workspace, snapshot.id))) return [];
    // A base that was deleted must not keep the snapshot itself from its reviewers.
    const base = footing?.base && storeOf(workspace, footing.base.id) && footing.base.id;
    return { id, stream, snapshot: snapshot.id, base };
  });
  if (wanted.length === 0) return;
  const ids = wanted.flatMap(({ snapshot, base }) => (base ? [snapshot, base] : snapshot));
  const published = await publishSnapshots(workspace, client, ids, link?.shareFiles ?? false);
  const drafts = wanted.flatMap(({ id: checkpointId, stream, snapshot, base }): Draft[] => {
    const [listing, baseListing] = [published.get(snapshot), base && published.get(base)];
    if (!listing || journal.get('checkpoint', checkpointId)?.listing) return [];
    return [{ type: 'checkpoint.shared', stream, data: { checkpointId, listing, baseListing } }];
  });
  if (drafts.length > 0) workspace.record(drafts);
}
