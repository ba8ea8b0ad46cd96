// Reads YAML that a person wrote, and blames the right line when it is wrong.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, visit } from 'yaml';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { parseYamlDocument } from '../../system/yaml';

export type Path = readonly (string | number)[];

const SYNTAX_HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: 'Use single quotes around text that has backslashes.',
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around a value that holds ": ", and check the indentation.',
  DUPLICATE_KEY: 'Remove one of the two keys. Each stage starts with "- ".',
  MULTIPLE_DOCS: 'Keep one profile in each file.',
};

export interface YamlDocument {
  /** Every scalar is text, so `run: true` stays a command. */
  value: unknown;
  /** `<file>:<line>` of a value. */
  where(path: Path): string;
}

export function readYaml(text: string, file: string): YamlDocument {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false };
  const document = parseYamlDocument(text, options);
  const at = (offset: number): string => `${file}:${Math.max(1, lineCounter.linePos(offset).line)}`;

  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const hint = SYNTAX_HINTS[error.code] ?? 'Check the indentation and quotes around that line.';
    throw new WaypostError('invalid', `${at(error.pos[0])}: ${error.message}`, hint);
  }

  function where(path: Path): string {
    let node: unknown = document.contents;
    let offset = document.contents?.range[0] ?? 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && key.value === step);
      const item: unknown = isSeq(node) ? node.items[Number(step)] : undefined;
      const marker = pair ? pair.key : item;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : item;
    }
    return at(offset);
  }

  visit(document, {
    // `run: ! grep …` would become the opposite command, without so much as a warning.
    Scalar(_key, { tag, range }) {
      if (tag !== '!') return;
      const cause = 'YAML drops a "!" at the start of a value.';
      throw new WaypostError('invalid', `${at(range?.[0] ?? 0)}: ${cause}`, 'Put it in quotes.');
    },
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      const cause = `YAML reads "*${alias.source}" as a reference, and nothing has that name.`;
      const hint = 'Put quotes around a value that starts with "*".';
      throw new WaypostError('invalid', `${at(alias.range?.[0] ?? 0)}: ${cause}`, hint);
    },
  });

  try {
    return { value: document.toJS(), where };
  } catch (cause) {
    throw new WaypostError('invalid', `${at(0)}: ${messageOf(cause)}`);
  }
}
