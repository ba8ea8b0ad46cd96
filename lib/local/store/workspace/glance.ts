// A workspace's folders and link, for a hook that cannot afford to load the journal's code.
import { join, resolve } from 'node:path';
import { readTextFile } from '../../system/text';
import { resolveLink } from './link';
import { dataFolderOf, locate, waypostHome } from './locate';
import { Repository } from './repository';
import type { Workspace } from './workspace';

export type Glance = Pick<Workspace, 'root' | 'home' | 'homeDataDir' | 'link' | 'isSpooling'>;

/** Undefined where only opening the workspace will do: at its first use, after a move, or on a fault. */
export function glanceAt(
  { dir, cwd }: { dir?: string; cwd: string },
  { despiteFirstUse = false } = {},
): Glance | undefined {
  const { env } = process;
  try {
    const { root, anchor } = locate(resolve(cwd, dir ?? '.'), dir !== undefined);
    const home = waypostHome(env);
    const homeDataDir = dataFolderOf(home, anchor, new Repository(root, env));
    if (!despiteFirstUse && readTextFile(join(homeDataDir, 'path')) !== anchor) return undefined;
    return {
      root,
      home,
      homeDataDir,
      link: resolveLink(home, homeDataDir, env),
      isSpooling: false,
    };
  } catch {
    return undefined;
  }
}
