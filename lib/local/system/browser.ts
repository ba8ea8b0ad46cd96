import { existsSync } from 'node:fs';
import { childProcess } from './child-process';

type Environment = Record<string, string | undefined>;

/** An opener fails at once or hands over at once. What runs for longer is the browser itself. */
const STARTED_MS = 1500;

/** `BROWSER` is a program's path, or a list of commands with `:` between and `%s` for the address. */
function chosenOpeners(chosen: string, url: string): string[][] {
  if (existsSync(chosen)) return [[chosen, url]];
  return chosen.split(':').flatMap((command) => {
    const words = [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
      ([word, double, single]) => double ?? single ?? word,
    );
    if (words.length === 0) return [];
    if (!command.includes('%s')) return [[...words, url]];
    return [words.map((word) => word.split('%s').join(url))];
  });
}

/** The commands to try in turn. None goes through a shell, which would read the address. */
export function openersFor(url: string, env: Environment, platform: NodeJS.Platform): string[][] {
  if (env.BROWSER) return chosenOpeners(env.BROWSER, url);
  // Over SSH the browser would open on a screen that nobody is looking at.
  if (platform === 'darwin') return env.SSH_CONNECTION ? [] : [['open', url]];
  const windows = ['rundll32.exe', 'url.dll,FileProtocolHandler', url];
  if (platform === 'win32') return [windows];
  return [
    ...(env.WSL_DISTRO_NAME || env.WSL_INTEROP ? [['wslview', url], windows] : []),
    ...(env.DISPLAY || env.WAYLAND_DISPLAY ? [['xdg-open', url]] : []),
  ];
}

function starts([program = '', ...args]: string[]): Promise<boolean> {
  if (!program) return Promise.resolve(false);
  const child = childProcess().spawn(program, args, { detached: true, stdio: 'ignore' });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(true), STARTED_MS);
    const settle = (started: boolean): void => {
      clearTimeout(timer);
      resolve(started);
    };
    child.on('error', () => settle(false)).on('exit', (code) => settle(code === 0));
  });
}

/** Whether a browser took the address. Only a web page is opened, since a server may have named it. */
export async function openInBrowser(url: string, env: Environment = process.env): Promise<boolean> {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol)) return false;
  for (const opener of openersFor(address.href, env, process.platform)) {
    if (await starts(opener)) return true;
  }
  return false;
}
