// Syntax colours, worked out on the server so that no grammar is sent to a browser.
import { createHighlighterCore, type HighlighterCore } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import { Patience, type Task } from '../threads/task';

/** `color` is CSS that suits both themes. */
export interface Token {
  text: string;
  color?: string;
}

/** Larger texts stay plain. */
const COLOURED_CHARS = 64 * 1024;
const COLOURED_LINE_CHARS = 1000;
const THEMES = { light: 'github-light-high-contrast', dark: 'github-dark-default' };

const LANGUAGES = {
  tsx: [/\.([cm]?[jt]s|[jt]sx)$/, () => import('shiki/langs/tsx.mjs')],
  jsonc: [/\.json[c5l]?$/, () => import('shiki/langs/jsonc.mjs')],
  yaml: [/\.ya?ml$/, () => import('shiki/langs/yaml.mjs')],
  toml: [/\.toml$/, () => import('shiki/langs/toml.mjs')],
  markdown: [/\.(md|markdown)$/, () => import('shiki/langs/markdown.mjs')],
  css: [/\.s?css$/, () => import('shiki/langs/css.mjs')],
  html: [/\.(html?|vue|svelte)$/, () => import('shiki/langs/html.mjs')],
  xml: [/\.(xml|svg)$/, () => import('shiki/langs/xml.mjs')],
  shellscript: [/\.(ba|z)?sh$/, () => import('shiki/langs/shellscript.mjs')],
  python: [/\.pyi?$/, () => import('shiki/langs/python.mjs')],
  go: [/\.go$/, () => import('shiki/langs/go.mjs')],
  rust: [/\.rs$/, () => import('shiki/langs/rust.mjs')],
  java: [/\.java$/, () => import('shiki/langs/java.mjs')],
  kotlin: [/\.kts?$/, () => import('shiki/langs/kotlin.mjs')],
  c: [/\.(c|h|cc|cpp|hpp)$/, () => import('shiki/langs/c.mjs')],
  csharp: [/\.cs$/, () => import('shiki/langs/csharp.mjs')],
  sql: [/\.sql$/, () => import('shiki/langs/sql.mjs')],
  diff: [/\.(diff|patch)$/, () => import('shiki/langs/diff.mjs')],
  docker: [/(^|\/)dockerfile$/, () => import('shiki/langs/docker.mjs')],
} as const;

let highlighter: Promise<HighlighterCore> | undefined;

/** Later lines stay plain, since drawing more would hold up the browser. */
const COLOURED_TOKENS = 20_000;

const plainLines = (text: string): Token[][] => text.split(/\r?\n/).map((line) => [{ text: line }]);

/** One list of tokens for each line. Text of an unknown language comes back plain. */
export async function colourLines(text: string, path: string): Promise<Token[][]> {
  const found = Object.entries(LANGUAGES).find(([, [files]]) => files.test(path.toLowerCase()));
  if (!found || text.length > COLOURED_CHARS) return plainLines(text);

  const [lang, [, load]] = found;
  const shiki = await (highlighter ??= createHighlighterCore({
    themes: [
      import('shiki/themes/github-light-high-contrast.mjs'),
      import('shiki/themes/github-dark-default.mjs'),
    ],
    langs: [],
    engine: createJavaScriptRegexEngine({ forgiving: true }),
  }));
  if (!shiki.getLoadedLanguages().includes(lang)) await shiki.loadLanguage(load());
  const lines = shiki.codeToTokensWithThemes(text, {
    lang,
    themes: THEMES,
    tokenizeMaxLineLength: COLOURED_LINE_CHARS,
  });
  let left = COLOURED_TOKENS;
  return lines.map((tokens) => {
    if ((left -= tokens.length) < 0)
      return [{ text: tokens.map(({ content }) => content).join('') }];
    return tokens.map(({ content, variants: { light, dark } }) => ({
      text: content,
      color: light?.color && dark?.color ? `light-dark(${light.color}, ${dark.color})` : undefined,
    }));
  });
}

export const highlightTask: Task<[string, string], Token[][]> = {
  name: 'highlight',
  run: colourLines,
  size: (text) => text.length,
  inlineUpTo: 0,
};

/** `colourLines` on another thread, and plain if that takes too long. */
export async function highlight(text: string, path: string): Promise<Token[][]> {
  return (await new Patience().try(highlightTask, text, path)) ?? plainLines(text);
}
