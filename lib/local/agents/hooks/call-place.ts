// What the person who decides on a call is shown of its place and its files.
import { relative } from 'node:path';
import type { HeldCall } from '@/lib/domain/model';
import { isSecretFileName } from '@/lib/domain/redact';
import { gitBranch } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { followed, isInside } from '../../system/paths';

/** What a tool would write is a file's content, which leaves the machine only as the file itself would. */
export function showsContent({ link }: Workspace, written: readonly string[]): boolean {
  if (!link || written.length === 0) return true;
  return link.shareFiles && ![...written, ...written.map(followed)].some(isSecretFileName);
}

/** Paths are from the workspace, or absolute if they lead out of it. */
export function placeOfCall(
  root: string,
  folder: string,
  written: readonly string[],
): Pick<HeldCall, 'folder' | 'branch' | 'paths'> {
  const shown = (path: string): string => {
    const real = followed(path);
    return isInside(root, real) ? relative(root, real) || '.' : real;
  };
  return {
    folder: shown(folder),
    branch: gitBranch(folder),
    paths: written.length > 0 ? written.map(shown) : undefined,
  };
}
