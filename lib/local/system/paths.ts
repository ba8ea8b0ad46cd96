import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '@/lib/domain/errors';

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a path leads once symlinks are followed, even if its last parts do not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) throw error;
    const here = join(realPath(dirname(path)), basename(path));
    const dangling = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink();
    return dangling ? realPath(resolve(dirname(here), readlinkSync(here))) : here;
  }
}

/** The same, or the path as it is where its links cannot be followed. */
export function followed(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

/**
 * An absolute path with only those links followed that lead into `root`, which is a real path.
 * On macOS, /tmp and /var are such links.
 */
export function reachedFrom(root: string, path: string): string {
  if (isInside(root, path) || dirname(path) === path) return path;
  const parent = reachedFrom(root, dirname(path));
  if (isInside(root, parent)) return join(parent, basename(path));
  const real = followed(path);
  return isInside(root, real) ? real : path;
}

/** The absolute path, or undefined if `..` or a symlink takes it out of the folder. */
export function resolveInside(folder: string, path: string): string | undefined {
  const target = resolve(folder, path.replaceAll('\\', '/'));
  return isInside(realPath(folder), realPath(target)) ? target : undefined;
}

/** Those of the files that are in the workspace, from its top. A tool writes through links. */
export function pathsIn(root: string, files: string[]): string[] {
  return files.flatMap((file) => {
    try {
      const real = realPath(file);
      return (isInside(root, real) && relative(root, real).replaceAll(sep, '/')) || [];
    } catch {
      return [];
    }
  });
}
