// Ties rendered Markdown to the lines of its source, so that a comment can stand under either.
import { quoteOf } from '@/components/diff/target';
import type { LineComment } from '@/lib/server/features/diffs/types';

/** As much of a syntax tree's node as is needed here. */
interface Node {
  type: string;
  tagName?: string;
  value?: string;
  properties?: Record<string, unknown>;
  children?: Node[];
  position?: { start: { line: number } };
}

const HOLDS_BLOCKS = /^(ul|ol|li|blockquote|section)$/;
const BLOCK = /^(p|h\d|pre|table|hr)$/;

/** A rehype plugin. Each `div` that it adds stands for the lines from `data-from` to `data-to`. */
export function markBlocks(): (root: Node) => void {
  return (root) => {
    const blocks: { dataLine: number; dataFrom?: number; dataTo?: number }[] = [];
    const wrap = (children: Node[], line: number | undefined): Node[] => {
      const isBlank = children.every(({ type, value }) => type === 'text' && !value?.trim());
      if (isBlank || line === undefined) return children;
      const properties = { dataLine: line };
      blocks.push(properties);
      return [{ type: 'element', tagName: 'div', properties, children }];
    };
    const visit = (parent: Node): void => {
      const marked: Node[] = [];
      // The words of a tight list's item are in no paragraph.
      let words: Node[] = [];
      const endWords = (): void => {
        const first = words.find(({ position }) => position) ?? parent;
        marked.push(...wrap(words, first.position?.start.line));
        words = [];
      };
      for (const node of parent.children ?? []) {
        const isBlock = BLOCK.test(node.tagName ?? '') || (node.type === 'raw' && parent === root);
        if (HOLDS_BLOCKS.test(node.tagName ?? '')) {
          endWords();
          visit(node);
          marked.push(node);
        } else if (isBlock) {
          endWords();
          marked.push(...wrap([node], node.position?.start.line));
        } else words.push(node);
      }
      endWords();
      parent.children = marked;
    };
    visit(root);
    blocks.sort((a, b) => a.dataLine - b.dataLine);
    blocks.forEach((block, index) => {
      block.dataFrom = index === 0 ? 1 : block.dataLine;
      block.dataTo = (blocks[index + 1]?.dataLine ?? Number.MAX_SAFE_INTEGER) - 1;
    });
  };
}

/** Where a comment's line is in this version, which may be a later one. Nothing if it is gone. */
export function lineIn(
  lines: readonly string[],
  versionId: string,
  { anchor, quote, artifactId }: Pick<LineComment, 'anchor' | 'quote' | 'artifactId'>,
): number | undefined {
  if (artifactId === versionId) return anchor.line <= lines.length ? anchor.line : undefined;
  const distance = (line: number): number => Math.abs(line - anchor.line);
  return lines
    .flatMap((text, index) => (quote && quoteOf(text) === quote ? index + 1 : []))
    .sort((a, b) => distance(a) - distance(b))[0];
}
