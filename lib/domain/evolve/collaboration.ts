import { authorOf, copyAfter, wordsAfter, type CommentChange } from '../comment-changes';
import { accountOf, creditOf } from '../identity';
import type { Comment, Ledger, Task } from '../model';
import type { collaborationEvents } from '../model/collaboration-events';
import { getIn } from '../model/ledger';
import { goesBefore, placeOfRecord } from '../order';
import { made, pick, via, type Reducers, type Sequenced } from './reducer';

function updateTask(ledger: Ledger, event: Sequenced, change: (task: Task) => Partial<Task>): void {
  const task = ledger.get('task', event.stream);
  if (task) ledger.put('task', { ...task, ...change(task), updatedAt: event.at });
}

function reword(
  ledger: Ledger,
  change: CommentChange,
  mark: Pick<Comment, 'editedAt' | 'deletedAt'>,
): void {
  const { stream, data } = change;
  const comment = getIn(ledger, stream, 'comment', data.commentId);
  if (comment) ledger.put('comment', { ...comment, ...wordsAfter(change), ...mark });
  const copy = getIn(ledger, stream, 'checkpoint', data.copyId);
  if (copy?.kind === 'note') ledger.put('checkpoint', { ...copy, ...copyAfter(change) });
}

function isLatestNote(ledger: Ledger, { lastNoteId }: Task, id: string): boolean {
  const note = ledger.get('comment', id);
  const standing = lastNoteId && ledger.get('comment', lastNoteId);
  return !note || !standing || !goesBefore(placeOfRecord(note), placeOfRecord(standing));
}

export const collaborationReducers: Reducers<keyof typeof collaborationEvents> = {
  'task.created'(ledger, event) {
    ledger.put('task', {
      ...pick(event.data, 'title', 'body', 'ref', 'source'),
      ...made(event, event.stream),
      status: event.data.status ?? 'todo',
      commentCount: 0,
      updatedAt: event.at,
    });
  },

  'task.updated'(ledger, event) {
    updateTask(ledger, event, () => pick(event.data, 'title', 'body', 'status', 'source'));
  },

  'task.claimed'(ledger, event) {
    updateTask(ledger, event, ({ status }) => ({
      claim: {
        ...pick(event.data, 'holder', 'owner'),
        account: accountOf(event),
        ...(event.data.reassigned && event.data.holder !== event.actor.name && { assigned: true }),
        eventId: event.id,
        at: event.at,
      },
      status: status === 'todo' || status === 'backlog' ? 'in_progress' : status,
    }));
  },

  'task.released'(ledger, event) {
    updateTask(ledger, event, ({ status }) => ({
      claim: undefined,
      status: status === 'in_progress' ? 'todo' : status,
    }));
  },

  'handoff.written'(ledger, event) {
    const { data } = event;
    ledger.put('handoff', {
      ...pick(data, 'title', 'status', 'markdown', 'path', 'branch', 'goal', 'pointers'),
      ...pick(data, 'questions', 'nextActions', 'resumePrompt', 'automatic'),
      ...pick(data, 'runId', 'taskId', 'checkpointId', 'source'),
      ...made(event, event.stream),
      answers: [],
    });
  },

  'handoff.answered'(ledger, event) {
    const { stream, data, at } = event;
    const handoff = ledger.get('handoff', stream);
    if (!handoff) return;
    const userId = via(event) === 'web' ? event.origin?.userId : undefined;
    const answer = { ...pick(data, 'question', 'answer'), by: creditOf(event), at, userId };
    ledger.put('handoff', { ...handoff, answers: [...handoff.answers, answer] });
  },

  'handoff.picked_up'(ledger, event) {
    const { stream, at } = event;
    const handoff = ledger.get('handoff', stream);
    if (handoff) ledger.put('handoff', { ...handoff, pickedUp: { by: creditOf(event), at } });
  },

  'lesson.proposed'(ledger, event) {
    ledger.put('lesson', {
      ...pick(event.data, 'category', 'headline', 'why', 'applyWhere', 'personal'),
      ...pick(event.data, 'authority', 'owner', 'handoffId', 'source'),
      ...made(event, event.stream),
      status: 'proposed',
    });
  },

  'lesson.decided'(ledger, event) {
    const { stream, data, at } = event;
    const lesson = ledger.get('lesson', stream);
    if (lesson?.status !== 'proposed') return;
    ledger.put('lesson', {
      ...lesson,
      ...pick(data, 'personal'),
      status: data.accepted ? 'accepted' : 'rejected',
      decided: { by: creditOf(event), at },
    });
  },

  'lesson.applied'(ledger, { stream, data }) {
    const lesson = ledger.get('lesson', stream);
    if (lesson?.status === 'accepted') ledger.put('lesson', { ...lesson, appliedTo: data.path });
  },

  'comment.added'(ledger, event) {
    const { data } = event;
    ledger.put('comment', {
      ...pick(data, 'subject', 'body', 'note', 'anchor', 'approvalId', 'replyTo', 'extra'),
      ...made(event),
      ...authorOf(event),
      via: via(event),
    });
    if (data.subject !== 'task') return;
    updateTask(ledger, event, (task) => ({
      commentCount: task.commentCount + 1,
      lastNoteId: data.note && isLatestNote(ledger, task, event.id) ? event.id : task.lastNoteId,
    }));
  },

  'comment.edited'(ledger, event) {
    reword(ledger, event, { editedAt: event.at });
  },

  'comment.deleted'(ledger, event) {
    const { commentId, earlierNoteId } = event.data;
    reword(ledger, event, { deletedAt: event.at });
    const task = ledger.get('task', event.stream);
    if (task?.lastNoteId === commentId) ledger.put('task', { ...task, lastNoteId: earlierNoteId });
    const run = ledger.get('run', event.stream);
    if (run?.unheardIds?.includes(commentId)) {
      ledger.put('run', { ...run, unheardIds: run.unheardIds.filter((id) => id !== commentId) });
    }
  },

  'subject.deleted'(ledger, event) {
    ledger.purge(event.stream);
    ledger.put('tombstone', { ...made(event, event.stream), subject: event.data.subject });
  },
};
