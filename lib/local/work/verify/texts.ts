// The texts that a check compares: the commits' own, the server's, and what merging makes of them.
import { isBinary } from '@/lib/domain/diff/lines';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import { LIMITS } from '@/lib/domain/model/limits';
import type { Texts } from '@/lib/domain/verify/versions';
import { sha256 } from '../../store/journal/blobs';
import type { ServerClient } from '../../sync/client';

const textIn = (content: Buffer): string | undefined =>
  isBinary(content) || content.length > LIMITS.shownBytes ? undefined : content.toString('latin1');

export class KnownTexts implements Texts {
  private readonly known = new Map<string, Promise<string | undefined> | string | undefined>();

  constructor(private readonly client: ServerClient) {}

  /** Returns its hash. */
  add(content: Buffer): string {
    const hash = sha256(content);
    this.known.set(hash, textIn(content));
    return hash;
  }

  keep(text: string): string {
    return this.add(Buffer.from(text, 'latin1'));
  }

  async read(hash: string): Promise<string | undefined> {
    if (!this.known.has(hash)) this.known.set(hash, this.download(hash));
    return this.known.get(hash);
  }

  private async download(hash: string): Promise<string | undefined> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of await this.client.getBlob(hash)) {
        chunks.push(chunk as Buffer);
        if ((bytes += (chunk as Buffer).length) > LIMITS.shownBytes) return undefined;
      }
    } catch (error) {
      if (codeOf(error) === 'not_found' || codeOf(error) === 'gone') return undefined;
      throw error;
    }
    const content = Buffer.concat(chunks);
    if (sha256(content) === hash) return textIn(content);
    const message = `${this.client.link.url} sent other content than was asked for.`;
    throw new WaypostError('damaged', message, 'Ask its operator to run: waypost admin check');
  }
}
