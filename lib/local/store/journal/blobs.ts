import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFileAtomic } from '../../system/write';
import type { Journal } from './journal';

export interface StoredBlob {
  blob: string;
  bytes: number;
}

/** A blob is stored before its event, so a recent one may be about to be needed. */
const GRACE_MS = 60 * 60 * 1000;

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Artifacts' exact bytes, by SHA-256. */
export class LocalBlobs {
  constructor(readonly folder: string) {}

  path(hash: string): string {
    return join(this.folder, hash.slice(0, 2), hash);
  }

  has(hash: string): boolean {
    return fs.existsSync(this.path(hash));
  }

  put(content: string | Uint8Array, { durable = true } = {}): StoredBlob {
    const blob = sha256(content);
    writeFileAtomic(this.path(blob), content, { durable });
    return { blob, bytes: Buffer.byteLength(content) };
  }

  /** Copies a file of any size through one small buffer. */
  async putFile(path: string): Promise<StoredBlob> {
    const file = await fs.promises.open(path);
    async function* chunks(): AsyncIterable<Uint8Array> {
      const buffer = Buffer.allocUnsafe(256 * 1024);
      for (let read; (read = (await file.read(buffer)).bytesRead) > 0;)
        yield buffer.subarray(0, read);
    }
    return this.putStream(chunks()).finally(() => file.close());
  }

  async putStream(content: AsyncIterable<Uint8Array>): Promise<StoredBlob> {
    const temporary = join(this.folder, 'tmp', randomUUID());
    fs.mkdirSync(dirname(temporary), { recursive: true });
    const file = fs.openSync(temporary, 'wx');
    try {
      const hash = createHash('sha256');
      let bytes = 0;
      for await (const chunk of content) {
        hash.update(chunk);
        fs.writeFileSync(file, chunk);
        bytes += chunk.length;
      }
      fs.fsyncSync(file);
      const blob = hash.digest('hex');
      fs.mkdirSync(dirname(this.path(blob)), { recursive: true });
      fs.renameSync(temporary, this.path(blob));
      return { blob, bytes };
    } finally {
      fs.closeSync(file);
      fs.rmSync(temporary, { force: true });
    }
  }

  /**
   * Removes the blobs that no artifact needs, and returns the bytes freed. Those in `released`,
   * which belonged to something just deleted, go without the usual hour of grace.
   */
  collect(journal: Journal, released: readonly string[] = []): number {
    if (!fs.existsSync(this.folder)) return 0;
    const needed = new Set(journal.list('artifact').map((artifact) => artifact.blob));
    for (const upload of journal.uploads.all()) {
      if (upload.kind === 'artifact') needed.add(upload.record.blob);
    }
    let freed = 0;
    for (const entry of fs.readdirSync(this.folder, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile() || needed.has(entry.name)) continue;
      const path = join(entry.parentPath, entry.name);
      const stat = fs.statSync(path, { throwIfNoEntry: false });
      if (!stat || (Date.now() - stat.mtimeMs < GRACE_MS && !released.includes(entry.name)))
        continue;
      fs.rmSync(path, { force: true });
      freed += stat.size;
    }
    return freed;
  }
}
