import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import { normalizeStatus, parseHandoff, type ParsedHandoff } from '@/lib/domain/handoff/parse';
import { NONE, renderHandoff, type HandoffContent } from '@/lib/domain/handoff/render';
import type { Note, Run, Task } from '@/lib/domain/model';
import { summarizeNote } from '@/lib/domain/note';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { loadSettings } from '../../store/settings';
import { gitInfo } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { newLessons, type Proposal } from '../lessons/propose';
import { noteIn, notesOfWork } from '../sessions/run-facts';
import { keptText, slugOf } from '../words';
import { describeDocument, describeGit, LOG_POINTS, PLAN_POINTS, readNewest } from './gather';
import type { Document } from './gather';
import { fromRoot, placeOf, recordHandoff, type HandoffOptions, type SavedHandoff } from './record';

/** The author's own words. Whatever is left out reads "(none)", or comes from the last note. */
export type HandoffSections = Partial<
  Pick<HandoffContent, 'title' | 'status' | 'goal' | 'state' | 'pointers' | 'others'> &
    Pick<HandoffContent, 'decisions' | 'questions' | 'nextActions' | 'todos'>
> & { lessons?: Proposal[] };

export interface HandoffRequest extends HandoffOptions, HandoffSections {
  /** For the file's name. By default it comes from the title, or else from the plan's. */
  slug?: string;
  /** Called when there is neither. Without it, that is an error. */
  askSlug?: () => Promise<string | undefined>;
  /** From a hook: it writes no file, opens no session and stays out of the inbox. */
  automatic?: boolean;
  /** The goal if there is neither one of its own nor a task. */
  fallbackGoal?: string;
  /** Sections that quote a conversation: those for the team, and those for this machine alone. */
  quoting?: { shared?: HandoffSections; local?: HandoffSections };
}

export interface WrittenHandoff extends SavedHandoff {
  plan?: Pick<Document, 'path' | 'title' | 'status'> & { isDraft: boolean };
}

const SCREEN_LINES = 80;
const NOTES_QUOTED = 3;

/** Newest first. */
function lastNotes(workspace: Workspace, task?: Task, run?: Run): Note[] {
  const notes = notesOfWork(workspace.journal, task, run).map(noteIn);
  const distinct = new Map(notes.map((note) => [summarizeNote(note), note]));
  return [...distinct.values()].slice(0, NOTES_QUOTED);
}

