// Writing Markdown for a git host, out of text that an agent may have chosen.
import { oneLine } from './text';

/** One line that stays words: no markup, and no mention that would notify someone. */
export function markdownWords(text: string): string {
  return oneLine(text, 300)
    .replace(/[\\`*_[\]<>|~&#!$]/g, '\\$&')
    .replace(/@(?=\w)/g, '@\u2060');
}

/** A heading and its table, as paragraphs. Nothing if there are no rows. */
export function tableSection(
  title: string,
  headings: string[],
  rows: string[][],
  maxRows: number,
): string[] {
  if (rows.length === 0) return [];
  const lines = [headings, headings.map(() => '---'), ...rows.slice(0, maxRows)].map(
    (row) => `| ${row.join(' | ')} |`,
  );
  const more = rows.length > maxRows ? [`…and ${rows.length - maxRows} more.`] : [];
  return [`### ${title}`, lines.join('\n'), ...more];
}
