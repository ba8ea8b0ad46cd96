import { expect, test } from 'vitest';
import { proxyFor } from './proxy';

const nameFor = (url: string, env: Record<string, string>) => proxyFor(new URL(url), env)?.name;

test('each scheme has its own variable, and lower case wins', () => {
  const env = { HTTP_PROXY: 'http://a:1', HTTPS_PROXY: 'https://b:2', https_proxy: 'c:3' };
  expect(nameFor('http://example.com', env)).toBe('the proxy http://a:1 (HTTP_PROXY)');
  expect(nameFor('https://example.com', env)).toBe('the proxy http://c:3 (https_proxy)');
  expect(nameFor('https://example.com', { ...env, https_proxy: '' })).toContain('https://b:2');
  expect(nameFor('https://example.com', { HTTP_PROXY: 'http://a:1' })).toBeUndefined();
});

test.each([
  ['', 'http://localhost:4310', false],
  ['', 'http://127.0.0.1', false],
  ['*', 'http://example.com', true],
  ['a.test, Example.com', 'http://example.com', true],
  ['example.com', 'http://www.example.com.', true],
  ['.example.com', 'http://example.com', true],
  ['*.example.com', 'http://www.example.com', true],
  ['example.com', 'http://badexample.com', false],
  ['example.com:80', 'http://example.com', true],
  ['example.com:8080', 'http://example.com', false],
  ['localhost', 'http://127.0.0.1', false],
  ['0.0.1', 'http://127.0.0.1', false],
  ['10.0.0.0/8', 'http://10.1.2.3', true],
  ['10.0.0.0/8 10.0.0.0/99 11.0.0.0/', 'http://11.1.2.3', false],
  ['::1', 'http://[::1]:4310', true],
  ['[::1]:4310', 'http://[::1]:4310', true],
  ['fd00::/8', 'http://[fd12::1]', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, exempt) => {
  expect(nameFor(url, { HTTP_PROXY: 'proxy:3128', NO_PROXY }) === undefined).toBe(exempt);
});

test('credentials go in a header, and in no name', () => {
  const proxy = proxyFor(new URL('http://a.test'), { http_proxy: 'http://me:p%40ss%@proxy:1' });
  expect(proxy?.headers).toEqual({ 'proxy-authorization': `Basic ${btoa('me:p@ss%')}` });
  expect(proxy?.name).toBe('the proxy http://proxy:1 (http_proxy)');
});

test.each(['socks5://me:hunter2@proxy:1', 'http://me:1234/hunter2@proxy', 'http://me:hunter2@'])(
  '%s is refused without being quoted',
  (HTTP_PROXY) => {
    expect(() => nameFor('http://a.test', { HTTP_PROXY })).toThrow(
      /^HTTP_PROXY is not the address of an HTTP or HTTPS proxy\.$/,
    );
  },
);
