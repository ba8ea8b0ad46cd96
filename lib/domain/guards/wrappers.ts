// The programs that run another. No table of their flags is kept: a word after a flag may be its
// value or the program, and both are tried, which can only guard too much.
import { shellWord } from '../text';
import { UNKNOWN } from './words';

/** A command as its words, or a line that a shell will read. */
export type Inner = { words: string[] } | { line: string };

/** How many words of their own stand before the command. */
const OPERANDS: [names: RegExp, count: number][] = [
  [/^(sudo|doas|pkexec|env|exec|command|builtin|nohup|setsid|nice|ionice|stdbuf|time)$/, 0],
  [/^(unbuffer|caffeinate|busybox|strace|ltrace|unshare|nsenter|chronic|noglob|xvfb-run)$/, 0],
  [/^(sshpass|ssh-agent|nocorrect|fakeroot|torsocks|proxychains4?)$/, 0],
  [/^(npx|pnpx|bunx|uvx|corepack|pnpm|yarn|bun|dotenv|cross-env|xargs|parallel|watch)$/, 0],
  [/^(node|tsx|python[\d.]*|ruby|perl|php|source|\.|su|runuser|script|systemd-run)$/, 0],
  [/^(timeout|flock|chroot|taskset|chrt|gosu|ssh|repeat)$/, 1],
];
/** These run what follows one of their subcommands, such as `bundle exec`. */
const RUNNERS =
  /^(npm|pnpm|yarn|bun|uv|poetry|pipenv|pipx|pdm|conda|bundle|mise|asdf|direnv|nix|op|doppler|aws-vault|docker|docker-compose|podman|kubectl|heroku|git)$/;
const RUNS = /^(exec|x|dlx|run|foreach|--)$/;
const SHELLS = /^(sh|bash|zsh|dash|ksh|ash|fish|pwsh|powershell)$/;
/** These hand their words to a shell, joined. */
const JOINERS = /^(eval|watch|ssh|parallel|trap|npx|tmux)$/;
const LINE_FLAGS: [names: RegExp, flag: RegExp][] = [
  [/^(su|runuser|script|flock|npx|npm)$/, /^(-[a-z]*c|--command|--call)$/],
  [/^env$/, /^(-[a-z]*S|--split-string)$/],
  [/^git$/, /^(-x|--exec|--[a-z]+-filter|foreach)$/],
];

/** `/usr/bin/Git.exe` is `git`, and `vercel@latest` is `vercel`. Undefined if the line does not tell. */
export function programOf(word: string): string | undefined {
  const name = word.slice(word.lastIndexOf('/') + 1).toLowerCase();
  if (name.includes(UNKNOWN) || /[*?]|\[.+\]/.test(name)) return undefined;
  return name.replace(/(?<=.)@.*|\.(exe|cmd)$/s, '');
}

/** Where a command may begin, after flags and `operands` other words. Only a line begins with an assignment. */
function starts(args: readonly string[], operands: number, of: 'words' | 'line'): number[] {
  const found: number[] = [];
  let sure = 0;
  for (const [at, arg] of args.entries()) {
    if (/^[-+]/.test(arg) || (of === 'words' && /^\w+=/.test(arg))) continue;
    found.push(at);
    const mayBeValue = /^[-+][^=]*$/.test(args[at - 1] ?? '') && args[at - 1] !== '--';
    if (!mayBeValue && ++sure > operands) break;
  }
  return found.slice(operands);
}

const wordsFrom = (args: string[], operands: number): Inner[] =>
  starts(args, operands, 'words').map((at) => ({ words: args.slice(at) }));

function inShell(args: string[], input: string[]): Inner[] {
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$|^--?command$/i.test(arg));
  if (flag < 0) return [...wordsFrom(args, 0), ...input.map((line) => ({ line }))];
  const rest = args.slice(flag + 1);
  return starts(rest, 0, 'line').map((at) => {
    const parameters = rest.slice(at + 2).map(shellWord);
    return { line: `set -- ${parameters.join(' ')}\n${rest[at]}` };
  });
}

function inFind(args: string[]): Inner[] {
  return args.flatMap((arg, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) return [];
    const end = args.findIndex((other, index) => index > at && /^[;+]$/.test(other));
    return { words: args.slice(at + 1, end < 0 ? undefined : end) };
  });
}

function inGitAliases(args: string[]): Inner[] {
  return args.flatMap((arg) => {
    const [, name = '', bang, body] = /^alias\.([^=]+)=(!?)(.*)$/s.exec(arg) ?? [];
    const rest = args.slice(args.indexOf(name) + 1).join(' ');
    return body ? { line: `${bang ? '' : 'git '}${body} ${rest}` } : [];
  });
}

function afterSubcommand(program: string, args: string[]): Inner[] {
  // Containers, profiles and folders are named before the command.
  const operands = /^(docker|podman|kubectl|direnv|aws-vault)/.test(program) ? 1 : 0;
  return args.flatMap((arg, at) => {
    const isOfGit = arg === 'foreach' || (arg === 'run' && args[at - 1] === 'bisect');
    if (!RUNS.test(arg) || (program === 'git' && !isOfGit)) return [];
    return wordsFrom(args.slice(at + 1), arg === '--' ? 0 : operands);
  });
}

/** What this command would run in turn. `input` is what the line puts on its stdin. */
export function wrapped(program: string | undefined, args: string[], input: string[]): Inner[] {
  // A variable may be empty, or hold `sudo`.
  if (program === undefined) return [...wordsFrom(args, 0), ...inShell(args, [])];
  if (SHELLS.test(program)) return inShell(args, input);
  if (program === 'find') return inFind(args);
  if (program === 'command' && /^-[vV]$/.test(args[0] ?? '')) return [];
  const operands = OPERANDS.find(([names]) => names.test(program))?.[1];
  const isFed = program === 'xargs' || program === 'parallel';
  const all = isFed ? [...args, ...input.flatMap((text) => text.match(/\S+/g) ?? [])] : args;
  const flag = LINE_FLAGS.find(([names]) => names.test(program))?.[1];
  const startsShell =
    /^(source|\.|ssh|su)$/.test(program) ||
    (program === 'sudo' && args.some((arg) => /^(-[A-Z]*[is]|--login|--shell)$/.test(arg)));
  const joined = starts(args, program === 'tmux' ? 1 : (operands ?? 0), 'line');
  return [
    ...(operands === undefined ? [] : wordsFrom(all, operands)),
    ...(RUNNERS.test(program) ? afterSubcommand(program, args) : []),
    ...(program === 'git' ? inGitAliases(args) : []),
    ...(JOINERS.test(program) ? joined.map((at) => ({ line: args.slice(at).join(' ') })) : []),
    ...(startsShell ? input.map((line) => ({ line })) : []),
    ...(program === 'concurrently' ? args.map((line) => ({ line })) : []),
    ...args.flatMap((arg, at) => {
      const [, name = '', value = args[at + 1]] = /^([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
      return flag?.test(name) && value ? { line: value } : [];
    }),
  ];
}
