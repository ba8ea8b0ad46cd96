// Which commits carry one run's work, and which of those have been replaced.
import { carried, type Piece } from '@/lib/domain/diff/carried';
import type { Run } from '@/lib/domain/model';
import { pullRequestName } from '@/lib/domain/pull-requests';
import type { ChangedFile, CommitChanges } from './commit-changes';
import type { Commit, Repository, Standing } from './repository';
import type { RunWork } from './run-work';

export interface Setting {
  repository: Repository;
  changes: CommitChanges;
}

const isCopy = (a: Commit, b: Commit): boolean =>
  a.email === b.email && a.authored === b.authored && a.subject === b.subject;

async function piecesIn(
  { changes }: Setting,
  commits: Commit[],
  like: ChangedFile[],
): Promise<Piece[]> {
  const paths = new Set(like.map(({ path }) => path));
  await changes.list(commits.map(({ id }) => id));
  const files = commits.flatMap(({ id }) => changes.filesOf(id));
  return changes.piecesOf(files.filter(({ path }) => paths.has(path)));
}

/** Whether `later` does over again most of what `original` did. */
async function repeats(setting: Setting, later: Commit, original: Commit): Promise<boolean> {
  const { changes } = setting;
  await changes.list([later.id, original.id]);
  const files = changes.filesOf(original.id);
  const again = await piecesIn(setting, [later], files);
  if (again.length === 0) return false;
  const pieces = await changes.piecesOf(files);
  return carried(again, pieces).length * 2 >= pieces.length;
}

/**
 * Whether a commit that was pulled is what a git host made of one of the run's, by a squash or a
 * rebase. Its content is not enough: it must also name the author, the subject or the pull request.
 */
export async function isHostsCopy(
  setting: Setting,
  { pullRequests = [] }: Run,
  commit: Commit,
  credited: Commit[],
): Promise<boolean> {
  const { email, author, subject } = commit;
  const isNamed = pullRequests.some(({ url }) =>
    new RegExp(`${pullRequestName(url)}\\b`).test(subject),
  );
  for (const original of credited) {
    const isAkin =
      isNamed ||
      original.email === email ||
      original.author === author ||
      original.subject === subject.replace(/ \([#!]\d+\)$/, '');
    const isLater = commit.seconds >= original.seconds;
    if (isAkin && isLater && (await repeats(setting, commit, original))) return true;
  }
  return false;
}

/** `credited` are the commits that are known to carry some of the work. */
export async function carries(
  setting: Setting,
  work: RunWork,
  commit: Commit,
  credited: Commit[],
): Promise<boolean> {
  const { repository, changes } = setting;
  // What it committed and left on another branch is in no snapshot.
  const made = credited.filter(({ id }) => work.made.includes(id));
  await changes.list([commit, ...made].map(({ id }) => id));
  const inMade = new Set(made.flatMap(({ id }) => changes.filesOf(id).map(({ path }) => path)));
  const files = changes
    .filesOf(commit.id)
    .filter((file) => inMade.has(file.path) || work.mayHaveWritten(file));
  if (files.length === 0) return false;
  const own = [...(await work.piecesFor(files)), ...(await piecesIn(setting, made, files))];
  // A long commit is read only in part, and the run's own files come first.
  const paths = new Set(own.map(({ path }) => path));
  files.sort((a, b) => Number(paths.has(b.path)) - Number(paths.has(a.path)));
  const pieces = await changes.piecesOf(files);
  const found = carried(pieces, own);
  if (found.length === 0) return false;
  const earlier = await piecesIn(setting, await repository.under(credited, commit.id), found);
  return carried(pieces, own, earlier).length > 0;
}

/**
 * Those that no branch has, and those that a later one stands for: the amended commit that is still
 * on the remote, or the commits of a branch that was squashed. A cherry-pick replaces nothing.
 * `commits` are oldest first.
 */
export async function replacedAmong(
  setting: Setting,
  commits: Commit[],
  standings: Map<string, Standing>,
): Promise<Set<string>> {
  const there = commits.filter(({ id }) => standings.get(id) !== 'gone');
  const replaced = new Set(commits.flatMap((commit) => (there.includes(commit) ? [] : commit.id)));
  await setting.changes.list(there.length > 1 ? there.map(({ id }) => id) : []);
  for (const [index, later] of there.entries()) {
    const open = there
      .slice(0, index)
      .filter(({ id }) => standings.get(id) !== 'trunk' && !replaced.has(id));
    const ancestors = await setting.repository.under(open, later.id);
    const repeated: Commit[] = [];
    for (const original of open) {
      const isPicked = standings.get(original.id) === 'local' && isCopy(original, later);
      if (isPicked || ancestors.includes(original)) continue;
      if (await repeats(setting, later, original)) repeated.push(original);
    }
    // A squash also stands for the commits whose lines the branch itself rewrote.
    const tip = repeated.findLast((original) => !isCopy(original, later));
    const beneath = tip ? await setting.repository.under(open, tip.id) : [];
    for (const original of [...repeated, ...beneath])
      if (!ancestors.includes(original)) replaced.add(original.id);
  }
  return replaced;
}
