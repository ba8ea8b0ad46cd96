// What a branch changes, read from its commits and never from the files on disk.
import { groupBy } from '@/lib/domain/collections';
import { displayPath } from '@/lib/domain/diff/changes';
import { WaypostError } from '@/lib/domain/errors';
import type { FileVersion } from '@/lib/domain/model';
import { shellWord } from '@/lib/domain/text';
import type { BranchChange } from '@/lib/domain/verify/versions';
import { contentsOf, entriesFrom, hasCommit } from '../../snapshots/git/committed';
import { sha256 } from '../../store/journal/blobs';
import { findGit } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { Git } from '../../system/git-command';
import type { KnownTexts } from './texts';

const KINDS: Record<string, FileVersion['kind']> = {
  '100755': 'executable',
  '120000': 'symlink',
  '160000': 'submodule',
};
const REMOTE_HEAD = 'origin/HEAD';
const USUAL_BASES = [REMOTE_HEAD, 'origin/main', 'origin/master', 'main', 'master'];
const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n$/;
const LFS_POINTER_BYTES = 200;

export interface CommittedVersion extends FileVersion {
  /** Git's id for it. */
  id: string;
  bytes: number;
  /** `hash` is that of the content which its pointer names. */
  isInLfs?: true;
}

export interface CommittedChange extends BranchChange {
  /** With the bytes that are not UTF-8 as they are on disk. */
  rawPath: string;
  base?: CommittedVersion;
  head?: CommittedVersion;
}

export interface Branch {
  git: Git;
  /** As it was named or guessed. */
  baseRef: string;
  base: string;
  head: string;
  changes: CommittedChange[];
  /** Changed files of the repository that are not in the workspace. */
  outside: number;
}

const lineOf = async (git: Git, ...args: string[]): Promise<string> =>
  (await git.read(args)).toString().trim();

/** Git takes a tag before a branch of the same name, and whoever may push can put one on HEAD. */
async function refuseShadowingTag(git: Git, ref: string, mayBeTag: boolean): Promise<void> {
  if (!(await hasCommit(git, `refs/tags/${ref}`))) return;
  const branches = ['heads', 'remotes', 'remotes/origin'].map((place) => `refs/${place}/${ref}`);
  const found = await Promise.all(branches.map((branch) => hasCommit(git, branch)));
  if (mayBeTag && !found.includes(true)) return;
  throw new WaypostError(
    'ambiguous',
    `A tag is named "${ref}", and git would take it for the branch to compare with.`,
    'Delete the tag, or name the base in full, such as --base refs/remotes/origin/main.',
  );
}

