// The folder whose workspace an event belongs to.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findGit } from '../../store/workspace/git';
import { realPath } from '../../system/paths';
import type { HookEvent } from './payload';
import { Tray } from './tray';

/** Where `from` lies in the work tree that holds `cwd`, if that is another of the same repository. */
export function inOtherWorkTree(from: string, cwd: string): string | undefined {
  const [here, there] = [findGit(from), findGit(cwd)];
  if (!here || !there || realPath(here.top) === realPath(there.top)) return undefined;
  if (realPath(here.commonDir) !== realPath(there.commonDir)) return undefined;
  const same = join(there.top, relative(here.top, from));
  return existsSync(same) ? same : there.top;
}

/** The agent may have gone into any folder, and a subagent anywhere. Only its own work tree is a move. */
export function folderOf({ client, conversation, cwd, subagent }: HookEvent): string {
  const known = subagent && new Tray(client, conversation).label?.root;
  if (known && existsSync(known)) return known;
  const project = client === 'claude' && process.env.CLAUDE_PROJECT_DIR;
  return project && existsSync(project) ? (inOtherWorkTree(project, cwd) ?? project) : cwd;
}
