import { expect, type Page } from '@playwright/test';

/** Chromium takes the page's manifest, and everything that it names comes with no cookie. */
export async function expectInstallable(page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  const { url, errors, data } = await devtools.send('Page.getAppManifest');
  expect(errors).toEqual([]);
  const { icons, display } = JSON.parse(data!);
  expect(display).toBe('standalone');
  const get = (path: string) => fetch(new URL(path, url), { redirect: 'error' });
  const apple = await page.locator('link[rel="apple-touch-icon"]').getAttribute('href');
  const found = [];
  for (const { src, sizes, purpose } of [...icons, { src: apple, sizes: '180x180' }]) {
    const png = Buffer.from(await (await get(src)).arrayBuffer());
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
    found.push(purpose ?? sizes);
  }
  expect(found).toEqual(['192x192', '512x512', 'maskable', '180x180']);
  const types = [url, '/sw.js', '/badge-96.png', '/icon.svg'].map(async (path) =>
    (await get(path)).headers.get('content-type'),
  );
  expect((await Promise.all(types)).join()).toMatch(/manifest\+json.*javascript.*png.*svg/);
}