async function chooseTopic(
  request: HandoffRequest,
  plan: Document | undefined,
  warnings: string[],
): Promise<string> {
  const given = request.slug?.trim() || request.title?.trim();
  if (given) return given;
  if (request.automatic) return plan?.title ?? 'Automatic handoff';
  if (plan && slugOf(plan.title)) {
    warnings.push(`No slug was given, so the plan's title is used: ${slugOf(plan.title)}`);
    return plan.title;
  }
  const asked = (await request.askSlug?.())?.trim();
  if (asked) return asked;
  throw new WaypostError(
    'usage',
    'The handoff needs a slug, and there is no plan to take one from.',
    'Give one: waypost handoff write rate-limit',
  );
}

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Takes the first name that is free, so an earlier file is never overwritten. */
function createFile(
  root: string,
  stem: string,
  render: (path: string) => string,
): [string, string] {
  mkdirSync(join(root, posix.dirname(stem)), { recursive: true });
  for (let number = 1; ; number += 1) {
    const path = `${stem}${number > 1 ? `-${number}` : ''}.md`;
    const markdown = render(path);
    try {
      writeFileSync(join(root, path), markdown, { flag: 'wx', flush: true });
      return [path, markdown];
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

type Content = Omit<HandoffContent, 'path'>;

/** What was said adds to the notes, and takes nothing of theirs away. */
function withQuotes(content: Content, said: HandoffSections): Content {
  return {
    ...content,
    goal: said.goal ?? content.goal,
    state: [said.state, content.state].filter(Boolean).join('\n\n'),
    decisions: said.decisions ?? content.decisions,
    nextActions: [...new Set([...(said.nextActions ?? []), ...content.nextActions])],
    others: [...content.others, ...(said.others ?? [])],
  };
}

/** Writes the restart note from the author's words and from what is on disk, with a snapshot. */
export async function writeHandoff(
  workspace: Workspace,
  request: HandoffRequest,
): Promise<WrittenHandoff> {
  const { root } = workspace;
  const { automatic } = request;
  const folders = (await loadSettings(workspace)).settings.handoffs;
  const plan = readNewest(root, folders.plans, PLAN_POINTS);
  const log = readNewest(root, folders.workLogs, LOG_POINTS);
  const place = await placeOf(workspace, request);
  const { run, task, beside } = place;
  const warnings: string[] = [];
  const topic = keptText(await chooseTopic(request, plan, warnings), 'slug');
  if (!automatic && !slugOf(topic)) {
    const message = `"${oneLine(topic, 60)}" has no letter or digit to name the file with.`;
    throw new WaypostError('usage', message, 'Give a slug such as rate-limit.');
  }

  const notes = lastNotes(workspace, task, run ?? beside);
  const [note] = notes;
  const noted = [note?.done && `Done: ${note.done}`, note?.open && `Open: ${note.open}`];
  const lessons = request.memory === false ? [] : (request.lessons ?? []);
  const content: Content = {
    title: request.title?.trim() || topic,
    date: today(),
    author: workspace.actor.name,
    status: normalizeStatus(oneLine(request.status ?? '') || 'in_progress'),
    branch: gitInfo(root).branch,
    plan: plan?.path,
    sessionLog: log?.path,
    goal: request.goal ?? task?.title ?? request.fallbackGoal,
    state: request.state ?? noted.flatMap((line) => (line ? `- ${oneLine(line)}` : [])).join('\n'),
    pointers: (request.pointers ?? []).map((pointer) => fromRoot(root, pointer)),
    decisions: request.decisions ?? [],
    questions: request.questions ?? [],
    nextActions: request.nextActions?.length ? request.nextActions : note?.next ? [note.next] : [],
    todos: request.todos ?? [],
    others: request.others ?? [],
    gathered: [
      ...describeDocument('Plan', plan),
      ...describeDocument('Work log', log),
      ...(await describeGit(workspace)),
      ...(task ? [`Task: ${shortId(task.id)} ${oneLine(task.title, 200)}`] : []),
      ...notes.map((each) => `Note: ${oneLine(summarizeNote(each), 400)}`),
      ...(note ? [] : [`Notes: ${NONE}`]),
    ],
    lessons: await newLessons(workspace, lessons),
  };

  const id = randomUUID();
  const render = (path: string, sections = content): string =>
    keptText(renderHandoff({ ...sections, path }), 'handoff');
  const command = `waypost handoff show ${shortId(id)}`;
  const quote = (said: HandoffSections | undefined): ParsedHandoff | undefined =>
    said && parseHandoff(render(command, withQuotes(content, said)));
  const stem = posix.join(folders.folder.replaceAll('\\', '/'), `${content.date}_${slugOf(topic)}`);
  const [path, markdown] = automatic
    ? [undefined, render(command)]
    : createFile(root, stem, render);
  const lineCount = markdown.split('\n').length - 1;
  if (lineCount > SCREEN_LINES) {
    warnings.push(
      `The handoff has ${lineCount} lines, which is more than ${SCREEN_LINES}. Move the detail into the plan, and point to it.`,
    );
  }
  const parsed = parseHandoff(markdown, path);
  const quoting = { shared: quote(request.quoting?.shared), local: quote(request.quoting?.local) };
  const saved = await recordHandoff(workspace, {
    ...place,
    id,
    parsed,
    path,
    automatic,
    quoting,
    lessons,
  });
  const isDraft = /^\W*draft\b/i.test(plan?.status ?? '');
  return {
    ...saved,
    warnings: [...warnings, ...saved.warnings],
    plan: plan && { path: plan.path, title: plan.title, status: plan.status, isDraft },
  };
}
