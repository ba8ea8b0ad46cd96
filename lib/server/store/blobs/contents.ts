// A project that takes no file contents holds, and serves, only artifacts and lists of files.
import { WaypostError } from '@/lib/domain/errors';
import { db } from '../db';
import { holdsEntries } from './listing';
import { beginsLikeListing } from './objects';

/** No larger list of files is read anywhere. */
export const MAX_LISTING_BYTES = 64 * 1024 * 1024;

export function takesNoContents(): WaypostError {
  return new WaypostError(
    'forbidden',
    'This project takes no file contents, only artifacts and lists of files.',
    'An admin can turn on "Share file contents" under Settings, General.',
  );
}

/** What is remembered of a project's files depends on this. */
export async function takesContents(projectId: string): Promise<boolean> {
  return (await db().project.count({ where: { id: projectId, shareFiles: true } })) > 0;
}

export async function isListing(content: Buffer): Promise<boolean> {
  return beginsLikeListing(content) && holdsEntries(content);
}

async function artifactsAmong(projectId: string, hashes: string[]): Promise<Set<string>> {
  const where = { projectId, hash: { in: hashes }, kind: 'artifact' };
  const rows = await db().blobReference.findMany({ where, select: { hash: true } });
  return new Set(rows.map(({ hash }) => hash));
}

/** The hash of the first blob that is neither a listing nor a recorded artifact. */
export async function firstFileContent(
  projectId: string,
  blobs: { hash: string; content: Buffer }[],
): Promise<string | undefined> {
  const others: string[] = [];
  for (const { hash, content } of blobs) if (!(await isListing(content))) others.push(hash);
  if (others.length === 0) return undefined;
  const artifacts = await artifactsAmong(projectId, others);
  return others.find((hash) => !artifacts.has(hash));
}

/** The same rule for a stream: what to store, or nothing if it is a file's content. */
export async function unlessFileContent(
  projectId: string,
  hash: string,
  source: AsyncIterable<Uint8Array>,
): Promise<AsyncIterable<Uint8Array> | Buffer | undefined> {
  if ((await artifactsAmong(projectId, [hash])).size > 0) return source;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    const isFirstKilobyte = bytes < 1024;
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_LISTING_BYTES) return undefined;
    if (isFirstKilobyte && bytes >= 1024 && !beginsLikeListing(Buffer.concat(chunks))) {
      return undefined;
    }
  }
  const content = Buffer.concat(chunks);
  return (await isListing(content)) ? content : undefined;
}
