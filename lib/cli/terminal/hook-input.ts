import { readSync } from 'node:fs';
import { WaypostError } from '@/lib/domain/errors';

const INPUT_WAIT_MS = 2000;

/** Done as soon as the JSON is whole, since a client may leave stdin open. */
export function readPayload(start: Buffer = Buffer.alloc(0)): Promise<unknown> {
  const { stdin } = process;
  const decoder = new TextDecoder();
  let text = decoder.decode(start, { stream: true });
  return new Promise((resolve, reject) => {
    const parse = (isLastChance: boolean): void => {
      try {
        resolve(JSON.parse(text));
      } catch {
        if (!isLastChance) return void timer.refresh();
        reject(new WaypostError('invalid', 'The hook got no JSON on stdin.'));
      }
      clearTimeout(timer);
      stdin.destroy();
    };
    // After a stall, input that has arrived in the meantime gets its turn first.
    const timer = setTimeout(() => setImmediate(parse, true), INPUT_WAIT_MS);
    stdin.on('data', (bytes: Buffer) => {
      const chunk = decoder.decode(bytes, { stream: true });
      text += chunk;
      if (chunk.trimEnd().endsWith('}')) parse(false);
      else timer.refresh();
    });
    stdin.on('end', () => parse(true)).on('error', () => parse(true));
  });
}

/** The same without a stream, which takes longer to set up than most calls take to check. It waits for the first bytes. */
export async function readPayloadAtOnce(): Promise<unknown> {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  let bytes = 0;
  try {
    bytes = readSync(0, buffer);
    return JSON.parse(buffer.toString('utf8', 0, bytes));
  } catch {
    // It has not arrived yet, or not all of it.
    return readPayload(buffer.subarray(0, bytes));
  }
}
