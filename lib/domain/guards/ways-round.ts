// While any guard exists, an agent's ways round it need a yes too, under one name of their own.
import { CLIENTS } from '../clients';
import type { Guard } from '../model';
import type { Reading } from './shell';

const VERBS = [
  'approve',
  'answer',
  'link',
  'unlink',
  'login',
  'logout',
  'disconnect',
  'prompts on',
];

export const WAYS_ROUND = {
  name: 'waypost',
  // The program may be named by its script, `waypost.cjs`.
  command: VERBS.map((verb) => `waypost* ${verb}`),
} satisfies Guard;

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
  /^(cat|head|tail|less|wc|ls|tree|stat|file|du|diff|cmp|grep|rg|jq|nl|echo|printf|test|\[|mkdir|waypost.*)$/;
const GIT_READERS = /^(status|diff|log|show|blame|grep|ls-files|check-ignore|add|commit)$/;

/** Whether a text names a file that holds guards, hooks, or what a guard's hook relies on. */
export function namesOwnFile(text: string, home?: string): boolean {
  const inHome = (folder: string): boolean => {
    const at = text.indexOf(folder);
    const below = text.slice(at + folder.length);
    // Stages write their artifacts to the scratch folder.
    return (
      at >= 0 && /^(\/|$)/.test(below) && !/^\/repositories\/[^/]+\/scratch\/(?!.*\.\.)/.test(below)
    );
  };
  return OWN_FILES.test(text) || inHome(USUAL_HOME.slice(2)) || (!!home && inHome(home));
}

export function mayEditOwnFile({ commands, written, unread }: Reading, home?: string): boolean {
  const named = commands.flatMap(({ program = '', args, input }) => {
    const reads =
      READERS.test(program) ||
      (program === 'git' && GIT_READERS.test(args[0] ?? '')) ||
      (program === 'sed' && args[0] === '-n' && !args.some((arg) => /^(-\w*i|--in-)/.test(arg)));
    // A shell's line is read command by command.
    const isShell = /^(ba|z|da)?sh$/.test(program);
    return reads || isShell ? [] : [...args, ...(program === 'tee' ? [] : input)];
  });
  return [...named, ...written, ...unread].some((text) => namesOwnFile(text, home));
}
