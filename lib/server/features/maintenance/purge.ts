// Removes a leaked secret from all that the server holds.
import { WaypostError } from '@/lib/domain/errors';
import type { Envelope } from '@/lib/domain/model';
import { inGroups, mapConcurrently } from '../../concurrency';
import { rebuildProject } from '../../events/rebuild';
import { objectStore } from '../../store/blobs/objects';
import { lockStorage } from '../../store/blobs/quota';
import { lockProject, transaction, type Tx } from '../../store/db';
import { audit, OPERATOR } from '../audit/record';
import { blobPages, eventRows, type StoredBlob } from './pages';
import { Scrubber, scrubValue } from './scrub';

const SHORTEST_SECRET = 8;
const TRANSACTION_MS = 60 * 60_000;
/** Fields that hold events and blobs together. */
const STRUCTURAL = ['id', 'type', 'stream', 'at', 'epoch'] as const;
const REFERENCE = /Id$|^(blob|listing|tree)$/;

export interface Findings {
  projectId: string;
  /** Runs, tasks, handoffs and lessons whose events hold the secret. */
  streams: string[];
  events: number;
  blobs: StoredBlob[];
}

async function scrubEvents(
  scope: { projectId: string; stream?: string },
  secret: string,
  tx?: Tx,
): Promise<Map<number, Envelope>> {
  const scrubber = new Scrubber(secret);
  for await (const { seq, data } of eventRows(scope, tx)) {
    const event = JSON.parse(data) as Envelope;
    scrubber.add({ seq, event });
    if (scrubber.changed.has(seq)) refuseStructural(event, secret);
  }
  return scrubber.changed;
}

function refuseStructural(event: Envelope, secret: string): void {
  const fields = Object.entries(event.data);
  const parts = [
    ...STRUCTURAL.map((name) => event[name]),
    ...Object.keys(event),
    ...fields.flatMap(([name, value]) => (REFERENCE.test(name) ? [name, value] : [name])),
  ];
  if (!parts.some((part) => String(part).includes(secret))) return;
  throw new WaypostError(
    'invalid',
    `That text is part of an id, a hash or a field's name in the event ${event.id}. Nothing was changed.`,
    'Give the whole secret. To remove one file, use --blob; to remove a run, delete it on its page.',
  );
}

async function holds(key: string, needles: Buffer[]): Promise<boolean> {
  const overlap = Math.max(...needles.map(({ length }) => length)) - 1;
  let tail = Buffer.alloc(0);
  for await (const chunk of (await objectStore().read(key)) ?? []) {
    const window = Buffer.concat([tail, chunk as Buffer]);
    if (needles.some((needle) => window.includes(needle))) return true;
    tail = window.subarray(-overlap);
  }
  return false;
}

/** Changes nothing. */
export async function findSecret(projectId: string, secret: string): Promise<Findings> {
  if (secret.length < SHORTEST_SECRET) {
    const message = `A secret of under ${SHORTEST_SECRET} characters would match unrelated text.`;
    throw new WaypostError('invalid', message, 'Give it with some of the text around it.');
  }
  const events = [...(await scrubEvents({ projectId }, secret)).values()];
  const inJson = JSON.stringify(secret).slice(1, -1);
  const needles = [Buffer.from(secret), Buffer.from(inJson), Buffer.from(secret, 'utf16le')];
  const blobs: StoredBlob[] = [];
  for await (const page of blobPages(projectId)) {
    const found = await mapConcurrently(page, ({ key }) => holds(key, needles));
    blobs.push(...page.filter((_, index) => found[index]));
  }
  const streams = [...new Set(events.map(({ stream }) => stream))];
  return { projectId, streams, events: events.length, blobs };
}

/** For a secret that no search can see, as in a screenshot or an archive. */
export async function findBlobToPurge(projectId: string, hash: string): Promise<Findings> {
  const blobs: StoredBlob[] = [];
  for await (const page of blobPages(projectId, { hash })) blobs.push(...page);
  return { projectId, streams: [], events: 0, blobs };
}

/** Audit entries and notifications quote events. */
async function scrubQuotes(
  tx: Tx,
  projectId: string,
  streams: string[],
  secret: string,
): Promise<void> {
  for (const group of inGroups(streams)) {
    const where = { projectId, stream: { in: group } };
    for (const { id, summary, actorName } of await tx.auditEntry.findMany({ where })) {
      await tx.auditEntry.update({
        where: { id },
        data: scrubValue({ summary, actorName }, secret),
      });
    }
    for (const { id, notice } of await tx.delivery.findMany({ where })) {
      const data = { notice: JSON.stringify(scrubValue(JSON.parse(notice), secret)) };
      await tx.delivery.update({ where: { id }, data });
    }
  }
}

/** The rows stay, empty, so that a workspace that still has such a file does not send it again. */
async function purgeBlobs(projectId: string, blobs: StoredBlob[]): Promise<void> {
  for (const group of inGroups(blobs)) {
    // Objects first: after a crash in between, the check still shows what is left to do.
    await mapConcurrently(group, ({ key }) => objectStore().remove(key));
    await transaction(async (tx) => {
      await lockStorage(tx, projectId);
      const where = { projectId, hash: { in: group.map(({ hash }) => hash) } };
      const { _sum } = await tx.blob.aggregate({ where, _sum: { bytes: true } });
      await tx.blob.updateMany({ where, data: { key: null, bytes: 0, listing: false } });
      const usedBytes = { decrement: _sum.bytes ?? 0 };
      await tx.projectStorage.update({ where: { projectId }, data: { usedBytes } });
    });
  }
}

/** Events keep their ids, so a workspace that sends one again is told that it is a duplicate. */
export async function purge(
  { projectId, streams, events, blobs }: Findings,
  secret?: string,
): Promise<void> {
  await purgeBlobs(projectId, blobs);
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    if (secret !== undefined && streams.length > 0) {
      for (const stream of streams) {
        for (const [seq, event] of await scrubEvents({ projectId, stream }, secret, tx)) {
          const data = JSON.stringify(event);
          const where = { projectId_seq: { projectId, seq } };
          await tx.event.update({
            where,
            data: { data, chars: data.length },
            select: { seq: true },
          });
        }
      }
      await rebuildProject(projectId, streams, tx);
      await scrubQuotes(tx, projectId, streams, secret);
    }
    const summary = `Purged a secret (events changed: ${events}, files removed: ${blobs.length})`;
    await audit(tx, projectId, OPERATOR, 'secret.purged', summary);
  }, TRANSACTION_MS);
}
