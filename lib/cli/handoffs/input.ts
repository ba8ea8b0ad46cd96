// The author's part of `handoff write`, from flags and from stdin.
import type { Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { parseLessons, type LessonText } from '@/lib/domain/handoff/lessons';
import { parseHandoff } from '@/lib/domain/handoff/parse';
import { pointersInItem } from '@/lib/domain/handoff/pointers';
import type { Pointer } from '@/lib/domain/model';
import { decodeText } from '@/lib/local/system/text';
import type { HandoffSections } from '@/lib/local/work/handoffs/write';
import { readStdin, type Context } from '../terminal';

const TEXTS = {
  title: 'a short topic (default: the slug)',
  status: 'in_progress, paused or ready-to-merge (default: in_progress)',
  goal: 'what the work is for, in a sentence',
  where: 'where the work stands (default: the last note)',
};
const LISTS = {
  pointer: 'where to resume: "path:line — remark"',
  decision: 'a choice that the diff does not explain',
  question: 'a question for a reviewer',
  next: 'a next action (default: that of the last note)',
  todo: 'an open to-do',
  lesson: 'a lesson to propose: "category: headline. Why: … Apply where: …"',
};

export type SectionFlags = Partial<Record<keyof typeof TEXTS, string>> &
  Partial<Record<keyof typeof LISTS, string[]>> & { stdin?: boolean };

/** An agent's shell often leaves stdin open with nothing coming. */
const STDIN_PATIENCE_MS = 1000;

export function withSectionFlags(command: Command): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  for (const [name, help] of Object.entries(TEXTS)) command.option(`--${name} <text>`, help);
  for (const [name, help] of Object.entries(LISTS)) {
    command.option(`--${name} <text>`, `${help} (repeatable)`, collect);
  }
  return command.option('--stdin', 'wait for Markdown sections or JSON on stdin, however long');
}

function readPointer(text: string): Pointer[] {
  // A path with spaces or no extension is only known for one inside backticks.
  const [, path, rest] = /^([^`]+?:\d+(?:-\d+)?|[^\s`]+)(\s.*)?$/s.exec(text.trim()) ?? [];
  const pointers = [text, `\`${path}\`${rest ?? ''}`].map(pointersInItem);
  const hasSpaces = /^[^\s.]+\s/.test(path ?? '') && !/\s[—–-]\s/.test(path ?? '');
  const found = hasSpaces ? pointers.reverse() : pointers;
  const pointer = found.find((each) => each.length > 0);
  if (pointer) return pointer;
  const hint = 'Write it as "src/limit.ts:42 — what is there".';
  throw new WaypostError('usage', `"${text}" does not start with a path.`, hint);
}

export function readLesson(text: string): LessonText {
  const line = text.replace(/\s*\n\s*/g, '\n').trim();
  const tagged = /^\[LEARN/i.test(line)
    ? line
    : line.replace(/^(?:([\p{L}\d-]+):\s)?/u, (_, category = 'general') => `[LEARN:${category}] `);
  const [lesson] = parseLessons(tagged);
  if (!lesson) throw new WaypostError('usage', 'The lesson is empty.', 'Give its headline.');
  const { category, headline, why, applyWhere } = lesson;
  return { category, headline, why, applyWhere };
}

function fromFlags(flags: SectionFlags): HandoffSections {
  return {
    title: flags.title,
    status: flags.status,
    goal: flags.goal,
    state: flags.where,
    pointers: flags.pointer?.flatMap(readPointer),
    decisions: flags.decision,
    questions: flags.question,
    nextActions: flags.next,
    todos: flags.todo,
    lessons: flags.lesson?.map(readLesson),
  };
}

/** An object with the flags' names as its keys, in the singular or the plural. */
function fromJson(text: string): HandoffSections {
  const keys = [...Object.keys(TEXTS), ...Object.keys(LISTS)];
  const refuse = (problem: string): WaypostError =>
    new WaypostError(
      'usage',
      `The JSON on stdin ${problem}.`,
      `Its keys are ${keys.join(', ')}; each holds text or a list of texts.`,
    );
  let object: Record<string, unknown>;
  try {
    object = JSON.parse(text) as typeof object;
  } catch (error) {
    throw refuse(`is not valid: ${(error as Error).message}`);
  }
  const entries = Object.entries(object).map(([given, value]) => {
    const key = keys.find((name) => [name, `${name}s`, `${name}Actions`].includes(given));
    const texts = [value ?? []].flat();
    if (!key) throw refuse(`has the unknown key "${given}"`);
    if (texts.some((each) => typeof each !== 'string'))
      throw refuse(`has more than text in "${given}"`);
    return [key, key in LISTS ? texts : texts.join('\n')];
  });
  return fromFlags(Object.fromEntries(entries) as SectionFlags);
}

function fromMarkdown(text: string): HandoffSections {
  const parsed = parseHandoff(text);
  const isTitle = (heading: string): boolean => heading.replaceAll('**', '').endsWith(parsed.title);
  const loose = parsed.sections.filter(
    ({ role, heading }) => !role && (!heading || isTitle(heading)),
  );
  const hasOwnNext = parsed.sections.some(({ role }) => role === 'next');
  return {
    title: parsed.title === 'Handoff' ? undefined : parsed.title,
    status: parsed.status === 'unknown' ? undefined : parsed.status,
    goal: parsed.goal,
    state:
      [...loose.map(({ body }) => body), parsed.state].filter(Boolean).join('\n\n') || undefined,
    pointers: parsed.pointers,
    decisions: parsed.decisions,
    questions: parsed.questions,
    nextActions: hasOwnNext ? parsed.nextActions : [],
    todos: parsed.todos,
    lessons: parsed.lessons,
    others: parsed.sections.filter((section) => !section.role && !loose.includes(section)),
  };
}

async function pipedText(context: Context, wait: boolean): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY && !wait) return '';
  const isComing =
    wait ||
    (await new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => setImmediate(resolve, false), STDIN_PATIENCE_MS).unref();
      const ready = (): void => (clearTimeout(timer), resolve(true));
      stdin.once('readable', ready).once('end', ready);
    }));
  if (isComing) return stdin.readableEnded ? '' : decodeText(await readStdin()).trim();
  stdin.destroy();
  context.warn('Nothing came on stdin within a second, so it was not read. --stdin waits for it.');
  return '';
}

/** A flag replaces a text from stdin, and adds to a list from it. */
export async function readSections(
  context: Context,
  flags: SectionFlags,
): Promise<HandoffSections> {
  const given = fromFlags(flags);
  const text = await pipedText(context, flags.stdin ?? false);
  const piped: Record<string, unknown> = {
    ...(text && (text.startsWith('{') ? fromJson(text) : fromMarkdown(text))),
  };
  for (const [key, value] of Object.entries(given)) {
    if (Array.isArray(value))
      piped[key] = [...((piped[key] as unknown[] | undefined) ?? []), ...value];
    else if (value !== undefined) piped[key] = value;
  }
  return piped;
}
