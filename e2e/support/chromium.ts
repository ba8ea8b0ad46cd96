import { findChromium, findHeadlessShell } from '../../scripts/prerequisites.mjs';

export const LAUNCH_OPTIONS = {
  /** Nothing means Playwright's own download: `npx playwright install chromium`. */
  executablePath: findHeadlessShell() ?? findChromium(),
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
};

/** The headless shell shows no notification. */
export const WHOLE_BROWSER = { ...LAUNCH_OPTIONS, executablePath: findChromium() };
