// A request by way of a proxy.
import type { LookupAddress } from 'node:dns';
import * as http from 'node:http';
import * as https from 'node:https';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as startTls } from 'node:tls';
import { hostOf, portOf, type Proxy } from './proxy';

type Options = Omit<http.RequestOptions, 'headers'> & { headers: http.OutgoingHttpHeaders };

/** An agent passes a request's options on to `createConnection`, which is how this gets there. */
interface Tunnelled extends http.RequestOptions {
  openTunnel(): Promise<Socket>;
}

const TUNNEL_TIMEOUT_MS = 15_000;
const KEPT_ALIVE = { keepAlive: true, timeout: 5000 };
const agents = new Map<string, http.Agent>();

const clientFor = (url: URL): typeof http | typeof https =>
  url.protocol === 'https:' ? https : http;

/** TLS names no IP address. Left unset, Node would take the name from the Host header. */
const serverName = (url: URL): string => (isIP(hostOf(url)) ? '' : hostOf(url));

function agentFor(name: string, create: () => http.Agent): http.Agent {
  const agent = agents.get(name) ?? create();
  agents.set(name, agent);
  return agent;
}

function refusal({ statusCode, statusMessage = '' }: http.IncomingMessage): Error {
  const answer = `${statusCode} ${statusMessage.replace(/[^ -~]/g, '').slice(0, 80)}`.trim();
  const wantsLogin = statusCode === 407 || statusCode === 401;
  const why = wantsLogin ? ', so its user name or password is missing or wrong' : '';
  return new Error(`the proxy answered ${answer}${why}`);
}

function toProxy({ origin, headers }: Proxy, options: Options): http.ClientRequest {
  return clientFor(origin).request({
    ...options,
    host: hostOf(origin),
    port: portOf(origin),
    servername: serverName(origin),
    headers: { ...options.headers, ...headers },
  });
}

function connect(proxy: Proxy, host: string, port: number, options: Options): Promise<Socket> {
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const { signal, timeout = TUNNEL_TIMEOUT_MS } = options;
  const headers = { host: path };
  return new Promise((resolve, reject) => {
    const request = toProxy(proxy, { method: 'CONNECT', path, headers, agent: false, signal });
    const timer = setTimeout(
      () => request.destroy(new Error('the proxy did not answer in time')),
      timeout,
    );
    request.on('close', () => clearTimeout(timer));
    request.on('error', reject);
    request.on('connect', (response, socket) => {
      if (Math.floor((response.statusCode ?? 0) / 100) === 2) return resolve(socket);
      socket.destroy();
      reject(refusal(response));
    });
    request.end();
  });
}

/** IPv4 first: this machine cannot tell whether the proxy has IPv6. */
function resolveAll(lookup: LookupFunction, host: string): Promise<string[]> {
  return new Promise((resolve, reject) => {
    lookup(host, { all: true }, (error, answers) => {
      if (error) return reject(error);
      const sorted = (answers as LookupAddress[]).toSorted((a, b) => a.family - b.family);
      resolve(sorted.map(({ address }) => address));
    });
  });
}

async function openTunnel(url: URL, proxy: Proxy, options: Options): Promise<Socket> {
  const host = hostOf(url);
  const addresses = options.lookup ? await resolveAll(options.lookup, host) : [host];
  const failures: unknown[] = [];
  for (const address of addresses) {
    try {
      const socket = await connect(proxy, address, portOf(url), options);
      if (url.protocol !== 'https:') return socket;
      return startTls({ socket, host, servername: serverName(url) });
    } catch (error) {
      failures.push(error);
    }
  }
  throw failures[0];
}

function tunnelAgent(url: URL, options: http.AgentOptions): http.Agent {
  return Object.assign(new (clientFor(url).Agent)(options), {
    createConnection(request: Tunnelled, done: (error: unknown, socket?: Socket) => void): void {
      request.openTunnel().then((socket) => done(null, socket), done);
    },
  });
}

export function proxiedRequest(url: URL, proxy: Proxy, given: Options): http.ClientRequest {
  const { lookup, ...options } = given;
  // Given a name, the proxy would look it up again, and might get an address that was not checked.
  const pinned = isIP(hostOf(url)) ? undefined : lookup;
  const isAlone = options.agent === false;
  if (url.protocol === 'https:' || pinned) {
    const tunnelled: Tunnelled = {
      ...options,
      agent:
        isAlone || pinned
          ? tunnelAgent(url, {})
          : agentFor(`tunnel ${proxy.name}`, () => tunnelAgent(url, KEPT_ALIVE)),
      openTunnel: () => openTunnel(url, proxy, { ...options, lookup: pinned }),
    };
    return clientFor(url).request(url, tunnelled);
  }
  // Most proxies open tunnels only to port 443, so plain HTTP is handed to them as it is.
  const { username, password } = url;
  const request = toProxy(proxy, {
    ...options,
    path: url.origin + url.pathname + url.search,
    headers: { ...options.headers, host: url.host },
    auth: username ? decodeURIComponent(`${username}:${password}`) : undefined,
    agent: !isAlone && agentFor(proxy.name, () => new (clientFor(proxy.origin).Agent)(KEPT_ALIVE)),
  });
  return request.on('response', (response) => {
    if (response.statusCode !== 407) return;
    request.emit('error', refusal(response));
    // Nobody reads it now, and its connection would keep the process alive.
    response.destroy();
  });
}
