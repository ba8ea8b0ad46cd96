// Each way to install Waypost, as docs/install.md gives it, on a machine with no compiler.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { globSync } from 'tinyglobby';
import { installNode, installPackage } from '../../scripts/services/programs.mjs';

export const CHECKOUT = process.cwd();
const GIT_URL = `git+${pathToFileURL(CHECKOUT)}`;
const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'make', 'python', 'python3'];
const EVERY_NODE = [20, 22, 24, 26];

export const exec = promisify(execFile);

/** A folder to install into, and a shell whose Node can be switched as a version manager does. */
export class Machine {
  readonly env: NodeJS.ProcessEnv;
  node = process.execPath;
  private managers: string[] = [];

  constructor(readonly folder: string) {
    mkdirSync(this.path('no-compiler'), { recursive: true });
    for (const name of COMPILERS)
      writeFileSync(this.path('no-compiler', name), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
    writeFileSync(this.path('package.json'), '{ "private": true }');
    // An outer `npm run` passes down its own project and settings.
    const own = Object.entries(process.env).filter(([name]) => !/^(npm_|WAYPOST_)/.test(name));
    this.env = {
      ...(Object.fromEntries(own) as NodeJS.ProcessEnv),
      npm_config_update_notifier: 'false',
      npm_config_audit: 'false',
    };
    this.setPath();
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  use(major: number, manager?: string): this {
    this.node = installNode(major);
    const only = this.path(`node-${major}`);
    if (mkdirSync(only, { recursive: true })) symlinkSync(this.node, join(only, 'node'));
    if (manager) this.managers = [installPackage(manager)];
    this.setPath(only);
    return this;
  }

  /** Runs a program in the folder, and returns what it printed on both streams. */
  async run(program: string, ...args: string[]): Promise<string> {
    const options = { cwd: this.folder, env: this.env, maxBuffer: 1 << 26 };
    const { stdout, stderr } = await exec(program, args, options);
    return stdout + stderr;
  }

  /** The tarball needs no registry, so nothing of this machine's own settings is kept. */
  async withTarball(): Promise<string> {
    const args = ['pack', '--json', '--ignore-scripts', '--pack-destination', this.folder];
    const { stdout } = await exec('npm', args, { cwd: CHECKOUT, maxBuffer: 1 << 26 });
    const [{ filename, files }] = Object.values<any>(JSON.parse(stdout));
    const strays = /(^|\/)\.env|^dist\/web\/.*\.node$|\.db$|^(app|lib|test)\//;
    expect(files.filter(({ path }: { path: string }) => strays.test(path))).toEqual([]);
    for (const name of Object.keys(this.env)) if (name.startsWith('XDG_')) delete this.env[name];
    this.env.HOME = this.path('home');
    mkdirSync(this.env.HOME);
    return this.path(filename);
  }

  /** A folder under here that has the package in its node_modules. */
  find(pattern: string): string {
    const found = globSync(`${pattern}/node_modules/waypost/package.json`, {
      cwd: this.folder,
      dot: true,
      deep: 9,
    });
    expect(found).not.toEqual([]);
    return this.path(found[0]!, '../../..');
  }

  private setPath(...first: string[]): void {
    const own = [...this.managers, this.path('no-compiler'), this.path('pnpm/bin')];
    this.env.PATH = [...first, ...own, process.env.PATH].join(delimiter);
  }
}

export interface Installed {
  /** The words that start it. */
  command: string[];
  /** Where `import 'waypost'` finds it. */
  folder: string;
  /** What the package manager printed. */
  output: string;
}

interface Install {
  /** The majors to run it under in turn. Without any, the Node that installed it. */
  nodes?: number[];
  install(machine: Machine): Promise<Installed>;
}

async function npmGlobal(machine: Machine, ...args: string[]): Promise<Installed> {
  const prefix = machine.path('global');
  const output = await machine.run('npm', 'install', '--global', '--prefix', prefix, ...args);
  return { output, command: [join(prefix, 'bin/waypost')], folder: join(prefix, 'lib') };
}

async function npmLocal(machine: Machine, ...args: string[]): Promise<Installed> {
  const output = await machine.run('npm', 'install', ...args);
  return { output, command: [machine.path('node_modules/.bin/waypost')], folder: machine.folder };
}

export const INSTALLS: Record<string, Install> = {
  /** With the Node and npm at hand, which is all that `npm test` tries. */
  tarball: { install: async (machine) => npmLocal(machine, await machine.withTarball()) },
  'npm-11': {
    nodes: [20, 26],
    install: async (machine) => npmGlobal(machine.use(20, 'npm@11'), await machine.withTarball()),
  },
  'npm-12': {
    nodes: EVERY_NODE,
    install: async (machine) => npmGlobal(machine.use(24, 'npm@12'), await machine.withTarball()),
  },
  pnpm: {
    nodes: EVERY_NODE,
    async install(machine) {
      machine.use(24, 'pnpm@12');
      const tarball = await machine.withTarball();
      machine.env.PNPM_HOME = machine.path('pnpm');
      machine.env.pnpm_config_update_notifier = 'false';
      const output = await machine.run('pnpm', 'add', '--global', tarball);
      const folder = machine.find('pnpm/global/*/*');
      return { output, command: [machine.path('pnpm/bin/waypost')], folder };
    },
  },
  npx: {
    nodes: EVERY_NODE,
    async install(machine) {
      machine.use(24, 'npm@12');
      const args = ['--yes', '--package', await machine.withTarball(), 'waypost'];
      const output = await machine.run('npx', ...args, '--version');
      const folder = machine.find('home/.npm/_npx/*');
      // What npx starts. npm 12 itself does not run under every Node.
      return { output, command: [join(folder, 'node_modules/.bin/waypost')], folder };
    },
  },
  'git-npm-11': { install: (machine) => npmLocal(machine.use(22, 'npm@11'), GIT_URL) },
  'global-git-npm-11': { install: (machine) => npmGlobal(machine.use(20, 'npm@11'), GIT_URL) },
  'git-npm-12': {
    install: (machine) => npmLocal(machine.use(26, 'npm@12'), '--allow-git=root', GIT_URL),
  },
  'global-git-npm-12': {
    install: (machine) =>
      npmGlobal(
        machine.use(24, 'npm@12'),
        '--allow-git=root',
        `--allow-scripts=${GIT_URL}`,
        GIT_URL,
      ),
  },
};
