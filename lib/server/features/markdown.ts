// Markdown as a tree that a page can draw, parsed off the server's thread.
import remarkParse from 'remark-parse';
import remarkRehype from 'remark-rehype';
import { unified } from 'unified';
import { isCheapToParse } from '@/lib/domain/markdown/cost';
import { REMARK_PLUGINS } from '@/lib/domain/markdown/plugins';
import type { Task } from '../threads/task';

/** Drawing stays on the server's thread, so one page gets no more than this. */
export const PAGE_ELEMENTS = 4000;

interface Node {
  type: string;
  position?: unknown;
  children?: Node[];
}

export interface Parsed {
  /** Absent for a text that is shown as typed. */
  tree?: Node;
  elements: number;
}

// HTML comes through as raw nodes, which are drawn as text.
const parser = unified()
  .use(remarkParse)
  .use(REMARK_PLUGINS)
  .use(remarkRehype, { allowDangerousHtml: true });

/** Drops what drawing does not need, and counts the elements. */
function slim(node: Node): number {
  delete node.position;
  return node.children?.reduce((sum, child) => sum + slim(child), 1) ?? 0;
}

export const markdownTask: Task<[string], Parsed> = {
  name: 'markdown',
  size: (text) => text.length,
  inlineUpTo: 300,
  run(text) {
    if (!isCheapToParse(text)) return { elements: 0 };
    const tree = parser.runSync(parser.parse(text), text);
    const elements = slim(tree);
    return elements > PAGE_ELEMENTS ? { elements: 0 } : { tree, elements };
  },
};
