// A stream can be read once, and a request that is tried again needs its body again.
import { randomUUID } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';

export interface Recording {
  bytes: number;
  /** From the start, each time. */
  play(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** Throws what the source or the disk threw, if either did. */
  check(): Promise<unknown>;
  close(): Promise<void>;
}

const MEMORY_BYTES = 1024 * 1024;
const READ_BYTES = 256 * 1024;

async function inMemory(source: AsyncIterable<Uint8Array>): Promise<Recording> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of source) chunks.push(chunk);
  const bytes = chunks.reduce((sum, { length }) => sum + length, 0);
  return { bytes, play: () => chunks, check: async () => {}, close: async () => {} };
}

/** A large body of known length is played while it arrives, so that its sender never waits long. */
export async function record(
  source: AsyncIterable<Uint8Array>,
  bytes?: number,
): Promise<Recording> {
  if (bytes !== undefined && bytes <= MEMORY_BYTES) return inMemory(source);
  const path = [tmpdir(), `waypost-upload-${randomUUID()}`].join('/');
  const file = await open(path, 'wx+', 0o600);
  // With no name, it goes even if the server is killed.
  await rm(path);
  const chunks = source[Symbol.asyncIterator]();
  let kept = 0;
  // One chain, since a play that was given up may still be waiting for its chunk.
  let latest: Promise<Uint8Array | undefined> = Promise.resolve(undefined);
  const keepNext = (): typeof latest =>
    (latest = latest.then(async () => {
      const { done, value } = await chunks.next();
      if (done) return undefined;
      await file.appendFile(value);
      kept += value.length;
      return value;
    }));
  const close = async (): Promise<void> => {
    chunks.return?.().catch(() => {});
    await file.close();
  };

  async function* play(): AsyncGenerator<Uint8Array> {
    for (let position = 0; ;) {
      const newest = position === kept ? await keepNext() : undefined;
      if (!newest && position === kept) return;
      let chunk = newest;
      if (!chunk || position + chunk.length !== kept) {
        const space = Buffer.allocUnsafe(Math.min(READ_BYTES, kept - position));
        chunk = space.subarray(0, (await file.read(space, 0, space.length, position)).bytesRead);
      }
      position += chunk.length;
      yield chunk;
    }
  }

  try {
    if (bytes === undefined) while (await keepNext());
  } catch (error) {
    await close();
    throw error;
  }
  return { bytes: bytes ?? kept, play, check: () => latest, close };
}
