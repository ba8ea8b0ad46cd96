import {
  createReadStream,
  createWriteStream,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack, type Pack } from 'tar-stream';
import { isWaypostError } from '@/lib/domain/errors';
import { mapFreeText } from '@/lib/domain/free-text';
import type { Artifact, Checkpoint, Subject, WaypostEvent } from '@/lib/domain/model';
import { redact, redactDeep, type Known } from '@/lib/domain/redact';
import { hasSnapshot } from '@/lib/local/snapshots/read';
import { publishSnapshot } from '@/lib/local/snapshots/sharing/share';
import { LocalBlobs } from '@/lib/local/store/journal/blobs';
import { Journal } from '@/lib/local/store/journal/journal';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import type { ServerClient } from '@/lib/local/sync/client';
import { fetchChanges } from '@/lib/local/sync/position';
import { clientOf } from '@/lib/local/sync/refresh';
import { patiently, syncNow } from '@/lib/local/sync/sync';
import { archivedBlobs } from '@/lib/local/sync/uploads';
import { reasonToWithhold, secretsToKeepBack } from '@/lib/local/system/secrets';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { linkCommits } from '@/lib/local/work/shipping/link-commits';
import { localWords } from '@/lib/local/work/sessions/turn-words';
import { stableId } from '../shared';
import { ARCHIVE_FORMAT, ARCHIVE_VERSION, END, MANIFEST, readListing } from './format';
import type { Manifest } from './format';

export interface ExportResult {
  path: string;
  counts: Record<Subject | 'event' | 'blob', number>;
  /** Content that neither this machine nor the server has. */
  missing: string[];
  /** Whether it holds words that were kept with no server. */
  hasLocalWords: boolean;
}

export interface ExportOptions {
  /** One run; the whole project without it. */
  runId?: string;
  /** Take what this machine has, without asking the server. */
  local?: boolean;
  onProgress?: (counts: ExportResult['counts']) => void;
}

const SUBJECTS = ['task', 'run', 'handoff', 'lesson'] as const;

class ArchiveWriter {
  readonly counts = { run: 0, task: 0, handoff: 0, lesson: 0, event: 0, blob: 0 };
  readonly missing: string[] = [];
  hasLocalWords = false;
  private readonly written = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly tar: Pack,
    /** Holds content on its way from the server or the snapshot store into the archive. */
    private readonly staged: LocalBlobs,
    private readonly known: Known,
    private readonly client?: ServerClient,
  ) {}

  addText(name: string, text: string): Promise<void> {
    return new Promise((resolve, reject) =>
      this.tar.entry({ name }, text, (error) => (error ? reject(error) : resolve())),
    );
  }

  /** The content goes first, so that a reader has it by the time that it meets the events. */
  async addStream(journal: Journal, subject: Subject, stream: string): Promise<void> {
    const events: WaypostEvent[] = journal
      .events({ stream })
      .map(({ pos: _pos, ...event }) => event);
    for (const artifact of journal.list('artifact', { stream })) {
      const reason = await this.addArtifact(artifact);
      if (reason)
        events.push({
          ...this.after(artifact),
          type: 'artifact.withheld',
          data: { artifactId: artifact.id, reason },
        });
    }
    for (const checkpoint of journal.list('checkpoint', { stream })) {
      const listing = checkpoint.listing ?? (await this.publish(checkpoint));
      if (listing) await this.addFolder(listing, `the files of "${checkpoint.message}"`);
      if (checkpoint.baseListing)
        await this.addFolder(checkpoint.baseListing, 'the commit that a run began on');
      if (listing && !checkpoint.listing) {
        events.push({
          ...this.after(checkpoint),
          type: 'checkpoint.shared',
          data: { checkpointId: checkpoint.id, listing },
        });
      }
    }
    const lines = events.map(
      (event) => `${JSON.stringify(mapFreeText(event, (text) => redact(text, this.known)))}\n`,
    );
    await this.addText(`${subject}s/${stream}.jsonl`, lines.join(''));
    if (subject === 'run' && !this.workspace.link) await this.addLocalWords(stream);
    this.counts[subject] += 1;
    this.counts.event += events.length;
  }

  /** Entries of their own, so that whoever imports them keeps them from a server too. */
  private async addLocalWords(runId: string): Promise<void> {
    const words = localWords(this.workspace);
    for (const id of words.ids(runId)) {
      const lines = words
        .read(runId, id)
        .map((said) => JSON.stringify(redactDeep(said, this.known)));
      await this.addText(`words/${runId}/${id}.jsonl`, `${lines.join('\n')}\n`);
      this.hasLocalWords = true;
    }
  }

  private after({
    id,
    stream,
    at,
    by,
  }: Artifact | Checkpoint): Pick<WaypostEvent, 'id' | 'stream' | 'at' | 'actor'> {
    return { id: stableId(id, 'exported'), stream, at, actor: by };
  }

  /** Returns the reason if it is newly withheld. */
  private async addArtifact({ path, blob, withheld }: Artifact): Promise<string | undefined> {
    if (withheld) return undefined;
    const { blobs } = this.workspace;
    const reason = blobs.has(blob)
      ? await reasonToWithhold(path, createReadStream(blobs.path(blob)), this.known)
      : undefined;
    if (!reason) await this.addBlob(blob, path);
    return reason;
  }

  private async publish({ snapshot }: Checkpoint): Promise<string | undefined> {
    if (!snapshot || !(await hasSnapshot(this.workspace, snapshot.id))) return undefined;
    const { staged } = this;
    const sink = {
      missingBlobs: async (hashes: string[]) =>
        hashes.filter((hash) => !this.written.has(hash) && !staged.has(hash)),
      putBlob: async (_hash: string, { open }: { open: () => Readable }) =>
        void (await staged.putStream(open())),
      putBlobs: async (blobs: { content: Buffer }[]) =>
        blobs.forEach(({ content }) => staged.put(content, { durable: false })),
    };
    return publishSnapshot(this.workspace, sink, snapshot.id, { shareFiles: true });
  }

  private async addFolder(listing: string, what: string): Promise<void> {
    const path = this.written.has(listing) ? undefined : await this.locate(listing, what);
    if (!path) return;
    for (const { type, blob, masked, name } of readListing(readFileSync(path))) {
      // Only `masked` names it, so no import takes it for the file.
      if (masked) await this.addBlob(masked.blob, `the masked copy of ${name} in ${what}`);
      if (blob)
        await (type === 'folder'
          ? this.addFolder(blob, what)
          : this.addBlob(blob, `${name} in ${what}`));
    }
    await this.addBlob(listing, what);
  }

  private async addBlob(hash: string, what: string): Promise<void> {
    const path = this.written.has(hash) ? undefined : await this.locate(hash, what);
    if (!path) return;
    await pipeline(
      createReadStream(path),
      this.tar.entry({ name: `blobs/${hash}`, size: statSync(path).size }),
    );
    rmSync(this.staged.path(hash), { force: true });
    this.written.add(hash);
    this.counts.blob += 1;
  }

  private async locate(hash: string, what: string): Promise<string | undefined> {
    const { workspace, staged, client } = this;
    const holder = [staged, workspace.blobs, archivedBlobs(workspace)].find((blobs) =>
      blobs.has(hash),
    );
    if (holder) return holder.path(hash);
    try {
      if (client)
        await patiently(async () => void (await staged.putStream(await client.getBlob(hash))));
    } catch (error) {
      if (!isWaypostError(error) || error.code !== 'not_found') throw error;
    }
    if (staged.has(hash)) return staged.path(hash);
    this.missing.push(what);
    return undefined;
  }
}

