import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openersFor, openInBrowser } from './browser';

const PAGE = 'http://localhost:4310/shop/runs?q=a&b=$(c)';
const folder = mkdtempSync(join(tmpdir(), 'browser-'));
const browser = join(folder, 'my browser');
writeFileSync(browser, '#!/bin/sh\necho "$@" >> "$0.log"\n', { mode: 0o755 });
afterAll(() => rmSync(folder, { recursive: true }));

test('BROWSER is a path or a list of commands, and gets only web pages, word for word', async () => {
  expect(await openInBrowser('file:///tmp/page.html', { BROWSER: browser })).toBe(false);
  expect(await openInBrowser('--help', { BROWSER: browser })).toBe(false);
  expect(await openInBrowser(PAGE, { BROWSER: browser })).toBe(true);
  const list = `${folder}/missing:false:"${browser}" --url=%s --new`;
  expect(await openInBrowser(PAGE, { BROWSER: list })).toBe(true);
  await expect.poll(() => readFileSync(`${browser}.log`, 'utf8')).toContain('--new');
  expect(readFileSync(`${browser}.log`, 'utf8')).toBe(`${PAGE}\n--url=${PAGE} --new\n`);
});

test('a browser that is missing is no browser', async () => {
  expect(await openInBrowser(PAGE, { BROWSER: join(folder, 'missing') })).toBe(false);
});

test.each([
  ['darwin', {}, ['open']],
  ['darwin', { SSH_CONNECTION: 'yes' }, []],
  ['linux', { DISPLAY: ':0' }, ['xdg-open']],
  ['linux', { WSL_DISTRO_NAME: 'Ubuntu' }, ['wslview', 'rundll32.exe']],
  ['linux', {}, []],
] as const)('%s with %o tries %o', (platform, env, programs) => {
  expect(openersFor(PAGE, env, platform).map(([program]) => program)).toEqual(programs);
});
