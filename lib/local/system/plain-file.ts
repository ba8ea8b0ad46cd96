// Reads and replaces a file below a folder, without ever going through a link.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** `other`: a link, or no file or folder where one should be, anywhere on the way. */
export function plainFileAt(folder: string, path: string): fs.Stats | 'missing' | 'other' {
  const names = path.split('/');
  let stat: fs.Stats | undefined;
  for (let depth = 1; depth <= names.length; depth += 1) {
    if (stat && !stat.isDirectory()) return 'other';
    stat = fs.lstatSync(join(folder, ...names.slice(0, depth)), { throwIfNoEntry: false });
    if (!stat) return 'missing';
  }
  return stat?.isFile() ? stat : 'other';
}

/** Always the same name, so that the next try finds what a kill left. */
function halfWritten(path: string): string {
  return join(dirname(path), `.${basename(path).slice(-60)}.waypost-tmp`);
}

export function removeHalfWritten(folder: string, path: string): void {
  if (typeof plainFileAt(folder, halfWritten(path)) === 'object')
    fs.rmSync(join(folder, halfWritten(path)));
}

/**
 * Puts the content in place in one step, with the permissions of the file that was there. `mayGo`
 * is asked last of all, so that a change made meanwhile is not lost. False if nothing was written.
 */
export function replacePlainFile(
  folder: string,
  path: string,
  content: Uint8Array,
  mayGo: () => boolean = () => true,
): boolean {
  const before = plainFileAt(folder, path);
  if (before === 'other') return false;
  const temporary = join(folder, halfWritten(path));
  fs.mkdirSync(dirname(temporary), { recursive: true });
  fs.rmSync(temporary, { force: true });
  const file = fs.openSync(temporary, 'wx');
  try {
    try {
      if (before !== 'missing') fs.fchmodSync(file, before.mode & 0o777);
      fs.writeFileSync(file, content);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    const isFree = mayGo() && plainFileAt(folder, path) !== 'other';
    if (isFree) fs.renameSync(temporary, join(folder, path));
    return isFree;
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
