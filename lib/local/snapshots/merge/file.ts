// Merges one file that both sides have.
import type { Version } from '@/lib/domain/diff/changes';
import { isBinary } from '@/lib/domain/diff/lines';
import type { Objects } from '../git/objects';
import { LARGE_BYTES } from '../git/pack-format';
import { kindOfVersion } from '../git/tree';
import { mergeText, withLineEndsOf, type Labels, type Side } from '@/lib/domain/diff/merge';

export interface MergeOptions {
  /** What the marks of a conflict call the two sides. */
  labels?: Labels;
  /** Settles every conflict for this side. It is still named, but nothing is marked or set aside. */
  prefer?: Side;
  /** For sides from two clones, one of which may check files out with CRLF: ours' line ends stay. */
  keepLineEnds?: boolean;
}

export const LABELS: Labels = { ours: 'here', theirs: 'incoming' };

/** Equal for git, which knows only the executable bit. */
export function isAlike(a: Version | undefined, b: Version | undefined): boolean {
  return a && b ? a.id === b.id && kindOfVersion(a) === kindOfVersion(b) : a === b;
}

/** Two machines may differ in every mode by their umask, so only a change from the base counts. */
function mergeMode(base: Version | undefined, ours: Version, theirs: Version): number {
  if (base?.type !== 'file' || base.mode === theirs.mode) return ours.mode;
  if (base.mode === ours.mode) return theirs.mode;
  if (kindOfVersion(base) === kindOfVersion(theirs)) return ours.mode;
  return theirs.mode & 0o100 ? ours.mode | 0o100 | ((ours.mode & 0o044) >> 2) : ours.mode & ~0o111;
}

async function textOf(objects: Objects, version?: Version): Promise<string | undefined> {
  if (version?.type !== 'file') return '';
  if ((await objects.sizeOf(version.id)) > LARGE_BYTES) return undefined;
  const content = await objects.read(version.id);
  return isBinary(content) ? undefined : content.toString('latin1');
}

/** `whole` is a conflict that no marks can show: in a binary file, a very large one or a link. */
export async function mergeFile(
  objects: Objects,
  { base, ours, theirs }: { base?: Version; ours: Version; theirs: Version },
  { labels = LABELS, prefer, keepLineEnds }: MergeOptions = {},
): Promise<{ version: Version; conflict?: 'lines' | 'whole' }> {
  const unmerged = { version: prefer === 'theirs' ? theirs : ours, conflict: 'whole' } as const;
  if (ours.type !== 'file' || theirs.type !== 'file') {
    if (isAlike(ours, theirs) || isAlike(base, theirs)) return { version: ours };
    return isAlike(base, ours) ? { version: theirs } : unmerged;
  }
  const file = { type: 'file', mode: mergeMode(base, ours, theirs) } as const;
  if (ours.id === theirs.id || base?.id === theirs.id) return { version: { ...file, id: ours.id } };
  const onlyTheirs = base?.id === ours.id ? { version: { ...file, id: theirs.id } } : undefined;
  if (onlyTheirs && !keepLineEnds) return onlyTheirs;

  const [was, our, their] = [
    await textOf(objects, base),
    await textOf(objects, ours),
    await textOf(objects, theirs),
  ];
  if (was === undefined || our === undefined || their === undefined) return onlyTheirs ?? unmerged;
  const fit = (one: string): string => (keepLineEnds ? withLineEndsOf(our, one) : one);
  const { text, isClean } = mergeText(
    { base: fit(was), ours: our, theirs: fit(their) },
    { labels, prefer },
  );
  const version = { ...file, id: objects.write('blob', Buffer.from(text, 'latin1')) };
  return isClean ? { version } : { version, conflict: 'lines' };
}
