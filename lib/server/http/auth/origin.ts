// Where a request came from and where it was sent, also behind a proxy.
import { WaypostError } from '@/lib/domain/errors';

/** The server's address as the sender knows it. `serve` sets these headers from the settings. */
export function requestOrigin(headers: Headers): string {
  const protocol = headers.get('x-waypost-proto') === 'https' ? 'https' : 'http';
  return `${protocol}://${headers.get('x-forwarded-host') ?? headers.get('host')}`;
}

/**
 * `SameSite` cookies still go along from another port or subdomain, so this is checked too. A
 * request with neither header is not from a browser, and has only the cookie that it was given.
 */
export function isSameOrigin(headers: Headers): boolean {
  const site = headers.get('sec-fetch-site');
  if (site) return site === 'same-origin' || site === 'none';
  const origin = headers.get('origin');
  return origin === null || origin === requestOrigin(headers);
}

export function demandSameOrigin(headers: Headers): void {
  if (isSameOrigin(headers)) return;
  throw new WaypostError(
    'forbidden',
    'This request came from another site.',
    'Open the dashboard and try again there. Behind a proxy, set WAYPOST_PUBLIC_URL.',
  );
}

/** A path on this server, or `/`: an address to return to must never lead to another site. */
export function localPath(path: string | null | undefined): string {
  const base = 'http://waypost.invalid';
  if (!path?.startsWith('/') || !URL.canParse(path, base)) return '/';
  const url = new URL(path, base);
  if (url.origin !== base || url.pathname.startsWith('//')) return '/';
  // Next adds this when an open page refreshes itself.
  if (url.searchParams.has('_rsc')) url.searchParams.delete('_rsc');
  return url.pathname + url.search + url.hash;
}

/** `serve` has reduced this header to the one address that it trusts. */
export function clientAddress(headers: Headers): string {
  return headers.get('x-forwarded-for') ?? 'unknown';
}
