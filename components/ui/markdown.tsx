import clsx from 'clsx';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { plainText } from '@/lib/domain/text';
import { AsTyped } from './as-typed';
import { isCheapToParse } from './markdown-cost';
import { REMARK_PLUGINS } from './markdown-plugins';

/** An agent's headings keep their size, and all sit just below the page's own in the outline. */
function heading(level: number): Components['h1'] {
  return function Heading({ children }) {
    return <h2 data-level={level}>{children}</h2>;
  };
}

export const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, heading(level)])),
  a: ({ href, children }) =>
    /^(https?:|mailto:)/i.test(href ?? '') ? (
      <a href={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    ) : (
      <span title={href}>{children}</span>
    ),
  // Loading an image would tell its host who reads the page, and could carry data out.
  img: ({ src, alt }) => <span className="text-muted">[image: {alt || String(src)}]</span>,
  table: ({ children }) => (
    <div tabIndex={0} className="markdown-table">
      <table>{children}</table>
    </div>
  ),
  th: ({ children, style }) => (children ? <th style={style}>{children}</th> : <td />),
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'Not done'} />
  ),
};

const REMEMBERED = { texts: 50, fromChars: 1000 };
const remembered = new Map<string, ReactNode>();

/** A live page is rendered again and again, so its long texts are parsed only once. */
function rendered(text: string): ReactNode {
  if (remembered.has(text)) return remembered.get(text);
  if (!isCheapToParse(text)) return <AsTyped>{text}</AsTyped>;
  const node = ReactMarkdown({
    children: text,
    remarkPlugins: REMARK_PLUGINS,
    components: COMPONENTS,
  });
  if (text.length >= REMEMBERED.fromChars) remembered.set(text, node);
  const [oldest = ''] = remembered.keys();
  if (remembered.size > REMEMBERED.texts) remembered.delete(oldest);
  return node;
}

interface MarkdownProps {
  children: string;
  /** A file's lines are wrapped for an editor, and are joined. Other line breaks are meant. */
  isFile?: boolean;
  className?: string;
}

/** What was written as Markdown: a document, a description, a model's reply. HTML shows as text. */
export function Markdown({ children, isFile, className }: MarkdownProps): ReactNode {
  return (
    <div className={clsx('markdown', !isFile && 'markdown-lines', className)}>
      {rendered(plainText(children))}
    </div>
  );
}
