import clsx from 'clsx';
import { useMemo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { isCheapToParse } from '@/lib/domain/markdown/cost';
import { REMARK_PLUGINS } from '@/lib/domain/markdown/plugins';
import { plainText } from '@/lib/domain/text';
import { AsTyped } from './as-typed';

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

function rendered(text: string): ReactNode {
  if (!isCheapToParse(text)) return <AsTyped>{text}</AsTyped>;
  return ReactMarkdown({ children: text, remarkPlugins: REMARK_PLUGINS, components: COMPONENTS });
}

export interface MarkdownProps {
  children: string;
  /** A file's lines are wrapped for an editor, and are joined. Other line breaks are meant. */
  isFile?: boolean;
  className?: string;
}

export function MarkdownFrame({
  children,
  isFile,
  className,
}: Omit<MarkdownProps, 'children'> & { children: ReactNode }): ReactNode {
  return <div className={clsx('markdown', !isFile && 'markdown-lines', className)}>{children}</div>;
}

/**
 * What was written as Markdown: a document, a description, a model's reply. HTML shows as text.
 * It parses where it is drawn, so a server component uses `PageMarkdown`.
 */
export function Markdown({ children, ...frame }: MarkdownProps): ReactNode {
  const content = useMemo(() => rendered(plainText(children)), [children]);
  return <MarkdownFrame {...frame}>{content}</MarkdownFrame>;
}
