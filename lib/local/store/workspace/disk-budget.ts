// How much of this machine's disk its person gives Waypost. It deletes saves, so neither a project's
// settings nor the environment, which a committed file can set, has a say in it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';

const fileIn = (home: string): string => join(home, 'disk-budget');

/** In bytes. */
export function diskBudget(home: string): number | undefined {
  const text = readTextFile(fileIn(home))?.trim() ?? '';
  return /^[1-9]\d*$/.test(text) ? Number(text) : undefined;
}

export function setDiskBudget(home: string, bytes: number | undefined): void {
  if (bytes === undefined) rmSync(fileIn(home), { force: true });
  else writeFileAtomic(fileIn(home), `${bytes}\n`);
}
