// What git did in a work tree, from its reflog. The log is read directly, as the branch is: in the
// usual case it has not grown, and starting git to learn that would cost a hook most of its time.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckpointGit, GitMove } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { findGit, type GitDirs } from '../../store/workspace/git';

type Mark = NonNullable<CheckpointGit['reflog']>;

export interface Entry {
  /** Absent before the first commit. */
  from?: string;
  to: string;
  seconds: number;
  /** The git command, and for one of several steps the step: `rebase` and `pick`. */
  command: string;
  step?: string;
  /** The command's last argument. */
  argument?: string;
  detail: string;
  /** Where the line starts. Absent if the log has been rewritten since it was last read. */
  offset?: number;
}

const LINE = /^([0-9a-f]+) ([0-9a-f]+) [^\t]*> (\d+) [+-]\d+(?:\t(.*))?$/s;
const NAME_CHARS = 200;

const hashOf = (line: string): string =>
  createHash('sha1').update(line, 'latin1').digest('hex').slice(0, 16);

/** One character to a byte, so that a position in it is a position in the file. */
function readLog(file: string): string {
  try {
    const text = readFileSync(file, 'latin1');
    return text.slice(0, text.lastIndexOf('\n') + 1);
  } catch {
    return '';
  }
}

const lineBefore = (log: string, end: number): string =>
  log.slice(log.lastIndexOf('\n', end - 2) + 1, end - 1);

function parse(log: string, start: number): Entry[] {
  let next = start;
  return log
    .slice(start)
    .split('\n')
    .flatMap((line): Entry[] => {
      const offset = next;
      next += line.length + 1;
      const [, from = '', to, seconds, message = ''] =
        LINE.exec(Buffer.from(line, 'latin1').toString()) ?? [];
      if (!to || /^0+$/.test(to)) return [];
      const [action = '', ...rest] = message.replace(/^initial pull/, 'pull').split(': ');
      const [, words = action, step] = /^(.*) \(([\w -]+)\)$/.exec(action) ?? [];
      const [command = '', ...args] = words.split(' ');
      const said = { command, step, argument: args.at(-1), detail: rest.join(': ') };
      const ids = { from: /^0+$/.test(from) ? undefined : from, to };
      return [{ ...ids, ...said, seconds: Number(seconds), offset }];
    });
}

export const entriesOf = (file: string): Entry[] => parse(readLog(file), 0);

const headLogOf = ({ gitDir }: GitDirs): string => join(gitDir, 'logs', 'HEAD');

/** Tells later which entries came before this moment. */
export function reflogLength(folder: string): number | undefined {
  const dirs = findGit(folder);
  try {
    return dirs && (statSync(headLogOf(dirs), { throwIfNoEntry: false })?.size ?? 0);
  } catch {
    return 0;
  }
}

export class Reflog {
  private readonly log: string;

  constructor(private readonly dirs: GitDirs) {
    this.log = readLog(headLogOf(dirs));
  }

  get end(): Mark {
    const bytes = this.log.length;
    return { bytes, last: hashOf(lineBefore(this.log, bytes)) };
  }

  /** The other side of a merge that stopped at a conflict. The log says nothing until it is done. */
  get merging(): string | undefined {
    return /^[0-9a-f]{40,64}$/m.exec(readLog(join(this.dirs.gitDir, 'MERGE_HEAD')))?.[0];
  }

  /** `at` serves if the mark is of no use: `git gc` drops old lines, and a run can change clones. */
  since({ bytes, last }: Mark, at: string): Entry[] {
    const { log } = this;
    if (bytes === 0 || (bytes <= log.length && hashOf(lineBefore(log, bytes)) === last)) {
      return parse(log, bytes);
    }
    const seen = log.split('\n').findLastIndex((line) => line && hashOf(line) === last);
    const entries =
      seen >= 0
        ? parse(
            log
              .split('\n')
              .slice(seen + 1)
              .join('\n'),
            0,
          )
        : parse(log, 0).filter(({ seconds }) => seconds >= Math.floor(Date.parse(at) / 1000));
    return entries
      .filter(({ command }) => command !== 'clone')
      .map((entry) => ({ ...entry, offset: undefined }));
  }

  /** One move for each command, however many entries it left. */
  moves(entries: Entry[]): GitMove[] {
    const moves: GitMove[] = [];
    let isRebasing = false;
    for (const entry of entries) {
      const { step } = entry;
      const move = isRebasing && step !== 'start' ? undefined : this.moveOf(entry);
      if (step === 'start') isRebasing = true;
      if (step === 'finish' || step === 'abort') isRebasing = false;
      if (step === 'abort') moves.push({ kind: 'reset', name: 'before the rebase' });
      if (!move) continue;
      const name = oneLine(move.name ?? '', NAME_CHARS).replace(/^[0-9a-f]{40,64}$/, shortId);
      moves.push({ kind: move.kind, ...(name && { name }) });
    }
    return moves.slice(-LIMITS.gitMoves);
  }

  private moveOf(entry: Entry): GitMove | undefined {
    const { command, step, argument, detail, from, to } = entry;
    switch (command) {
      case 'commit':
        return step === 'merge' ? { kind: 'merge' } : { kind: 'commit', name: detail };
      case 'cherry-pick':
      case 'revert':
      case 'am':
        return { kind: 'commit', name: detail };
      // Its arguments are left out, since an address may hold a password.
      case 'pull':
        return !step || step === 'start' ? { kind: 'pull' } : undefined;
      case 'merge':
        return { kind: 'merge', name: argument };
      case 'rebase':
        return step === 'start'
          ? { kind: 'rebase', name: detail.replace(/^checkout /, '') }
          : undefined;
      case 'checkout': {
        const [, left, name] = /^moving from (\S+) to (\S+)$/.exec(detail) ?? [];
        return left === name && from === to ? undefined : { kind: 'checkout', name };
      }
      case 'reset':
        if (from !== to) return { kind: 'reset', name: detail.replace(/^moving to /, '') };
        return { kind: this.isStash(entry) ? 'stash' : 'clear' };
      default:
        return undefined;
    }
  }

  /** A stash shows in HEAD's log only as the reset that follows it. */
  private isStash({ seconds }: Entry): boolean {
    const stashes = entriesOf(join(this.dirs.commonDir, 'logs', 'refs', 'stash'));
    return stashes.some((stash) => stash.seconds <= seconds && seconds - stash.seconds <= 1);
  }
}

/** A rebase's `pick` only copies a commit. In its other steps someone may have changed one. */
export function originOf({ command, step, detail }: Entry): 'created' | 'copied' | undefined {
  if (['commit', 'revert', 'am'].includes(command)) return step === 'abort' ? undefined : 'created';
  if (/^fast-forward/i.test(detail) && !step) return undefined;
  if (command === 'cherry-pick') return 'created';
  if (command !== 'rebase' && command !== 'pull' && command !== 'merge') return undefined;
  if (!step) return detail.startsWith('Merge made') ? 'created' : undefined;
  if (step === 'pick' || step === 'edit') return 'copied';
  return ['continue', 'reword', 'squash', 'fixup', 'merge'].includes(step) ? 'created' : undefined;
}
