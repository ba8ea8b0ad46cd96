import { WaypostError } from '@/lib/domain/errors';

const INPUT_WAIT_MS = 2000;

/** Done as soon as the JSON is whole, since a client may leave stdin open. */
export function readPayload(): Promise<unknown> {
  const { stdin } = process;
  let text = '';
  return new Promise((resolve, reject) => {
    const parse = (isLastChance: boolean): void => {
      try {
        resolve(JSON.parse(text.replace(/^\ufeff/, '')));
      } catch {
        if (!isLastChance) return void timer.refresh();
        reject(new WaypostError('invalid', 'The hook got no JSON on stdin.'));
      }
      clearTimeout(timer);
      stdin.destroy();
    };
    // After a stall, input that has arrived in the meantime gets its turn first.
    const timer = setTimeout(() => setImmediate(parse, true), INPUT_WAIT_MS);
    stdin.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (chunk.trimEnd().endsWith('}')) parse(false);
      else timer.refresh();
    });
    stdin.on('end', () => parse(true)).on('error', () => parse(true));
  });
}
