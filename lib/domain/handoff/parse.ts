// Reads a handoff that a person or an agent wrote, however far it strays from the template.
import type { Pointer } from '../model';
import { LIMITS } from '../model/limits';
import { cutAt } from '../text';
import { readDates } from './dates';
import { readHeaderFields, splitFrontMatter, type Fields } from './front-matter';
import { listItems, openItems, saysNothing, withoutQuestionNumber } from './items';
import { parseProposedLessons, type LessonText } from './lessons';
import {
  isFence,
  joinLines,
  normalizeText,
  scanLines,
  unwrap,
  unwrapSoftly,
  type Line,
} from './lines';
import { formatPointer, pointersInItem, pointersInText } from './pointers';
import { splitSections, type Section, type SectionRole } from './sections';

/** What is both written into a handoff and read from one. */
export interface HandoffParts {
  title: string;
  /** One of the template's three words, or the author's own text. `unknown` when there is none. */
  status: string;
  branch?: string;
  plan?: string;
  sessionLog?: string;
  goal?: string;
  /** "Where I am". */
  state?: string;
  pointers: Pointer[];
  decisions: string[];
  questions: string[];
  nextActions: string[];
  todos: string[];
  /** Proposed in the note, and not accepted by anyone. */
  lessons: LessonText[];
}

export interface ParsedHandoff extends HandoffParts {
  /** `YYYY-MM-DD`, from the file or else from its name. */
  date?: string;
  author?: string;
  resumePrompt?: string;
  /** Every key of the front matter, known or not. */
  fields: Fields;
  /** Every section in order. One that the template does not have has no `role`. */
  sections: { heading: string; role?: SectionRole; body: string }[];
  /** The whole file, with `\n` line ends. */
  markdown: string;
  warnings: string[];
}

/** As many entries of one list as an event holds. */
const MAX_ITEMS = 1000;
const TITLE_PREFIX = /^(?:session )?(?:checkpoint|hand-?off)(?: note)?\s*(?:[:：—–|]|-+\s)\s*/i;
const STATUSES = ['in_progress', 'paused', 'ready-to-merge'];

export function normalizeStatus(status: string): string {
  const letters = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return STATUSES.find((known) => letters(known) === letters(status)) ?? status;
}

