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
  const name = PACKAGES[program];
  const micromamba = findProgram('micromamba');
  if (!micromamba) throw new Error(`neither ${program} nor micromamba is on PATH`);
  const prefix = join(cache, name);
  console.error(`Installing ${name} from conda-forge into ${prefix}`);
  mkdirSync(dirname(prefix), { recursive: true });
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  const { stderr } = spawnSync(micromamba, ['create', ...options, '--prefix', prefix, name], {
    encoding: 'utf8',
    timeout: 600_000,
  });
  const installed = findService(program);
  if (!installed) throw new Error(`micromamba could not install ${name}: ${stderr.trim()}`);
  return installed;
}
