import { join } from 'node:path';
import { isDiskFull, isWaypostError, WaypostError } from '@/lib/domain/errors';
import { resolveInside } from '../../system/paths';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { sha256 } from '../journal/blobs';
import { SETTINGS_FILE } from '../workspace/locate';
import type { Workspace } from '../workspace/workspace';
import { DEFAULT_SETTINGS, type Settings } from './defaults';
import type { ParsedSettings } from './parse';

export { DEFAULT_SETTINGS, SETTINGS_FILE, type Settings };

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
  /** The file that they came from. Absent when every setting has its default. */
  file?: string;
  /** With `despiteBadSettings`: why the file's settings are not used. */
  problem?: string;
}

const KEY_CHARS = 64;

const cacheFileOf = ({ dataDir, treeId }: Workspace): string =>
  join(dataDir, 'cache', `settings-${treeId}`);

/** What was last parsed without a fault. The key stands at both ends, which shows that it is whole. */
function readCache(workspace: Workspace): { key: string; parsed: ParsedSettings } | undefined {
  const cached = readTextFile(cacheFileOf(workspace)) ?? '';
  const key = cached.slice(0, KEY_CHARS);
  if (cached.length <= 2 * KEY_CHARS || !cached.endsWith(key)) return undefined;
  return { key, parsed: JSON.parse(cached.slice(KEY_CHARS, -KEY_CHARS)) as ParsedSettings };
}

/** Parsing loads zod, which takes as long as starting Node, so the result is kept by its text. */
async function parseOnce(workspace: Workspace, text: string): Promise<ParsedSettings> {
  const key = sha256(JSON.stringify([process.env.WAYPOST_VERSION, DEFAULT_SETTINGS, text]));
  const cached = readCache(workspace);
  if (cached?.key === key) return cached.parsed;
  const { parseSettings } = await import('./parse');
  const parsed = parseSettings(text, SETTINGS_FILE);
  try {
    writeFileAtomic(cacheFileOf(workspace), key + JSON.stringify(parsed) + key);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  return parsed;
}

async function readSettings(workspace: Workspace): Promise<LoadedSettings> {
  const file = join(workspace.root, SETTINGS_FILE);
  const text = readTextFile(file);
  if (text === undefined) return { settings: DEFAULT_SETTINGS, warnings: [] };
  const { settings, warnings, paths } = await parseOnce(workspace, text);
  for (const { key, value, line } of paths) {
    const target = resolveInside(workspace.root, value);
    const isOwnFolder = !key.endsWith('checkpointPath') || target !== workspace.root;
    if (target && isOwnFolder && !/(^|\/)\.git(\/|$)/i.test(value) && !/^[a-z]:/i.test(value))
      continue;
    throw new WaypostError(
      'invalid',
      `${SETTINGS_FILE}:${line}: ${key} must be inside the workspace and outside .git, and "${value}" is not.`,
      'Give a path below the workspace, or remove it to use the default.',
    );
  }
  return { settings, warnings, file };
}

/** Paths in the result are as written, relative to the workspace, and known to stay inside it. */
export async function loadSettings(workspace: Workspace): Promise<LoadedSettings> {
  try {
    return await readSettings(workspace);
  } catch (error) {
    if (!workspace.options.despiteBadSettings || !isWaypostError(error)) throw error;
    // Snapshots must go on to the same store. The rest has its default, so no words are kept.
    const { checkpoints } = readCache(workspace)?.parsed.settings ?? DEFAULT_SETTINGS;
    return { settings: { ...DEFAULT_SETTINGS, checkpoints }, warnings: [], problem: error.message };
  }
}
