import { expect, test } from 'vitest';
import { isSameOrigin, localPath } from './origin';

test.each([
  'https://other.example',
  '//other.example',
  '/\\other.example',
  '/\t/other.example',
  '/.//other.example',
  'javascript:alert(1)',
  '//',
  '',
])('sign-in does not return to %j', (path) => {
  expect(localPath(path)).toBe('/');
});

test('sign-in returns to a page of its own, with its filters', () => {
  expect(localPath('/shop/runs?status=failed#top')).toBe('/shop/runs?status=failed#top');
  expect(localPath('/shop/runs?status=failed&_rsc=2N-1W')).toBe('/shop/runs?status=failed');
});

test('behind a TLS proxy only the public address is the same origin', () => {
  const proxied = {
    host: '127.0.0.1:4310',
    'x-forwarded-host': 'waypost.example',
    'x-waypost-proto': 'https',
  };
  const from = (origin: string) => isSameOrigin(new Headers({ ...proxied, origin }));
  expect(from('https://waypost.example')).toBe(true);
  expect(from('http://waypost.example')).toBe(false);
  expect(from('https://other.waypost.example')).toBe(false);
});
