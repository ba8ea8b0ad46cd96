import { createHash, randomUUID } from 'node:crypto';
import { closeSync, fdatasyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { crc32, createDeflate, deflateSync } from 'node:zlib';
import {
  CHUNK_BYTES,
  entryHeader,
  objectHash,
  PACK_HEADER_BYTES,
  packHeader,
  packIndex,
  type IndexEntry,
  type ObjectType,
} from './pack-format';

const PACK_BYTES = 16 * 1024 * 1024;
const SAMPLE_BYTES = 64 * 1024;

/** Content that is too large to hold. `chunks` can be called again, and yields `size` bytes. */
export interface LargeContent {
  size: number;
  chunks: () => Iterable<Buffer> | AsyncIterable<Buffer>;
}

/** Media and archives do not shrink, and trying is the slow part of saving them. */
function levelFor(sample: Buffer): number {
  if (sample.length < SAMPLE_BYTES) return 1;
  const end = sample.subarray(-SAMPLE_BYTES);
  return deflateSync(end, { level: 1 }).length > 0.95 * end.length ? 0 : 1;
}

/** Collects objects and writes them as packs of bounded size. Use it under the store's lock. */
export class PackWriter {
  private body = Buffer.alloc(0);
  private length = 0;
  private readonly entries = new Map<string, IndexEntry>();

  constructor(
    private readonly folders: { packs: string; temporary: string },
    private readonly onWritten: (path: string) => void,
  ) {}

  has(id: string): boolean {
    return this.entries.has(id);
  }

  add(id: string, type: ObjectType, content: Buffer): void {
    const level = content.length > 4 * SAMPLE_BYTES ? levelFor(content) : 1;
    const chunkSize = Math.min(content.length + 128, CHUNK_BYTES);
    const deflated = deflateSync(content, { level, chunkSize });
    this.addEntry(id, [entryHeader(type, content.length), deflated]);
  }

  /** Takes an entry as it stands in a pack. */
  addEntry(id: string, parts: Buffer[]): void {
    const needed = parts.reduce((sum, part) => sum + part.length, this.length);
    if (needed > this.body.length) {
      const grown = Buffer.allocUnsafeSlow(Math.max(2 * needed, CHUNK_BYTES));
      this.body.copy(grown, 0, 0, this.length);
      this.body = grown;
    }
    const start = this.length;
    for (const part of parts) this.length += part.copy(this.body, this.length);
    const crc = crc32(this.body.subarray(start, this.length));
    this.entries.set(id, { id, crc, offset: PACK_HEADER_BYTES + start });
    if (this.length >= PACK_BYTES) this.flush();
  }

  flush(): void {
    if (this.entries.size === 0) return;
    const parts = [packHeader(this.entries.size), this.body.subarray(0, this.length)];
    const checksum = parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest();
    this.publish(this.writeTemporary([...parts, checksum]), [...this.entries.values()], checksum);
    this.discard();
  }

  discard(): void {
    this.entries.clear();
    this.length = 0;
  }

  /** The id is that of the bytes written. Nothing comes back if they are not `size` in all. */
  async addLarge({ size, chunks }: LargeContent): Promise<string | undefined> {
    let level = 1;
    for await (const chunk of chunks()) {
      level = levelFor(chunk);
      break;
    }
    const path = join(this.folders.temporary, randomUUID());
    const fd = openSync(path, 'wx', 0o600);
    const content = objectHash('blob', size);
    const pack = createHash('sha1').update(packHeader(1));
    let crc = 0;
    let seen = 0;
    const append = (bytes: Buffer): void => {
      writeFileSync(fd, bytes);
      pack.update(bytes);
      crc = crc32(bytes, crc);
    };
    try {
      writeFileSync(fd, packHeader(1));
      append(entryHeader('blob', size));
      await pipeline(
        async function* () {
          for await (const chunk of chunks()) {
            content.update(chunk);
            seen += chunk.length;
            yield chunk;
          }
        },
        createDeflate({ level, chunkSize: CHUNK_BYTES }),
        async (deflated) => {
          for await (const chunk of deflated) append(chunk as Buffer);
        },
      );
      if (seen !== size) return undefined;
      const id = content.digest('hex');
      const checksum = pack.digest();
      writeFileSync(fd, checksum);
      fdatasyncSync(fd);
      this.publish(path, [{ id, crc, offset: PACK_HEADER_BYTES }], checksum);
      return id;
    } finally {
      closeSync(fd);
      rmSync(path, { force: true });
    }
  }

  private writeTemporary(parts: Buffer[]): string {
    const path = join(this.folders.temporary, randomUUID());
    const fd = openSync(path, 'wx', 0o600);
    try {
      for (const part of parts) writeFileSync(fd, part);
      fdatasyncSync(fd);
    } finally {
      closeSync(fd);
    }
    return path;
  }

  /** The index goes first: one without a pack is litter, while a pack without one is damage. */
  private publish(temporary: string, entries: IndexEntry[], checksum: Buffer): void {
    const path = join(this.folders.packs, `pack-${checksum.toString('hex')}`);
    renameSync(this.writeTemporary([packIndex(entries, checksum)]), `${path}.idx`);
    renameSync(temporary, `${path}.pack`);
    this.onWritten(path);
  }
}
