// S3 and servers like it. aws4fetch signs and Node's own client carries the bytes: fetch cannot
// stream a body of known length, and S3 takes no other.
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsV4Signer } from 'aws4fetch';
import { codeOf, messageOf, WaypostError } from '@/lib/domain/errors';
import { proxyFor, proxyHint, through } from '@/lib/net/proxy';
import { openRequest } from '@/lib/net/request';
import { record, type Recording } from './recording';
import { parseS3Url } from './s3-url';
import type { ObjectStore } from './store';

const IDLE_TIMEOUT_MS = 60_000;
const TRIES = 6;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
const PASSING_STATUS = [408, 429, 500, 502, 503, 504];
const PASSING_ERROR = /^(ECONNRESET|ECONNREFUSED|EPIPE|EAI_AGAIN)$/;
const HINTS = {
  settings: 'Check WAYPOST_STORAGE_URL, its credentials, and that the bucket exists.',
  network: 'Check that it is running, and the endpoint or region in WAYPOST_STORAGE_URL.',
  clock: "Set this machine's clock right.",
  store: 'The store is overloaded or failing. Look at its status or its log, and try again.',
};

interface Call {
  method: 'GET' | 'PUT' | 'DELETE';
  path: string;
  headers?: Record<string, string>;
  body?: Recording;
}

interface Failure {
  message: string;
  hint: string;
  /** The same request may well succeed in a moment. */
  passing: boolean;
  retryAfterMs?: number;
}

function element(xml: string, name: string): string | undefined {
  return new RegExp(`<${name}>([^<]*)</${name}>`).exec(xml)?.[1]?.replaceAll('&amp;', '&');
}

export function s3Store(storageUrl: string): ObjectStore {
  const { bucketUrl, prefix, location, region, credentials } = parseS3Url(storageUrl);
  const signingKeys = new Map<string, ArrayBuffer>();

  const proxy = proxyFor(new URL(bucketUrl));
  const store = `object store ${location}${through(proxy)}`;

  async function send({ method, path, headers, body }: Call): Promise<IncomingMessage> {
    const url = `${bucketUrl}/${path}`;
    const scope = { service: 's3', region, cache: signingKeys };
    const signed = await new AwsV4Signer({ method, url, headers, ...scope, ...credentials }).sign();
    const request = await openRequest(signed.url, proxy, {
      method,
      headers: Object.fromEntries(signed.headers),
      timeout: IDLE_TIMEOUT_MS,
    });
    return new Promise((resolve, reject) => {
      request.on('response', (response) => {
        // A store that has refused an upload need not read the rest of it.
        response.on('close', () => request.writableEnded || request.destroy());
        resolve(response);
      });
      request.on('timeout', () => request.destroy(new Error('it did not answer in time')));
      request.on('error', reject);
      if (body) pipeline(body.play(), request).catch(reject);
      else request.end();
    });
  }

  async function tryOnce(options: Call): Promise<{ response?: IncomingMessage } | Failure> {
    let response: IncomingMessage;
    try {
      response = await send(options);
    } catch (error) {
      return {
        message: `Cannot reach the ${store}: ${messageOf(error) || codeOf(error)}`,
        hint: proxy ? proxyHint(new URL(bucketUrl)) : HINTS.network,
        passing: PASSING_ERROR.test(codeOf(error) ?? ''),
      };
    }
    const status = response.statusCode ?? 0;
    if (status < 300) return { response };
    const code = element(await text(response).catch(() => ''), 'Code');
    if (code === 'NoSuchKey' && options.method !== 'PUT') return {};
    const passing = PASSING_STATUS.includes(status) || code === 'RequestTimeout';
    const ours = code === 'RequestTimeTooSkewed' ? HINTS.clock : HINTS.settings;
    const blamed = passing || status >= 500 ? HINTS.store : ours;
    return {
      message: `The ${store} answered ${status} ${code ?? ''}`.trim(),
      // Every refusal of S3's own has a code.
      hint: proxy && !code ? proxyHint(new URL(bucketUrl)) : blamed,
      passing,
      retryAfterMs: Number(response.headers['retry-after']) * 1000 || undefined,
    };
  }

  /** Undefined when there is no such object. Every call is safe to repeat. */
  async function call(options: Call): Promise<IncomingMessage | undefined> {
    for (let tries = 1; ; tries++) {
      const result = await tryOnce(options);
      if (!('message' in result)) return result.response;
      await options.body?.check();
      if (!result.passing || tries === TRIES) {
        const times = tries > 1 ? `, after ${tries} tries` : '';
        throw new WaypostError('unreachable', `${result.message}${times}.`, result.hint);
      }
      const backOff = FIRST_PAUSE_MS * 2 ** (tries - 1) * (0.5 + Math.random() / 2);
      await sleep(Math.min(Math.max(backOff, result.retryAfterMs ?? 0), LONGEST_PAUSE_MS));
    }
  }

  async function listPage(query: Record<string, string>): Promise<string> {
    const search = new URLSearchParams({ 'list-type': '2', prefix, ...query });
    const response = await call({ method: 'GET', path: `?${search}` });
    return response ? text(response) : '';
  }

  return {
    location,
    async write(key, source, bytes) {
      const body = await record(source, bytes);
      try {
        const headers = { 'content-length': String(body.bytes) };
        (await call({ method: 'PUT', path: prefix + key, headers, body }))?.resume();
      } finally {
        await body.close();
      }
    },
    read(key, range) {
      const headers = range && { range: `bytes=${range.start}-${range.end}` };
      return call({ method: 'GET', path: prefix + key, headers });
    },
    async remove(key) {
      (await call({ method: 'DELETE', path: prefix + key }))?.resume();
    },
    async *list(folder = '') {
      let token: string | undefined;
      do {
        const page = await listPage({
          prefix: prefix + folder,
          ...(token && { 'continuation-token': token }),
        });
        for (const entry of page.split('<Contents>').slice(1)) {
          const key = element(entry, 'Key')?.slice(prefix.length) ?? '';
          yield { key, modifiedAt: new Date(element(entry, 'LastModified') ?? Date.now()) };
        }
        token = element(page, 'NextContinuationToken');
      } while (token);
    },
    async probe() {
      await listPage({ 'max-keys': '1' });
    },
  };
}
