import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import {
  CHUNK_BYTES,
  FANOUT_AT,
  ID_BYTES,
  IDS_AT,
  INDEX_SIGNATURE,
  WIDE_OFFSET,
} from './pack-format';

/** Fewer bytes come back only at the end of the file. */
export function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const read = readSync(fd, buffer, filled, length - filled, position + filled);
    if (read === 0) break;
    filled += read;
  }
  return filled === length ? buffer : buffer.subarray(0, filled);
}

export function* readChunks(fd: number, start: number, end: number): Generator<Buffer> {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    yield readAt(fd, at, Math.min(CHUNK_BYTES, end - at));
  }
}

/** A store may have more packs than a process may open files. The latest used is the last. */
const handles = new Map<Pack, number>();
const MAX_HANDLES = 12;

/** A right checksum says only that the index is as its writer left it, and that may be another tool. */
function holdsItsTables(index: Buffer): boolean {
  if (index.length < IDS_AT) return false;
  let count = 0;
  for (let at = FANOUT_AT; at < IDS_AT; at += 4) {
    if (index.readUInt32BE(at) < count) return false;
    count = index.readUInt32BE(at);
  }
  return index.length >= IDS_AT + count * (ID_BYTES + 8) + 2 * ID_BYTES;
}

/** Nothing comes back when it is damaged. */
function readIndex(path: string): Buffer | undefined {
  const index = readFileSync(`${path}.idx`);
  const checksum = createHash('sha1').update(index.subarray(0, -ID_BYTES)).digest();
  const valid =
    index.subarray(0, FANOUT_AT).equals(INDEX_SIGNATURE) &&
    checksum.equals(index.subarray(-ID_BYTES)) &&
    holdsItsTables(index);
  return valid ? index : undefined;
}

/** One pack, read an entry at a time. Once a writer has removed it, a read may throw `ENOENT`. */
export class Pack {
  /** Whether the file ends as its index says, which a truncated one does not. */
  isWhole = true;
  private loaded?: Buffer;
  private sortedOffsets?: Float64Array;

  private constructor(
    /** The path without `.pack` or `.idx`. */
    readonly path: string,
    readonly bytes: number,
    private readonly load: () => Buffer,
  ) {}

  /** Nothing comes back when the index is damaged. */
  static open(path: string): Pack | undefined {
    const index = readIndex(path);
    if (!index) return undefined;
    const pack = new Pack(path, statSync(`${path}.pack`).size, () => index);
    const trailer = pack.read(Math.max(0, pack.bytes - ID_BYTES), ID_BYTES);
    pack.isWhole = trailer.equals(index.subarray(-2 * ID_BYTES, -ID_BYTES));
    return pack;
  }

  /** One that is known to be whole. Its index is read at first use. */
  static unopened(path: string, bytes: number, onDamagedIndex: () => never): Pack {
    return new Pack(path, bytes, () => readIndex(path) ?? onDamagedIndex());
  }

  private get index(): Buffer {
    return (this.loaded ??= this.load());
  }

  get count(): number {
    return this.index.readUInt32BE(IDS_AT - 4);
  }

  /** An open file that the caller closes. It stays readable even if a prune removes the pack. */
  takeHandle(): number {
    const fd = handles.get(this) ?? openSync(`${this.path}.pack`, 'r');
    handles.delete(this);
    return fd;
  }

  read(position: number, length: number): Buffer {
    const fd = this.takeHandle();
    if (handles.size >= MAX_HANDLES) handles.keys().next().value?.close();
    handles.set(this, fd);
    return readAt(fd, position, length);
  }

  /** The object's position in the index, or -1. */
  find(id: Buffer): number {
    const { index } = this;
    const first = id.readUInt8(0);
    const prefix = id.readUInt32BE(0);
    let low = first === 0 ? 0 : index.readUInt32BE(FANOUT_AT + (first - 1) * 4);
    let high = index.readUInt32BE(FANOUT_AT + first * 4);
    while (low < high) {
      const middle = (low + high) >>> 1;
      const at = IDS_AT + middle * ID_BYTES;
      const order = prefix - index.readUInt32BE(at) || id.compare(index, at, at + ID_BYTES);
      if (order === 0) return middle;
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return -1;
  }

  ids(): string[] {
    return Array.from({ length: this.count }, (_, i) =>
      this.index.toString('hex', IDS_AT + i * ID_BYTES, IDS_AT + (i + 1) * ID_BYTES),
    );
  }

  /** The first four bytes of an object's id. */
  prefixAt(position: number): number {
    return this.index.readUInt32BE(IDS_AT + position * ID_BYTES);
  }

  crcAt(position: number): number {
    return this.index.readUInt32BE(IDS_AT + this.count * ID_BYTES + position * 4);
  }

  offsetAt(position: number): number {
    const table = IDS_AT + this.count * (ID_BYTES + 4);
    const offset = this.index.readUInt32BE(table + position * 4);
    if (offset < WIDE_OFFSET) return offset;
    return Number(this.index.readBigUInt64BE(table + this.count * 4 + (offset - WIDE_OFFSET) * 8));
  }

  /** Where the entry ends: at the next one, or with the file. */
  endAt(position: number): number {
    this.sortedOffsets ??= new Float64Array(this.count).map((_, i) => this.offsetAt(i)).sort();
    const offset = this.offsetAt(position);
    let low = 0;
    let high = this.count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sortedOffsets[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return this.sortedOffsets[low] ?? this.bytes - (this.isWhole ? ID_BYTES : 0);
  }

  close(): void {
    if (handles.has(this)) closeSync(this.takeHandle());
  }
}
