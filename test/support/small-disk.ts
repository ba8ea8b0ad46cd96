// A file system that really fills up. It takes Linux, and the right to mount.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '@/lib/domain/errors';

export interface SmallDisk {
  freeBytes(): number;
  /** Takes all the room but this much. */
  fill(leaveBytes?: number): void;
  makeRoom(): void;
  unmount(): void;
}

/** Mounts one on the folder, which it makes. Undefined where the machine does not allow it. */
export function mountSmallDisk(folder: string, megabytes: number): SmallDisk | undefined {
  fs.mkdirSync(folder, { recursive: true });
  try {
    const args = ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', folder];
    execFileSync('mount', args, { stdio: 'pipe' });
  } catch {
    return undefined;
  }
  const filler = join(folder, 'filler');
  const makeRoom = () => fs.rmSync(filler, { force: true });
  const freeBytes = () => {
    const { bavail, bsize } = fs.statfsSync(folder);
    return bavail * bsize;
  };
  return {
    freeBytes,
    makeRoom,
    fill(leaveBytes = 0) {
      makeRoom();
      try {
        fs.writeFileSync(filler, Buffer.alloc(Math.max(0, freeBytes() - leaveBytes)));
      } catch (error) {
        // Another process has taken some of it meanwhile.
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
    },
    // Lazily, since a detached sender or watcher may still have a file open.
    unmount: () => void execFileSync('umount', ['-l', folder]),
  };
}
