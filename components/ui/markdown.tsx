import clsx from 'clsx';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { isCheapToParse } from './markdown-cost';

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
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'Not done'} />
  ),
};

const REMEMBERED = { texts: 50, fromChars: 1000 };
const remembered = new Map<string, ReactNode>();

/** A live page is rendered again and again, so its long texts are parsed only once. */
function rendered(text: string): ReactNode {
  if (remembered.has(text)) return remembered.get(text);
  if (!isCheapToParse(text)) return <p className="whitespace-pre-wrap">{text}</p>;
  const node = ReactMarkdown({
    children: text,
    remarkPlugins: [remarkGfm],
    components: COMPONENTS,
  });
  if (text.length >= REMEMBERED.fromChars) remembered.set(text, node);
  const [oldest = ''] = remembered.keys();
  if (remembered.size > REMEMBERED.texts) remembered.delete(oldest);
  return node;
}

/** Markdown that an agent or a person wrote. HTML in it shows as text. */
export function Markdown({
  children,
  className,
}: {
  children: string;
  className?: string;
}): ReactNode {
  return <div className={clsx('markdown', className)}>{rendered(children)}</div>;
}
