import { expect, test } from 'vitest';
import { networkDiskIn } from './network-disk';

const LINUX = String.raw`/dev/sda1 / ext4 rw,relatime 0 0
systemd-1 /home autofs rw 0 0
files:/export/home /home nfs4 rw,vers=4.2 0 0
/dev/sdb1 /home/ada/local xfs rw 0 0
//nas/team /mnt/our\040files cifs rw 0 0
C:\134 /mnt/c 9p rw,aname=drvfs 0 0
`;

const MACOS = `/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
map auto_home on /System/Volumes/Data/home (autofs, automounted, nobrowse)
//ada@nas/team on /Volumes/Our files (old) (smbfs, nodev, nosuid, mounted by ada)
files:/export on /Volumes/export (nfs)
`;

test.each([
  ['/home/ada/.local/share/waypost', 'nfs4', LINUX],
  ['/home', 'nfs4', LINUX],
  ['/home/ada/local/waypost', undefined, LINUX],
  ['/homestead', undefined, LINUX],
  ['/mnt/our files/waypost', 'cifs', LINUX],
  ['/mnt/c/Users/ada', '9p', LINUX],
  ['/Users/ada', undefined, MACOS],
  ['/Volumes/Our files (old)/waypost', 'smbfs', MACOS],
  ['/Volumes/export/waypost', 'nfs', MACOS],
])('the network disk of %s is %s', (path, kind, mounts) => {
  expect(networkDiskIn(mounts, path)).toBe(kind);
});
