// Edits JSON with comments as text. jsonc-parser's own `modify` reformats neighbouring lines and
// drops the comments next to what it removes; here, removing what was added gives back the same bytes.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { tooDeepAt } from '../../system/json';

const OPTIONS = { allowTrailingComma: true };

/** What is wrong with the text as a settings file, if anything. */
export function jsonProblem(text: string): string | undefined {
  if (tooDeepAt(text) !== undefined) return 'it is nested too deeply';
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, OPTIONS);
  const [error] = errors;
  if (!error) return root?.type === 'object' ? undefined : 'it does not hold a JSON object';
  const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  return `${words.toLowerCase()} on line ${text.slice(0, error.offset).split('\n').length}`;
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text, [], OPTIONS);
  return root && findNodeAtLocation(root, [...path]);
}

export function valueAt(text: string, path: JSONPath): unknown {
  const node = nodeAt(text, path);
  // getNodeValue's objects have no prototype, which would make them unequal to ours.
  return node && JSON.parse(JSON.stringify(getNodeValue(node)));
}

const endOf = (node: Node): number => node.offset + node.length;

function splice(text: string, from: number, to: number, insert = ''): string {
  return text.slice(0, from) + insert + text.slice(to);
}

function indentAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** Where the comma after a member is, past any comments. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** The start of the white space before `offset`. */
function blankBefore(text: string, offset: number): number {
  return text.slice(0, offset).trimEnd().length;
}

function append(text: string, parent: Node, key: string | undefined, value: unknown): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const last = parent.children?.at(-1);
  const inline = last && !text.slice(parent.offset, endOf(parent)).includes('\n');
  const outer = indentAt(text, parent.offset);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = inline
    ? ` ${label}${JSON.stringify(value)}`
    : `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + outer + unit);

  const close = endOf(parent) - 1;
  const at = blankBefore(text, close);
  if (!last) {
    const onOwnLine = text.slice(at, close).includes('\n');
    return splice(text, at, onOwnLine ? at : close, member + (onOwnLine ? '' : eol + outer));
  }
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

/** Adds a property, or with -1 as the path's last part an item, and any parents that it needs. */
export function addAt(text: string, path: JSONPath, value: unknown): string {
  const key = path.at(-1);
  const parent = nodeAt(text, path.slice(0, -1));
  if (parent) return append(text, parent, typeof key === 'string' ? key : undefined, value);
  return addAt(text, path.slice(0, -1), typeof key === 'string' ? { [key]: value } : [value]);
}

export function removeAt(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent) return text;

  const previous = parent.children?.[parent.children.indexOf(member) - 1];
  const own = commaAfter(text, member);
  const from = blankBefore(text, member.offset);
  // What follows must not end up inside a line comment that comes before.
  const lineGoesOn = !/^,?[ \t]*\r?\n/.test(text.slice(endOf(member)));
  const afterComment = text.slice(text.lastIndexOf('\n', from - 1) + 1, from).includes('//');
  const start = lineGoesOn && afterComment ? member.offset : from;

  let result = splice(own === undefined ? text : splice(text, own, own + 1), start, endOf(member));
  const before = own === undefined && previous ? commaAfter(text, previous) : undefined;
  if (before !== undefined) result = splice(result, before, before + 1);

  const inside = parent.offset + 1;
  const blank = /^\s+(?=[\]}])/.exec(result.slice(inside));
  return blank ? splice(result, inside, inside + blank[0].length) : result;
}

/** Removes an object or list that holds nothing, not even a comment. */
export function removeIfEmpty(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const empty = node && /^[[{]\s*[\]}]$/.test(text.slice(node.offset, endOf(node)));
  return empty ? removeAt(text, path) : text;
}
