// What git knows of one file's lines.
import { relative } from 'node:path';
import type { Change, LineCommit, Past } from '@/lib/domain/blame/credit';
import { bareLines } from '@/lib/domain/blame/passages';
import type { RunStory } from '@/lib/domain/model/blame';
import { findGit, type GitDirs } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { Git } from '../../system/git-command';

const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r' };

/** A name as git quotes it. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

function parseLog(output: string): (LineCommit & { change: Change })[] {
  const commits: (LineCommit & { change: Change })[] = [];
  for (const line of bareLines(output)) {
    const change = commits.at(-1)?.change;
    if (line.startsWith('\0')) {
      const [id = '', seconds] = line.slice(1).split(' ');
      commits.push({ id, seconds: Number(seconds), change: [] });
    } else if (line.startsWith('@@')) change?.push({ removed: [], added: [] });
    else if (line.startsWith('+')) change?.at(-1)?.added.push(line.slice(1));
    else if (line.startsWith('-')) change?.at(-1)?.removed.push(line.slice(1));
  }
  return commits;
}

export class FilePast implements Past {
  /** The names that the file has had, from the top of the workspace. */
  readonly names: Set<string>;
  private readonly git: Git;
  private readonly dirs?: GitDirs;
  private readonly commits: (LineCommit | undefined)[] = [];
  private log?: ReturnType<Past['changes']>;
  private madeHere?: Promise<Set<string>>;

  constructor(
    private readonly workspace: Workspace,
    private readonly path: string,
  ) {
    this.git = new Git(workspace.root, { ...workspace.env, GIT_LITERAL_PATHSPECS: '1' });
    this.dirs = findGit(workspace.root);
    this.names = new Set([path]);
  }

  /** A file that git does not have yet is all uncommitted, as is one outside a repository. */
  async load(): Promise<void> {
    const { git, dirs, path } = this;
    if (!dirs) return;
    const args = ['blame', '--incremental', '--no-textconv', '--', path];
    const output = await git.read(args).catch(async (error: unknown) => {
      if (await git.ask(['cat-file', '-e', `HEAD:./${path}`])) throw error;
    });
    const folder = relative(dirs.top, this.workspace.root);
    const prefix = folder && `${folder}/`;
    const known = new Map<string, LineCommit>();
    let commit: LineCommit | undefined;
    for (const line of output?.toString().split('\n') ?? []) {
      const [, id, first, count] = /^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$/.exec(line) ?? [];
      const [, name] = /^(?:filename|previous \w+) (.+)$/.exec(line) ?? [];
      if (id) {
        commit = /^0+$/.test(id) ? undefined : (known.get(id) ?? { id, seconds: 0 });
        if (commit) known.set(id, commit);
        for (let at = 0; at < Number(count); at++) this.commits[Number(first) - 1 + at] = commit;
      } else if (commit && line.startsWith('committer-time ')) {
        commit.seconds = Number(line.split(' ')[1]);
      } else if (name && unquoted(name).startsWith(prefix)) {
        this.names.add(unquoted(name).slice(prefix.length));
      }
    }
  }

  commitOf(line: number): LineCommit | undefined {
    return this.commits[line];
  }

  changes(): ReturnType<Past['changes']> {
    const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-show-signature'];
    const patches = ['-p', '-U0', '--inter-hunk-context=0', '--root', '--format=%x00%H %ct'];
    const read = async (): ReturnType<Past['changes']> => {
      const args = ['log', '--follow', '--topo-order', ...plain, ...patches, '--', this.path];
      // A repository with no commit has no log.
      return parseLog((this.dirs && (await this.git.ask(args))?.toString()) ?? '');
    };
    return (this.log ??= read());
  }

  async linesIn(commits: string[]): Promise<Set<string> | undefined> {
    const { git, dirs } = this;
    const lines = new Set<string>();
    for (const id of commits) {
      const isHere = dirs && /^[0-9a-f]+$/.test(id) && (await git.ask(['cat-file', '-e', id]));
      if (!isHere) return undefined;
      for (const name of this.names) {
        const content = await git.ask(['cat-file', 'blob', `${id}:./${name}`]);
        for (const line of bareLines(content?.toString() ?? '')) lines.add(line);
      }
    }
    return lines;
  }

  /** Work that was never committed where it was done cannot have come back with a pull. */
  async isForeignTo({ owner, commits }: RunStory, { id }: LineCommit): Promise<boolean> {
    const { git, dirs, workspace } = this;
    if (!dirs || owner !== workspace.id || commits.length > 0) return false;
    const read = async (): Promise<Set<string>> => {
      const { Repository } = await import('../shipping/repository');
      const made = await (await Repository.open(git, dirs)).madeHere(0);
      return new Set(made.map((commit) => commit.id));
    };
    return !(await (this.madeHere ??= read())).has(id);
  }
}
