// Where a workspace's snapshots are kept, and what is left out of them.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { DEFAULT_SETTINGS, loadSettings, type Settings } from '../../store/settings';
import { spoolFolder } from '../../store/workspace/spool';
import type { Workspace } from '../../store/workspace/workspace';
import { followed, isInside, realPath } from '../../system/paths';
import { isGitName } from '../git/names';

export interface Place {
  root: string;
  storeDir: string;
  /** In a sandbox, the store that can be read but not written. */
  readOnlyStoreDir?: string;
  /** Tells this folder's snapshots from others in the same store. */
  treeId: string;
  /** Paths in the workspace that hold Waypost's own data, and a key that changes with them. */
  own: ReadonlySet<string>;
  ownKey: string;
  userHome: string;
  env: Workspace['env'];
  limits: Omit<Settings['checkpoints'], 'storageDir'>;
}

/** A store is made with this folder first, so that half a store is still known as one. */
export const OWN_FOLDER = join('waypost', 'tmp');

export function isStore(folder: string): boolean {
  return existsSync(join(folder, OWN_FOLDER));
}

/** A `storageDir` that already holds other things gets the store in a folder of its own. */
function storeIn(folder: string, root: string): string {
  if (isInside(folder, root) || folder.split(sep).some(isGitName)) {
    throw new WaypostError(
      'invalid',
      `checkpoints.storageDir is ${folder}, which holds the workspace or lies inside .git.`,
      'Name a folder of its own in waypost.config.json, such as .waypost/snapshots.',
    );
  }
  const others = existsSync(folder) && readdirSync(folder).some((name) => name !== 'waypost');
  return others && !isStore(folder) ? join(folder, 'waypost-snapshots') : folder;
}

export async function placeOf(workspace: Workspace): Promise<Place> {
  const { root, dataDir, homeDataDir, isSpooling } = workspace;
  const { checkpoints, execution } = (await loadSettings(workspace)).settings;
  const userHome = followed(workspace.env.HOME || homedir());
  const chosen = (workspace.options.storageDir ?? checkpoints.storageDir).replace(
    /^~(?=$|\/)/,
    () => userHome,
  );
  const custom = chosen ? storeIn(realPath(resolve(root, chosen)), root) : undefined;
  const isOutside = custom !== undefined && !isInside(root, custom);
  const usesSpool = isSpooling && (!custom || isOutside);
  const storeDir = usesSpool || !custom ? join(dataDir, 'snapshots') : custom;

  const own = [
    workspace.home,
    storeDir,
    spoolFolder(root),
    resolve(root, execution.stages.checkpointPath),
    resolve(root, DEFAULT_SETTINGS.execution.stages.checkpointPath),
  ].flatMap((path) => {
    const real = followed(path);
    return isInside(root, real) ? [relative(root, real).replaceAll(sep, '/')] : [];
  });
  return {
    root,
    storeDir,
    readOnlyStoreDir: usesSpool ? (custom ?? join(homeDataDir, 'snapshots')) : undefined,
    // Other projects may name the same folder.
    treeId: isOutside ? `${folderName(homeDataDir)}-${workspace.treeId}` : workspace.treeId,
    own: new Set(own),
    ownKey: createHash('sha1').update(own.join()).digest('base64url').slice(0, 8),
    userHome,
    env: workspace.env,
    limits: checkpoints,
  };
}

/** The hash at the end of a data folder's name, which is safe in the name of a ref. */
function folderName(dataDir: string): string {
  return basename(dataDir).slice(-12);
}

export function refuseUnfitRoot({ root, userHome, own }: Place): void {
  const home = followed(userHome);
  let what: string | undefined;
  if (root === home) what = 'your home folder';
  else if (dirname(root) === root) what = 'the top of the file system';
  else if (own.has('')) what = "Waypost's own data folder";
  else if (dirname(home) === root && /^(home|Users)$/.test(basename(root))) {
    what = 'the folder of all home folders';
  }
  if (!what) return;
  throw new WaypostError(
    'invalid',
    `${root} is ${what}, and Waypost takes no snapshot of that.`,
    "Run the command in a project's folder, or name one with --workspace.",
  );
}
