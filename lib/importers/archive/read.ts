import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { codeOf, isDiskFull, messageOf, WaypostError } from '@/lib/domain/errors';
import type { Subject } from '@/lib/domain/model';
import { handoffWordsSchema } from '@/lib/domain/model/collaboration-events';
import { runEvents } from '@/lib/domain/model/run-events';
import { parseEvent, type WaypostEvent } from '@/lib/domain/model/events';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { choiceOf, describeChoice, keepChosen } from '@/lib/domain/word-choice';
import { hasSnapshot } from '@/lib/local/snapshots/read';
import { fetchSnapshot } from '@/lib/local/snapshots/sharing/fetch';
import { archivedBlobs } from '@/lib/local/sync/uploads';
import { keepLocally, localWords } from '@/lib/local/work/sessions/turn-words';
import { startsWith, type Importer, type ImportJob } from '../shared';
import {
  ARCHIVE_VERSION,
  BLOB_ENTRY,
  END,
  MANIFEST,
  manifestSchema,
  STREAM_ENTRY,
  WORDS_ENTRY,
} from './format';
import type { Manifest } from './format';
import { replayable } from './replay';

function readManifest(file: string, name: string, content: string): Manifest {
  let manifest: Manifest | undefined;
  try {
    manifest = name === MANIFEST ? manifestSchema.parse(JSON.parse(content)) : undefined;
  } catch {
    // Refused below, like any other gzip file.
  }
  if (!manifest)
    throw new WaypostError(
      'invalid',
      `${file} is not a Waypost archive.`,
      "If it holds another tool's files, unpack it and import the folder.",
    );
  if (manifest.version <= ARCHIVE_VERSION) return manifest;
  throw new WaypostError(
    'invalid',
    `${file} is an archive of version ${manifest.version}, from a newer Waypost.`,
    'Upgrade Waypost, then import it.',
  );
}

/** An event of a type that this version does not know is kept, for a server that does. */
function readEvents(job: ImportJob, file: string, stream: string, content: string): WaypostEvent[] {
  return content.split('\n').flatMap((line, index) => {
    if (!line.trim()) return [];
    try {
      const event = JSON.parse(line) as WaypostEvent;
      const parsed = parseEvent(event);
      if (!parsed.ok && parsed.status === 'rejected') throw new Error(parsed.reason);
      if (event.stream !== stream || event.type === 'subject.deleted')
        throw new Error('It does not belong in this file.');
      return [event];
    } catch (error) {
      job.skip({ kind: 'record', name: 'an event', file, line: index + 1 }, messageOf(error));
      return [];
    }
  });
}

/** Puts the artifacts where commands look for them, and the snapshots into the store. */
async function adoptContent(job: ImportJob, events: WaypostEvent[], file: string): Promise<void> {
  const { workspace } = job;
  const archived = archivedBlobs(workspace);
  for (const event of events) {
    if (
      event.type === 'artifact.saved' &&
      archived.has(event.data.blob) &&
      !workspace.blobs.has(event.data.blob)
    ) {
      await workspace.blobs.putFile(archived.path(event.data.blob));
    }
  }
  if (!events.some(({ type }) => type === 'checkpoint.shared')) return;
  job.flush();
  const source = {
    getBlob: async (hash: string): Promise<Readable> => createReadStream(archived.path(hash)),
  };
  for (const checkpoint of workspace.journal.list('checkpoint', { stream: events[0]?.stream })) {
    const { snapshot, listing, message } = checkpoint;
    if (
      !snapshot ||
      !listing ||
      !archived.has(listing) ||
      (await hasSnapshot(workspace, snapshot.id))
    )
      continue;
    await fetchSnapshot(workspace, source, checkpoint).catch((error: unknown) => {
      job.warn(
        file,
        `The files of "${oneLine(message, 60)}" cannot be restored here: ${messageOf(error)}`,
      );
    });
  }
}

function warnOfWords(job: ImportJob, events: WaypostEvent[], file: string): void {
  const { link } = job.workspace;
  const loses = (event: WaypostEvent): boolean =>
    link !== undefined &&
    event.type === 'attempt.told' &&
    JSON.stringify(keepChosen(event, choiceOf(link))) !== JSON.stringify(event);
  if (link && events.some(loses))
    job.warn(
      file,
      `Of this conversation the server gets ${describeChoice(choiceOf(link))}, as the project has chosen.`,
    );
}

