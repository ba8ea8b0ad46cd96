// The part of a brief that comes from one run's own records.
import { join, relative } from 'node:path';
import type { BriefFacts, BriefLists } from '@/lib/domain/brief/brief';
import { isDeletedCopy } from '@/lib/domain/comment-changes';
import type { Checkpoint, Comment, Gate, Note, Run, Task } from '@/lib/domain/model';
import { isCopyOf } from '@/lib/domain/note';
import { oldestFirst } from '@/lib/domain/order';
import { isDone } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import type { Journal } from '../../store/journal/journal';
import type { Workspace } from '../../store/workspace/workspace';
import type { Progress } from './progress';
import { sessionLabel } from './session';

/** More notes than these are history, however much room there is. */
export const NOTES_READ = 10;
/** The latest may have arrived before a batch of older ones. */
const NOTES_COMPARED = 50;
const COMMENTS_SEARCHED = 110;
/** Enough rows of a list for the view's `resume.toon`. */
const VIEW_ROWS = 200;

function gateRow({ name, task, evidence }: Gate): BriefLists['failedGates'][number] {
  const lastLine = oneLine(evidence?.log.trimEnd().split('\n').at(-1) ?? '', 160);
  const ran = evidence && `${oneLine(evidence.command, 120)} exited ${evidence.exitCode}`;
  const detail = [task, ran, lastLine].filter(Boolean).join(': ');
  return { name, source: evidence ? 'ran' : 'reported', detail };
}

export function runFacts(
  workspace: Workspace,
  run: Run,
  { steps, gates, artifacts }: Progress,
  folder: string,
  maxRows = VIEW_ROWS,
): BriefFacts {
  // A pipeline goes on with its first open stage, and a session with its latest.
  const open = steps.filter(({ stage }) => !isDone(stage));
  const all = {
    openSteps: (run.kind === 'session' ? open.reverse() : open).map(({ stage, attempt }) => ({
      step: stage.name,
      status: stage.status,
      agent: attempt?.agent ?? run.agent,
      summary: attempt?.error ?? attempt?.summary ?? '',
    })),
    doneSteps: steps
      .filter(({ stage }) => isDone(stage))
      .reverse()
      .map(({ stage, attempt }) => ({ step: stage.name, summary: attempt?.summary ?? '' })),
    failedGates: gates.filter(({ result }) => result === 'fail').map(gateRow),
    artifacts: artifacts.map(({ path, bytes }) => ({ path, bytes })),
  };
  const lists = Object.entries(all);
  const hasFolder = artifacts.length > 0 && run.kind === 'session';
  return {
    head: {
      about: `${run.kind} ${sessionLabel(run)} (${run.status})`,
      goal: run.title && run.title !== run.name ? run.title : undefined,
      artifactsIn: hasFolder ? relative(workspace.root, join(folder, 'artifacts')) : undefined,
    },
    lists: Object.fromEntries(lists.map(([name, rows]) => [name, rows.slice(0, maxRows)])),
    totals: Object.fromEntries(lists.map(([name, rows]) => [name, rows.length])),
    more: `waypost runs show ${sessionLabel(run)}`,
  };
}

const NOTES = { kind: 'note' };

/** Newest first. */
export function lastNotes(journal: Journal, { id: stream }: Run): Checkpoint[] {
  const query = { stream, where: NOTES, order: 'newest', limit: NOTES_COMPARED } as const;
  const notes = journal.list('checkpoint', query).filter((note) => !isDeletedCopy(note));
  return oldestFirst(notes).reverse().slice(0, NOTES_READ);
}

/** A task's notes and its run's, newest first. A task's stand in for the run's copies of them. */
export function notesOfWork(journal: Journal, task?: Task, run?: Run): (Comment | Checkpoint)[] {
  const recent = task
    ? journal.list('comment', { stream: task.id, order: 'newest', limit: COMMENTS_SEARCHED })
    : [];
  const latest = journal.get('comment', task?.lastNoteId ?? '');
  const ofTask = [
    ...recent.filter(({ id, note }) => note && id !== latest?.id),
    ...(latest ? [latest] : []),
  ];
  const ofRun = (run ? lastNotes(journal, run) : []).filter(
    (copy) => !ofTask.some((comment) => isCopyOf(copy, comment)),
  );
  return oldestFirst([...ofTask, ...ofRun]).reverse();
}

export function noteIn(record: Comment | Checkpoint): Note {
  return (
    record.note ?? { done: 'body' in record ? record.body : record.message, open: '', next: '' }
  );
}

export function noteRow(record: Comment | Checkpoint): BriefLists['notes'][number] {
  return { at: record.at, by: record.by.name, ...noteIn(record) };
}

/** The facts with the run's last notes, and the next move that the newest of them names. */
export function withNotes(
  journal: Journal,
  run: Run,
  facts: BriefFacts,
  total?: number,
): BriefFacts {
  const query = { stream: run.id, where: NOTES };
  const notes = lastNotes(journal, run).map(noteRow);
  const next = notes.find((note) => note.next)?.next;
  return {
    ...facts,
    lists: { ...facts.lists, notes, nextActions: next ? [next] : [] },
    totals: { ...facts.totals, notes: total ?? journal.count('checkpoint', query) },
  };
}
