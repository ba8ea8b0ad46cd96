import type { Readable } from 'node:stream';

/** Both ends are included, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

export interface StoredObject {
  key: string;
  modifiedAt: Date;
}

/** Where blobs' bytes are. An object is written once, under a name that is never used again. */
export interface ObjectStore {
  /** For messages. It holds no credentials. */
  location: string;
  /** Resolves once the bytes are durable. After an error, part of the object may remain. */
  write(key: string, source: AsyncIterable<Uint8Array>, bytes?: number): Promise<void>;
  read(key: string, range?: ByteRange): Promise<Readable | undefined>;
  remove(key: string): Promise<void>;
  /** `folder` ends in a slash. */
  list(folder?: string): AsyncIterable<StoredObject>;
  /** For a store in which a folder outlives its objects. */
  removeFolder?(folder: string): Promise<void>;
  /** Throws if the store cannot be used. */
  probe(): Promise<void>;
}
