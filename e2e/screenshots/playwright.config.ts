// npx playwright test -c e2e/screenshots: retakes docs/images from the built product, and photographs
// every page into .cache/screenshots. `-g every` does only that, and PAGES=<pattern> picks some.
import { defineConfig } from '@playwright/test';
import stories from '../../playwright.config';

export default defineConfig(stories, {
  testDir: '.',
  testMatch: 'take.ts',
  outputDir: '../../test-results',
  timeout: 600_000,
  use: { viewport: { width: 1360, height: 900 }, deviceScaleFactor: 1.5 },
});
