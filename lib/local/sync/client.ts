// HTTP to the linked server. It uses node:http rather than fetch, which starts slowly and holds a
// whole upload in memory. It never follows a redirect, so a token goes to one address only.
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import {
  codeOf,
  isWaypostError,
  messageOf,
  WaypostError,
  type ErrorCode,
} from '@/lib/domain/errors';
import { oneLine } from '@/lib/domain/text';
import { proxyFor, proxyHint, through, type Proxy } from '@/lib/net/proxy';
import { openRequest } from '@/lib/net/request';
import { PROJECT_ID_HEADER, UNKNOWN_PROJECT_ID } from '@/lib/protocol/standing';
import type { ErrorBody } from '@/lib/protocol/sync';
import type { Link } from '../store/workspace/link';

export interface RequestOptions {
  method?: 'GET' | 'POST' | 'PUT';
  json?: unknown;
  upload?: { open: () => Readable; bytes: number };
  /** How long the connection may stay silent. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Statuses from 400 up that are answers rather than failures. */
  accept?: number[];
  /** For the routes that give a token. */
  anonymous?: boolean;
}

const DEFAULT_TIMEOUT_MS = 15_000;

const CODE_OF_STATUS: Record<number, ErrorCode> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  408: 'unreachable',
  409: 'conflict',
  410: 'gone',
  413: 'too_large',
  429: 'rate_limited',
};

export class ServerError extends WaypostError {
  retryAfterMs?: number;
  /** What to mend on this machine, such as its proxy, if that may be why the server is out of reach. */
  remedy?: string;
}

/** Whether trying again later may work with nothing else changed. */
export function isTemporary(error: unknown): error is ServerError {
  return (
    error instanceof ServerError && (error.code === 'unreachable' || error.code === 'rate_limited')
  );
}

async function readJson(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  return response.statusCode === 204 ? {} : JSON.parse(Buffer.concat(chunks).toString());
}

export class ServerClient {
  constructor(readonly link: Pick<Link, 'url' | 'project' | 'projectId' | 'token'>) {}

  /** `path` is below the project, such as `/events`, unless it starts with `/api/`. */
  async json<T>(path: string, options: RequestOptions = {}): Promise<T> {
    const response = await this.request(path, options);
    try {
      return (await readJson(response)) as T;
    } catch (error) {
      throw this.unreachable(
        error instanceof SyntaxError ? 'its answer is not from Waypost' : 'its answer was cut off',
        error,
      );
    }
  }

  async request(path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    const response = await this.send(path, options);
    const status = response.statusCode ?? 0;
    if (status < 300 || options.accept?.includes(status)) return response;
    throw await this.failure(response, status);
  }

  async missingBlobs(hashes: string[]): Promise<string[]> {
    const missing: string[] = [];
    for (let start = 0; start < hashes.length; start += 5000) {
      const json = { hashes: hashes.slice(start, start + 5000) };
      missing.push(...(await this.json<{ hashes: string[] }>('/blobs/missing', { json })).hashes);
    }
    return missing;
  }

  async putBlob(hash: string, upload: NonNullable<RequestOptions['upload']>): Promise<void> {
    (await this.request(`/blobs/${hash}`, { method: 'PUT', upload, timeoutMs: 120_000 })).resume();
  }

  /** Up to 1,000 small blobs, of about 5 MB together. */
  async putBlobs(blobs: { hash: string; content: Buffer }[]): Promise<void> {
    const json = {
      blobs: blobs.map(({ hash, content }) => ({ hash, base64: content.toString('base64') })),
    };
    (await this.request('/blobs', { json, timeoutMs: 120_000 })).resume();
  }

  getBlob(hash: string): Promise<IncomingMessage> {
    return this.request(`/blobs/${hash}`);
  }

