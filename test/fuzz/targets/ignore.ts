// Real git is the judge of what an ignore file leaves out.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import { IgnoreRules } from '@/lib/local/snapshots/capture/ignore-rules';
import { Sandbox } from '../../support/sandbox';
import { long, mutateText } from '../mutate';
import { target } from '../target';

// prettier-ignore
const WORDS = [
  'a', 'b', 'B', 'ab', 'src', '.log', '*', '*', '**', '/', '/', '**/', '/**', '?', '!', '\n', '\n', '\n!', '\\', ' ', '#',
  '[', ']', '[a-b]', '[!a]', '[^', '-', '[[:alpha:]]', '[[:upper:]', '[[:space:]]', '[:', ':]', '[A-a]', 'é',
];
const NAMES = [
  'a',
  'ab',
  'B',
  'a.log',
  '#',
  '!a',
  'a ',
  'é',
  '[a]',
  ']',
  '-',
  '\\',
  '*',
  '\v',
  ':',
];
const FOLDERS = ['', 'b/', 'src/', 'src/b/', 'src/ab.d/', 'src/b/b/b/', `${'b/'.repeat(24)}`];
const PATHS = FOLDERS.flatMap((folder) => NAMES.map((name) => folder + name));

let repository: Sandbox | undefined;

function seenByGit(rules: string, ignoreCase: boolean): string[] | undefined {
  if (!repository) {
    repository = new Sandbox(Object.fromEntries(PATHS.map((path) => [path, ''])));
    repository.git('init', '-q');
  }
  const { root: cwd, env } = repository.write({ '.gitignore': rules });
  const list = ['ls-files', '-z', '--others', '--exclude-per-directory=.gitignore'];
  const { status, stdout } = spawnSync('git', ['-c', `core.ignorecase=${ignoreCase}`, ...list], {
    cwd,
    env: env as NodeJS.ProcessEnv,
    encoding: 'utf8',
    // Git itself takes exponential time on some of these.
    timeout: 300,
  });
  return status === 0 ? stdout.split('\0') : undefined;
}

export const ignoreRules = target({
  perSecond: 60,
  generate(random) {
    const words = Array.from({ length: 1 + random.below(10) }, () => random.pick(WORDS)).join('');
    const rules = random.oneIn(3) ? mutateText(random, words, WORDS) : words;
    return { rules, ignoreCase: random.oneIn(3) };
  },
  check({ rules, ignoreCase }) {
    const outer = IgnoreRules.above({ above: [], prefix: '', ignoreCase });
    const ours = outer.with('', '.gitignore', Buffer.from(rules));
    const hidden = new Map<string, boolean>();
    function isHidden(path: string, isFolder = false): boolean {
      if (!hidden.has(path)) {
        const inHidden = path.includes('/') && isHidden(path.replace(/\/[^/]*$/, ''), true);
        hidden.set(path, inHidden || ours.hiderOf(path, isFolder) !== undefined);
      }
      return hidden.get(path)!;
    }
    const kept = PATHS.filter((path) => !isHidden(path));
    const theirs = seenByGit(rules, ignoreCase) ?? kept;
    const odd = PATHS.find((path) => kept.includes(path) !== theirs.includes(path));
    assert(!odd, `Git ${theirs.includes(odd!) ? 'sees' : 'ignores'} ${JSON.stringify(odd)}.`);
  },
  finds: {
    'a line longer than any path': () => ({ rules: `${long('?')}\na`, ignoreCase: false }),
    'a class that never closes': () => ({ rules: `[${long('[:')}a]`, ignoreCase: false }),
    'any folders, again and again': () => ({
      rules: `${'**/b/**/'.repeat(12)}c`,
      ignoreCase: false,
    }),
    'a NUL, which ends a line for git': () => ({ rules: 'a\0b', ignoreCase: false }),
  },
});
