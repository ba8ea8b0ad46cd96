import fs, { closeSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createInflate, inflateSync } from 'node:zlib';
import { codeOf, isWaypostError, WaypostError } from '@/lib/domain/errors';
import { CATALOGUE, Catalogue } from './catalogue';
import { Pack, readChunks } from './pack';
import {
  CHUNK_BYTES,
  damagedObject,
  ENTRY_HEADER_BYTES,
  LARGE_BYTES,
  objectHash,
  objectId,
  parseEntryHeader,
  type ObjectType,
} from './pack-format';
import { PackWriter, type LargeContent } from './pack-writer';

interface Entry {
  pack: Pack;
  position: number;
  type: ObjectType;
  size: number;
  /** Where the compressed content starts. */
  start: number;
}

/**
 * A git repository's objects. Every read is checked against its id.
 *
 * Waypost writes whole objects into packs and reads those directly, because isomorphic-git loads
 * an entire pack to get at one object. Loose objects and deltas, which `git gc` and other tools
 * leave, are read by isomorphic-git.
 */
export class Objects {
  readonly packs = new Map<string, Pack>();
  /** Packs whose index is missing or damaged, and indexes that have no pack. */
  unindexed: string[] = [];
  strayIndexes: string[] = [];
  /** Packs that are cut short, or in which a read failed. */
  readonly suspect = new Set<Pack>();
  /** Packs whose indexes every lookup has to ask. */
  readonly uncatalogued = new Set<Pack>();
  /** Packs written here that nothing rests on yet. */
  readonly unclaimed = new Set<Pack>();
  private readonly cataloguePath: string;
  readonly writer: PackWriter;
  private readonly catalogue: Catalogue;
  private readonly packFolder: string;
  private hasLoose = false;
  private readonly gitCache = {};

  constructor(
    readonly gitdir: string,
    /** Asked for what this repository lacks. Nothing written here depends on it. */
    private readonly fallback?: Objects,
  ) {
    this.packFolder = join(gitdir, 'objects', 'pack');
    const folders = { packs: this.packFolder, temporary: join(gitdir, 'waypost', 'tmp') };
    this.writer = new PackWriter(folders, (path) => {
      const isNew = !this.packs.has(basename(path));
      const pack = this.open(path);
      if (pack && isNew) this.unclaimed.add(pack);
    });
    this.cataloguePath = join(gitdir, 'waypost', CATALOGUE);
    this.catalogue = Catalogue.read(this.cataloguePath);
    this.refresh();
  }

  /** Picks up packs that appeared since the last look. */
  refresh(): void {
    const list = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
    this.hasLoose = list(join(this.gitdir, 'objects')).some((name) => name.length === 2);
    const names = new Set(list(this.packFolder));
    this.unindexed = [];
    this.strayIndexes = [];
    for (const name of names) {
      const [, stem, extension] = /^(pack-\w+)\.(pack|idx)$/.exec(name) ?? [];
      if (!stem || this.packs.has(stem)) continue;
      const path = `${this.packFolder}${sep}${stem}`;
      if (extension === 'idx') {
        if (!names.has(`${stem}.pack`)) this.strayIndexes.push(path);
      } else if (!(names.has(`${stem}.idx`) && this.trust(stem, path)) && !this.open(path)) {
        // A writer has replaced it since the listing.
        if (!readdirSync(this.packFolder).includes(name)) return this.refresh();
        this.unindexed.push(path);
      }
    }
  }

  /** Takes a pack unread, if it is in the catalogue and has not been cut short since. */
  private trust(name: string, path: string): boolean {
    const bytes = this.catalogue.sizeOf(name);
    if (!bytes || statSync(`${path}.pack`, { throwIfNoEntry: false })?.size !== bytes) return false;
    const onDamagedIndex = (): never => {
      // Without it, the next command reads every index, and mends this one.
      rmSync(this.cataloguePath, { force: true });
      const message = `The snapshot store's index ${path}.idx is damaged.`;
      throw new WaypostError('damaged', message, 'Run the command again, which rebuilds it.');
    };
    this.packs.set(name, Pack.unopened(path, bytes, onDamagedIndex));
    return true;
  }