  private async send(path: string, options: RequestOptions): Promise<IncomingMessage> {
    const { url, project, projectId, token } = this.link;
    if (!token && !options.anonymous) {
      throw new ServerError(
        'unauthorized',
        `This machine has no token for ${project} on ${url}.`,
        `Run: waypost join ${url}/${project} (or, with a token: waypost login ${url})`,
      );
    }
    const { upload, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const body = options.json === undefined ? undefined : Buffer.from(JSON.stringify(options.json));
    const bytes = body?.length ?? upload?.bytes;
    const base = path.startsWith('/api/')
      ? url
      : `${url}/api/v1/projects/${encodeURIComponent(project)}`;
    const request = await openRequest(new URL(base + path), this.proxy, {
      method: options.method ?? (body ? 'POST' : 'GET'),
      signal,
      timeout: timeoutMs,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(projectId !== undefined && { [PROJECT_ID_HEADER]: projectId ?? UNKNOWN_PROJECT_ID }),
        'user-agent': `waypost/${process.env.WAYPOST_VERSION ?? 'dev'}`,
        ...(bytes !== undefined && {
          'content-length': bytes,
          'content-type': body ? 'application/json' : 'application/octet-stream',
        }),
      },
    });
    return new Promise((resolve, reject) => {
      request.on('response', resolve);
      request.on('timeout', () =>
        request.destroy(new Error(`no answer in ${timeoutMs / 1000} seconds`)),
      );
      request.on('error', (error) => {
        // The server closed an idle connection just as we took it. Every request is safe to repeat.
        if (request.reusedSocket && codeOf(error) === 'ECONNRESET')
          return resolve(this.send(path, options));
        reject(
          this.unreachable(
            codeOf(error) === 'ECONNREFUSED'
              ? `nothing is listening ${this.proxy ? "at the proxy's address" : 'there'}`
              : messageOf(error) || String(codeOf(error)),
            error,
          ),
        );
      });
      if (!upload) return void request.end(body);
      const source = upload.open();
      source.on('error', (error) => {
        reject(error);
        request.destroy();
      });
      request.on('close', () => source.destroy());
      source.pipe(request);
    });
  }

  /** A bad setting is mended on this machine, and until then the work waits as for any outage. */
  private get proxy(): Proxy | undefined {
    try {
      return proxyFor(new URL(this.link.url));
    } catch (error) {
      if (!isWaypostError(error)) throw error;
      throw Object.assign(new ServerError('unreachable', error.message, error.hint), {
        remedy: error.hint,
      });
    }
  }

  private unreachable(why: string, cause?: unknown): ServerError {
    const { link, proxy } = this;
    const remedy = /CERT|SIGNATURE/.test(codeOf(cause) ?? '')
      ? "If your company signs its own certificates, name its authority's file in NODE_EXTRA_CA_CERTS."
      : proxy && proxyHint(new URL(link.url));
    const hint = remedy
      ? `Your work is saved here. ${remedy} Then try: waypost sync`
      : 'Your work is saved here, and is sent when the server is back. Try: waypost sync';
    const message = `Cannot reach ${link.url}${through(proxy)}: ${why}.`;
    return Object.assign(new ServerError('unreachable', message, hint, { cause }), { remedy });
  }

  private async failure(response: IncomingMessage, status: number): Promise<ServerError> {
    const { url } = this.link;
    const body = (await readJson(response).catch(() => undefined)) as
      Partial<ErrorBody> | undefined;
    const said = oneLine(String(body?.error?.message ?? `status ${status}`), 500).replace(
      /\.$/,
      '',
    );
    // Waypost explains these refusals. An older server has a bare 404 for the routes that give a token.
    const isExplained = status === 401 || status === 403 || (status === 404 && this.link.token);
    let error: ServerError;
    if (status < 400) {
      const target = oneLine(response.headers.location ?? 'another address', 200);
      error = new ServerError(
        'invalid',
        `${url} redirects to ${target}.`,
        'Use the final address.',
      );
    } else if (this.proxy && !body?.error && isExplained) {
      // So this one is the proxy's, and says nothing of the token.
      error = this.unreachable(`the proxy answered ${status}`);
    } else if (status >= 500) {
      error = this.unreachable(said);
    } else if (status === 401 && body?.error?.deleted) {
      error = new ServerError('unauthorized', `${url} answered: ${said}.`, body.error.hint);
    } else if (status === 401) {
      const hint = `Get a new one with waypost join, or make one in the project's settings for: waypost login ${url}`;
      error = new ServerError('unauthorized', `${url} refused the token: ${said}.`, hint);
    } else {
      error = new ServerError(
        CODE_OF_STATUS[status] ?? 'invalid',
        `${url} answered: ${said}.`,
        body?.error?.hint,
      );
    }
    error.retryAfterMs = Number(response.headers['retry-after']) * 1000 || undefined;
    return error;
  }
}
