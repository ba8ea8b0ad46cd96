// Which blobs a project still needs.
import { buffer } from 'node:stream/consumers';
import type { ListingEntry } from '@/lib/protocol/listing';
import { inGroups, mapConcurrently } from '../../concurrency';
import { eachEntry } from '../../store/blobs/listing';
import { damagedBlob } from '../../store/blobs/objects';
import { streamOf, type BlobRow } from '../../store/blobs/read';
import { db } from '../../store/db';
import { breathe } from '../../threads/breathe';

/** Far above a folder of 200,000 files. */
const LISTING_BYTES = 128 * 1024 * 1024;

/** Throws if the blob cannot be read, since what it leads to must not be taken for unused. */
async function entriesOf(blob: BlobRow): Promise<ListingEntry[]> {
  if (blob.key === null || blob.bytes > LISTING_BYTES) return [];
  const stream = await streamOf(blob);
  if (!stream) throw damagedBlob(blob.hash);
  const entries: ListingEntry[] = [];
  // Any file may begin the way a listing does, and then has none.
  await eachEntry(await buffer(stream), (entry) => entries.push(entry));
  return entries;
}

/** What runs refer to, the listings in `alsoListings`, and everything that listings lead to. */
export async function reachableBlobs(
  projectId: string,
  alsoListings: readonly string[] = [],
): Promise<Set<string>> {
  const references = await db().blobReference.findMany({
    where: { projectId },
    select: { hash: true, kind: true },
  });
  const named = references.filter(({ kind }) => kind === 'listing').map(({ hash }) => hash);
  const listings = new Set([...named, ...alsoListings]);
  const reachable = new Set([...references.map(({ hash }) => hash), ...listings]);

  for (let level = [...listings]; level.length > 0;) {
    const below: string[] = [];
    for (const group of inGroups(level)) {
      const blobs = await db().blob.findMany({ where: { projectId, hash: { in: group } } });
      await mapConcurrently(blobs, async (listing) => {
        for (const { blob, masked, type } of await entriesOf(listing)) {
          await breathe();
          if (masked) reachable.add(masked.blob);
          if (!blob) continue;
          reachable.add(blob);
          if (type !== 'folder' || listings.has(blob)) continue;
          listings.add(blob);
          below.push(blob);
        }
      });
    }
    level = below;
  }
  return reachable;
}
