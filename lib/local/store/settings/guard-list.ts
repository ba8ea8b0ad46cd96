// The `guards` of a settings file. They are read apart from the rest, so that a fault in another
// setting cannot switch them off.
import { findNodeAtLocation, getNodeValue, parseTree, type Node } from 'jsonc-parser';
import { messageOf } from '@/lib/domain/errors';
import { faultOfGuard } from '@/lib/domain/guards/check';
import type { Guard } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { lineOf, parseJsonTree, tooDeepAt } from '../../system/json';

export interface GuardList {
  /** Those that are well formed, also in a file that is not. */
  guards: Guard[];
  /** The first fault, with its file and line. */
  problem?: string;
}

export function readGuardList(text: string, file: string): GuardList {
  const list: GuardList = { guards: [] };
  const refuse = ({ offset }: Node, cause: string): void => {
    list.problem ??= `${file}:${lineOf(text, offset)}: ${cause}`;
  };
  let tree: Node | undefined;
  try {
    tree = parseJsonTree(text, file);
  } catch (error) {
    [tree, list.problem] = [parseTree(text.slice(0, tooDeepAt(text))), messageOf(error)];
  }
  if (tree && tree.type !== 'object') refuse(tree, 'the file must be an object, in { }.');
  for (const { children: [key, value] = [] } of tree?.children ?? []) {
    if (!key || !value || !/^guards?$/i.test(String(key.value)) || value.type === 'null') continue;
    if (!/s$/i.test(key.value))
      refuse(key, `unknown setting "${key.value}". Did you mean "guards"?`);
    if (value.type !== 'array') refuse(value, 'guards must be a list, in [ ].');
    for (const node of value.type === 'array' ? (value.children ?? []) : [value]) {
      const guard = getNodeValue(node) as Guard;
      const fault = faultOfGuard(guard);
      if (fault) refuse(findNodeAtLocation(node, fault.at) ?? node, fault.cause);
      else if (list.guards.length < LIMITS.guards) list.guards.push({ ...guard });
      else refuse(node, `A file has at most ${LIMITS.guards} guards.`);
    }
  }
  return list;
}
