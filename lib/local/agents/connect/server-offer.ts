import { SETTINGS_FILE } from '../../store/settings';
import type { Destination } from '../../store/settings/server';
import { openPart, type Change } from '.';
import { addAt, jsonProblem, removeAt } from './json-text';
import { EMPTY_JSON } from './part';

/** Names the server in the settings, and leaves the rest of the file as it is. */
export function planServerOffer(root: string, server: Destination): Change {
  const problem = (text: string): string | undefined => jsonProblem(text || EMPTY_JSON);
  const opened = openPart(root, { file: SETTINGS_FILE, problem });
  const rest = removeAt(opened.before || EMPTY_JSON, ['server']);
  return { ...opened, after: addAt(rest, ['server'], server) };
}
