import { hashHeading, isFence, isRule, unwrap, type Line } from './lines';

const BULLET = /^(\s*)(?:[-*+•‣◦–](?:\s+|$)|\(?\d{1,3}\\?[.)](?:\s+|$|(?=\p{L})))/u;
const QUESTION_NUMBER = /^[*_[(]{0,2}Q ?\d{1,3}\b[.:)\]]?(?:\*\*|__)?\s*[—–:.)-]?\s*/i;
const TABLE_RULE = /^[\s:-]*\|[\s|:-]*$/;

/** What people write in place of a list: "None (all green)", "Aucune question ouverte." */
const NOTHING =
  /^[\s*_([]*(?:(?:none(?! of\b)|n\/a|nil|nothing (?:open|yet|for now|outstanding|pending|left|so far)|(?:there are )?no (?:\w+ ){0,2}(?:questions?|blockers|actions|decisions)|aucune?|pas de questions?|ningun[oa]?|nenhuma?|keine|nessuna?)(?!\p{L})|(?:nothing|no|tbd|[-–—.…]*)[\s.*_)\]]*$|없음|없습니다|暂无|无[。\s]*$|特?に?なし|нет[.\s]*$)/iu;

export function saysNothing(text: string): boolean {
  return NOTHING.test(text.slice(0, 100)) && !/[?？]/.test(text);
}

interface Entry {
  text: string;
  /** Had a bullet, a number or a heading of its own, or was a table's row. */
  marked: boolean;
}

function tableRow(text: string): string {
  const cells = text.split('|').map((cell) => cell.trim());
  return cells
    .filter(Boolean)
    .join(' — ')
    .replace(/^\d+\.? — /, '');
}

function readEntries(lines: readonly Line[]): Entry[] {
  const entries: Entry[] = [];
  let open: (Entry & { indent: number }) | undefined;
  let gap = false;
  let endsInQuestion = false;
  const start = (text: string, marked: boolean, indent: number): void => {
    open = { text, marked, indent };
    entries.push(open);
  };
  for (const [index, line] of lines.entries()) {
    const text = line.text.replace(/^ {0,3}> ?/, '').replaceAll('\t', '    ');
    const isComment = line.literal && /^\s*<!--|-->\s*$/.test(text);
    const isTableHead = text.includes('|') && TABLE_RULE.test(lines[index + 1]?.text ?? '');
    if (!text.trim() || isRule(text) || isFence(text) || TABLE_RULE.test(text)) {
      gap = true;
      continue;
    }
    if (isComment || isTableHead) continue;
    const indent = text.search(/\S/);
    const heading = hashHeading(line);
    const bullet = BULLET.exec(text);
    const nested = open?.marked === true && indent > open.indent + 1;
    const asked = open !== undefined && !open.marked && endsInQuestion;
    // A heading that only groups a list is no entry; one that is a question owns the text below.
    if (heading && /[?？]$|^(Q ?\d|\d+[.)])/i.test(heading.title)) start(heading.title, true, -2);
    else if (heading) open = undefined;
    else if (open && (nested || (line.literal && !bullet))) open.text += `\n${text}`;
    else if (bullet) start(text.slice(bullet[0].length), true, indent);
    else if (/^\s*\|/.test(text)) start(tableRow(text), true, indent);
    else if (QUESTION_NUMBER.test(text.trim())) start(text, true, indent);
    else if (open && !gap && !asked) open.text += `\n${text}`;
    else start(text, false, indent);
    gap = false;
    endsInQuestion = /[?？]$/.test(text.trimEnd());
  }
  return entries;
}

/**
 * A section's entries, each on one line: bullets, numbered lines or table rows, or else its
 * paragraphs. Beside a list, a paragraph is commentary unless it asks something.
 */
export function listItems(lines: readonly Line[], join = unwrap): string[] {
  const entries = readEntries(lines);
  const hasList = entries.some((entry) => entry.marked);
  return entries
    .filter((entry) => entry.marked || !hasList || /[?？]\s*$/.test(entry.text))
    .map((entry) => join(entry.text))
    .filter((text) => !saysNothing(text));
}

export function withoutQuestionNumber(item: string): string {
  const number = QUESTION_NUMBER.exec(item)?.[0] ?? '';
  // In `**Q1: Ship it?**` the emphasis closes after the question, so it has to open again.
  const reopened = number.split('**').length === 2 ? '**' : '';
  return reopened + item.slice(number.length);
}

/** The entries of a to-do list that are not ticked. */
export function openItems(items: string[]): string[] {
  return items.filter((item) => !/^\[x\]\s/i.test(item)).map((item) => item.replace(/^\[ \] /, ''));
}