/** The server has what a workspace does not keep: teammates' logs, and runs cleaned up here. */
async function copyFromServer(
  client: ServerClient,
  journal: Journal,
  stream?: string,
): Promise<void> {
  for (let [after, more] = [0, true]; more;) {
    await patiently(async () => {
      const changes = await fetchChanges(client, { after, stream, logs: true });
      journal.outbox.absorb(changes.events);
      [after, more] = [changes.cursor, changes.more];
    });
  }
}

/** An archive leaves the machine, so it gets what a server gets: no secret in text or files. */
export async function exportArchive(
  workspace: Workspace,
  path: string,
  options: ExportOptions = {},
): Promise<ExportResult> {
  const { runId, onProgress } = options;
  const client = workspace.link && !options.local ? clientOf(workspace) : undefined;
  await linkCommits(workspace);
  if (client) await syncNow(workspace, { afterPull: applyAcceptedLessons });
  const { known } = await secretsToKeepBack(workspace.secrets);
  const scratch = mkdtempSync(join(tmpdir(), 'waypost-export-'));
  const journal = client ? new Journal(join(scratch, 'journal.db')) : workspace.journal;
  const [tar, unfinished] = [pack(), `${path}.${process.pid}.tmp`];
  const writer = new ArchiveWriter(
    workspace,
    tar,
    new LocalBlobs(join(scratch, 'blobs')),
    known,
    client,
  );

  async function fill(): Promise<void> {
    if (client) await copyFromServer(client, journal, runId);
    const project = workspace.link?.project ?? basename(workspace.root);
    const manifest: Manifest = {
      format: ARCHIVE_FORMAT,
      version: ARCHIVE_VERSION,
      project,
      exportedAt: new Date().toISOString(),
    };
    await writer.addText(MANIFEST, JSON.stringify(manifest, null, 2));
    for (const subject of SUBJECTS) {
      for (const { id } of journal.list(subject, { stream: runId })) {
        await writer.addStream(journal, subject, id);
        onProgress?.(writer.counts);
      }
    }
    await writer.addText(END, JSON.stringify({ counts: writer.counts }, null, 2));
    tar.finalize();
  }

  try {
    await Promise.all([
      pipeline(tar, createGzip(), createWriteStream(unfinished, { flush: true })),
      fill(),
    ]);
    renameSync(unfinished, path);
    const { counts, missing, hasLocalWords } = writer;
    return { path, counts, missing, hasLocalWords };
  } finally {
    tar.destroy();
    if (client) journal.close();
    for (const leftOver of [scratch, unfinished])
      rmSync(leftOver, { recursive: true, force: true });
  }
}
