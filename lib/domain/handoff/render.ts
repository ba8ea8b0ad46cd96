// Writes a handoff's Markdown file.
import { stringify } from 'yaml';
import { saysNothing } from './items';
import { formatLesson } from './lessons';
import { hashHeading, normalizeText, scanLines, unwrap } from './lines';
import type { HandoffParts } from './parse';
import { formatPointer } from './pointers';

export const NONE = '(none)';
export const NONE_ON_DISK = '(none on disk)';

export interface HandoffContent extends HandoffParts {
  /** Where the file will be, for its resume prompt. */
  path: string;
  date: string;
  author: string;
  /** One line each about the plan, the work log, git and the notes. */
  gathered: string[];
  /** The author's own sections. */
  others: { heading: string; body: string }[];
}

/** A heading inside the author's text would otherwise start a section of the file. */
function prose(text: string | undefined): string {
  const lines = scanLines(normalizeText(text ?? '').trim()).map((line) => {
    const heading = hashHeading(line);
    return heading ? `**${heading.title}**` : line.text;
  });
  return lines.join('\n');
}

/** An item's lines, unless one of them would be read as a fence, a rule, a comment or a lesson. */
function withBreaks(item: string): string {
  const lines = normalizeText(item)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const isMarkup = lines.slice(1).some((line) => /^(```|~~~|<!--|[-=*_|: ]+$)|\[LEARN/i.test(line));
  return lines.join(isMarkup ? ' ' : '  \n    ');
}

function list(
  items: string[],
  marker: (number: number) => string = () => '-',
  join = unwrap,
): string {
  return items.map((item, index) => `${marker(index + 1)} ${join(item)}`).join('\n');
}

/** It names only what the handoff has. */
function resumePromptFor({ path, goal, nextActions, todos }: HandoffContent): string {
  const then =
    (nextActions.some((action) => !saysNothing(action)) && 'continue with action 1') ||
    (todos.length > 0 && 'continue with the first open to-do') ||
    (goal?.trim() ? 'carry on towards its goal' : 'ask what to do next');
  return `Resuming from checkpoint \`${path}\`. Read it, then ${then}.`;
}

export function renderHandoff(content: HandoffContent): string {
  const frontMatter = {
    date: content.date,
    branch: content.branch ?? NONE,
    plan: content.plan ?? NONE,
    'session-log': content.sessionLog ?? NONE,
    status: content.status,
    author: content.author,
  };
  const pointers = content.pointers.map(
    (pointer) => `\`${formatPointer(pointer)}\`${pointer.remark ? ` — ${pointer.remark}` : ''}`,
  );
  const optional = (heading: string, body: string): string[][] => (body ? [[heading, body]] : []);
  const sections = [
    ['Goal (one sentence)', prose(content.goal)],
    ['Where I am (one paragraph)', prose(content.state)],
    ['File pointers', list(pointers)],
    ['Recent decisions', list(content.decisions)],
    ['Open questions', list(content.questions, (number) => `- **Q${number}** —`, withBreaks)],
    ['Next 1–3 actions', list(content.nextActions, (number) => `${number}.`)],
    ...optional(
      'Open to-dos',
      list(content.todos, () => '- [ ]'),
    ),
    ...content.others.flatMap(({ heading, body }) => optional(heading, prose(body))),
    ['Found in the workspace', list(content.gathered)],
    ...optional('Proposed lessons', content.lessons.map(formatLesson).join('\n\n')),
    ['Resume prompt', `> ${resumePromptFor(content)}`],
  ];
  return [
    `---\n${stringify(frontMatter, { lineWidth: 0 })}---`,
    `# Checkpoint — ${unwrap(content.title)}`,
    ...sections.map(([heading, body]) => `## ${heading}\n${body || NONE}`),
  ]
    .join('\n\n')
    .concat('\n');
}
