// Sends the content behind events: artifacts' bytes and snapshots' files. Events never wait for it.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isAsk } from '@/lib/domain/asks';
import { codeOf, messageOf } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import type { Approval, Artifact, Checkpoint } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { scopesOf } from '@/lib/domain/review';
import type { Listing } from '@/lib/protocol/listing';
import { shareSnapshots, type BlobSink } from '../snapshots/sharing/share';
import { LocalBlobs } from '../store/journal/blobs';
import type { Upload } from '../store/journal/upload-queue';
import { historyOf } from '../store/journal/refusals';
import type { Workspace } from '../store/workspace/workspace';
import { reasonToWithhold, secretsToKeepBack } from '../system/secrets';
import { isTemporary, type ServerClient } from './client';
import { pushEvents } from './exchange';

/** They share their requests. More would hold too many listings in memory. */
const UPLOADS_AT_ONCE = 25;

async function uploadArtifact(
  workspace: Workspace,
  client: BlobSink,
  artifact: Artifact,
): Promise<void> {
  const { id: artifactId, stream, blob, bytes } = artifact;
  if (artifact.withheld || (await client.missingBlobs([blob])).length === 0) return;
  const open = (): ReturnType<typeof createReadStream> =>
    createReadStream(workspace.blobs.path(blob));
  let reason: string | undefined;
  if (!workspace.blobs.has(blob)) reason = 'its content is not on the machine that recorded it';
  else if (bytes > LIMITS.blobBytes) reason = `it is larger than ${formatBytes(LIMITS.blobBytes)}`;
  else {
    const { known } = await secretsToKeepBack(workspace.secrets);
    reason = await reasonToWithhold(artifact.path, open(), known);
  }
  if (reason)
    workspace.record([{ type: 'artifact.withheld', stream, data: { artifactId, reason } }]);
  else await client.putBlob(blob, { open, bytes });
}

/** The listings and contents that came in an archive, kept so that a server gets the very same. */
export function archivedBlobs(workspace: Workspace): LocalBlobs {
  return new LocalBlobs(join(workspace.dataDir, 'archived'));
}

async function uploadArchivedFolder(
  workspace: Workspace,
  client: BlobSink,
  listing: string,
): Promise<void> {
  const blobs = archivedBlobs(workspace);
  if (!blobs.has(listing) || (await client.missingBlobs([listing])).length === 0) return;
  const { entries } = JSON.parse(readFileSync(blobs.path(listing), 'utf8')) as Listing;
  const files: string[] = [];
  for (const { type, masked, blob = masked?.blob } of entries) {
    if (blob && type === 'folder') await uploadArchivedFolder(workspace, client, blob);
    else if (blob && workspace.link?.shareFiles && blobs.has(blob)) files.push(blob);
  }
  // The listing goes last, so a server that has it has what it names.
  for (const hash of [...(await client.missingBlobs(files)), listing]) {
    const path = blobs.path(hash);
    await client.putBlob(hash, { open: () => createReadStream(path), bytes: statSync(path).size });
  }
}

async function send(workspace: Workspace, client: BlobSink, uploads: Upload[]): Promise<void> {
  const { journal } = workspace;
  const checkpoints: Checkpoint[] = [];
  for (const { kind, record } of uploads) {
    // After a take-over, the server has set the event aside, and nothing there could name the content.
    if (journal.outbox.wasSuperseded(record.id)) continue;
    if (kind === 'artifact') {
      await uploadArtifact(workspace, client, record);
      continue;
    }
    const { listing, baseListing } = journal.get('checkpoint', record.id) ?? {};
    if (baseListing) await uploadArchivedFolder(workspace, client, baseListing);
    if (listing && archivedBlobs(workspace).has(listing))
      await uploadArchivedFolder(workspace, client, listing);
    else checkpoints.push(record);
  }
  await shareSnapshots(workspace, client, checkpoints);
}

/** Returns the ids of those that were sent. One that fails for its own reasons is set aside. */
async function settle(
  workspace: Workspace,
  client: BlobSink,
  uploads: Upload[],
): Promise<string[]> {
  const { journal } = workspace;
  const ids = uploads.map(({ record }) => record.id);
  try {
    await send(workspace, client, uploads);
  } catch (error) {
    if (isTemporary(error) || codeOf(error) === 'unauthorized') throw error;
    const sent: string[] = [];
    if (ids.length === 1) journal.uploads.finish(ids[0] ?? '', messageOf(error));
    else for (const one of uploads) sent.push(...(await settle(workspace, client, [one])));
    return sent;
  }
  journal.transaction(() => ids.forEach((id) => journal.uploads.finish(id)));
  return ids;
}

/** What is still to send of an approval's diffs, and then of its run's artifacts. */
function awaitedFor({ journal }: Workspace, approval: Approval): Upload[][] {
  const due = journal.uploads.due(-1, approval.stream);
  if (due.length === 0) return [];
  const scopes = scopesOf(historyOf(journal, approval.stream), approval);
  const shown = new Set([
    approval.sinceCheckpointId,
    ...scopes.flatMap(({ from, to }) => [from, to]),
  ]);
  return [
    due.filter(({ record }) => shown.has(record.id)),
    due.filter(({ kind }) => kind === 'artifact' && !isAsk(approval)),
  ].filter(({ length }) => length > 0);
}

export function hasUploads(workspace: Workspace): boolean {
  return workspace.journal.uploads.due(1).length > 0;
}

/** Oldest first, but what a person waits for goes before any other request. Returns how many were sent. */
export async function sendUploads(workspace: Workspace, client: ServerClient): Promise<number> {
  const { journal } = workspace;
  const [sent, served] = [new Set<string>(), new Set<string>()];
  const serveApprovals = async (): Promise<void> => {
    const open = journal.list('approval', { where: { status: 'open' } });
    for (const approval of open.filter(({ id }) => !served.has(id))) {
      served.add(approval.id);
      for (const uploads of awaitedFor(workspace, approval)) {
        for (const id of await settle(workspace, client, uploads)) sent.add(id);
        // A page shows the diff once it has the event that says where the files are.
        await pushEvents(workspace, client);
      }
    }
  };
  const givingWay: BlobSink = {
    missingBlobs: (hashes) => serveApprovals().then(() => client.missingBlobs(hashes)),
    putBlob: (hash, content) => serveApprovals().then(() => client.putBlob(hash, content)),
    putBlobs: (blobs) => serveApprovals().then(() => client.putBlobs(blobs)),
  };
  for (;;) {
    await serveApprovals();
    const due = journal.uploads.due(UPLOADS_AT_ONCE);
    if (due.length === 0) return sent.size;
    for (const id of await settle(workspace, givingWay, due)) sent.add(id);
  }
}
