import { parseDocument } from 'yaml';
import { hashHeading, isFence, joinLines, type Line } from './lines';

/** Keys are in lower case, with `-` between words. */
export type Fields = Record<string, string>;

const MARK = /^\s*(?:-{3,}|\+{3}|—-?|\.{3})\s*$/;
const KEY_LINE = /^\s*["']?(\p{L}[\p{L}\p{N} _-]{0,40}?)["']?\s*[:：=]\s*(.*)$/u;
/** How far down the front matter may start, under a title or a banner. */
const LATEST_START = 15;
/** The YAML library takes quadratic time on some broken input. */
const MAX_YAML_CHARS = 4096;

function fieldName(key: string): string {
  return key
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
}

function flatten(value: unknown): string {
  if (Array.isArray(value)) return value.map(flatten).join(', ');
  if (value instanceof Map) {
    return [...value].map(([key, inner]) => `${flatten(key)}: ${flatten(inner)}`).join(', ');
  }
  return typeof value === 'string' ? value.trim() : '';
}

function readYaml(lines: Line[]): [string, string][] | undefined {
  const text = joinLines(lines);
  if (text.length > MAX_YAML_CHARS) return undefined;
  try {
    // The failsafe schema keeps `branch: 1.10` and `date: 2026-05-04` as they were typed.
    const document = parseDocument(text, { schema: 'failsafe', logLevel: 'silent' });
    const value: unknown = document.errors.length === 0 && document.toJS({ mapAsMap: true });
    if (!(value instanceof Map)) return undefined;
    return [...value].map(([key, inner]) => [flatten(key), flatten(inner)]);
  } catch {
    return undefined;
  }
}

/** For front matter that only looks like YAML, such as a value with `: ` in it. */
function readKeyLines(lines: Line[]): [string, string][] {
  const entries: [string, string[]][] = [];
  for (const { text } of lines) {
    const [, key, value = ''] = KEY_LINE.exec(text) ?? [];
    if (key) entries.push([key, [value.trim().replace(/^["'“‘](.*)["'”’]$/, '$1')]]);
    else if (!/^\s*#/.test(text)) entries.at(-1)?.[1].push(text.trim());
  }
  return entries.map(([key, parts]) => [key, parts.filter(Boolean).join(' ')]);
}

function toFields(entries: [string, string][]): Fields {
  return Object.fromEntries(entries.map(([key, value]) => [fieldName(key), value]));
}

function findStart(lines: Line[]): number {
  for (const [index, line] of lines.slice(0, LATEST_START).entries()) {
    if ((hashHeading(line)?.depth ?? 0) > 1 && index > 0) break;
    const opens = line.literal ? /^```ya?ml\s*$/i.test(line.text) : MARK.test(line.text);
    const first = lines.slice(index + 1, index + 5).find(({ text }) => !/^\s*(#|$)/.test(text));
    const next = lines.slice(index + 1, index + 5).find(({ text }) => text.trim() !== '');
    // A rule above a heading is only a rule.
    const beforeSection = next !== undefined && index > 0 && hashHeading(next) !== undefined;
    if (opens && first && KEY_LINE.test(first.text) && !beforeSection) return index;
  }
  return -1;
}

/** Takes the front matter out, wherever near the top it is and whether or not it is closed. */
export function splitFrontMatter(lines: Line[]): { fields: Fields; body: Line[] } {
  const start = findStart(lines);
  if (start < 0) return { fields: {}, body: lines };
  const rest = lines.slice(start + 1);
  const closing = rest.findIndex(({ text }) => MARK.test(text) || isFence(text));
  const section = rest.findIndex((line) => (hashHeading(line)?.depth ?? 0) > 1);
  const closed = closing >= 0 && (section < 0 || closing < section);
  const end = closed ? closing : rest.findIndex(({ text }) => !KEY_LINE.test(text));
  const block = end < 0 ? rest : rest.slice(0, end);
  return {
    fields: toFields(readYaml(block) ?? readKeyLines(block)),
    body: [...lines.slice(0, start), ...rest.slice(block.length + Number(closed))],
  };
}

/** `Date: …`, `- **Branch:** …` or `| Status | … |` under the title, in place of front matter. */
export function readHeaderFields(lines: readonly Line[]): Fields {
  const entries = lines.flatMap(({ text, literal }): [string, string][] => {
    const plain = text
      .replace(/\*\*|`/g, '')
      .replace(/^\s*[-*+>]\s+/, '')
      .replace(/^\s*\|([^|]*)\|([^|]*)\|\s*$/, '$1:$2');
    return (literal ? [] : plain.split(/ [|·] /)).flatMap((part): [string, string][] => {
      const [, key, value] = KEY_LINE.exec(part) ?? [];
      return key && value ? [[key, value.trim()]] : [];
    });
  });
  return toFields(entries.reverse());
}
