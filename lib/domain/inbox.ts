// What belongs in an inbox and how it reads, for the dashboard's and for a machine's own.
import { askHeadline, askText } from './ask-words';
import { nameOf, personOf } from './identity';
import type { Approval, Handoff, Lesson, Role, Run } from './model';
import type { InboxEntry } from './model/inbox';
import { shortId } from './references';
import { isFinished } from './run-state';
import { askOf, titleOf, whereToAnswer } from './run-words';
import { oneLine } from './text';
import { askWords } from './turn-story';

export const AUDIENCES = ['you', 'everyone'] as const;
export type Audience = (typeof AUDIENCES)[number];

/** Someone who is only a viewer can act on nothing, and comes to watch. */
export function usualAudience(seats: readonly { role: Role }[]): Audience {
  return seats.some(({ role }) => role !== 'viewer') ? 'you' : 'everyone';
}

/** A run that comes to the inbox when it stops. */
export function isWatched(run: Run): boolean {
  return run.kind === 'pipeline' && !isFinished(run) && !run.source && !run.dismissed;
}

export function openQuestions({ questions, answers }: Handoff): string[] {
  return questions.filter((_, index) => !answers.some(({ question }) => question === index));
}

const isForPeople = ({ automatic, source }: Handoff): boolean => !automatic && !source;

export const awaitsPickUp = (handoff: Handoff): boolean =>
  isForPeople(handoff) && !handoff.pickedUp;

export const awaitsAnswer = (handoff: Handoff): boolean =>
  isForPeople(handoff) && openQuestions(handoff).length > 0;

export function oldestFirst(a: { since: string }, b: { since: string }): number {
  return Date.parse(a.since) - Date.parse(b.since);
}

/** `paused` waits only for a `resume`, so only its own machine lists it. */
type Stop = 'failed' | 'disconnected' | 'paused';

export function whyStopped(run: Run, kind: Stop): string {
  if (kind === 'disconnected') return `No word from ${run.machine}`;
  if (kind === 'paused' && run.pauseReason !== 'interrupted') return 'Ready to resume';
  const cause = oneLine(run.stalled?.reason ?? run.error ?? '', 160).replace(/\.$/, '');
  return cause || (run.currentStage ? `Stopped at “${run.currentStage}”` : '');
}

export type Waiter = { id: string; since: string } & (
  | { kind: 'approval'; approval: Approval; run: Run }
  | { kind: Stop | 'asking'; run: Run }
  | { kind: 'handoff'; handoff: Handoff }
  | { kind: 'lesson'; lesson: Lesson }
);

export const lessonPage = (id: string): string => `handoffs/lessons?lesson=${shortId(id)}`;

export function summarizeItem(item: Waiter): InboxEntry {
  const { id, since, kind } = item;
  if (kind === 'handoff') {
    const { title, goal, by } = item.handoff;
    const about = oneLine(openQuestions(item.handoff)[0] ?? goal ?? '', 160);
    const words = { title: oneLine(title, 140) || 'Handoff', about, person: nameOf(by) };
    return { kind, id, since, ...words, page: `handoffs/${id}` };
  }
  if (kind === 'lesson') {
    const { headline, why = '', by } = item.lesson;
    const words = { title: oneLine(headline), about: oneLine(why, 160), person: nameOf(by) };
    return { kind, id, since, ...words, page: lessonPage(id) };
  }
  const { run } = item;
  const ofRun = { id, runId: run.id, since, title: titleOf(run), person: personOf(run) };
  const page = `runs/${run.id}`;
  if (kind === 'asking') {
    const about = [run.signal?.asks && askWords(run.signal.asks, 160), whereToAnswer(run)];
    return { kind, ...ofRun, about: about.filter(Boolean).join(' · '), page };
  }
  if (kind !== 'approval') return { kind, ...ofRun, about: whyStopped(run, kind), page };
  const { approval } = item;
  const asked = approval.kind;
  if (asked !== 'guard' && asked !== 'question' && asked !== 'prompt')
    return { kind, ...ofRun, about: askOf(approval), page };
  const about = `${askHeadline(approval, run.agent)}: ${oneLine(askText(approval), 200)}`;
  return { kind: asked, ...ofRun, about, page: `approvals/${id}` };
}
