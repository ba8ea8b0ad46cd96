// tinyproxy and nginx on loopback. `npm test` installs both.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { findProgram } from '../../scripts/prerequisites.mjs';
import { freePorts, startDaemon } from '../../scripts/services/process.mjs';
import { findService, isRoot } from '../../scripts/services/programs.mjs';
import { makeCertificate } from './certificates';

const TINYPROXY = findProgram('tinyproxy');
const NGINX = findService('nginx');

/** For skipping, which CI never does. */
export const hasTinyproxy = Boolean(TINYPROXY || process.env.CI);
export const hasNginx = Boolean(NGINX || process.env.CI);

async function start(program: string, args: string[], folder: string, port: number) {
  const logFile = join(folder, 'log');
  const end = await startDaemon({
    program,
    args,
    logFile,
    stopSignal: program === NGINX ? 'SIGTERM' : 'SIGKILL',
    async isReady() {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      socket.destroy();
    },
  });
  return {
    log: () => readFileSync(logFile, 'utf8'),
    async stop() {
      await end();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** It wants a password, and its log has the first line of every request. */
export async function startForwardProxy() {
  const folder = mkdtempSync(join(tmpdir(), 'waypost-tinyproxy-'));
  const [port] = await freePorts(1);
  const password = 'open-sesame';
  const settings = [`Port ${port}`, 'Listen 127.0.0.1', `BasicAuth agent ${password}`];
  writeFileSync(
    join(folder, 'conf'),
    [...settings, 'Timeout 600', 'LogLevel Connect\n'].join('\n'),
  );
  const daemon = await start(TINYPROXY!, ['-d', '-c', join(folder, 'conf')], folder, port);
  return {
    ...daemon,
    origin: `http://127.0.0.1:${port}`,
    /** The same proxy at an `https` address, which tinyproxy cannot offer by itself. */
    async overTls({ key, cert }: { key: string; cert: string }) {
      const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
        pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}),
      );
      await once(front.listen(0, '127.0.0.1').unref(), 'listening');
      return `https://agent:${password}@localhost:${(front.address() as AddressInfo).port}`;
    },
    // Percent-encoded, as a password with any other sign in it would have to be.
    url: `http://agent:${password.replace('-', '%2D')}@127.0.0.1:${port}`,
  };
}

/** Runs the manual's own configuration, with only its addresses and certificate's paths replaced. */
export async function startNginx(port: number, replicaPorts: [number, number]) {
  const folder = mkdtempSync(join(tmpdir(), 'waypost-nginx-'));
  const { key, cert } = makeCertificate(folder);
  let site = /```nginx\n([^`]+)```/.exec(readFileSync('docs/operations.md', 'utf8'))![1]!;
  for (const [manual, here] of Object.entries({
    '10.0.0.11:4310': `127.0.0.1:${replicaPorts[0]}`,
    '10.0.0.12:4310': `127.0.0.1:${replicaPorts[1]}`,
    'listen 443': `listen 127.0.0.1:${port}`,
    '/etc/ssl/waypost/fullchain.pem': cert,
    '/etc/ssl/waypost/privkey.pem': key,
  })) {
    if (!site.includes(manual)) throw new Error(`The manual's nginx block has no "${manual}".`);
    site = site.replace(manual, here);
  }
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path ${folder}/${kind};`)
    .join('\n');
  writeFileSync(
    join(folder, 'conf'),
    `${isRoot ? 'user root;' : ''} daemon off; pid ${folder}/pid; error_log stderr; events {}
     http { access_log off; ${spools}\n${site} }`,
  );
  const args = ['-e', 'stderr', '-p', folder, '-c', join(folder, 'conf')];
  return { ...(await start(NGINX!, args, folder, port)), key, cert };
}
