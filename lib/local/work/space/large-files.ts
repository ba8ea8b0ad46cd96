// Every version of a file is stored whole, so a large one that changes often fills a disk unnoticed.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes } from '@/lib/domain/format';
import type { SnapshotRef } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';

const LARGE_BYTES = 2 * 1024 * 1024;
/** Often is this many changes among the latest checkpoints. */
const OFTEN = { changes: 3, among: 200 };

const modifiedIn = ({ changes }: SnapshotRef): string[] =>
  changes.flatMap(({ path, status }) => (status === 'modified' ? path : []));

function sizeOf(path: string): number {
  try {
    return lstatSync(path).size;
  } catch {
    return 0;
  }
}

function changesOf({ journal }: Workspace, path: string): number {
  const trees = journal
    .list('checkpoint', { order: 'newest', limit: OFTEN.among })
    .flatMap(({ snapshot }) =>
      snapshot && modifiedIn(snapshot).includes(path) ? snapshot.tree : [],
    );
  // A turn's checkpoint repeats the last save within it.
  return new Set(trees).size;
}

/** A line of an ignore file that matches this path alone. */
const patternOf = (path: string): string => `/${path.replace(/[\\*?[]| $/g, '\\$&')}`;

/** Names each such file of these saves, the first time only. */
export function nameLargeFiles(workspace: Workspace, saves: readonly SnapshotRef[]): string[] {
  const { journal, root } = workspace;
  return [...new Set(saves.flatMap(modifiedIn))].flatMap((path) => {
    const bytes = sizeOf(join(root, path));
    const key = `large-file:${path}`;
    if (bytes < LARGE_BYTES || journal.getMeta(key)) return [];
    const changes = changesOf(workspace, path);
    if (changes < OFTEN.changes) return [];
    journal.setMeta(key, true);
    const where = workspace.link?.shareFiles ? 'here and on the server' : 'on this machine';
    return [
      `${oneLine(path, 200)} (${formatBytes(bytes)}) has changed ${changes} times, and each version is stored whole, ${where}.`,
      `If it need not be restored, add this line to .waypostignore: ${oneLine(patternOf(path), 1000)}`,
      'To see what Waypost stores, or to set a disk budget: waypost space',
    ].join('\n');
  });
}
