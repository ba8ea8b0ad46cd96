// Remark plugins that keep Markdown from eating an author's words.
import remarkGfm from 'remark-gfm';
import type { PluggableList } from 'unified';

/** As much of a syntax tree's node as is needed here. */
interface Node {
  type: string;
  value?: string;
  align?: unknown[];
  children?: Node[];
  position?: { start: { offset?: number }; end: { offset?: number } };
}

const MAX_COLUMNS = 30;

type Transform = (root: Node, file: { value: unknown }) => void;

/** Puts what `replace` returns in each node's place, children first. */
function replacing(replace: (node: Node, source: string) => Node | Node[]): Transform {
  const visit = (parent: Node, source: string): void => {
    parent.children &&= parent.children.flatMap((node) => {
      visit(node, source);
      return replace(node, source);
    });
  };
  return (root, { value }) => visit(root, String(value));
}

const rangeOf = ({ position }: Node): [number, number] => [
  position?.start.offset ?? 0,
  position?.end.offset ?? 0,
];

/** Whether the marks of this emphasis belong to a path, a glob or a name such as `__init__`. */
function isPartOfName(source: string, start: number, end: number, width: number): boolean {
  const mark = source.slice(start, start + width);
  const inside = source.slice(start + width, end - width);
  const [before, after] = [source.slice(Math.max(0, start - 2), start), source.slice(end, end + 2)];
  if (mark === '__' && /^[a-z\d_]+$/.test(inside)) return true;
  // `**src/cart.js**` and `**yes**/**no**` are bold, and `src/**/*.ts` is not.
  if (/(?<![*_])[/\\]$/.test(before) || /^\.\w|^\/(?![*_])/.test(after)) return true;
  if (width === 1 && /\w$/.test(before)) return true;
  return (
    /^\/\*/.test(inside) || (width === 1 && /^[._]\w.*\s/.test(inside) && /^[.\w]/.test(after))
  );
}

function keepNames(): Transform {
  return replacing((node, source) => {
    const width = { emphasis: 1, strong: 2 }[node.type];
    const [start, end] = rangeOf(node);
    if (!width || !isPartOfName(source, start, end, width)) return node;
    const mark = (): Node => ({ type: 'text', value: source.slice(start, start + width) });
    return [mark(), ...(node.children ?? []), mark()];
  });
}

/** An agent reads `[//]: # (words)` and unused footnotes, so a reviewer must too. */
function showDefinitions(): Transform {
  return replacing((node, source) => {
    const shown = { type: 'code', value: source.slice(...rangeOf(node)), position: node.position };
    if (node.type === 'footnoteDefinition') return shown;
    return node.type === 'definition' ? [node, shown] : node;
  });
}

/** A `|` in a cell makes its row longer than the head, and the end of such a row would be dropped. */
function keepCells(): Transform {
  return replacing((node) => {
    if (node.type !== 'table') return node;
    const rows = node.children ?? [];
    const length = rows.reduce((most, row) => Math.max(most, row.children?.length ?? 0), 0);
    // Every row is padded to the longest, so a vast one makes the rows keep their own lengths.
    const align = Array.from({ length }, (_, column) => node.align?.[column] ?? null);
    return { ...node, align: length > MAX_COLUMNS ? undefined : align };
  });
}

/** One `~` begins a home folder far more often than it strikes words out. */
export const REMARK_PLUGINS: PluggableList = [
  [remarkGfm, { singleTilde: false }],
  keepNames,
  keepCells,
  showDefinitions,
];