async function findBase(git: Git, given?: string, target?: string): Promise<string> {
  const named = given ?? target;
  // A CI job often has a branch only as the remote's.
  const remote = `origin/${named}`;
  const tried = given ? [given, remote] : target ? [remote] : USUAL_BASES;
  for (const ref of tried) {
    if (!(await hasCommit(git, ref))) continue;
    await refuseShadowingTag(git, ref, ref === given);
    if (ref !== REMOTE_HEAD) return ref;
    // The name goes into a command for another clone, which may have no such pointer.
    const pointed = await git.ask(['symbolic-ref', '-q', `refs/remotes/${ref}`]);
    const branch =
      pointed
        ?.toString()
        .trim()
        .replace(/^refs\/remotes\//, '') || ref;
    await refuseShadowingTag(git, branch, false);
    return branch;
  }
  throw new WaypostError(
    'not_found',
    named
      ? `This clone has no "${named}" to compare with.`
      : 'This clone has no main branch to compare with.',
    named && named !== REMOTE_HEAD
      ? `Fetch it: git fetch origin ${shellWord(named.replace(/^origin\//, ''))}`
      : 'Name the branch that this one goes into, with --base <ref>.',
  );
}

async function mergeBase(git: Git, ref: string, head: string): Promise<string> {
  const found = await git.ask(['merge-base', '--all', '--end-of-options', ref, head]);
  const [base, another] = found?.toString().trim().split('\n') ?? [];
  if (base && !another) return base;
  throw new WaypostError(
    'invalid',
    base
      ? `HEAD and ${ref} have several merge bases, so no one diff says what a merge would bring.`
      : `HEAD and ${ref} have no commit in common.`,
    base ? `Merge ${ref} into the branch, or rebase onto it.` : 'Name another with --base <ref>.',
  );
}

function versionOf(mode: string, id: string): CommittedVersion | undefined {
  if (/^0+$/.test(mode)) return undefined;
  // A submodule has no content but its commit. Any other's hash is filled in from its bytes.
  return { kind: KINDS[mode] ?? 'file', id, hash: sha256(id), bytes: 0 };
}

/** Each version with its content, a few megabytes at a time. */
export async function* contentsIn(
  git: Git,
  versions: readonly (CommittedVersion | undefined)[],
): AsyncGenerator<[CommittedVersion, Buffer]> {
  const blobs = versions.flatMap((version) =>
    version && version.kind !== 'submodule'
      ? { ...version, kind: 'file' as const, git, version }
      : [],
  );
  for await (const [{ version }, content] of contentsOf(blobs)) yield [version, content];
}

async function readContents(
  git: Git,
  changes: CommittedChange[],
  texts: KnownTexts,
): Promise<void> {
  const versions = changes
    .flatMap(({ base, head }) => [base ?? [], head ?? []].flat())
    .filter(({ kind }) => kind !== 'submodule');
  const ids = versions.map(({ id }) => `${id}\n`).join('');
  const sizes = (await git.read(['cat-file', '--batch-check=%(objectsize)'], ids))
    .toString()
    .split('\n');
  for (const [index, version] of versions.entries()) {
    version.bytes = Number(sizes[index]);
    if (Number.isInteger(version.bytes)) continue;
    const hint = 'Clone it whole, with no --filter.';
    throw new WaypostError('not_found', 'This clone lacks the content of a changed file.', hint);
  }
  for await (const [version, content] of contentsIn(git, versions)) {
    const mayPoint = content.length <= LFS_POINTER_BYTES && version.kind !== 'symlink';
    const oid = mayPoint && LFS_POINTER.exec(content.toString('latin1'))?.[1];
    Object.assign(version, oid ? { hash: oid, isInLfs: true } : { hash: texts.add(content) });
  }
}

/** Approvals go by a path as it is shown, so one file's would count for the other. */
function refuseLookalikes(changes: readonly CommittedChange[]): void {
  const [path] = [...groupBy(changes, (each) => each.path)].find(([, all]) => all.length > 1) ?? [];
  if (path === undefined) return;
  const message = `Two changed files are both shown as "${path}", since one name is not UTF-8.`;
  throw new WaypostError('ambiguous', message, 'Rename one of them.');
}

/** HEAD against its merge base with `ref`, or with the branch that it most likely goes into. */
export async function readBranch(
  { root, env }: Workspace,
  ref: string | undefined,
  texts: KnownTexts,
): Promise<Branch> {
  if (!findGit(root)) {
    throw new WaypostError(
      'not_found',
      `${root} is not in a git repository.`,
      'Run this in a clone.',
    );
  }
  // A replacement would let a clone read other bytes than the commit has.
  const git = new Git(root, { ...env, GIT_NO_REPLACE_OBJECTS: '1' });
  const [isShallow, prefix = ''] = (
    await git.read(['rev-parse', '--is-shallow-repository', '--show-prefix'])
  )
    .toString()
    .split('\n');
  if (isShallow === 'true') {
    throw new WaypostError(
      'invalid',
      'This clone is shallow, so where the branch began cannot be told.',
      'Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`.',
    );
  }
  if (!(await hasCommit(git, 'HEAD'))) {
    throw new WaypostError(
      'not_found',
      'This repository has no commit yet.',
      'Commit the work first.',
    );
  }
  const head = await lineOf(git, 'rev-parse', '--verify', 'HEAD');
  const baseRef = await findBase(git, ref, env.GITHUB_BASE_REF || undefined);
  const base = await mergeBase(git, baseRef, head);
  const raw = ['-r', '-z', '--no-renames', '--no-relative', '--ignore-submodules=none'];
  const entries = await entriesFrom(git, ['diff-tree', ...raw, base, head, '--', ':/']);
  const changes: CommittedChange[] = [];
  for (let at = 0; at < entries.length; at += 2) {
    const [oldMode = '', newMode = '', oldId = '', newId = ''] =
      entries[at]?.slice(1).split(' ') ?? [];
    const fromTop = entries[at + 1] ?? '';
    if (!fromTop.startsWith(prefix)) continue;
    const rawPath = fromTop.slice(prefix.length);
    const sides = { base: versionOf(oldMode, oldId), head: versionOf(newMode, newId) };
    changes.push({ path: displayPath(rawPath), rawPath, ...sides });
  }
  refuseLookalikes(changes);
  await readContents(git, changes, texts);
  return { git, baseRef, base, head, changes, outside: entries.length / 2 - changes.length };
}
