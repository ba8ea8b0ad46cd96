// Divides a handoff's file between the parts of its page, so that no word of it is left out.
import type { Handoff } from '../model';
import { saysNothing, withoutQuestionNumber } from './items';
import { formatLesson, type LessonText } from './lessons';
import { joinLines, scanLines, unwrap, type Line } from './lines';
import { parseHandoff, type ParsedHandoff } from './parse';
import { formatPointer, pointersInItem } from './pointers';

type ListRole = 'questions' | 'pointers' | 'lessons' | 'resume';

export interface Outline {
  /** The front matter that the page does not show already. */
  fields: [name: string, value: string][];
  /** The sections that have no list of their own, as Markdown. */
  prose: string;
  /** For each list: what else its section says, such as a warning above the bullets. */
  beside: Partial<Record<ListRole, string>>;
}

/** How much of each the page's header shows. */
export const HEADER_CHARS = { title: 300, status: 40 };

const BULLET = /^ ?(?:[-*+•]|\d{1,3}[.)])\s+(?:\[ \] )?/;
const PLACEHOLDER = /^\(none(?: on disk)?\)$/;
const FOUND_NOTHING = /^- [\w ]+: \(none(?: on disk)?\)(?:\n|$)/gm;
const COMMITS = /^(- Last commits:) ([0-9a-f]{7,} .*)$/m;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Paragraphs, fences and list items, each with the blank lines that follow it. */
function blocksOf(body: string): Line[][] {
  const blocks: Line[][] = [];
  let previous: Line | undefined;
  for (const line of scanLines(body)) {
    const isInside = line.literal && previous?.literal;
    const follows = !previous?.text.trim() && /^\S/.test(line.text);
    if (!previous || (!isInside && (follows || BULLET.test(line.text)))) blocks.push([]);
    blocks.at(-1)?.push(line);
    previous = line;
  }
  return blocks;
}

/** Whether one entry of the list says all that this block does, and little else. */
function isAmong(entries: readonly string[]): (block: string) => boolean {
  const known = new Set(entries.map((entry) => wordsOf(entry).join(' ')));
  return (block) => known.has(wordsOf(block).join(' '));
}

function isListedPointer({ pointers }: Handoff): (block: string) => boolean {
  const listed = new Map(pointers.map((pointer) => [formatPointer(pointer), pointer.remark]));
  return (block) => {
    const shown = pointersInItem(unwrap(block))
      .filter((one) => listed.has(formatPointer(one)))
      .map((one) => `${formatPointer(one)} ${listed.get(formatPointer(one)) ?? ''}`);
    const words = new Set(wordsOf(shown.join(' ')));
    return (
      shown.length > 0 && wordsOf(block).every((w) => words.has(w) || /^(l\d+|lines?)$/.test(w))
    );
  };
}

function listsOf(
  handoff: Handoff,
  lessons: readonly LessonText[],
): Partial<Record<string, (block: string) => boolean>> {
  const { questions, pointers, resumePrompt } = handoff;
  const isQuestion = isAmong(questions);
  return {
    ...(questions.length > 0 && {
      questions: (block: string) => isQuestion(withoutQuestionNumber(block)),
    }),
    ...(pointers.length > 0 && { pointers: isListedPointer(handoff) }),
    ...(lessons.length > 0 && { lessons: isAmong(lessons.map(formatLesson)) }),
    ...(resumePrompt && { resume: isAmong([resumePrompt, ...resumePrompt.split(/\n\s*\n/)]) }),
  };
}

/** What Waypost itself found, without what it did not, and with the commits as a list. */
function tidyFindings(body: string): string {
  return body
    .replace(FOUND_NOTHING, '')
    .replace(COMMITS, (_, label: string, commits: string) => {
      const rows = commits.split(/; (?=[0-9a-f]{7,} )/);
      return [label, ...rows.map((row) => row.replace(/^(\w+)/, '  - `$1`'))].join('\n');
    })
    .trim();
}

function otherFields({ fields }: ParsedHandoff, handoff: Handoff): Outline['fields'] {
  const { title, status, branch, by, at } = handoff;
  const shown = [title, branch, by.name, at.slice(0, 10)];
  return Object.entries(fields).filter(([name, value]) =>
    name === 'status'
      ? status.length > HEADER_CHARS.status
      : value !== '' && !PLACEHOLDER.test(value) && !shown.includes(value),
  );
}

/** `lessons` are those that it came to propose, which may be fewer than it names. */
export function outlineOf(handoff: Handoff, lessons: readonly LessonText[]): Outline {
  const parsed = parseHandoff(handoff.markdown);
  const lists = listsOf(handoff, lessons);
  const prose: string[] = [];
  const beside: Outline['beside'] = {};
  for (const { heading, role, body: whole } of parsed.sections) {
    const isListed = role && lists[role];
    if (isListed) {
      const rest = blocksOf(whole).filter(
        (block) => !isListed(joinLines(block).replace(BULLET, '')),
      );
      const remark = /[(—–:!]/.test(heading) ? `**${heading}**` : '';
      const parts = [beside[role as ListRole], remark, joinLines(rest.flat())];
      beside[role as ListRole] = parts.filter(Boolean).join('\n\n');
      continue;
    }
    const isFindings = heading === 'Found in the workspace';
    const body = isFindings ? tidyFindings(whole) : whole;
    const isEmpty = wordsOf(body).length <= 1 && saysNothing(body.replace(BULLET, ''));
    if (isEmpty && (role || isFindings || PLACEHOLDER.test(body))) continue;
    const name = heading.replace(/ \(one (sentence|paragraph)\)$/i, '');
    const isTitle =
      !role && heading.endsWith(handoff.title) && handoff.title.length <= HEADER_CHARS.title;
    prose.push(heading && !isTitle ? `### ${name}\n\n${body}` : body);
  }
  return { fields: otherFields(parsed, handoff), prose: prose.join('\n\n').trim(), beside };
}
