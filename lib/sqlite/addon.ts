// SQLite is the Node-API addon of @photostructure/sqlite, whose one binary for each platform fits
// every Node. The build copies them into dist/node_modules, so an install compiles and runs nothing.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { DatabaseSync } from '@photostructure/sqlite';
import { messageOf, WaypostError } from '@/lib/domain/errors';

interface Addon {
  DatabaseSync: typeof DatabaseSync;
}

const REINSTALL = 'Install Waypost again. It runs on Linux, macOS and WSL, on x64 and arm64.';

/** Upwards, as Node finds a package: from the sources in a checkout, and from each bundle in dist. */
function findAddon(): string {
  const platform = `${process.platform}-${process.arch}`;
  const libc = process.platform === 'linux' && existsSync('/etc/alpine-release') ? 'musl' : 'glibc';
  const name = `node_modules/@photostructure/sqlite/prebuilds/${platform}/@photostructure+sqlite.${libc}.node`;
  for (let folder = fileURLToPath(import.meta.url); folder !== dirname(folder);) {
    folder = dirname(folder);
    const file = join(/* turbopackIgnore: true */ folder, name);
    if (existsSync(/* turbopackIgnore: true */ file)) return file;
  }
  throw new WaypostError('failed', `This install has no SQLite for ${platform}.`, REINSTALL);
}

let loaded: Addon | undefined;

export function addon(): Addon {
  if (loaded) return loaded;
  const [file, holder] = [findAddon(), { exports: {} }];
  try {
    process.dlopen(holder, file);
  } catch (cause) {
    const message = `SQLite cannot be loaded: ${messageOf(cause)}.`;
    throw new WaypostError('failed', message, REINSTALL, { cause });
  }
  return (loaded = holder.exports as Addon);
}
