// Compressing is half of a large save's work, so a second thread takes as much of it as it can. This
// thread never waits for it: what the other has not done by the end, or cannot do, is done here.
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Objects } from './objects';
import { entryHeader, objectId } from './pack-format';

const BATCH_BYTES = 256 * 1024;
const MAX_BATCHES_AWAY = 8;

const THREAD = `
const { deflateSync } = require('node:zlib');
const port = require('node:worker_threads').workerData;
port.on('message', ({ bytes, lengths }) => {
  let at = 0;
  const parts = lengths.map((length) =>
    deflateSync(bytes.subarray(at, (at += length)), { level: 1, chunkSize: length + 128 }),
  );
  port.postMessage({ bytes: Buffer.concat(parts), lengths: parts.map(({ length }) => length) });
});`;

/** Contents end to end, which crosses to a thread much faster than many buffers. */
interface Message {
  bytes: Uint8Array;
  lengths: number[];
}

type Batch = [id: string, content: Buffer][];

/** Stands in for `Objects` while many files are stored. They are all there only after `finish`. */
export class BlobBatches implements Pick<Objects, 'write' | 'writeLarge'> {
  private readonly channel = new MessageChannel();
  private readonly thread: Worker;
  /** Every blob that the store does not have yet. */
  private readonly waiting = new Map<string, Buffer>();
  private readonly away: Batch[] = [];
  private batch: Batch = [];
  private batchBytes = 0;

  constructor(private readonly objects: Objects) {
    const { port2: workerData } = this.channel;
    const options = { eval: true, workerData, transferList: [workerData], execArgv: [], env: {} };
    this.thread = new Worker(THREAD, options).on('error', () => {});
  }

  write: Objects['write'] = (type, content) => {
    this.takeIn();
    const isBusy = this.away.length >= MAX_BATCHES_AWAY;
    if (type !== 'blob' || isBusy || content.length > BATCH_BYTES)
      return this.objects.write(type, content);
    const id = objectId(type, content);
    if (this.waiting.has(id) || this.objects.has(id)) return id;
    this.waiting.set(id, content);
    this.batch.push([id, content]);
    if ((this.batchBytes += content.length) >= BATCH_BYTES) this.send();
    return id;
  };

  writeLarge: Objects['writeLarge'] = (content) => this.objects.writeLarge(content);

  finish(): void {
    this.takeIn();
    for (const content of this.waiting.values()) this.objects.write('blob', content);
  }

  close(): void {
    this.channel.port1.close();
    void this.thread.terminate();
  }

  private send(): void {
    const contents = this.batch.map(([, content]) => content);
    const lengths = contents.map(({ length }) => length);
    this.channel.port1.postMessage({ bytes: Buffer.concat(contents), lengths } satisfies Message);
    this.away.push(this.batch);
    [this.batch, this.batchBytes] = [[], 0];
  }

  private takeIn(): void {
    const reply = receiveMessageOnPort(this.channel.port1)?.message as Message | undefined;
    if (!reply) return;
    const { buffer, byteOffset } = reply.bytes;
    let at = byteOffset;
    this.away.shift()?.forEach(([id, { length }], index) => {
      const deflated = Buffer.from(buffer, at, reply.lengths[index]);
      at += deflated.length;
      if (!this.objects.has(id))
        this.objects.writer.addEntry(id, [entryHeader('blob', length), deflated]);
      this.waiting.delete(id);
    });
  }
}
