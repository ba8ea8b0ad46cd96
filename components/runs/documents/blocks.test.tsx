import { renderToStaticMarkup } from 'react-dom/server';
import ReactMarkdown from 'react-markdown';
import { expect, test } from 'vitest';
import { REMARK_PLUGINS } from '@/lib/domain/markdown/plugins';
import { lineIn, markBlocks } from './blocks';

const html = (text: string) =>
  renderToStaticMarkup(
    <ReactMarkdown remarkPlugins={REMARK_PLUGINS} rehypePlugins={[markBlocks]}>
      {text}
    </ReactMarkdown>,
  );

const PLAN = `
# Title
two
lines

- [ ] task
  1. nested

     loose
-
> quoted

\`\`\`
code
\`\`\`
<b>raw</b>

[^1]: unused footnote

[//]: # (hidden words)`;

test('every line of a document belongs to exactly one block, however it is nested', () => {
  const blocks = [...html(PLAN).matchAll(/data-line="(\d+)" data-from="(\d+)" data-to="(\d+)"/g)];
  expect(blocks.map(([, line]) => Number(line))).toEqual([2, 3, 6, 7, 9, 11, 13, 16, 18, 20]);
  for (let line = 1; line <= 20; line += 1)
    expect(blocks.filter(([, , from, to]) => +from! <= line && line <= +to!)).toHaveLength(1);
});

test('words that Markdown would hide are shown', () => {
  expect(html(PLAN)).toMatch(/&lt;b&gt;raw[^]*unused footnote[^]*hidden words/);
});

test('a comment follows its line through an edit, and is set apart once the line is gone', () => {
  const anchor = { checkpointId: 'c', path: 'plan.md', line: 3, side: 'new' } as const;
  const comment = { anchor, quote: '- test', artifactId: 'first' };
  expect(lineIn(['- test', 'a', 'b', '  - test'], 'second', comment)).toBe(4);
  expect(lineIn(['a', 'b', '- tests'], 'second', comment)).toBeUndefined();
  expect(lineIn(['- test', 'b', '- test'], 'first', comment)).toBe(3);
});
