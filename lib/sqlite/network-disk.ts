// SQLite's write-ahead log needs shared memory and true locks, which a network disk does not give.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';

/** 9p and drvfs are how WSL reaches Windows's drives. */
const NETWORK =
  /^(nfs4?|cifs|smb(3|fs)|afpfs|webdav|afs|9p|drvfs|ceph|lustre|gpfs|vboxsf|fuse\.(sshfs|glusterfs|ceph-fuse|rclone|s3fs|gcsfuse))$/;

/** A line of Linux's /proc/self/mounts, or of macOS's `mount`. */
const MOUNT = /^.+? on (\/.*) \(([\w.-]+)[,)]|^\S+ (\/\S*) (\S+) /gm;

/** The kind of network disk that holds a real path, if one does. */
export function networkDiskIn(mounts: string, path: string): string | undefined {
  let [deepest, kind] = ['', ''];
  for (const match of mounts.matchAll(MOUNT)) {
    const folder = (match[1] ?? match[3] ?? '')
      .replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
      .replace(/\/?$/, '/');
    // Of two mounts on one folder, the later hides the earlier.
    if (`${path}/`.startsWith(folder) && folder.length >= deepest.length)
      [deepest, kind] = [folder, match[2] ?? match[4] ?? ''];
  }
  return NETWORK.test(kind) ? kind : undefined;
}

/** The same on this machine, for a path that need not exist yet. */
export function networkDiskOf(path: string): string | undefined {
  while (!existsSync(path) && dirname(path) !== path) path = dirname(path);
  try {
    const mounts =
      process.platform === 'darwin'
        ? execFileSync('/sbin/mount', { encoding: 'utf8', timeout: 2000 })
        : readFileSync('/proc/self/mounts', 'utf8');
    return networkDiskIn(mounts, realpathSync(path));
  } catch {
    // A sandbox may hide the list, and this is only for a warning.
    return undefined;
  }
}
