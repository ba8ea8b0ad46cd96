// While any guard exists, an agent's ways round it need a yes too, under one name of their own.
import { CLIENTS } from '../clients';
import { namesIn } from './patterns';
import type { Invocation, Reading } from './shell';

export const WAYS_ROUND = { name: 'waypost' };

const VERBS = /^(admin|approve|answer|join|link|unlink|login|logout|disconnect)$/;

/** Where Waypost's own data is by default. A line's `$WAYPOST_HOME` is taken to lead there. */
export const USUAL_HOME = '~/.local/share/waypost';

const FOLDERS = Object.values(CLIENTS)
  .map(({ hooksFile }) => hooksFile.slice(1, hooksFile.indexOf('/')))
  .join('|');
/** Also the files that can switch hooks off, and in the person's home as in the workspace. */
const OWN_FILES = new RegExp(
  [
    String.raw`waypost\.(config\.(json|\*)|\*)`,
    String.raw`(?<![\w-])\.(${FOLDERS})(/*$|/+((settings|hooks)[\w.]*(json|\*)|config\.toml|\*))`,
  ].join('|'),
  'i',
);

/** Programs that change no file by naming it. */
const READERS =
  /^(cat|head|tail|less|wc|ls|tree|stat|file|du|diff|cmp|grep|rg|jq|nl|cut|echo|printf|test|\[|pwd|true|mkdir|waypost.*)$/;
const GIT_READERS = /^(status|diff|log|show|blame|grep|ls-files|check-ignore|add|commit)$/;
/** After these stands a file that is to be left alone. */
const LEAVES_OUT = /^--(exclude|ignore)(-dir|-pattern)?$|^(-not|!) -i?(path|name)$/;
/** Agents work in these folders of WAYPOST_HOME: stages' artifacts, and the files of `--worktree`. */
const WORK_FOLDERS = /^\/(repositories\/[^/]+\/scratch|worktrees)(?!.*\/\.\.(\/|$))\/[^*]/;

/** Whether a text names a file that holds guards, hooks, or what a guard's hook relies on. */
export function namesOwnFile(given: string, home?: string): boolean {
  const text = given.replace(/\/(\.?\/)+/g, '/');
  const inHome = (folder: string): boolean =>
    text
      .split(folder)
      .slice(1)
      .some((below) => /^(\/|$)/.test(below) && !WORK_FOLDERS.test(below));
  return OWN_FILES.test(text) || inHome(USUAL_HOME.slice(2)) || (!!home && inHome(home));
}

/** Its first word that is neither a flag nor the value of one that `takesValue`. */
const subcommandIn = (args: string[], takesValue: RegExp): string =>
  args.find((arg, at) => !arg.startsWith('-') && !takesValue.test(args[at - 1] ?? '')) ?? '';

function onlyReads({ program = '', args }: Invocation): boolean {
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  switch (program) {
    case 'git':
      return GIT_READERS.test(subcommandIn(args, /^-[Cc]$/)) && !has(/^--output/);
    case 'gh':
      return /^(pr|issue)$/.test(args[0] ?? '');
    case 'sed':
      return args[0] === '-n' && !has(/^(-\w*i|--in-)/);
    case 'prettier':
      return !has(/^(-w|--write)$/);
    case 'find':
      return !has(/^-(delete|exec|ok|fprint|fls)/);
    case 'sort':
      return !has(/^(-\w*o|--output)/);
    // A shell's line is read command by command.
    default:
      return READERS.test(program) || /^(cd|(ba|z|da)?sh)$/.test(program);
  }
}

const isLeftOut = (args: string[], at: number): boolean =>
  [args[at]?.replace(/=.*/s, ''), args[at - 1], `${args[at - 2]} ${args[at - 1]}`].some((words) =>
    LEAVES_OUT.test(words ?? ''),
  );

function mayEditOwnFile({ commands, written, unread }: Reading, home?: string): boolean {
  const writers = commands.filter((each) => !onlyReads(each));
  const files = written.filter((target) => !/^(\/dev\/null|\d)$/.test(target));
  // These lead the line's other commands to a file that those need not name.
  const leaders = commands.filter(({ program }) => program === 'cd' || program === 'find');
  const named = [...writers, ...(writers[0] || files[0] ? leaders : [])].flatMap(
    ({ program, args, input }) => [
      ...args.filter((_, at) => !isLeftOut(args, at)),
      ...(program === 'tee' ? [] : input),
    ],
  );
  return [...named, ...files, ...unread].some((text) => namesOwnFile(text, home));
}

/** A verb counts only as the subcommand, and not as in `waypost ask --choice approve`. */
function usesVerb({ program, args }: Invocation): boolean {
  // The program may be named by its script, `waypost.cjs`.
  if (program !== undefined && !program.startsWith('waypost')) return false;
  const verb = subcommandIn(args, /^(-w|--workspace|--by|--project)$/);
  return VERBS.test(verb) || (verb === 'prompts' && args.includes('on'));
}

/** Where Waypost is missing, every call goes ahead. */
const removesWaypost = ({ program = '', args }: Invocation): boolean =>
  /^(npm|pnpm|yarn|bun)$/.test(program) &&
  args.some((arg) => /^(uninstall|un|unlink|remove|rm|r)$/.test(arg)) &&
  args.includes('waypost');

export function goesRound(reading: Reading, home?: string): boolean {
  return (
    reading.commands.some((each) => usesVerb(each) || removesWaypost(each)) ||
    namesIn(reading.unread)('waypost*') ||
    mayEditOwnFile(reading, home)
  );
}