  private open(path: string): Pack | undefined {
    try {
      const pack = Pack.open(path);
      if (!pack) return undefined;
      this.forget(this.packs.get(basename(path)));
      this.packs.set(basename(path), pack);
      this.uncatalogued.add(pack);
      if (!pack.isWhole) this.suspect.add(pack);
      return pack;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  forget(pack: Pack | undefined): void {
    if (!pack) return;
    this.packs.delete(basename(pack.path));
    for (const set of [this.suspect, this.uncatalogued, this.unclaimed]) set.delete(pack);
    pack.close();
  }

  close(): void {
    for (const pack of this.packs.values()) pack.close();
    this.fallback?.close();
  }

  /** Readers take no lock, so a writer may have moved the pack's objects into another. */
  private startOver(gone: Pack, error: unknown): void {
    if (codeOf(error) !== 'ENOENT') throw error;
    this.forget(gone);
    this.refresh();
  }

  private locate(id: string): { pack: Pack; position: number } | undefined {
    const bytes = Buffer.from(id, 'hex');
    for (const pack of this.uncatalogued) {
      const position = pack.find(bytes);
      if (position !== -1) return { pack, position };
    }
    for (const name of this.catalogue.candidates(bytes)) {
      const pack = this.packs.get(name);
      if (!pack) continue;
      try {
        const position = pack.find(bytes);
        if (position !== -1) return { pack, position };
      } catch (error) {
        this.startOver(pack, error);
        return this.locate(id);
      }
    }
    return undefined;
  }

  has(id: string): boolean {
    if (this.writer.has(id) || this.locate(id)) return true;
    return this.hasLoose && existsSync(join(this.gitdir, 'objects', id.slice(0, 2), id.slice(2)));
  }

  /** The object's entry, unless it is loose, a delta or absent. */
  private entry(id: string): Entry | undefined {
    if (this.writer.has(id)) this.writer.flush();
    if (!this.has(id)) this.refresh();
    const found = this.locate(id);
    if (!found) return this.fallback?.entry(id);
    try {
      const offset = found.pack.offsetAt(found.position);
      const header = parseEntryHeader(found.pack.read(offset, ENTRY_HEADER_BYTES));
      const { type, size, length } = header;
      return type && { ...found, type, size, start: offset + length };
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw this.damaged(id, error);
      this.startOver(found.pack, error);
      return this.entry(id);
    }
  }

  private damaged(id: string, cause?: unknown): unknown {
    if (/^E[MN]FILE$/.test(codeOf(cause) ?? '')) return cause;
    const pack = this.locate(id)?.pack;
    if (pack) this.suspect.add(pack);
    return isWaypostError(cause) ? cause : damagedObject(id, cause);
  }

  async readObject(id: string): Promise<{ type: ObjectType; content: Buffer }> {
    const entry = this.entry(id);
    if (!entry && !this.has(id)) throw damagedObject(id);
    try {
      const object = entry ? inflateEntry(entry) : await this.readThroughGit(id);
      if (objectId(object.type, object.content) !== id) throw damagedObject(id);
      return object;
    } catch (error) {
      throw this.damaged(id, error);
    }
  }

  private async readThroughGit(oid: string): Promise<{ type: ObjectType; content: Buffer }> {
    const { readObject } = await import('./isomorphic-git');
    const { gitdir, gitCache: cache } = this;
    const { type, object } = await readObject({ fs, gitdir, oid, cache, format: 'content' });
    return { type: type as ObjectType, content: Buffer.from(object as Uint8Array) };
  }

  async read(id: string): Promise<Buffer> {
    return (await this.readObject(id)).content;
  }

  async sizeOf(id: string): Promise<number> {
    return this.entry(id)?.size ?? (await this.read(id)).length;
  }

  /** What the object takes in its pack. The few that git has left loose count as nothing. */
  storedBytes(id: string): number {
    const found = this.locate(id);
    return found ? found.pack.endAt(found.position) - found.pack.offsetAt(found.position) : 0;
  }

  /** A blob of any size. Damage may show only after the last chunk. */
  async *stream(id: string): AsyncGenerator<Buffer> {
    const entry = this.entry(id);
    if (!entry || entry.size <= LARGE_BYTES) {
      yield await this.read(id);
      return;
    }
    const { pack, position, start, size } = entry;
    const hash = objectHash('blob', size);
    const fd = pack.takeHandle();
    const chunks = readChunks(fd, start, pack.endAt(position));
    try {
      const source = Readable.from(chunks, { objectMode: false });
      const inflated = pipeline(source, createInflate({ chunkSize: CHUNK_BYTES }), () => {});
      for await (const chunk of inflated as AsyncIterable<Buffer>) {
        hash.update(chunk);
        yield chunk;
      }
    } catch (error) {
      throw this.damaged(id, error);
    } finally {
      chunks.return(undefined);
      closeSync(fd);
    }
    if (hash.digest('hex') !== id) throw this.damaged(id);
  }

  /** Reads a blob to its end, and throws if it is damaged. */
  async verify(id: string): Promise<void> {
    for await (const chunk of this.stream(id)) void chunk;
  }

  write(type: ObjectType, content: Buffer): string {
    const id = objectId(type, content);
    if (!this.has(id)) this.writer.add(id, type, content);
    return id;
  }

  /** Hashes first, which is much cheaper than compressing what the store already has. */
  async writeLarge(content: LargeContent): Promise<string | undefined> {
    const hash = objectHash('blob', content.size);
    for await (const chunk of content.chunks()) hash.update(chunk);
    const id = hash.digest('hex');
    return this.has(id) ? id : this.writer.addLarge(content);
  }

  async copyBlob(source: Objects, id: string): Promise<void> {
    const size = await source.sizeOf(id);
    if (size <= LARGE_BYTES) this.write('blob', await source.read(id));
    else await this.writeLarge({ size, chunks: () => source.stream(id) });
  }
}

function inflateEntry(entry: Entry): { type: ObjectType; content: Buffer } {
  const { pack, position, start, size, type } = entry;
  // Deflate barely grows its input. The bound spares a small read from sorting the pack's offsets.
  const length = size < 64 * 1024 ? 2 * size + 128 : pack.endAt(position) - start;
  const chunkSize = Math.min(size + 64, 2 * LARGE_BYTES);
  const limits = { chunkSize, maxOutputLength: Math.max(1, size) };
  return { type, content: inflateSync(pack.read(start, length), limits) };
}
