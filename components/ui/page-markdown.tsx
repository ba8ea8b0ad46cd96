import { cache, type ReactNode } from 'react';
import ReactMarkdown from 'react-markdown';
import { plainText } from '@/lib/domain/text';
import { Remembered } from '@/lib/server/features/diffs/remembered';
import { markdownTask, PAGE_ELEMENTS, type Parsed } from '@/lib/server/features/markdown';
import { sha256 } from '@/lib/server/hash';
import { Patience } from '@/lib/server/threads/task';
import { PageText, wholeTextHref } from './page-text';
import { COMPONENTS, MarkdownFrame, type MarkdownProps } from './markdown';

/** A live page is rendered again and again. */
const remembered = new Remembered<Parsed | undefined>(200);

const pageBudget = cache(() => ({ patience: new Patience(), elements: PAGE_ELEMENTS }));

async function rendered(text: string): Promise<ReactNode> {
  if (await wholeTextHref(text)) return <PageText>{text}</PageText>;
  const budget = pageBudget();
  const key = sha256(text);
  const parsed = await remembered.get(key, () => budget.patience.try(markdownTask, text));
  if (!parsed) remembered.forget(key);
  if (!parsed?.tree || parsed.elements > budget.elements) return <PageText>{text}</PageText>;
  budget.elements -= parsed.elements;
  const { tree } = parsed;
  // The tree takes the place of an empty text's, and gets the same care for links and HTML.
  return ReactMarkdown({ rehypePlugins: [() => () => tree], components: COMPONENTS });
}

/** `Markdown` for a server component. What would cost its page too much is shown as typed. */
export async function PageMarkdown({ children, ...frame }: MarkdownProps): Promise<ReactNode> {
  return <MarkdownFrame {...frame}>{await rendered(plainText(children))}</MarkdownFrame>;
}
