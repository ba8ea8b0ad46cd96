// A real server with its database, disk and object store, and the ways in which each of them fails.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { runSql, startPostgres } from '../../scripts/services/postgres.mjs';
import { startProxy } from '../support/proxy';
import { Sandbox } from '../support/sandbox';
import { startServer } from '../support/server';
import { mountSmallDisk } from '../support/small-disk';

export type Site = Awaited<ReturnType<typeof startSite>>;

export interface SiteOptions {
  database: 'SQLite' | 'PostgreSQL';
  /** A `WAYPOST_STORAGE_URL` on loopback. Without it, blobs go to the disk. */
  storageUrl?: string;
}

const DISK_MB = 96;

/** The server reads its clock's offset from a file when it starts. */
function skewedClock(folder: string) {
  const [script, offset] = [join(folder, 'clock.cjs'), join(folder, 'offset')];
  const set = (ms: number) => fs.writeFileSync(offset, String(ms));
  set(0);
  fs.writeFileSync(
    script,
    `const offset = Number(require('fs').readFileSync(${JSON.stringify(offset)}, 'utf8'));
     const { now } = Date;
     Date.now = () => now() + offset;
     Date = new Proxy(Date, { construct: (Real, args, made) => Reflect.construct(Real, args.length ? args : [Date.now()], made) });`,
  );
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(script)}` }, set };
}

async function behindProxy(storageUrl: string) {
  const url = new URL(storageUrl);
  const proxy = await startProxy(Number(new URL(url.searchParams.get('endpoint')!).port));
  url.searchParams.set('endpoint', proxy.url);
  return { url: url.href, proxy };
}

export async function startSite({ database, storageUrl }: SiteOptions) {
  const { base } = new Sandbox();
  const [dataDir, backup] = [join(base, 'disk/data'), join(base, 'backup')];
  const postgres = database === 'PostgreSQL' ? await startPostgres() : undefined;
  const store = storageUrl ? await behindProxy(storageUrl) : undefined;
  const disk = store ? undefined : mountSmallDisk(join(base, 'disk'), DISK_MB);
  const clock = skewedClock(base);
  const env = { DATABASE_URL: postgres?.url, WAYPOST_STORAGE_URL: store?.url };
  const release = async () => {
    store?.proxy.stop();
    disk?.unmount();
    await postgres?.stop();
  };
  const server = await startServer({
    dataDir,
    env: { ...env, ...clock.env, WAYPOST_RATE_LIMIT: '0' },
  }).catch((error) => release().then(() => Promise.reject(error)));

  return {
    server,
    postgres,
    disk,
    clock,
    storeProxy: store?.proxy,
    databaseUrl: postgres?.url ?? `file:${join(dataDir, 'waypost.db')}`,
    async backUp() {
      fs.rmSync(backup, { recursive: true, force: true });
      await server.admin('backup', backup);
    },
    /** Loses everything but the backup, and what the object store holds. */
    async restore() {
      await server.kill();
      fs.rmSync(dataDir, { recursive: true });
      if (postgres) await runSql(postgres.url, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public');
      await server.admin('restore', backup, ...(store ? ['--reuse-storage'] : []));
      await server.restart();
    },
    stop: () => server.stop().finally(release),
  };
}
