// Installs Waypost outside the checkout in each way that a user can, and runs the main job on it.
//   npm run check-install [-- npm-12 pnpm …]
// e2e/support/installs.ts has the cases. Those of git and the clone use the last commit.
import { spawnSync } from 'node:child_process';
import { root, runNode } from './build/inputs.mjs';
import { ensureChromium } from './prerequisites.mjs';

runNode('scripts/build.mjs');
await ensureChromium();
const cases = process.argv.slice(2).join(',') || 'all';
const { status } = spawnSync(
  process.execPath,
  ['node_modules/@playwright/test/cli.js', 'test', 'e2e/install.spec.ts', '--retries=0'],
  { cwd: root, stdio: 'inherit', env: { ...process.env, WAYPOST_TEST_INSTALLS: cases } },
);
process.exitCode = status ?? 1;
