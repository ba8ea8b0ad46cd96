// Waypost installed outside the checkout. `npm test` tries the tarball with the checkout's compiled
// SQLite; `npm run check-install` tries every way, with nothing borrowed.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { Sandbox } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import { expectInstallable } from './support/installable';
import { approveInBrowser, enrol, PIPELINE } from './support/main-job';

const CHECKOUT = process.cwd();
const GIT_URL = `git+${pathToFileURL(CHECKOUT)}`;
const exec = promisify(execFile);

/** Without the settings that an outer `npm run` passes down about its own project. */
async function npm(cwd: string, ...args: string[]): Promise<string> {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
  );
  const env = Object.fromEntries(own) as NodeJS.ProcessEnv;
  return (await exec('npm', [...args, '--no-audit', '--no-fund'], { cwd, env, maxBuffer: 1 << 26 }))
    .stdout;
}

async function pack(folder: string): Promise<string> {
  const [{ filename, files }] = JSON.parse(
    await npm(CHECKOUT, 'pack', '--json', '--ignore-scripts', '--pack-destination', folder),
  );
  const strays = /(^|\/)\.env|\.node$|\.db$|^(app|lib|test)\//;
  expect(files.filter(({ path }: { path: string }) => strays.test(path))).toEqual([]);
  return join(folder, filename);
}

/** With its one dependency in place, npm installs the package without the network or a compiler. */
function borrowSqlite(app: string): void {
  const { packages } = JSON.parse(readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8'));
  const filter = (path: string) => !/better-sqlite3\/(deps|build\/Release\/obj)/.test(path);
  for (const [path, { dev, devOptional, bin = {} }] of Object.entries<any>(packages)) {
    if (!path || dev || devOptional) continue;
    cpSync(join(CHECKOUT, path), join(app, path), { recursive: true, filter });
    // npm fetches a package anew if its commands are not linked.
    for (const link of Object.keys(bin).map((name) => `node_modules/.bin/${name}`)) {
      cpSync(join(CHECKOUT, link), join(app, link), { verbatimSymlinks: true });
    }
  }
}

/** Each leaves the package in `app/node_modules`, or in `app/lib/node_modules` if it is global. */
const INSTALLS: Record<string, (app: string) => Promise<unknown>> = {
  async 'tarball with borrowed SQLite'(app) {
    const tarball = await pack(app);
    borrowSqlite(app);
    await npm(app, 'install', '--offline', '--ignore-scripts', tarball);
  },
  tarball: async (app) => npm(app, 'install', await pack(app)),
  git: (app) => npm(app, 'install', GIT_URL),
  'global-git': (app) => npm(app, 'install', '--global', '--prefix', app, GIT_URL),
};

const CONSUMER = `
import { CheckpointService, type SnapshotInfo } from 'waypost';
const service = new CheckpointService({ workspaceDir: process.argv[2] });
await service.save('From the library', { allowEmpty: true });
const [latest]: SnapshotInfo[] = await service.listCheckpoints();
// @ts-expect-error -- this would pass if the types were missing
const wrong: number = latest.message;
console.log(wrong);
`;

/** Compiles a strict TypeScript program beside the install, runs it, and returns what it printed. */
async function useLibrary(folder: string, sandbox: Sandbox): Promise<string> {
  writeFileSync(join(folder, 'consumer.mts'), CONSUMER);
  const tsc = [
    join(CHECKOUT, 'node_modules/typescript/bin/tsc'),
    ...'consumer.mts --strict --module nodenext --lib es2023 --types node --typeRoots'.split(' '),
    join(CHECKOUT, 'node_modules/@types'),
  ];
  const options = { cwd: folder, env: sandbox.env as any };
  await exec(process.execPath, tsc, options).catch(({ stdout }) =>
    Promise.reject(new Error(stdout)),
  );
  return (await exec(process.execPath, ['consumer.mjs', sandbox.root], options)).stdout;
}

for (const way of process.env.WAYPOST_TEST_INSTALLS?.split(',') ?? [
  'tarball with borrowed SQLite',
]) {
  test(`installed from ${way}, it serves, runs, takes a web approval and imports with types`, async ({
    page,
  }) => {
    test.setTimeout(process.env.WAYPOST_TEST_INSTALLS ? 45 * 60_000 : 300_000);
    const sandbox = new Sandbox(PIPELINE);
    const app = join(sandbox.base, 'app');
    mkdirSync(app);
    writeFileSync(join(app, 'package.json'), '{ "private": true }');
    await INSTALLS[way]!(app);
    const isGlobal = way.startsWith('global');
    const cli = join(app, isGlobal ? 'bin/waypost' : 'node_modules/.bin/waypost');

    const server = await startServer({ cli });
    try {
      const { signInUrl, link } = await enrol(server);
      const options = {
        cwd: sandbox.root,
        env: { ...sandbox.env, ...link } as any,
        timeout: 240_000,
      };
      await Promise.all([
        exec(cli, ['run', 'ship', 'Add a discount'], options),
        approveInBrowser(page, signInUrl),
      ]);
      expect(sandbox.exists('shipped.txt')).toBe(true);
      await expectInstallable(page);
      const web = join(app, isGlobal ? 'lib' : '', 'node_modules/waypost/dist/web');
      expect(readdirSync(join(web, 'licenses'))).toEqual(['inter.txt', 'jetbrains-mono.txt']);
      expect(
        await page.evaluate(async () => (await document.fonts.load('1em "Inter Variable"')).length),
      ).toBe(1);
      expect(await useLibrary(isGlobal ? join(app, 'lib') : app, sandbox)).toBe(
        'From the library\n',
      );
    } finally {
      await page.close();
      await server.stop();
      await sandbox.remove();
    }
  });
}
