import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { proxyFor, proxyHint, through } from './proxy';
import { openRequest } from './request';

/** `fetch` for small requests and answers, by way of the environment's proxy. */
export async function fetchByProxy(address: string, init: RequestInit): Promise<Response> {
  const url = new URL(address);
  const proxy = proxyFor(url);
  if (!proxy) return fetch(url, init);
  const given = new Request(url, init);
  const body = Buffer.from(await given.arrayBuffer());
  try {
    const request = await openRequest(url, proxy, {
      method: given.method,
      headers: Object.fromEntries(given.headers),
      signal: init.signal ?? undefined,
      agent: false,
    });
    request.on('error', () => request.destroy()).end(body);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const content = await buffer(response);
    const headers = Object.entries(response.headersDistinct).flatMap(([name, values = []]) =>
      values.map((value): [string, string] => [name, value]),
    );
    return new Response(content.length > 0 ? content : null, {
      status: response.statusCode,
      headers,
    });
  } catch (error) {
    const message = `Cannot reach ${url.origin}${through(proxy)}: ${messageOf(error)}.`;
    throw new WaypostError('unreachable', message, proxyHint(url));
  }
}
