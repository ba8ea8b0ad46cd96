// The commits that could carry a run's work, and where each stands now.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { notUnder } from '../../snapshots/own/commits';
import { entriesOf, originOf } from '../../snapshots/own/reflog';
import type { GitDirs } from '../../store/workspace/git';
import type { Git } from '../../system/git-command';
import { readTextFile } from '../../system/text';

export interface Commit {
  id: string;
  /** When it was committed. */
  seconds: number;
  email: string;
  author: string;
  authored: string;
  subject: string;
}

/** On the main branch, on a local one, on a remote's or a tag, or nowhere. */
export type Standing = 'trunk' | 'local' | 'remote' | 'gone';

/** Of each kind, only so many of the newest commits are looked at. */
const NEWEST = 1000;
const FORMAT = '--format=%H%x00%ct%x00%ae%x00%an%x00%at%x00%s%x00%ce';
const TRUNK = /^refs\/(heads|remotes\/[^/]+)\/(HEAD|main|master|trunk)$/;

function namesIn(folder: string, recursive = false): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' });
  } catch {
    return [];
  }
}

export const workTreeNames = ({ commonDir }: GitDirs): string[] =>
  namesIn(join(commonDir, 'worktrees'));

const gitDirsOf = (dirs: GitDirs): string[] => [
  dirs.commonDir,
  ...workTreeNames(dirs).map((name) => join(dirs.commonDir, 'worktrees', name)),
];

export class Repository {
  private constructor(
    private readonly git: Git,
    private readonly dirs: GitDirs,
    /** Each line has an id and a ref's name. */
    private readonly refs: string,
    private readonly detached: string[],
  ) {}

  static async open(git: Git, dirs: GitDirs): Promise<Repository> {
    const kinds = ['refs/heads', 'refs/remotes', 'refs/tags'];
    const refs = await git.read(['for-each-ref', '--format=%(objectname) %(refname)', ...kinds]);
    const detached = gitDirsOf(dirs).flatMap(
      (gitDir) => /^[0-9a-f]{40,64}/.exec(readTextFile(join(gitDir, 'HEAD')) ?? '')?.[0] ?? [],
    );
    return new Repository(git, dirs, refs.toString(), detached);
  }

  /** It is the same for as long as no commit comes or goes. */
  get position(): string {
    return [this.refs, ...this.detached].join();
  }

  /** Those that the repository still has, in the order given. A merge has no work of its own. */
  read(ids: string[]): Promise<Commit[]> {
    return ids.length > 0 ? this.list(['--no-walk=unsorted'], ids) : Promise.resolve([]);
  }

  /** What any work tree of this clone committed or copied since then, oldest first. */
  async madeHere(since: number): Promise<Commit[]> {
    const branches = join(this.dirs.commonDir, 'logs', 'refs', 'heads');
    const entries = [
      ...gitDirsOf(this.dirs).map((gitDir) => join(gitDir, 'logs', 'HEAD')),
      // The log of a work tree goes when that does.
      ...namesIn(branches, true).map((name) => join(branches, name)),
    ].flatMap(entriesOf);
    if (entries.length === 0) {
      const email = (await this.git.ask(['var', 'GIT_COMMITTER_IDENT']))?.toString() ?? '';
      return (await this.newest(since)).filter(({ committer }) => email.includes(`<${committer}>`));
    }
    const made = entries
      .filter((entry) => entry.seconds >= since && originOf(entry))
      .sort((a, b) => a.seconds - b.seconds);
    return this.read([...new Set(made.map(({ to }) => to))].slice(-NEWEST));
  }

  /** From anywhere, oldest first. */
  async newest(since: number): Promise<(Commit & { committer: string })[]> {
    const args = [`--max-count=${NEWEST}`, `--max-age=${since}`, '--branches', '--remotes'];
    return (await this.list(args, this.detached)).reverse();
  }

  async standings(ids: string[]): Promise<Map<string, Standing>> {
    const trunks = this.refs.split('\n').flatMap((line) => {
      const [id = '', name = ''] = line.split(' ');
      return TRUNK.test(name) ? id : [];
    });
    const offTrunk = await notUnder(this.git, ids, trunks);
    const notLocal = await notUnder(this.git, offTrunk, ['--branches', ...this.detached]);
    const gone = await notUnder(this.git, notLocal, ['--remotes', '--tags']);
    const levels = { trunk: ids, local: offTrunk, remote: notLocal, gone };
    return new Map(
      Object.entries(levels).flatMap(([level, some]) => some.map((id) => [id, level as Standing])),
    );
  }

  /** Those of the commits that `tip` is or descends from. */
  async under(commits: Commit[], tip: string): Promise<Commit[]> {
    const ids = commits.map(({ id }) => id);
    const outside = new Set(await notUnder(this.git, ids, [tip]));
    return commits.filter(({ id }) => !outside.has(id));
  }

  private async list(args: string[], ids: string[]): Promise<(Commit & { committer: string })[]> {
    const command = ['rev-list', '--no-merges', '--ignore-missing', FORMAT, ...args, '--stdin'];
    const output = await this.git.read(command, ids.map((id) => `${id}\n`).join(''));
    return output
      .toString()
      .split('\n')
      .flatMap((line) => {
        const [id = '', seconds, email = '', author = '', authored = '', subject = '', committer] =
          line.split('\0');
        if (committer === undefined) return [];
        return { id, seconds: Number(seconds), email, author, authored, subject, committer };
      });
  }
}
