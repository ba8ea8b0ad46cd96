// Marks the files that, by the word of the run's machine, only came with others' commits. The mark
// decides where a file is shown. Flags and approvals are worked out from all files, marked or not.
import { isIgnoreFile, removesTest } from '@/lib/domain/concerns/paths';
import { whatItSteers } from '@/lib/domain/steering-paths';
import type { Checkpoint } from '@/lib/domain/model';
import { arrivedBetween } from '@/lib/domain/own-changes';
import { streamRecords } from '../../store/records/read';
import type { ChangedFile } from './types';

const pathsOf = ({ path, oldPath }: ChangedFile): string[] => (oldPath ? [path, oldPath] : [path]);

/** Whether a review flags it, or its card carries a warning. */
function isFlagged(file: ChangedFile): boolean {
  const { before, after, contentChanged, linesAdded } = file;
  const isUnread = [before, after].some((side) => side?.withheld ?? side?.masked);
  const isProgram = after?.type === 'file' && (after.mode & 0o100) !== 0;
  return (
    pathsOf(file).some((path) => isIgnoreFile(path) || whatItSteers(path)) ||
    removesTest(file) ||
    isUnread ||
    (after !== undefined && contentChanged && linesAdded === undefined) ||
    after?.type === 'symlink' ||
    (before && after ? before.mode !== after.mode : isProgram)
  );
}

export async function markArrived(
  projectId: string,
  files: ChangedFile[],
  from: Checkpoint | undefined,
  to: Checkpoint,
): Promise<ChangedFile[]> {
  if (!from || !to.git || from.stream !== to.stream) return files;
  const checkpoints = await streamRecords(projectId, 'checkpoint', to.stream);
  const arrived = arrivedBetween(checkpoints, from.id, to.id);
  return files.map((file) =>
    pathsOf(file).every((path) => arrived.has(path))
      ? { ...file, arrived: isFlagged(file) ? 'flagged' : 'plain' }
      : file,
  );
}
