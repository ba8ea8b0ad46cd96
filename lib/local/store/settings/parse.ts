import { closest } from 'fastest-levenshtein';
import { findNodeAtLocation, getNodeValue, type Node } from 'jsonc-parser';
import { WaypostError } from '@/lib/domain/errors';
import { lineOf, parseJsonTree } from '../../system/json';
import { DEFAULT_SETTINGS, type Settings } from './defaults';
import { readGuardList } from './guard-list';
import { INSIDE_WORKSPACE, SETTING_SCHEMAS } from './schema';

export interface ParsedSettings {
  settings: Settings;
  warnings: string[];
  /** Paths that the file sets, to be checked against the disk each time. */
  paths: { key: string; value: string; line: number }[];
}

type Group = Record<string, unknown>;

/** `storage_dir`, `StorageDir` and `storageDir` are one key. */
export const foldKey = (key: string): string => key.replace(/[_-]/g, '').toLowerCase();

export function parseSettings(text: string, file: string): ParsedSettings {
  const parsed: ParsedSettings = {
    settings: structuredClone(DEFAULT_SETTINGS),
    warnings: [],
    paths: [],
  };
  const refuse = (node: Node, cause: string): never => {
    const hint = 'Correct it, or remove it to use the default.';
    throw new WaypostError('invalid', `${file}:${lineOf(text, node.offset)}: ${cause}`, hint);
  };

  const readGroup = (node: Node, group: Group, prefix: string): void => {
    if (node.type !== 'object')
      refuse(node, `${prefix.slice(0, -1) || 'the file'} must be an object, in { }.`);
    for (const [keyNode, valueNode] of node.children?.map((property) => property.children ?? []) ??
      []) {
      const typed = String(keyNode?.value);
      if (!keyNode || !valueNode || typed === '$schema' || valueNode.type === 'null') continue;
      const line = lineOf(text, keyNode.offset);
      const key = Object.keys(group).find((known) => foldKey(known) === foldKey(typed));
      if (key === undefined) {
        const siblings = Object.keys(group).map((known) => prefix + known);
        const elsewhere = Object.keys(SETTING_SCHEMAS).find((name) =>
          foldKey(`.${name}`).endsWith(foldKey(`.${typed}`)),
        );
        const nearest = elsewhere ?? closest(prefix + typed, siblings);
        parsed.warnings.push(
          `${file}:${line}: unknown setting "${prefix}${typed}". Did you mean "${nearest}"?`,
        );
        continue;
      }
      const name = prefix + key;
      const schema = SETTING_SCHEMAS[name];
      if (!schema) {
        readGroup(valueNode, group[key] as Group, `${name}.`);
        continue;
      }
      const result = schema.safeParse(getNodeValue(valueNode));
      if (!result.success) {
        const { path = [], message } = result.error.issues[0] ?? {};
        const wrong = findNodeAtLocation(valueNode, path.map(String));
        const subject = [name, ...path].join('.');
        if (!wrong) return refuse(valueNode, `${subject} is missing. It ${message}.`);
        const found = text.slice(wrong.offset, wrong.offset + Math.min(wrong.length, 60));
        refuse(wrong, `${subject} ${message}, not ${found}.`);
      }
      const value =
        typeof result.data === 'string' ? result.data.replaceAll('\\', '/') : result.data;
      group[key] = value;
      if (INSIDE_WORKSPACE.test(name)) parsed.paths.push({ key: name, value: String(value), line });
    }
  };

  const tree = parseJsonTree(text, file);
  const { problem } = readGuardList(text, file);
  if (problem) throw new WaypostError('invalid', problem, 'The last good guards hold meanwhile.');
  if (tree) readGroup(tree, parsed.settings, '');
  return parsed;
}
