// Turns a snapshot's folders into the listings that the server keeps (lib/protocol/listing.ts).
import { createHash, createHmac, randomBytes } from 'node:crypto';
import { linkSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { foldersAbove, type Version } from '@/lib/domain/diff/changes';
import { codeOf } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { LIMITS } from '@/lib/domain/model/limits';
import { findSecrets, WITHHELD_FOR, type Known } from '@/lib/domain/redact';
import { mask } from '@/lib/domain/secrets/mask';
import type { ListingEntry } from '@/lib/protocol/listing';
import { sha256 } from '../../store/journal/blobs';
import { reasonToWithhold } from '../../system/secrets';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import type { Objects } from '../git/objects';
import { LARGE_BYTES } from '../git/pack-format';
import type { FileReader } from '../repository/file-set';

export const NOT_SHARED = 'its workspace does not share file contents';
const MAX_REMEMBERED = 100_000;
/** Raise it with any change to what is withheld or masked, so that no old verdict is used. */
const RULES_VERSION = 2;

type Content = Pick<ListingEntry, 'bytes' | 'blob' | 'withheld' | 'masked'>;

/** Made once for a repository. Without it, a `version` would confirm a guess at a secret. */
function versionKey(dataDir: string): Buffer {
  const file = join(dataDir, 'sharing.key');
  try {
    return readFileSync(file);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const fresh = `${file}.${process.pid}`;
  writeFileAtomic(fresh, randomBytes(32), { mode: 0o600, durable: true });
  try {
    linkSync(fresh, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(fresh);
  }
  return readFileSync(file);
}

/** Remembers hashes between runs, so that sharing a small change reads only what changed. */
export class SharedHashes {
  private readonly key: Buffer;
  private readonly file: string;
  private readonly stamp: string;
  private readonly memo: Map<string, Content>;

  constructor(
    dataDir: string,
    readonly shareFiles: boolean,
    readonly secrets: { known: Known; stamp: string },
  ) {
    this.key = versionKey(dataDir);
    this.file = join(dataDir, 'cache', 'shared-hashes');
    // A newer Waypost may know more kinds of secret, and a later save may have noted another value.
    const verdicts = shareFiles && `${RULES_VERSION} ${secrets.stamp}`;
    this.stamp = this.sign(`${process.env.WAYPOST_VERSION} ${verdicts}`);
    const text = readTextFile(this.file) ?? '';
    const isWhole = text.startsWith(this.stamp) && text.endsWith(this.stamp);
    const json = isWhole ? text.slice(this.stamp.length, -this.stamp.length) : '[]';
    this.memo = new Map(JSON.parse(json) as [string, Content][]);
  }

  sign(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('base64url').slice(0, 22);
  }

  async remembered(what: unknown[], work: () => Promise<Content>): Promise<Content> {
    const key = createHash('sha1').update(JSON.stringify(what)).digest('base64url');
    const content = this.memo.get(key) ?? (await work());
    // Set anew, so that what is in use is the last to be forgotten.
    this.memo.delete(key);
    this.memo.set(key, content);
    return content;
  }

  save(): void {
    const json = JSON.stringify([...this.memo].slice(-MAX_REMEMBERED));
    writeFileAtomic(this.file, this.stamp + json + this.stamp, { mode: 0o600 });
  }
}

/** One snapshot's listings. */
export class Listings {
  /** For each folder, the permissions below it that are not the usual ones. */
  private readonly modesBelow = new Map<string, string[]>();

  constructor(
    private readonly objects: Objects,
    readonly files: FileReader,
    private readonly hashes: SharedHashes,
  ) {
    for (const [path, mode] of files.permissions.exceptions) {
      for (const folder of ['', ...foldersAbove(path).map((above) => `${above}/`)]) {
        const modes = this.modesBelow.get(folder) ?? [];
        this.modesBelow.set(folder, modes);
        modes.push(`${path} ${mode}`);
      }
    }
  }

  /** The same every time. Nothing for a file that cannot be shown with its secrets masked. */
  async maskedCopy(id: string): Promise<Buffer | undefined> {
    const content = await this.objects.read(id);
    if (content.includes(0)) return undefined;
    const text = content.toString('latin1');
    const secrets = findSecrets(text, this.hashes.secrets.known);
    const tag = (value: string): string => sha256(this.hashes.sign(`masked ${value}`)).slice(0, 8);
    const masked = secrets.length > 0 ? mask(text, secrets, tag) : undefined;
    return masked === undefined ? undefined : Buffer.from(masked, 'latin1');
  }

  private async inspect(path: string, id: string): Promise<Content> {
    const bytes = await this.objects.sizeOf(id);
    if (!this.hashes.shareFiles) return { bytes, withheld: NOT_SHARED };
    if (bytes > LIMITS.blobBytes) {
      return { bytes, withheld: `it is larger than ${formatBytes(LIMITS.blobBytes)}` };
    }
    const small = bytes <= LARGE_BYTES ? [await this.objects.read(id)] : undefined;
    const withheld = await reasonToWithhold(
      path,
      small ?? this.objects.stream(id),
      this.hashes.secrets.known,
    );
    if (withheld) {
      const mayMask = withheld === WITHHELD_FOR.content && bytes <= LIMITS.shownBytes;
      const copy = mayMask ? await this.maskedCopy(id) : undefined;
      return { bytes, withheld, masked: copy && { blob: sha256(copy), bytes: copy.length } };
    }
    const hash = createHash('sha256');
    for await (const chunk of small ?? this.objects.stream(id)) hash.update(chunk);
    return { bytes, blob: hash.digest('hex') };
  }

  /** A folder's listing. `folder` is empty or ends in a slash. */
  async build(
    folder: string,
    tree: string,
  ): Promise<{ content: Buffer; children: { entry: ListingEntry; source: Version }[] }> {
    const children = [];
    for (const [name, source] of await this.files.entries(folder, tree)) {
      const { type, mode, id } = source;
      const path = folder + name;
      const content =
        type === 'folder'
          ? await this.summary(`${path}/`, id)
          : await this.hashes.remembered([path, id], () => this.inspect(path, id));
      const version = type === 'folder' ? (content.blob ?? '') : this.hashes.sign(id);
      children.push({ entry: { name, type, mode, version, ...content }, source });
    }
    const entries = children.map(({ entry }) => entry);
    return { content: Buffer.from(JSON.stringify({ entries })), children };
  }

  /** The hash and size of a folder's listing. */
  summary(folder: string, tree: string): Promise<Content> {
    const what = [folder, tree, this.files.permissions.usual, this.modesBelow.get(folder)];
    return this.hashes.remembered(what, async () => {
      const { content } = await this.build(folder, tree);
      return { bytes: content.length, blob: sha256(content) };
    });
  }
}
