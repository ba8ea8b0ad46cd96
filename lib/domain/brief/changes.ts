// What others did to an agent's work while it was at it. A brief leads with this, and a running
// conversation is told of it.
import { isCommentChange } from '../comment-changes';
import { formatAgo } from '../format';
import { creditOf, nameOf } from '../identity';
import type { EventType, Run, Task, WaypostEvent } from '../model';
import { shortId } from '../references';
import { isClosed } from '../tasks';
import { oneLine } from '../text';

/** An event and its place in the order in which this machine learned of them. */
export type Heard = WaypostEvent & { pos: number };

export interface Change {
  pos: number;
  text: string;
  /** The task that the agent should no longer work on. */
  stops?: string;
}

/** Whoever asks, and the run that they report on. */
export interface Reader {
  name: string;
  workspace: string;
  run?: Pick<Run, 'seq' | 'taskId' | 'agent'>;
}

export const COMMENT_CHANGES: EventType[] = ['comment.added', 'comment.edited', 'comment.deleted'];

const TEXT_CHARS = 600;

const who = (event: Heard): string => `${nameOf(creditOf(event))}, ${formatAgo(event.at)},`;

/** What came from the server has an origin. A teammate's agent may well have the reader's name. */
const isOwn = (event: Heard, { name }: Reader): boolean =>
  !event.origin && event.actor.name === name;

/** An agent may have acted on a comment, so it also hears of its edit or deletion. */
export function commentChanges(events: readonly Heard[], reader: Reader, on: string): Change[] {
  const latest = new Map<string, Heard>();
  for (const event of events) if (isCommentChange(event)) latest.set(event.data.commentId, event);
  return events.flatMap((event) => {
    if (isCommentChange(event)) {
      if (latest.get(event.data.commentId) !== event || event.data.copyId) return [];
      const did =
        event.type === 'comment.edited'
          ? `edited their comment on ${on}, which now says: ${oneLine(event.data.body, TEXT_CHARS)}`
          : `deleted a comment of theirs on ${on}. If you read it, disregard it.`;
      return { pos: event.pos, text: `${who(event)} ${did}` };
    }
    if (event.type !== 'comment.added' || event.data.note || isOwn(event, reader)) return [];
    if (latest.has(event.id)) return [];
    const { anchor, body } = event.data;
    const place = anchor ? `${anchor.path}:${anchor.line}` : on;
    return {
      pos: event.pos,
      text: `${who(event)} commented on ${place}: ${oneLine(body, TEXT_CHARS)}`,
    };
  });
}

interface Tenure {
  /** From here on, the task was the reader's. */
  from: number;
  /** The event that gave it to the reader, or took it away, if that was someone else's doing. */
  given?: Heard;
  taken?: Heard;
  /** Whose it was when it was taken. */
  holder?: string;
}

/** Undefined if the reader never had the task, or let go of it. */
function tenureOf(task: Task, events: readonly Heard[], reader: Reader): Tenure | undefined {
  const ofRun = reader.run?.taskId === task.id ? reader.run : undefined;
  let tenure: Tenure | undefined;
  let letGo: Tenure | undefined;
  let wasClaimed = false;
  for (const event of events) {
    if (event.type === 'task.claimed') {
      const { holder, owner = reader.workspace, reassigned } = event.data;
      // An agent's shell may claim under its person's name, and that ties its run to the task.
      const isReaders = holder === reader.name || (ofRun && !reassigned && !tenure?.taken);
      // With no server, a reassignment is a release and then a claim.
      const held = tenure ?? (reassigned ? letGo : undefined);
      if (isReaders && owner === reader.workspace)
        tenure = { from: event.pos, holder, given: reassigned ? event : undefined };
      else tenure = held && { ...held, taken: event };
      [letGo, wasClaimed] = [undefined, true];
    } else if (event.type === 'task.released' && tenure && !tenure.taken) {
      // A terminal can release only its own claim.
      if (event.origin?.via === 'web') tenure = { ...tenure, taken: event };
      else [letGo, tenure] = [tenure, undefined];
    }
  }
  return tenure ?? (ofRun && !wasClaimed ? { from: ofRun.seq } : undefined);
}

type Field = 'title' | 'body' | 'status';

/** A form may send a field again as it was, which edits nothing. */
function lastEdit(events: readonly Heard[], field: Field): Heard | undefined {
  let [value, last]: [string, Heard | undefined] = ['', undefined];
  for (const event of events) {
    if (event.type !== 'task.created' && event.type !== 'task.updated') continue;
    const given = event.data[field];
    // A claim moves the status too, so the same word again may still be news.
    if (given !== undefined && (given !== value || field === 'status'))
      [value, last] = [given, event];
  }
  return last;
}

function takenWords(event: Heard, { holder }: Tenure, task: string): string {
  if (event.type !== 'task.claimed') return `${who(event)} released ${holder}'s claim on ${task}.`;
  return event.data.reassigned
    ? `${who(event)} reassigned ${task} from ${holder} to ${event.data.holder}.`
    : `${who(event)} claimed ${task}, which was ${holder}'s.`;
}

/**
 * Most pressing first: a task that was taken or closed, then its edits, then comments, newest first.
 * `events` are the task's own, oldest first.
 */
export function taskChanges(task: Task, events: readonly Heard[], reader: Reader): Change[] {
  const tenure = tenureOf(task, events, reader);
  if (!tenure) return [];
  const label = `task ${shortId(task.id)}`;
  const named = `${label} (${oneLine(task.title, 80)})`;
  const since = events.filter(({ pos }) => pos > tenure.from);
  const edit = (field: Field): Heard | undefined => {
    const last = lastEdit(events, field);
    return last && last.pos > tenure.from && !isOwn(last, reader) ? last : undefined;
  };
  // The reader has closed it, and is done with it.
  if (isClosed(task) && !edit('status')) return [];
  const change = (event: Heard | undefined, did: string, stops?: string): Change[] =>
    event ? [{ pos: event.pos, text: `${who(event)} ${did}`, stops }] : [];

  const { given, taken, holder } = tenure;
  const stops = [reader.name, reader.run?.agent].includes(holder) ? task.id : undefined;
  const body = oneLine(task.body ?? '', TEXT_CHARS);
  return [
    ...(taken ? [{ pos: taken.pos, text: takenWords(taken, tenure, named), stops }] : []),
    ...change(
      edit('status'),
      `set ${named} to ${task.status}.`,
      isClosed(task) ? task.id : undefined,
    ),
    ...change(taken ? undefined : given, `assigned ${named} to ${holder}.`),
    ...change(edit('title'), `renamed ${label}: ${oneLine(task.title, TEXT_CHARS)}`),
    ...change(
      edit('body'),
      body ? `edited the description of ${label}: ${body}` : `removed the description of ${label}.`,
    ),
    ...commentChanges(since, reader, label).reverse(),
  ];
}
