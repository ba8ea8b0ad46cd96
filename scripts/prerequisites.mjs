// What a fresh clone lacks. Only Node's own modules may be imported here: nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function run(command, args, options) {
  const shell = process.platform === 'win32';
  return spawnSync(command, args, { stdio: ['ignore', 2, 2], shell, ...options }).status === 0;
}

/** Whether node_modules has the locked version of each package that the folder asks for. */
function isInstalled(folder) {
  const read = (...path) => JSON.parse(readFileSync(join(folder, ...path), 'utf8'));
  try {
    const { packages } = read('package-lock.json');
    const wanted = Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies });
    return (
      // npm writes this file last, so an install that was cut short has none.
      existsSync(join(folder, 'node_modules/.package-lock.json')) &&
      wanted.every(
        (name) =>
          read('node_modules', name, 'package.json').version ===
          packages[`node_modules/${name}`].version,
      )
    );
  } catch {
    return false;
  }
}

export function ensureInstalled(folder) {
  if (isInstalled(folder)) return;
  if (process.env.WAYPOST_INSTALLING)
    throw new Error(`npm ci in ${folder} tried to start itself again.`);
  console.error(`Installing the packages of ${join(folder, 'package.json')}…`);
  const env = { ...process.env, WAYPOST_INSTALLING: '1' };
  if (!run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: folder, env })) {
    throw new Error(`npm ci failed in ${folder}. Its output is above.`);
  }
}

/** On PATH, or else in one of the `other` folders. */
export function findProgram(name, other = []) {
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), ...other];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Undefined means Playwright's own download. */
export function findChromium() {
  return (
    process.env.CHROMIUM_PATH ||
    ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
      .map((name) => findProgram(name))
      .find(Boolean)
  );
}

/** Installs Debian's packages, if this is a machine where that needs no password. */
function installSystemPackages(names) {
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) return false;
  console.error(`Installing ${names.join(', ')}…`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  return run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...names], { env });
}

/** `packages` maps each program to the Debian package that has it. Returns those still missing. */
export function ensurePrograms(packages) {
  const missing = () => Object.keys(packages).filter((program) => !findProgram(program));
  if (missing().length > 0) installSystemPackages(missing().map((program) => packages[program]));
  return missing();
}

/** The same engine with no window of its own, which opens a page in half the time. */
export function findHeadlessShell() {
  return process.env.CHROMIUM_PATH ? undefined : findProgram('chromium-headless-shell');
}

export async function ensureChromium() {
  if (!process.env.CHROMIUM_PATH && findChromium() && !findHeadlessShell())
    installSystemPackages(['chromium-headless-shell']);
  if (findChromium()) return;
  const { chromium } = await import('@playwright/test');
  if (existsSync(chromium.executablePath())) return;
  if (
    installSystemPackages(['chromium', 'chromium-headless-shell', 'fonts-liberation']) &&
    findChromium()
  )
    return;
  if (run(process.execPath, ['node_modules/@playwright/test/cli.js', 'install', 'chromium']))
    return;
  throw new Error(
    'No Chromium was found or could be installed. Put one on PATH, or set CHROMIUM_PATH.',
  );
}
