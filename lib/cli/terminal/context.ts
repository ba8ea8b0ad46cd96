import { InvalidArgumentError, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { plainText } from '@/lib/domain/text';
import { loadSettings, type Settings } from '@/lib/local/store/settings';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { startSender } from '@/lib/local/sync/start-sender';
import { colours } from './colours';
import { printJson } from './errors';

export interface GlobalOptions {
  workspace?: string;
  json?: boolean;
  by?: string;
  /** A subcommand never gets `--project` as its own option: the program takes it first. */
  project?: string;
}

/** What a command works with: its workspace, and the terminal. */
export class Context {
  private opened?: Workspace;
  private loaded?: Promise<Settings>;

  constructor(readonly options: GlobalOptions) {}

  get json(): boolean {
    return this.options.json ?? false;
  }

  /** Whether there is a person to ask. */
  get canPrompt(): boolean {
    return Boolean(process.stdin.isTTY && process.stderr.isTTY);
  }

  get workspace(): Workspace {
    const { workspace: dir, by, project } = this.options;
    return (this.opened ??= openWorkspace({ dir, by, project, startSender }));
  }

  /** The workspace's settings. Their warnings are printed once. */
  settings(): Promise<Settings> {
    return (this.loaded ??= loadSettings(this.workspace).then(({ settings, warnings }) => {
      for (const warning of warnings) this.warn(warning);
      return settings;
    }));
  }

  /** Prints `value` under `--json`, else the text. Pass agents' words through `plainText`. */
  result(value: unknown, text: string | (() => string)): void {
    if (this.json) return printJson(value);
    const printed = typeof text === 'string' ? text : text();
    if (printed) process.stdout.write(printed.endsWith('\n') ? printed : `${printed}\n`);
  }

  /** Progress and next steps, on stderr. */
  info(text: string): void {
    process.stderr.write(`${text}\n`);
  }

  warn(text: string): void {
    this.info(`${colours(process.stderr).yellow('warning:')} ${plainText(text)}`);
  }

  /** One line on stderr that each call replaces, on a terminal only. Empty text clears it. */
  progress(text: string): void {
    if (!process.stderr.isTTY) return;
    process.stderr.write(`\r\x1b[K${plainText(text).slice(0, (process.stderr.columns || 80) - 1)}`);
  }

  /** One line from the person. Undefined if they close the input or press Ctrl-C. */
  async ask(question: string): Promise<string | undefined> {
    const { createInterface } = await import('node:readline');
    const lines = createInterface({ input: process.stdin, output: process.stderr });
    return new Promise<string | undefined>((resolve) => {
      lines.on('close', () => resolve(undefined)).on('SIGINT', () => lines.close());
      lines.question(`${question} `, resolve);
    }).finally(() => lines.close());
  }

  /** Asks for a yes. With no terminal it fails, and names the flag that gives one. */
  async confirm(question: string, given: { yes?: boolean; flag: string }): Promise<boolean> {
    if (given.yes) return true;
    if (!this.canPrompt) {
      const message = `${plainText(question)} This needs a yes, and there is no terminal to ask in.`;
      throw new WaypostError('failed', message, `Add ${given.flag} to go ahead.`);
    }
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N]`))?.trim() ?? '');
  }

  async afterSaves(): Promise<void> {
    if (!this.opened?.news) return;
    const { afterSaves } = await import('@/lib/local/work/space/after-saves');
    for (const notice of await afterSaves(this.opened)) this.warn(notice);
  }

  async finish(): Promise<void> {
    for (const damage of this.opened?.damage ?? []) this.warn(damage);
    if (!this.opened || !process.stderr.isTTY) return;
    const disk = (await import('./network-disk')).untoldNetworkDisk(this.opened);
    if (disk) this.warn(disk);
  }
}

/**
 * Makes a commander action that gets a `Context`, then the arguments, then the options. A handler
 * may return an exit code.
 */
export function action<Args extends unknown[]>(
  handler: (context: Context, ...args: Args) => number | void | Promise<number | void>,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    const context = new Context((args.at(-1) as Command).optsWithGlobals<GlobalOptions>());
    try {
      const code = await handler(context, ...(args as Args));
      await context.afterSaves();
      if (code !== undefined) process.exitCode = code;
    } finally {
      await context.finish();
    }
  };
}

/** Parses an option such as `--limit 20`. */
export function positiveInteger(value: string): number {
  if (/^[1-9]\d{0,14}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 1 up.');
}

/** Parses an option such as `--quota 20GB`. */
export function parseSize(value: string): number | 'none' {
  if (value === 'none') return value;
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?$/i.exec(value) ?? [];
  const bytes = Math.round(
    Number(amount) * 1024 ** ['', 'K', 'M', 'G', 'T'].indexOf(unit.toUpperCase()),
  );
  if (bytes > 0 && Number.isSafeInteger(bytes)) return bytes;
  throw new InvalidArgumentError('It must be a size such as 500MB or 20GB, or "none".');
}

export async function readStdin(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks);
}
