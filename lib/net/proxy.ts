// Which proxy, if any, the environment names for an address.
import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { WaypostError } from '@/lib/domain/errors';

export interface Proxy {
  /** For messages: `the proxy http://host:3128 (HTTPS_PROXY)`. It holds no credentials. */
  name: string;
  origin: URL;
  headers: Record<string, string>;
}

type Environment = Record<string, string | undefined>;

/** Lower case wins, as in curl. */
function variable(env: Environment, name: string): { key: string; value: string } | undefined {
  const key = [name, name.toUpperCase()].find((each) => env[each]?.trim());
  return key ? { key, value: env[key]?.trim() ?? '' } : undefined;
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
}

function isWithin(address: string, range: string): boolean {
  const [base = '', bits] = range.split('/');
  const version = isIP(address);
  const most = version === 4 ? 32 : 128;
  if (isIP(base) !== version || !/^\d+$/.test(bits ?? '0') || Number(bits) > most) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(base, Number(bits ?? most), family);
  return list.check(address, family);
}

function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] =
    /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(url)) return false;
  const host = hostOf(url).replace(/\.$/, '');
  if (isIP(host)) return isWithin(host, name);
  const domain = name.replace(/^\*?\.|\.$/g, '');
  return host === domain || host.endsWith(`.${domain}`);
}

export function proxyFor(url: URL, env: Environment = process.env): Proxy | undefined {
  const chosen = variable(env, url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!chosen) return undefined;
  const exemptions = variable(env, 'no_proxy')?.value.toLowerCase() ?? '';
  if (exemptions.split(/[\s,]+/).some((entry) => entry && exempts(entry, url))) return undefined;

  const text = /^\w+:\/\//.test(chosen.value) ? chosen.value : `http://${chosen.value}`;
  const address = URL.canParse(text) ? new URL(text) : undefined;
  // An @ past the host means that a bare / ? or # cut the password, and part of it would be shown.
  if (!address || !/^https?:$/.test(address.protocol) || /\/\/.*[/?#\\].*@/.test(text)) {
    throw new WaypostError(
      'invalid',
      `${chosen.key} is not the address of an HTTP or HTTPS proxy.`,
      `Use http://[user:password@]host:port, with the password percent-encoded, or add ${hostOf(url)} to NO_PROXY.`,
    );
  }
  const { username, password, origin } = address;
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`);
  return {
    name: `the proxy ${origin} (${chosen.key})`,
    origin: new URL(origin),
    headers:
      username || password
        ? { 'proxy-authorization': `Basic ${credentials.toString('base64')}` }
        : {},
  };
}

/** For a message that names the address: nothing, or the words that name its proxy too. */
export function through(proxy: Proxy | undefined): string {
  return proxy ? ` through ${proxy.name}` : '';
}

export function proxyHint(url: URL): string {
  return `Check the proxy, or add ${hostOf(url)} to NO_PROXY.`;
}
