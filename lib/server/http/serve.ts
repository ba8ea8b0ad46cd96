// `waypost serve`: one HTTP server around the Next app, and the background jobs.
import { writeFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { networkDiskOf } from '@/lib/sqlite/network-disk';
import {
  ADDRESS_FILE,
  databaseFile,
  isLoopbackName,
  numberSetting,
  serverConfig,
  setting,
} from '../config';
import { setupLink } from '../features/accounts/links';
import { openInstallation } from '../features/maintenance/installation';
import { startNotifier } from '../features/notifications/worker';
import { beginShutdown } from '../lifecycle';
import { log } from '../log';
import { objectStore } from '../store/blobs/objects';
import { closeDatabase } from '../store/db';
import { ownTurn } from '../threads/breathe';
import { startThreads } from '../threads/pool';
import { chosenMethod } from './auth/oidc-method';
import { rateLimit } from './auth/rate';
import { loadDashboard, requireBuild } from './dashboard';
import { prepareHeaders } from './headers';
import { runJobs } from './jobs';
import { discardUnread, drain, listen } from './listen';
import { startMetrics } from './metrics';
import { captureConsole, observe } from './observe';
import { probeRoutes, sendJson } from './probes';
import { routeMatcher } from './route-names';

function diskWarnings(): string[] {
  const file = databaseFile();
  const kind = file && networkDiskOf(file);
  if (!kind) return [];
  return [
    `${file} is on a network disk (${kind}), where SQLite can damage it. Move the data folder to a local disk, or use PostgreSQL.`,
  ];
}

export interface ServeOptions {
  host: string;
  port: number;
  dataDir?: string;
  /** The built dashboard. */
  webDir: string;
  /** The build of `thread.ts`. */
  threadFile: string;
  /** `webDir` is the checkout instead, and pages reload as it is edited. */
  dev?: boolean;
}

export interface RunningServer {
  url: string;
  /** The address and port as bound, which a proxy may hide behind `url`. */
  listening: string;
  port: number;
  dataDir: string;
  setupUrl?: string;
  warnings: string[];
  stop(): Promise<void>;
}

const NO_PUBLIC_URL =
  'Other machines can reach this server, without TLS. Set WAYPOST_PUBLIC_URL to the address that people type, so that links lead there.';

const BAD_ESCAPE = { code: 'invalid', message: 'The path has a % that is not valid UTF-8.' };

/** Next answers any other path with a 500. */
function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

/** Where this machine reaches a server that listens on `host`. */
function ownAddress(host: string, port: number): URL {
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return new URL(`http://${name.includes(':') ? `[${name}]` : name}:${port}`);
}

export async function serve(options: ServeOptions): Promise<RunningServer> {
  const { host, port, dataDir, webDir, dev } = options;
  if (!dev) requireBuild(webDir);
  // A bad setting should stop the start, and not fail the first request that needs it.
  rateLimit();
  chosenMethod();
  numberSetting('WAYPOST_MAX_BLOB_BYTES', 0);
  const proxies = numberSetting('WAYPOST_TRUSTED_PROXIES', 0);
  const patienceMs = numberSetting('WAYPOST_SHUTDOWN_SECONDS', 25) * 1000;
  await openInstallation(dataDir);
  await objectStore().probe();

  const server = await listen(host, port);
  const bound = (server.address() as AddressInfo).port;
  const own = ownAddress(host, bound);
  const publicUrl = setting('WAYPOST_PUBLIC_URL') ? new URL(serverConfig().publicUrl) : undefined;
  process.env.WAYPOST_PUBLIC_URL =
    publicUrl?.origin ?? own.origin.replace('127.0.0.1', 'localhost');
  const config = serverConfig();

  if (!dev) captureConsole();
  startMetrics();
  const endThreads = startThreads(options.threadFile);
  const probes = probeRoutes(isLoopbackName(host) && !publicUrl && proxies === 0);
  const dashboard = loadDashboard(options, server, own);
  const routeOf = routeMatcher(webDir);
  let open = 0;
  server.on('request', async (request, response) => {
    open += 1;
    response.once('close', () => (open -= 1));
    response.once('finish', () => discardUnread(request));
    const path = request.url?.split('?')[0] ?? '';
    const probe = probes.get(path);
    try {
      observe(request, response, probe ? path : routeOf(path));
      prepareHeaders(request, response, { publicUrl, proxies, dev });
      if (!isDecodable(path)) return sendJson(response, 400, { error: BAD_ESCAPE });
      // Pages that began together would all be drawn in the same turn.
      if (!/^\/(api|_next)\//.test(path)) await ownTurn();
      await (probe ?? (await dashboard))(request, response);
    } catch (err) {
      log.error({ err }, 'A request failed');
      const error = { code: 'failed', message: 'The server failed. Its log has the cause.' };
      if (response.headersSent) response.destroy();
      else sendJson(response, 500, { error });
    }
  });
  const stopNotifier = await dashboard.then(startNotifier).catch((error: unknown) => {
    server.close();
    throw error;
  });
  const jobs = runJobs();
  // A replica that keeps nothing on its disk may not be able to write there.
  await writeFile(join(config.dataDir, ADDRESS_FILE), `${config.publicUrl}\n`).catch(
    (err: unknown) => log.warn({ err }, 'Links from waypost admin need WAYPOST_PUBLIC_URL'),
  );

  return {
    url: config.publicUrl,
    listening: `${host.includes(':') ? `[${host}]` : host}:${bound}`,
    port: bound,
    dataDir: config.dataDir,
    setupUrl: await setupLink(),
    warnings: [...(isLoopbackName(host) || publicUrl ? [] : [NO_PUBLIC_URL]), ...diskWarnings()],
    async stop() {
      log.info('Stopping');
      beginShutdown();
      const workers = Promise.all([jobs, stopNotifier()]);
      const finished = Promise.all([drain(server, () => open === 0, patienceMs), workers]);
      // Whatever is cut off here is in a transaction, or is safe to do again.
      await Promise.race([finished.then(endThreads).then(closeDatabase), sleep(patienceMs + 1000)]);
    },
  };
}
