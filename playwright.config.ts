import { defineConfig } from '@playwright/test';
import { LAUNCH_OPTIONS } from './e2e/support/chromium';

// The machine's proxy stays set for the stories that install packages, and gets nothing for loopback.
const exempt = [process.env.no_proxy || process.env.NO_PROXY, 'localhost', '127.0.0.1', '::1'];
process.env.no_proxy = process.env.NO_PROXY = exempt.includes('*')
  ? '*'
  : [...new Set(exempt.join().split(',').filter(Boolean))].join();

export default defineConfig({
  testDir: 'e2e',
  // A worker's stories share one server, and each gets a project of its own.
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  // A story that passes only the second time is named as flaky in the summary of `npm test`.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  use: {
    launchOptions: LAUNCH_OPTIONS,
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
});
