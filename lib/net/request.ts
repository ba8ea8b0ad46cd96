// Every request that Waypost makes starts here. Node's own client heeds no proxy before Node 24.
import type { ClientRequest, OutgoingHttpHeaders, RequestOptions } from 'node:http';
import type { Proxy } from './proxy';

export interface Outgoing extends Pick<RequestOptions, 'method' | 'signal' | 'timeout' | 'lookup'> {
  headers: OutgoingHttpHeaders;
  /** For a connection of its own. */
  agent?: false;
}

/**
 * A request that is yet to be ended. With `lookup`, it reaches only an address that `lookup` gave,
 * through a proxy too. Its errors do not name the proxy: `through` has the words for that.
 */
export async function openRequest(
  url: URL,
  proxy: Proxy | undefined,
  options: Outgoing,
): Promise<ClientRequest> {
  if (proxy) return (await import('./proxied')).proxiedRequest(url, proxy, options);
  const http = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  return http.request(url, options);
}
