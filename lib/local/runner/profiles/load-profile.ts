import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import type { Plan } from '@/lib/domain/model';
import { readTextFile } from '../../system/text';
import { parseProfile } from './parse-profile';
import { PROFILES_FOLDER } from './ready-profiles';
import { nearest } from './spelling';

export interface Profile {
  name: string;
  /** From the top of the workspace. */
  file: string;
  plan: Plan;
  warnings: string[];
}

const EXTENSION = /\.ya?ml$/i;

export function listProfiles(root: string): Pick<Profile, 'name' | 'file'>[] {
  const folder = join(root, PROFILES_FOLDER);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((file) => EXTENSION.test(file) && !file.startsWith('.'))
    .map((file) => ({ name: file.replace(EXTENSION, ''), file: `${PROFILES_FOLDER}/${file}` }));
}

/** `typed` is only compared with the names in the folder, so it can never lead out of it. */
export function loadProfile(root: string, typed: string): Profile {
  const profiles = listProfiles(root);
  const wanted = typed.replace(/^(\.[\\/])?\.waypost[\\/]agents[\\/]/, '').replace(EXTENSION, '');
  const exact = profiles.filter(({ name }) => name === wanted);
  const loose = profiles.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const [found, rival] = exact.length > 0 ? exact : loose;
  if (!found) {
    const names = profiles.map(({ name }) => name);
    throw new WaypostError(
      'not_found',
      `There is no profile "${typed}" in ${join(root, PROFILES_FOLDER)}.`,
      names.length > 0
        ? `Did you mean "${nearest(wanted, names)}"? The profiles are: ${names.join(', ')}.`
        : 'Start with the ready ones: waypost init',
    );
  }
  if (rival) {
    const message = `"${typed}" could mean ${found.file} or ${rival.file}.`;
    throw new WaypostError('ambiguous', message, 'Rename or remove one of them.');
  }
  return { ...found, ...parseProfile(readTextFile(join(root, found.file)) ?? '', found.file) };
}
