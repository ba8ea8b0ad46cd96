// No test may read or write the Waypost data of the person who runs it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { removeSandboxes } from './sandbox';

for (const name of Object.keys(process.env)) {
  if (name.startsWith('WAYPOST_') && !name.startsWith('WAYPOST_TEST_')) delete process.env[name];
  // Only NO_PROXY exempts loopback, so the machine's proxy would get the tests' requests.
  if (/_proxy$/i.test(name)) delete process.env[name];
}
const home = mkdtempSync(join(tmpdir(), 'waypost-home-'));
process.env.WAYPOST_HOME = home;

afterAll(async () => {
  await removeSandboxes();
  rmSync(home, { recursive: true, force: true });
});
