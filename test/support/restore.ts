// An operator's backup of a test's server, and its restore in the same place.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeDatabase } from '@/lib/server/store/db';
import type { TestServer } from './server';

/** Returns what throws away all that the server has, and starts it again from this moment. */
export async function backUp(server: TestServer): Promise<() => Promise<void>> {
  const parent = mkdtempSync(join(tmpdir(), 'waypost-backup-'));
  const folder = join(parent, 'backup');
  await server.admin('backup', folder);
  return async () => {
    await Promise.all([server.kill(), closeDatabase()]);
    rmSync(server.dataDir, { recursive: true });
    await server.admin('restore', folder);
    rmSync(parent, { recursive: true });
    await server.restart();
  };
}
