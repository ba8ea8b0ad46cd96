import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { commentChanges, type Heard } from '@/lib/domain/brief/changes';
import { copyAfter, type CommentChange } from '@/lib/domain/comment-changes';
import type { Draft, Run } from '@/lib/domain/model';
import { noteCheckpoint, parseNote } from '@/lib/domain/note';
import { replayable } from '@/lib/importers/archive/replay';
import type { Journal } from '@/lib/local/store/journal/journal';
import { lastNotes } from '@/lib/local/work/sessions/run-facts';
import { rebuildProject } from '@/lib/server/events/rebuild';
import { deleteComment, editComment } from '@/lib/server/features/intake/comment-changes';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { db } from '@/lib/server/store/db';
import { getRecord, streamRecords } from '@/lib/server/store/records/read';
import { onEachDatabase } from '../support/database';
import { conversationStarted, event, pausedRun } from '../support/events';
import { newTeam } from './team';

/** All that the server holds of a project's words. */
async function stored(projectId: string): Promise<string> {
  const where = { projectId };
  const { event, comment, checkpoint, searchEntry, auditEntry } = db();
  const rows = await Promise.all([
    event.findMany({ where }),
    comment.findMany({ where }),
    checkpoint.findMany({ where }),
    searchEntry.findMany({ where }),
    auditEntry.findMany({ where }),
  ]);
  return JSON.stringify(rows);
}

onEachDatabase(() => {
  test('an edit and a deletion leave none of a note’s old words, in its copy on a run either', async () => {
    const { id, admin, developer, as, push } = await newTeam();
    const [author, other] = [await as(admin), await as(developer)];
    const task = event('task.created', randomUUID(), { title: 'Limit requests' });
    const run = conversationStarted({ taskId: task.stream });
    await push(task, run);
    async function write(body: string): Promise<string> {
      const [commentId, note] = [randomUUID(), parseNote(body)!];
      await recordFacts(author, [
        {
          id: commentId,
          type: 'comment.added',
          stream: task.stream,
          data: { subject: 'task', body, note },
        },
        { type: 'checkpoint.saved', stream: run.stream, data: noteCheckpoint(note, commentId) },
      ]);
      return commentId;
    }
    const earlier = await write('checkpoint: done plan; next build');
    const commentId = await write('checkpoint: done walrus; next test');
    const body = 'checkpoint: done pelican; next test';

    await expect(editComment(other, { commentId, body })).rejects.toThrow('Only its author');
    await expect(deleteComment(other, commentId)).rejects.toThrow('Only its author');
    const forged = event('comment.deleted', task.stream, { subject: 'task', commentId });
    expect(JSON.stringify(await push(forged))).toContain('Only the server writes');
    await editComment(author, { commentId, body });
    expect(await stored(id)).not.toContain('walrus');
    expect((await streamRecords(id, 'checkpoint', run.stream))[1]!.note?.done).toBe('pelican');

    for (let times = 0; times < 2; times += 1) await deleteComment(author, commentId);
    expect(await stored(id)).not.toContain('pelican');
    const records = async () => [
      await getRecord(id, 'task', task.stream),
      await streamRecords(id, 'comment', task.stream),
      await streamRecords(id, 'checkpoint', run.stream),
    ];
    const before = await records();
    expect(before[0]).toMatchObject({ lastNoteId: earlier });
    await rebuildProject(id);
    expect(await records()).toEqual(before);
  });

  test('a deletion finds a copy that an earlier version stored, on a run that has another task now', async () => {
    const { id, developer, as, push } = await newTeam();
    const author = await as(developer);
    const tasks = ['Limit', 'Log'].map((title) => event('task.created', randomUUID(), { title }));
    const [stream, next] = tasks.map((task) => task.stream) as [string, string];
    const run = conversationStarted({ taskId: stream });
    await push(...tasks, run);
    const body = 'checkpoint: done walrus; next test';
    const [commentId, note] = [randomUUID(), parseNote(body)!];
    const copy = { ...noteCheckpoint(note, commentId), commentId: undefined };
    await recordFacts(author, [
      { id: commentId, type: 'comment.added', stream, data: { subject: 'task', body, note } },
      { type: 'checkpoint.saved', stream: run.stream, data: copy },
    ]);
    await push(event('run.updated', run.stream, { taskId: next }));
    expect((await getRecord(id, 'run', run.stream))!.taskId).toBe(next);

    await editComment(author, { commentId, body: 'checkpoint: done pelican; next test' });
    await deleteComment(author, commentId);
    expect(await stored(id)).not.toMatch(/walrus|pelican/);
  });

  test('what an agent may have read can be deleted but not edited', async () => {
    const { id, developer, as, push } = await newTeam();
    const author = await as(developer);
    const { events, runId, approvalId } = pausedRun();
    const conversation = conversationStarted();
    await push(...events, conversation);
    const commentId = randomUUID();
    const data = { subject: 'run', body: 'Rename it', approvalId };
    await recordFacts(author, [
      { id: commentId, type: 'comment.added', stream: runId, data } as Draft,
    ]);
    await editComment(author, { commentId, body: 'Rename it to limit' });
    await runDecision(author, { type: 'approval.decide', approvalId, choice: 'approve' });
    await expect(editComment(author, { commentId, body: 'No' })).rejects.toThrow('may have read');

    await runDecision(author, { type: 'run.tell', runId: conversation.stream, body: 'Use walrus' });
    const [message] = await streamRecords(id, 'comment', conversation.stream);
    await deleteComment(author, message!.id);
    expect((await getRecord(id, 'run', conversation.stream))!.unheardIds).toEqual([]);
    expect(await stored(id)).not.toContain('walrus');
  });
});

