// Which of the older packs may hold an object, so that a command need not read the index of each.
// A pack is named by its content, so what this says of one stays true. It is only a cache.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Pack } from './pack';

/** Its name among the store's own files. */
export const CATALOGUE = 'catalogue';
const PREAMBLE_BYTES = 8;
/** A row is one double: an id's first four bytes times this, plus the pack's number. */
const MAX_PACKS = 2 ** 20;

type Listing = [name: string, bytes: number][];

export class Catalogue {
  private readonly sizes: Map<string, number>;

  private constructor(
    private readonly packs: Listing,
    private readonly rows: Float64Array,
  ) {
    this.sizes = new Map(packs);
  }

  /** An empty one if the file is missing or damaged. */
  static read(path: string): Catalogue {
    try {
      const file = readFileSync(path);
      if (file.readUInt32LE(0) !== crc32(file.subarray(4))) throw new Error('damaged');
      const rowsAt = PREAMBLE_BYTES + file.readUInt32LE(4);
      const rows = new Float64Array((file.length - rowsAt) / 8);
      file.copy(Buffer.from(rows.buffer), 0, rowsAt);
      const packs = JSON.parse(file.toString('utf8', PREAMBLE_BYTES, rowsAt)) as Listing;
      return new Catalogue(packs, rows);
    } catch {
      return new Catalogue([], new Float64Array());
    }
  }

  static serialize(packs: Pack[]): Buffer {
    const rows = new Float64Array(packs.reduce((sum, pack) => sum + pack.count, 0));
    let row = 0;
    packs.forEach((pack, number) => {
      for (let at = 0; at < pack.count; at++) rows[row++] = pack.prefixAt(at) * MAX_PACKS + number;
    });
    const json = Buffer.from(
      JSON.stringify(packs.map(({ path, bytes }) => [basename(path), bytes])),
    );
    const file = Buffer.concat([
      Buffer.alloc(PREAMBLE_BYTES),
      json,
      Buffer.from(rows.sort().buffer),
    ]);
    file.writeUInt32LE(json.length, 4);
    file.writeUInt32LE(crc32(file.subarray(4)), 0);
    return file;
  }

  /** The size that the pack had when it was whole. */
  sizeOf(name: string): number | undefined {
    return this.sizes.get(name);
  }

  /** The names of the packs in which some id starts as this one does. */
  candidates(id: Buffer): string[] {
    const { rows } = this;
    const first = id.readUInt32BE(0) * MAX_PACKS;
    let [low, high] = [0, rows.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((rows[middle] ?? 0) < first) low = middle + 1;
      else high = middle;
    }
    const names: string[] = [];
    for (let number; (number = (rows[low++] ?? Infinity) - first) < MAX_PACKS;)
      names.push(this.packs[number]?.[0] ?? '');
    return names;
  }
}
