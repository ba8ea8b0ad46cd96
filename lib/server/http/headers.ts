// What every request passes through before Next sees it.
import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';

export interface EdgeOptions {
  /** Set when the operator named the address that people type. */
  publicUrl?: URL;
  /** How many proxies stand in front, each adding to `X-Forwarded-For`. */
  proxies: number;
  /** React's development build needs `eval`. */
  dev?: boolean;
}

/** Counts from the right: everything further left is the client's own word. */
export function clientAddress(request: IncomingMessage, proxies: number): string {
  const peer = request.socket.remoteAddress ?? '';
  const forwarded = String(request.headers['x-forwarded-for'] ?? '').split(',');
  const claimed = proxies > 0 ? forwarded.at(-proxies)?.trim() : undefined;
  return (claimed && isIP(claimed) ? claimed : peer).replace(/^::ffff:/, '');
}

function pagePolicy(nonce: string, dev?: boolean): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ''}`,
    // Timelines, charts and highlighted code are laid out with style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    // Workers would fall under `script-src`, where 'strict-dynamic' cancels 'self'.
    "worker-src 'self'",
    "manifest-src 'self'",
    "object-src 'none'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

/** Routes answer with data and with agents' files, of which nothing may ever run. */
const DATA_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox";

export function prepareHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  { publicUrl, proxies, dev }: EdgeOptions,
): void {
  const { headers } = request;
  headers['x-forwarded-for'] = clientAddress(request, proxies);
  // Next compares a form's origin with these. A proxy may have rewritten Host, and a client may
  // have made them up, so they come from the settings.
  headers['x-forwarded-host'] = publicUrl?.host ?? headers.host;
  headers['x-waypost-proto'] = publicUrl?.protocol === 'https:' ? 'https' : 'http';
  // Next speaks this to the server's own port, to fetch the page that an action redirects to.
  headers['x-forwarded-proto'] = 'http';
  delete headers['x-forwarded-port'];

  const nonce = randomBytes(16).toString('base64');
  const policy = request.url?.startsWith('/api/') ? DATA_POLICY : pagePolicy(nonce, dev);
  // Next takes the nonce for its scripts from the request's policy.
  headers['content-security-policy'] = policy;
  headers['x-nonce'] = nonce;
  // A layout cannot see the address, and sign-in must return to it.
  headers['x-waypost-path'] = request.url;

  response.setHeader('Content-Security-Policy', policy);
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.setHeader('X-Frame-Options', 'DENY');
  response.setHeader('Referrer-Policy', 'same-origin');
  response.setHeader('Cross-Origin-Resource-Policy', 'same-origin');
  response.setHeader('Permissions-Policy', 'camera=(), geolocation=(), microphone=()');
  if (publicUrl?.protocol === 'https:') {
    response.setHeader('Strict-Transport-Security', 'max-age=31536000');
  }
}