test('an agent is told of an edit or a deletion in place of the comment', () => {
  const stream = randomUUID();
  const added = ['one', 'two'].map((body) =>
    event('comment.added', stream, { subject: 'task', body }),
  );
  const events = [
    ...added,
    event('comment.edited', stream, { subject: 'task', commentId: added[0]!.id, body: 'three' }),
    event('comment.deleted', stream, { subject: 'task', commentId: added[1]!.id }),
  ].map((each, pos) => ({ ...each, pos }) as Heard);
  const told = commentChanges(events, { name: 'reader', workspace: 'here' }, 'the task');
  expect(told.map(({ text }) => text)).toEqual([
    expect.stringContaining('edited their comment on the task, which now says: three'),
    expect.stringContaining('deleted a comment of theirs on the task.'),
  ]);
});

test('an archive brings a task’s comments as they stand, in events that a token may push', () => {
  const stream = randomUUID();
  const added = ['one', 'two'].map((body) =>
    event('comment.added', stream, { subject: 'task', body }),
  );
  const events = [
    event('task.created', stream, { title: 'Limit requests' }),
    ...added,
    event('comment.edited', stream, { subject: 'task', commentId: added[0]!.id, body: 'three' }),
    event('comment.deleted', stream, { subject: 'task', commentId: added[1]!.id }),
  ];
  expect(replayable(events, { tool: 'Waypost', ref: 'shop' })).toMatchObject([
    { type: 'task.created' },
    { type: 'comment.added', data: { body: 'three' } },
  ]);
});

test('a deleted note is not where a run’s work stands', () => {
  const { stream } = conversationStarted();
  const note = parseNote('checkpoint: done plan; next build')!;
  const deletion = event('comment.deleted', stream, { subject: 'run', commentId: randomUUID() });
  const notes = [noteCheckpoint(note, randomUUID()), copyAfter(deletion as CommentChange)].map(
    (words, seq) => ({ kind: 'note', stream, seq, at: deletion.at, ...words }),
  );
  const journal = { list: () => notes } as unknown as Journal;
  expect(lastNotes(journal, { id: stream } as Run)).toMatchObject([{ note }]);
});
