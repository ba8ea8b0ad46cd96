import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PROVIDER_NAMES } from '@/lib/domain/providers';
import { DEFAULT_SETTINGS, SETTINGS_FILE } from '../../store/settings';
import { settingsJsonSchema } from '../../store/settings/schema';
import type { Env } from '../../store/workspace/locate';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { findTestCommand } from './find-test-command';
import { listProfiles } from './load-profile';
import { PROFILES_FOLDER, renderProfile, type ReadyProfile } from './ready-profiles';

export interface InitResult {
  created: string[];
  /** Files that were there already, and were left as they are. */
  kept: string[];
  provider: string;
  testCommand?: string;
}

const SCHEMA_FILE = '.waypost/waypost.schema.json';

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** A project's own file of that name would be kept as the artifact, in the plan's place. */
function planName(root: string): string {
  return readdirSync(root).some((name) => /^plan\.md$/i.test(name)) ? 'task-plan.md' : 'plan.md';
}

/** The first known client on PATH. */
export function installedProvider(env: Env): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return PROVIDER_NAMES.find((name) => folders.some((folder) => existsSync(join(folder, name))));
}

/** Never replaces a person's file, so it is safe to repeat. */
export function initWorkspace(
  root: string,
  options: { profiles: readonly ReadyProfile[]; provider: string },
): InitResult {
  const { profiles, provider } = options;
  const testCommand = findTestCommand(root);
  const result: InitResult = { created: [], kept: [], provider, testCommand };
  const add = (file: string, text: string): void => {
    const exists = existsSync(join(root, file));
    if (!exists) writeFileAtomic(join(root, file), text);
    (exists ? result.kept : result.created).push(file);
  };

  mkdirSync(join(root, PROFILES_FOLDER), { recursive: true });
  const settings = { $schema: `./${SCHEMA_FILE}`, execution: DEFAULT_SETTINGS.execution };
  add(SETTINGS_FILE, asJson(settings));
  // Waypost's own file, so it follows the installed version.
  if (readTextFile(join(root, SETTINGS_FILE))?.includes(SCHEMA_FILE)) {
    writeFileAtomic(join(root, SCHEMA_FILE), asJson(settingsJsonSchema()));
  }
  const existing = listProfiles(root);
  for (const profile of profiles) {
    const own = existing.find(({ name }) => name.toLowerCase() === profile.name);
    const file = own?.file ?? `${PROFILES_FOLDER}/${profile.name}.yaml`;
    add(file, renderProfile(profile, provider, testCommand, planName(root)));
  }
  return result;
}

export { listProfiles };
