import { constants } from 'node:fs';
import { access, mkdir, open, opendir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '@/lib/domain/errors';
import type { ObjectStore, StoredObject } from './store';

function absent(error: unknown): undefined {
  if (codeOf(error) === 'ENOENT') return undefined;
  throw error;
}

/** A new file's name is durable only once its folder has been flushed. Windows cannot do that. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

export function diskStore(root: string): ObjectStore {
  const pathOf = (key: string): string => [root, key].join('/');

  async function* walk(prefix: string): AsyncGenerator<StoredObject> {
    for await (const entry of (await opendir(pathOf(prefix)).catch(absent)) ?? []) {
      const key = prefix + entry.name;
      if (entry.isDirectory()) {
        yield* walk(`${key}/`);
      } else {
        const stats = await stat(pathOf(key)).catch(absent);
        if (stats) yield { key, modifiedAt: stats.mtime };
      }
    }
  }

  return {
    location: root,
    async write(key, source) {
      const folder = dirname(pathOf(key));
      const created = await mkdir(folder, { recursive: true, mode: 0o700 });
      const file = await open(pathOf(key), 'wx', 0o600);
      try {
        await writeFile(file, source);
        await file.datasync();
      } finally {
        await file.close();
      }
      await syncFolder(folder);
      if (created) await syncFolder(dirname(created));
    },
    async read(key, range) {
      const file = await open(pathOf(key), 'r').catch(absent);
      return file?.createReadStream(range);
    },
    remove: (key) => rm(pathOf(key), { force: true }),
    list: (folder = '') => walk(folder),
    removeFolder: (folder) => rm(pathOf(folder), { recursive: true, force: true, maxRetries: 3 }),
    async probe() {
      await mkdir(root, { recursive: true, mode: 0o700 });
      await access(root, constants.R_OK | constants.W_OK);
    },
  };
}
