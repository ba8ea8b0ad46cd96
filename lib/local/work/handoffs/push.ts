import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { parseHandoff, type ParsedHandoff } from '@/lib/domain/handoff/parse';
import { LIMITS } from '@/lib/domain/model/limits';
import type { Workspace } from '../../store/workspace/workspace';
import { isInside, realPath } from '../../system/paths';
import { decodeText } from '../../system/text';
import { fetchOlder } from '../older';
import { keptText } from '../words';
import { placeOf, recordHandoff, type HandoffOptions, type SavedHandoff } from './record';

/** `path` is from the workspace's root, and absent for a file outside it. */
export function readHandoffFile(
  workspace: Workspace,
  file: string,
): { parsed: ParsedHandoff; path?: string } {
  const refuse = (problem: string, hint = 'Give the path of a Markdown file.'): WaypostError =>
    new WaypostError('invalid', `${file} ${problem}.`, hint);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) throw refuse('does not exist');
  if (stat.isDirectory()) {
    throw refuse('is a folder', 'Name one file, or bring in many with `waypost import`.');
  }
  if (stat.size > 4 * LIMITS.textChars) throw refuse('is too large for a handoff');
  // A crash can leave a file padded with zeros.
  const text = decodeText(readFileSync(file)).replace(/\0+$/, '');
  if (text.includes('\0')) throw refuse('is not text');
  if (text.trim() === '') throw refuse('is empty', 'Write one with `waypost handoff write`.');
  const real = realPath(file);
  return {
    parsed: parseHandoff(keptText(text, 'handoff'), file),
    path: isInside(workspace.root, real)
      ? relative(workspace.root, real).replaceAll('\\', '/')
      : undefined,
  };
}

/** Records a file as it is, with a snapshot. Pushing the same text again changes nothing. */
export async function pushHandoff(
  workspace: Workspace,
  file: string,
  options: HandoffOptions = {},
): Promise<SavedHandoff & { unchanged: boolean }> {
  const { parsed, path } = readHandoffFile(workspace, file);
  const where = path ? { path } : { path: null, markdown: parsed.markdown };
  if (path && !workspace.journal.latest('handoff', { where }))
    await fetchOlder(workspace, path, ['handoff']);
  const earlier = workspace.journal.latest('handoff', { where });
  if (earlier?.markdown === parsed.markdown && earlier.checkpointId) {
    return { handoff: earlier, proposed: [], skipped: [], warnings: [], unchanged: true };
  }
  const lessons = options.memory === false ? [] : parsed.lessons;
  const saved = await recordHandoff(workspace, {
    parsed,
    path,
    lessons,
    ...(await placeOf(workspace, options)),
  });
  return { ...saved, unchanged: false };
}
