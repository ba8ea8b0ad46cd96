// Where a call that has not run yet would run, as the person who decides on it is shown.
import { relative } from 'node:path';
import type { HeldCall } from '@/lib/domain/model';
import { gitBranch } from '../../store/workspace/git';
import { isInside, realPath } from '../../system/paths';

export function followed(path: string): string {
  try {
    return realPath(path);
  } catch {
    // The tool will fail on it too.
    return path;
  }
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
