// Finds the programs that the tests run against, and installs them from conda-forge if it can.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { findProgram } from '../prerequisites.mjs';

export const isRoot = process.getuid?.() === 0;

/** PostgreSQL refuses to run as root, and no other account can read root's home. */
const cache =
  process.env.WAYPOST_TEST_CACHE ??
  (isRoot
    ? '/var/cache/waypost-test'
    : join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'waypost-test'));

const PACKAGES = {
  initdb: 'postgresql',
  weed: 'seaweedfs',
  actionlint: 'actionlint',
  nginx: 'nginx',
  'docker-compose': 'docker-compose',
};

/** Debian and Ubuntu keep the server's programs off PATH. */
function debianFolders() {
  const base = '/usr/lib/postgresql';
  return existsSync(base) ? readdirSync(base).map((version) => join(base, version, 'bin')) : [];
}

export function findService(program) {
  return findProgram(program, [
    join(cache, PACKAGES[program], 'bin'),
    ...debianFolders().reverse(),
    '/usr/sbin',
  ]);
}

/** The program's path. Throws with the reason if it is absent and cannot be installed. */
export function installProgram(program) {
  const found = findService(program);
  if (found) return found;
  return fromCondaForge(program, PACKAGES[program]);
}

/** The path of that major version of Node. */
export function installNode(major) {
  return fromCondaForge('node', `nodejs=${major}`);
}

/** The folder with the commands of an npm package such as `npm@12`. */
export function installPackage(spec) {
  const prefix = join(cache, spec.replace('@', '-'));
  const commands = join(prefix, 'node_modules/.bin');
  if (existsSync(commands)) return commands;
  console.error(`Installing ${spec} into ${prefix}`);
  const args = ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', spec];
  const { status, stderr } = spawnSync('npm', args, { encoding: 'utf8', timeout: 600_000 });
  if (status !== 0) throw new Error(`npm could not install ${spec}: ${stderr.trim()}`);
  return commands;
}

function fromCondaForge(program, name) {
  const prefix = join(cache, name.replace('=', '-'));
  const installed = join(prefix, 'bin', program);
  if (existsSync(installed)) return installed;
  const micromamba = findProgram('micromamba');
  if (!micromamba) throw new Error(`micromamba, which would install ${name}, is not on PATH`);
  console.error(`Installing ${name} from conda-forge into ${prefix}`);
  mkdirSync(dirname(prefix), { recursive: true });
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  const { stderr } = spawnSync(micromamba, ['create', ...options, '--prefix', prefix, name], {
    encoding: 'utf8',
    timeout: 600_000,
  });
  if (!existsSync(installed))
    throw new Error(`micromamba could not install ${name}: ${stderr.trim()}`);
  return installed;
}