const localWordsSchema = runEvents['attempt.told'].or(handoffWordsSchema);

/** They stay beside the journal here too. A second import adds only what is new. */
function importWords(
  job: ImportJob,
  file: string,
  [runId, id]: [string, string],
  content: string,
): void {
  const { workspace } = job;
  if (job.dryRun) return;
  job.flush();
  // As with events, an archive adds nothing to a run that was not imported.
  if (!workspace.journal.get('run', runId)?.source) return;
  const known = localWords(workspace).read(runId, id).length;
  for (const line of content.split('\n').filter(Boolean).slice(known)) {
    try {
      keepLocally(workspace, runId, id, localWordsSchema.parse(JSON.parse(line)));
    } catch (error) {
      if (codeOf(error)) throw error;
      job.skip({ kind: 'record', name: 'words of a conversation', file }, 'A line is damaged.');
    }
  }
}

async function importStream(
  job: ImportJob,
  manifest: Manifest,
  entry: { file: string; subject: Subject; stream: string },
  content: string,
): Promise<void> {
  const { file, subject, stream } = entry;
  const events = readEvents(job, file, stream, content);
  const first = events[0]?.data as { title?: string; headline?: string } | undefined;
  const place = {
    kind: subject,
    name: `${shortId(stream)} ${oneLine(first?.title ?? first?.headline ?? '', 60)}`,
    file,
  };
  if (!first?.title && first?.title !== '' && !first?.headline)
    return job.skip(place, 'Its first event is missing.');
  // The workspace that exported it has these very events, and needs none of the additions.
  const isHere = events.every(
    ({ id, type }) => job.has(id) || type === 'checkpoint.shared' || type === 'artifact.withheld',
  );
  if (isHere) job.count({ ...place, id: stream, outcome: 'unchanged' });
  else job.add(place, replayable(events, { tool: 'Waypost', ref: manifest.project }));
  if (!isHere) warnOfWords(job, events, file);
  if (!job.dryRun) await adoptContent(job, events, file);
}

async function run(job: ImportJob, file: string): Promise<void> {
  const entries = extract();
  pipeline(createReadStream(file), createGunzip(), entries, () => undefined);
  const archived = archivedBlobs(job.workspace);
  let manifest: Manifest | undefined;
  let isWhole = false;
  try {
    for await (const entry of entries) {
      const { name, size = 0 } = entry.header;
      const [, hash] = BLOB_ENTRY.exec(name) ?? [];
      const [, subject, stream] = STREAM_ENTRY.exec(name) ?? [];
      const [, runId, wordsId] = WORDS_ENTRY.exec(name) ?? [];
      const where = `${file}/${name}`;
      if (!manifest) manifest = readManifest(file, name, size < 1 << 20 ? await text(entry) : '');
      else if (subject && stream)
        await importStream(
          job,
          manifest,
          { file: where, subject: subject as Subject, stream },
          await text(entry),
        );
      else if (runId && wordsId) importWords(job, where, [runId, wordsId], await text(entry));
      else if (hash && !job.dryRun && !archived.has(hash)) {
        const { blob } = await archived.putStream(entry as AsyncIterable<Buffer>);
        if (blob !== hash)
          job.skip(
            { kind: 'record', name: 'a blob', file: where },
            'Its content does not match its name.',
          );
      } else {
        if (name === END) isWhole = true;
        else if (!hash) job.warn(where, 'This version does not know this entry.');
        entry.resume();
      }
    }
  } catch (error) {
    if (error instanceof WaypostError || isDiskFull(error) || codeOf(error)?.startsWith('SQLITE_'))
      throw error;
    if (!manifest) readManifest(file, '', '');
  }
  if (!isWhole)
    job.skip(
      { kind: 'record', name: 'the end of the archive', file },
      'It is cut off or damaged. What came before is imported; export it again for the rest.',
    );
}

export const archive: Importer = {
  tool: 'Waypost archive',
  detect: (path) => (startsWith(path, '\x1f\x8b') ? [path] : []),
  run,
};
