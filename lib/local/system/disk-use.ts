import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** What a file or a folder takes on disk, as `du` counts it. What goes or is hidden counts as nothing. */
export function diskUse(path: string): number {
  try {
    const stat = lstatSync(path);
    if (!stat.isDirectory()) return stat.blocks * 512;
    return readdirSync(path).reduce((sum, name) => sum + diskUse(join(path, name)), 0);
  } catch {
    return 0;
  }
}
