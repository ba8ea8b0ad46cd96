// Finds the workspace for a folder, and its data under WAYPOST_HOME.
import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { followed, realPath } from '../../system/paths';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { sha256 } from '../journal/blobs';
import { findGit } from './git';
import { waypostHome, type Env } from './home';
import { Repository } from './repository';

export { waypostHome, type Env };

export interface Location {
  root: string;
  /** The folder that names the repository: its main work tree, or the workspace if not in git. */
  anchor: string;
  treeId: string;
}

export const SETTINGS_FILE = 'waypost.config.json';

/** The nearest folder with Waypost's files, else the enclosing git work tree, else the folder. */
function findRoot(from: string): string {
  const git = findGit(from);
  const isLinkedTree = git && git.gitDir !== git.commonDir;
  const shared = [homedir(), tmpdir()].map(followed);
  for (let folder = from; ; folder = dirname(folder)) {
    // Files in the home or temporary folder do not make one workspace of every project below it.
    if (folder !== from && shared.includes(folder)) break;
    const marks = [SETTINGS_FILE, '.waypost/agents'];
    if (marks.some((mark) => existsSync(join(folder, mark)))) return folder;
    if (dirname(folder) === folder || (isLinkedTree && folder === git.top)) break;
  }
  return git?.top ?? from;
}

/** `exact` takes the folder itself as the workspace, as `--workspace` does. */
export function locate(folder: string, exact: boolean): Location {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new WaypostError('not_found', `${folder} is not a folder.`, 'Check --workspace.');
  }
  const start = realPath(folder);
  const root = exact ? start : findRoot(start);
  const git = findGit(root);
  if (!git) return { root, anchor: root, treeId: 'main' };
  const common = realPath(git.commonDir);
  const isLinkedTree = git.gitDir !== git.commonDir;
  const mainTree = basename(common) === '.git' ? dirname(common) : common;
  return {
    root,
    anchor: isLinkedTree ? mainTree : git.top,
    treeId: treeIdOf(isLinkedTree ? basename(git.gitDir) : '', relative(git.top, root)),
  };
}

/** Of a folder in a work tree. The main work tree has no name. */
export const treeIdOf = (tree: string, folder: string): string =>
  tree || folder ? sha256(`${tree}:${folder}`).slice(0, 12) : 'main';

const indexFile = (home: string, key: string): string =>
  join(home, 'index', sha256(key).slice(0, 32));

/**
 * A data folder is looked up by its folder's inode, which a rename keeps, and by its path, which a
 * fresh clone in the same place keeps. Nothing is written inside the folder, so `git clean` cannot
 * cut the tie.
 */
function indexFiles(home: string, anchor: string): string[] {
  const { ino, birthtimeNs } = statSync(anchor, { bigint: true });
  // Inode numbers are reused, so one counts only with its birth time.
  const keys = [...(birthtimeNs > 0n ? [`inode ${ino} ${birthtimeNs}`] : []), `path ${anchor}`];
  return keys.map((key) => indexFile(home, key));
}

export function dataFolders(home: string): { anchor?: string; dataDir: string }[] {
  const folder = join(home, 'repositories');
  return (existsSync(folder) ? readdirSync(folder) : []).map((name) => ({
    anchor: readTextFile(join(folder, name, 'path')),
    dataDir: join(folder, name),
  }));
}

/** Reads only. Every process derives the same name for a new repository, so they cannot race. */
export function dataFolderOf(home: string, anchor: string, repository: Repository): string {
  const files = indexFiles(home, anchor);
  const named = (name: string): string => join(home, 'repositories', name);
  const label = basename(anchor)
    .replace(/[^\w.-]+/g, '-')
    .slice(0, 40);
  const fresh = (...more: unknown[]): string =>
    named(`${label}-${sha256([...files, ...more].join()).slice(0, 12)}`);
  const names = files.map((file) => readTextFile(file));
  const name = names.find(Boolean);
  if (!name) return fresh();
  // With no birth times, the path is all there is to know a folder by.
  if (repository.owns(named(name), name === names[0])) return named(name);
  const earlier = dataFolders(home).find(
    (each) => each.anchor === anchor && repository.isCloneOf(each.dataDir),
  );
  return earlier?.dataDir ?? fresh(name, repository.gitDir);
}

/** Makes the data folder, and notes where the repository is now. */
export function registerRepository(
  home: string,
  { anchor, dataDir }: { anchor: string; dataDir: string },
  repository: Repository,
): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  repository.mark(dataDir);
  const before = readTextFile(join(dataDir, 'path'));
  if (before !== anchor) {
    // After a rename, a new project at the old path is another project.
    if (before) writeFileAtomic(indexFile(home, `path ${before}`), '');
    writeFileAtomic(join(dataDir, 'path'), anchor);
  }
  for (const file of indexFiles(home, anchor)) {
    if (readTextFile(file) !== basename(dataDir)) writeFileAtomic(file, basename(dataDir));
  }
}

/** Leaves out those whose folder is gone, or holds another repository now. */
export function knownRepositories(home: string, env: Env): { anchor: string; dataDir: string }[] {
  return dataFolders(home).flatMap(({ anchor, dataDir }) =>
    anchor &&
    existsSync(anchor) &&
    dataFolderOf(home, anchor, new Repository(anchor, env)) === dataDir
      ? [{ anchor, dataDir }]
      : [],
  );
}
