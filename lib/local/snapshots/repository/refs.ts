// Every snapshot is a commit without a parent, held by a ref of its own, so that removing one never
// changes another's id. A ref's name gives its order, kind and id, and listing reads nothing else:
//   refs/snapshots/<tree id>/<milliseconds>-<kind>-<id>
// New refs are files. Older ones are moved into git's `packed-refs`, which is read from its end.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '@/lib/domain/errors';
import { THIN_AFTER_MS } from '@/lib/domain/thinning';
import type { SnapshotKind } from './types';

export const SNAPSHOT_REFS = 'refs/snapshots';
/** These point at permission lists, which no commit reaches. */
export const PERMISSION_REFS = 'refs/permissions';
/** HEAD's branch: the newest save, for people who come with plain git. */
export const LATEST_REF = 'refs/heads/latest';
export const PACKED_REFS = 'packed-refs';

export interface Listed {
  gitdir: string;
  treeId: string;
  /** Orders a folder's snapshots. It follows the clock, but never backwards. */
  stamp: number;
  kind: SnapshotKind;
  id: string;
  /** What a packed ref points at. */
  commit?: string;
}

export const isOldFineSave = ({ kind, stamp }: Listed): boolean =>
  kind === 'fine' && Date.now() - stamp > THIN_AFTER_MS;

export function refOf({ treeId, stamp, kind, id }: Omit<Listed, 'gitdir'>): string {
  return `${SNAPSHOT_REFS}/${treeId}/${String(stamp).padStart(14, '0')}-${kind}-${id}`;
}

const ID_CHARS = 40;
const NEW_LINE = 0x0a;

let lastPacked: { stamp: string; lines: Buffer } | undefined;

/** Lines of `<commit> <ref>`, in the order of the refs. Read it after the files, which move into it. */
function packedLines(gitdir: string): Buffer {
  const file = join(gitdir, PACKED_REFS);
  if (!existsSync(file)) return Buffer.alloc(0);
  const stat = statSync(file);
  const stamp = `${file} ${stat.ino} ${stat.size} ${stat.ctimeMs}`;
  if (lastPacked?.stamp !== stamp) lastPacked = { stamp, lines: readFileSync(file) };
  return lastPacked.lines;
}

/** Each ref's whole entry. A tag's has a second line. */
export function packedEntries(gitdir: string): Map<string, string> {
  const text = packedLines(gitdir).toString();
  const entries = text.matchAll(/^\w{40} (.+)\n(?:\^.*\n)?/gm);
  return new Map(Array.from(entries, ([entry, ref = '']) => [ref, entry]));
}

export function formatPackedRefs(entries: Map<string, string>): string {
  const lines = [...entries.keys()].sort().map((ref) => entries.get(ref));
  // With no claim in the header, git checks the order for itself.
  return `# pack-refs with: \n${lines.join('')}`;
}

export function looseRefs(gitdir: string, prefix: string): string[] {
  if (!existsSync(join(gitdir, prefix))) return [];
  return readdirSync(join(gitdir, prefix), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? looseRefs(gitdir, `${prefix}/${entry.name}`) : `${prefix}/${entry.name}`,
  );
}

export function listRefs(gitdir: string, prefix: string): string[] {
  const loose = looseRefs(gitdir, prefix);
  const packed = [...packedEntries(gitdir).keys()].filter((ref) => ref.startsWith(`${prefix}/`));
  return [...new Set([...loose, ...packed])];
}

export function readRef(gitdir: string, ref: string): string | undefined {
  let id: string;
  try {
    id = readFileSync(join(gitdir, ref), 'utf8').trim();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
    const lines = packedLines(gitdir);
    const at = lines.lastIndexOf(` ${ref}\n`);
    id = at === -1 ? '' : lines.toString('latin1', at - ID_CHARS, at);
  }
  return /^[0-9a-f]{40}$/.test(id) ? id : undefined;
}

/** The snapshots of one folder, or of all. It parses no more refs than it is asked for. */
export class SnapshotRefs {
  private readonly prefix: string;
  /** Oldest first. */
  private readonly loose: Listed[];
  private readonly packed: Buffer;

  constructor(
    private readonly gitdir: string,
    treeId?: string,
  ) {
    this.prefix = treeId ? `${SNAPSHOT_REFS}/${treeId}` : SNAPSHOT_REFS;
    this.loose = looseRefs(gitdir, this.prefix)
      .flatMap((ref) => this.parse(ref) ?? [])
      .sort((a, b) => a.stamp - b.stamp);
    this.packed = packedLines(gitdir);
  }

  private parse(ref: string, commit?: string): Listed | undefined {
    const [, treeId, stamp, kind, id] = /([^/]+)\/(\d{14})-(\w+)-([0-9a-f]{40})$/.exec(ref) ?? [];
    if (!treeId || !id || !ref.startsWith(`${this.prefix}/`)) return undefined;
    const { gitdir } = this;
    return { gitdir, treeId, stamp: Number(stamp), kind: kind as SnapshotKind, id, commit };
  }

  /** The packed refs whose lines have this text, from the last line up. */
  private *packedWith(text: string): Generator<Listed> {
    const { packed } = this;
    const wanted = Buffer.from(text);
    for (let at = packed.length; at > 0 && (at = packed.lastIndexOf(wanted, at - 1)) !== -1;) {
      const end = packed.indexOf(NEW_LINE, at);
      at = packed.lastIndexOf(NEW_LINE, at) + 1;
      const line = packed.toString('utf8', at, end === -1 ? undefined : end);
      const listed = this.parse(line.slice(ID_CHARS + 1), line.slice(0, ID_CHARS));
      if (listed) yield listed;
    }
  }

  find(id: string): Listed | undefined {
    const loose = this.loose.findLast((listed) => listed.id === id);
    if (loose) return loose;
    for (const listed of this.packedWith(`-${id}\n`)) if (listed.id === id) return listed;
    return undefined;
  }

  /** Newest first, if they are one folder's. */
  *[Symbol.iterator](): Generator<Listed> {
    const loose = [...this.loose];
    // A ref that is being packed is in both places.
    const names = new Set(loose.map(refOf));
    const stamps = new Set(loose.map(({ stamp }) => stamp));
    for (const listed of this.packedWith(` ${this.prefix}/`)) {
      while ((loose.at(-1)?.stamp ?? -1) >= listed.stamp) yield loose.pop() as Listed;
      if (!stamps.has(listed.stamp) || !names.has(refOf(listed))) yield listed;
    }
    yield* loose.reverse();
  }
}

export function listSnapshotRefs(gitdir: string, treeId?: string): Listed[] {
  return [...new SnapshotRefs(gitdir, treeId)];
}