/** A note copied out of a chat often still has the fence around it. */
function withoutOuterFence(markdown: string): string {
  const lines = markdown.trim().split('\n');
  if (!/^`{3,}(?:markdown|md)?\s*$/i.test(lines[0] ?? '')) return markdown;
  return isFence(lines.at(-1) ?? '') ? lines.slice(1, -1).join('\n') : markdown;
}

function readTitle(sections: Section[], fields: Fields, fileName: string): string {
  const tops = sections.filter((section) => section.depth === 1 && !section.role);
  const titled = sections.find((section) => TITLE_PREFIX.test(section.heading));
  const opening = sections[1]?.role ? undefined : sections[1];
  const isAboveRest = opening && sections.slice(2).every(({ depth }) => depth > opening.depth);
  const heading = (titled ?? tops[0] ?? (isAboveRest ? opening : undefined))?.heading;
  const typed = sections[0]?.lines.find(({ text }) => TITLE_PREFIX.test(text))?.text;
  const fromName = fileName
    .replace(/\.\w+$/, '')
    .replace(/^\d{4}-\d\d-\d\d[-_]?/, '')
    .replace(/[-_]+/g, ' ');
  const title = [heading ?? typed, fields.title, fields.topic, fromName]
    .map((text) => text?.replaceAll('**', '').replace(TITLE_PREFIX, '').trim())
    .find((text) => text && !/^(checkpoint|hand-?off)$/i.test(text));
  return title ?? 'Handoff';
}

function readDate(written: string | undefined, others: string[], warnings: string[]): string[] {
  const elsewhere = others.map(readDates).find((days) => days.length === 1) ?? [];
  if (written === undefined) return elsewhere;
  const days = readDates(written);
  if (days.length === 1) return days;
  const agreed = elsewhere.filter((day) => days.includes(day));
  if (agreed.length > 0) return agreed;
  const problem = days.length > 1 ? `can mean ${days.join(' or ')}` : 'is not a date';
  warnings.push(`The date "${written}" ${problem}. Write it as YYYY-MM-DD.`);
  return days.length > 1 ? [] : elsewhere;
}

function readPointers(listed: Line[], body: Line[]): Pointer[] {
  // Without bullets, each line is an entry.
  const items = listItems(
    listed.some(({ text }) => /^\s*([-*+•|]|\d+[.)])\s/.test(text))
      ? listed
      : listed.filter(({ text }) => !isFence(text)).map((l) => ({ ...l, text: `- ${l.text}` })),
  );
  const inList = new Set(listed);
  const mentioned = body.filter((line) => !line.literal && !inList.has(line));
  const found = new Map<string, Pointer>();
  for (const pointer of [
    ...items.flatMap(pointersInItem),
    ...mentioned.flatMap(({ text }) => pointersInText(text)),
  ]) {
    if (!found.has(formatPointer(pointer))) found.set(formatPointer(pointer), pointer);
  }
  return [...found.values()].slice(0, MAX_ITEMS);
}

/** The quoted or fenced part, without a line such as "Paste this into the next session:". */
function readPrompt(lines: Line[]): string | undefined {
  const isQuote = ({ text }: Line): boolean => /^\s*>/.test(text);
  const first = lines.findIndex(isQuote);
  const last = lines.findLastIndex(isQuote);
  const end = lines.findIndex(({ text }, index) => index > last && !text.trim());
  const quoted = first < 0 ? [] : lines.slice(first, end < 0 ? undefined : end);
  const fenced = lines.filter((line) => line.literal && !isFence(line.text));
  const prompt = [quoted, fenced, lines].find((part) => part.length > 0) ?? [];
  return known(joinLines(prompt).replace(/^ *> ?/gm, ''));
}

function known(text: string | undefined): string | undefined {
  const isPlaceholder = /^[_*]{0,3}(\((none|not )[^()]*\)|none|n\/a|null|-)?[_*.]{0,4}$/i;
  return text === undefined || isPlaceholder.test(text.trim()) ? undefined : text.trim();
}

/** A path, without the remark that may follow it. */
function pathIn(value: string | undefined): string | undefined {
  if (value === undefined || /^\(/.test(value) || saysNothing(value)) return undefined;
  return pointersInItem(value)[0]?.path ?? known(value);
}

/** Never throws: what it cannot place stays in `sections` and `markdown`. */
export function parseHandoff(text: string, path = ''): ParsedHandoff {
  const markdown = normalizeText(text);
  const fileName = path.split(/[\\/]/).at(-1) ?? '';
  const { fields: frontMatter, body } = splitFrontMatter(scanLines(withoutOuterFence(markdown)));
  const sections = splitSections(body);
  const header = sections.filter(
    ({ depth, heading, role }, index) =>
      (index < 2 && depth <= 1 && !role) ||
      TITLE_PREFIX.test(heading) ||
      /^meta(data)?$/i.test(heading),
  );
  const fields = { ...readHeaderFields(header.flatMap(({ lines }) => lines)), ...frontMatter };
  const field = (...keys: string[]): string | undefined =>
    keys.map((key) => fields[key]).find(Boolean);
  const linesOf = (role: SectionRole): Line[] =>
    sections
      .filter((section) => section.role === role)
      .flatMap(({ lines }) => [...lines, { text: '', literal: false }]);
  const itemsOf = (role: SectionRole): string[] => listItems(linesOf(role)).slice(0, MAX_ITEMS);

  const warnings: string[] = [];
  const title = readTitle(sections, fields, fileName);
  const branch = known(field('branch', 'git-branch'));
  const author = known(field('author', 'by', 'written-by', 'agent'));
  const actions = openItems(itemsOf('next'));
  const todos = openItems(itemsOf('todos'));
  const resumeLines = new Set(linesOf('resume'));
  return {
    title,
    status: normalizeStatus(known(field('status')) ?? 'unknown'),
    date: readDate(field('date', 'created', 'timestamp'), [fileName, title], warnings)[0],
    author: author && cutAt(author, LIMITS.nameChars),
    branch: branch && cutAt(branch, LIMITS.nameChars),
    plan: pathIn(field('plan', 'active-plan')),
    sessionLog: pathIn(field('session-log', 'sessionlog', 'work-log', 'log')),
    goal: known(unwrap(joinLines(linesOf('goal')))) ?? known(field('goal')),
    state: known(joinLines(linesOf('state'))),
    pointers: readPointers(linesOf('pointers'), body),
    decisions: itemsOf('decisions'),
    questions: openItems(listItems(linesOf('questions'), unwrapSoftly).slice(0, MAX_ITEMS))
      .map(withoutQuestionNumber)
      .filter((question) => !saysNothing(question)),
    nextActions: actions.length > 0 ? actions : todos,
    todos,
    resumePrompt: readPrompt(linesOf('resume')),
    lessons: parseProposedLessons(body.filter((line) => !resumeLines.has(line))),
    fields,
    sections: sections
      .map(({ heading, role, lines }) => ({ heading, role, body: joinLines(lines) }))
      .filter((section) => section.heading !== '' || section.body !== ''),
    markdown,
    warnings,
  };
}
