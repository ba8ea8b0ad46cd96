// Copies SQLite's binaries for every platform to where lib/sqlite/addon.ts finds them from a bundle.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './inputs.mjs';

const PACKAGE = 'node_modules/@photostructure/sqlite';

rmSync(join(root, 'dist/node_modules'), { recursive: true, force: true });
for (const part of ['prebuilds', 'LICENSE'])
  cpSync(join(root, PACKAGE, part), join(root, 'dist', PACKAGE, part), { recursive: true });
