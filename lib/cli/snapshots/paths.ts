import { relative, resolve, sep } from 'node:path';
import { displayPath } from '@/lib/domain/diff/changes';
import { WaypostError } from '@/lib/domain/errors';
import { plainText } from '@/lib/domain/text';
import type { Skipped } from '@/lib/local/snapshots/repository/types';
import { isInside, reachedFrom } from '@/lib/local/system/paths';

const MAX_LISTED = 50;

/** Paths as typed, from the current folder if that is in the workspace, as paths from its top. */
export function workspacePaths(root: string, typed: string[]): string[] {
  const from = isInside(root, process.cwd()) ? process.cwd() : root;
  return typed.map((path) => {
    const absolute = reachedFrom(root, resolve(from, path));
    if (path !== '' && isInside(root, absolute))
      return relative(root, absolute).replaceAll(sep, '/');
    const message = `"${path}" is not a path in the workspace, ${root}.`;
    throw new WaypostError('usage', message, 'Name a file or folder inside it.');
  });
}

/** A name on one line, with its odd characters shown rather than obeyed. */
export function showPath(path: string): string {
  const shown = displayPath(path);
  return plainText(/\p{Cc}/u.test(shown) ? JSON.stringify(shown) : shown);
}

export function firstOf(lines: string[], all = false): string[] {
  if (all || lines.length <= MAX_LISTED) return lines;
  return [...lines.slice(0, MAX_LISTED), `  … and ${lines.length - MAX_LISTED} more`];
}

export function reasonLines(heading: string, paths: Skipped[], all = false): string[] {
  const lines = paths.map(({ path, reason }) => `  ${showPath(path)}: ${plainText(reason)}`);
  return lines.length > 0 ? [heading, ...firstOf(lines, all)] : [];
}
