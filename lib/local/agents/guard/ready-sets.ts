import { statSync } from 'node:fs';
import { join } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { READY_SETS } from '@/lib/domain/guards/ready-sets';
import { readGuardList } from '../../store/settings/guard-list';
import { SETTINGS_FILE } from '../../store/workspace/locate';
import { realPath } from '../../system/paths';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { addAt } from '../connect/json-text';
import { EMPTY_JSON } from '../connect/part';

/** Copies ready sets into the settings file. Returns the names of those that it lacked. */
export function addReadySets(root: string, names: readonly string[]): string[] {
  const known = READY_SETS.map(({ guard }) => guard);
  const unknown = names.find((name) => !known.some((guard) => guard.name === name));
  if (unknown !== undefined) {
    const hint = `Use one of: ${known.map(({ name }) => name).join(', ')}.`;
    throw new WaypostError('usage', `There is no ready set "${unknown}".`, hint);
  }
  const file = realPath(join(root, SETTINGS_FILE));
  const original = readTextFile(file) ?? '';
  const { guards, problem } = readGuardList(original, SETTINGS_FILE);
  if (problem) throw new WaypostError('invalid', problem, 'Correct it first. Nothing was changed.');
  const added = known.filter(
    ({ name }) => names.includes(name) && !guards.some((guard) => guard.name === name),
  );
  const text = added.reduce(
    (before, guard) => addAt(before, ['guards', -1], guard),
    original.trim() ? original : EMPTY_JSON,
  );
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  if (added.length > 0) writeFileAtomic(file, text, { mode, durable: true });
  return added.map(({ name }) => name);
}
