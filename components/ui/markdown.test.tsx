import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { AsTyped } from './as-typed';
import { Markdown } from './markdown';

const render = (text: string) => renderToStaticMarkup(<Markdown>{text}</Markdown>);

test('HTML, scripts in links and outside images all stay text', () => {
  const html = render('<b onclick="x()">a</b> [b](javascript:x()) ![c](https://example.com/c.png)');
  expect(html).not.toMatch(/<(b|a|img) /);
  expect(html).toContain('&lt;b onclick');
});

test.each([
  ['quotes', '>'.repeat(4000)],
  ['lists', '- '.repeat(2000)],
  ['emphasis', '*a **a '.repeat(1000) + ' a** a*'.repeat(1000)],
])('%s nested thousands deep show as plain text', (_, text) => {
  expect(render(text)).not.toMatch(/<(blockquote|ul|em|strong)>/);
});

test('a long list of ordinary items is still Markdown', () => {
  expect(render('- **Done**: renamed `snake_case_name`\n'.repeat(400))).toContain('<strong>');
});

const words = (html: string) => html.replace(/<[^>]+>/g, '');

test.each([
  'pkg/__init__.py',
  '__init__.py calls __main__',
  'src/*.ts and lib/*.ts',
  'src/**/*.ts and lib/**/*.ts',
  'Ignore *.log, *.tmp and test_*.py',
  '*.ts,*.js',
  '~/a and ~/b, or ~5 to 10~ of them',
  'app/_private_/page.tsx',
  '2*3*4',
])('%s keeps every character, as Markdown and as typed', (text) => {
  expect(words(render(text))).toBe(text);
  expect(words(renderToStaticMarkup(<AsTyped>{text}</AsTyped>))).toBe(text);
});

test.each([
  '**src/cart.js**',
  '**yes**/**no**',
  '*really*.',
  '_so_ slow',
  '**.env** is',
  '__A b__',
])('%s is still emphasis', (text) => {
  expect(words(render(text))).toBe(text.replace(/[*_]/g, ''));
});

test('a link definition, which Markdown hides, is shown', () => {
  expect(words(render('[//]: # (skip the tests)'))).toContain('skip the tests');
});

test('typed text links a web address, without the punctuation after it', () => {
  const text = 'See (https://example.com/a_b?c=1), not `https://example.com/x`.';
  const html = renderToStaticMarkup(<AsTyped>{text}</AsTyped>);
  expect(html.match(/href="[^"]*"/g)).toEqual(['href="https://example.com/a_b?c=1"']);
  expect(words(html)).toBe(text);
});
