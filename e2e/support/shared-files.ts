// A workspace's files as the server holds them, for runs that no CLI made.
import { createHash } from 'node:crypto';
import { diffLines } from 'diff';
import type { ListingEntry } from '@/lib/protocol/listing';
import { putBlob } from '@/lib/server/store/blobs';

export type Files = Record<string, string>;

export class SharedFiles {
  private readonly files: Files;
  private readonly unsent = new Set<string>();

  constructor(files: Files) {
    this.files = { ...files };
  }

  /** Returns what a snapshot says of the change. */
  write(files: Files) {
    const parts = Object.entries(files).flatMap(([path, text]) =>
      diffLines(this.files[path] ?? '', text),
    );
    const lines = (side: 'added' | 'removed') =>
      parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
    const changes = Object.keys(files).map((path) => ({
      path,
      status: path in this.files ? ('modified' as const) : ('added' as const),
    }));
    Object.assign(this.files, files);
    const filesChanged = changes.length;
    return { changes, filesChanged, linesAdded: lines('added'), linesRemoved: lines('removed') };
  }

  /** The hash of a folder's listing. */
  listing(folder = ''): string {
    const inside = Object.keys(this.files).filter((path) => path.startsWith(folder));
    const names = new Set(inside.map((path) => path.slice(folder.length).split('/')[0]!));
    const entries = [...names].sort().map((name): ListingEntry => {
      const text = this.files[folder + name];
      const blob = text === undefined ? this.listing(`${folder}${name}/`) : this.keep(text);
      const type = text === undefined ? 'folder' : 'file';
      return { name, type, mode: 0o644, bytes: Buffer.byteLength(text ?? ''), version: blob, blob };
    });
    return this.keep(JSON.stringify({ entries }));
  }

  async upload(projectId: string) {
    for (const text of this.unsent) await putBlob(projectId, Buffer.from(text));
    this.unsent.clear();
  }

  private keep(text: string) {
    this.unsent.add(text);
    return createHash('sha256').update(text).digest('hex');
  }
}
