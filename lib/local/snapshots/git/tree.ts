// Tree objects. isomorphic-git decodes their names as UTF-8, which would lose other bytes.
import type { Version } from '@/lib/domain/diff/changes';
import { byteString, decodeName } from './names';
import type { Objects } from './objects';
import { damagedObject, ID_BYTES } from './pack-format';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** All that git itself records of an entry's mode. */
export type EntryKind = 'file' | 'executable' | 'symlink' | 'folder';

export interface TreeEntry {
  name: string;
  kind: EntryKind;
  id: string;
}

const GIT_MODES: Record<EntryKind, string> = {
  file: '100644',
  executable: '100755',
  symlink: '120000',
  folder: '40000',
};
const SUBMODULE = 0o160000;

/** From the `mode` of a tree entry or of `lstat`. */
export function kindOfMode(mode: number): EntryKind | undefined {
  const format = mode & 0o170000;
  if (format === 0o100000) return mode & 0o100 ? 'executable' : 'file';
  return format === 0o040000 ? 'folder' : format === 0o120000 ? 'symlink' : undefined;
}

export function kindOfVersion({ type, mode }: Pick<Version, 'type' | 'mode'>): EntryKind {
  return type === 'file' && mode & 0o100 ? 'executable' : type;
}

export function gitMode(kind: EntryKind): string {
  return GIT_MODES[kind];
}

export function writeTree(objects: Objects, entries: TreeEntry[]): string {
  const rows = entries.map(({ name, kind, id }) => {
    const bytes = byteString(name);
    // Git sorts a folder as if its name ended in a slash.
    const key = kind === 'folder' ? `${bytes}/` : bytes;
    return { key, head: `${GIT_MODES[kind]} ${bytes}\0`, id };
  });
  rows.sort((a, b) => (a.key < b.key ? -1 : 1));
  const tree = Buffer.allocUnsafe(rows.reduce((sum, row) => sum + row.head.length + ID_BYTES, 0));
  let at = 0;
  for (const { head, id } of rows) {
    at += tree.write(head, at, 'latin1');
    at += tree.write(id, at, 'hex');
  }
  return objects.write('tree', tree);
}

/** Leaves out submodule entries, which only another tool's store has. */
export async function readTree(
  objects: Objects,
  id: string,
  onSubmodule?: (name: string) => void,
): Promise<TreeEntry[]> {
  if (id === EMPTY_TREE) return [];
  const tree = await objects.read(id);
  const entries: TreeEntry[] = [];
  for (let at = 0; at < tree.length;) {
    const space = tree.indexOf(0x20, at);
    const end = tree.indexOf(0, space);
    const octal = tree.toString('latin1', at, space);
    if (end === -1 || end + ID_BYTES >= tree.length || !/^[0-7]+$/.test(octal))
      throw damagedObject(id);
    const mode = parseInt(octal, 8);
    at = end + 1 + ID_BYTES;
    const name = decodeName(tree.subarray(space + 1, end));
    if (mode === SUBMODULE) onSubmodule?.(name);
    else
      entries.push({
        name,
        kind: kindOfMode(mode) ?? 'file',
        id: tree.toString('hex', end + 1, at),
      });
  }
  return entries;
}
