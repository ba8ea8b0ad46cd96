'use server';

import { z } from 'zod';
import type { Draft } from '@/lib/domain/model';
import * as v from '@/lib/domain/model/values';
import { noteCheckpoint, parseNote } from '@/lib/domain/note';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { changeTask } from '@/lib/server/features/intake/task-edits';
import { openRunOfTask } from '@/lib/server/features/queries/tasks';
import { projectAction } from '@/lib/server/http/auth/action';
import { decideOrFail } from './decide';

const words = v.text.trim();
const someWords = words.pipe(z.string().min(1, 'Type some text.'));
const task = z.object({ taskId: v.id });

export const addTask = projectAction(
  { permission: 'write', schema: z.object({ title: someWords, body: words.optional() }) },
  async (access) => {
    const { title, body } = access.input;
    const stream = access.requestId;
    await recordFacts(access, [
      { id: stream, type: 'task.created', stream, data: { title, body: body || undefined } },
    ]);
    return stream;
  },
);

const fields = z.object({ title: words, body: words, status: v.taskStatusSchema }).partial();

export const editTask = projectAction(
  {
    permission: 'write',
    schema: fields.extend({ taskId: v.id, title: someWords.optional(), seen: fields.optional() }),
  },
  (access) => changeTask(access, access.input),
);

export const commentOnTask = projectAction(
  { permission: 'write', schema: task.extend({ body: someWords }) },
  async (access) => {
    const { taskId: stream, body } = access.input;
    const note = parseNote(body);
    const run = note && (await openRunOfTask(access.project.id, stream));
    const id = access.requestId;
    const drafts: Draft[] = [
      { id, type: 'comment.added', stream, data: { subject: 'task', body, note } },
    ];
    if (note && run)
      drafts.push({
        id: `${id}-copy`,
        type: 'checkpoint.saved',
        stream: run.id,
        data: noteCheckpoint(note, id),
      });
    await recordFacts(access, drafts);
  },
);

export const claimTask = projectAction({ permission: 'decide', schema: task }, (access) =>
  decideOrFail(access, { type: 'task.claim', ...access.input, holder: access.actor.name }),
);

export const releaseTask = projectAction({ permission: 'decide', schema: task }, (access) =>
  decideOrFail(access, { type: 'task.release', ...access.input }),
);

export const reassignTask = projectAction(
  { permission: 'decide', schema: task.extend({ holder: z.string().trim().pipe(v.name) }) },
  (access) => decideOrFail(access, { type: 'task.reassign', ...access.input }),
);

export const deleteTask = projectAction({ permission: 'write', schema: task }, (access) =>
  decideOrFail(access, { type: 'subject.delete', subject: 'task', id: access.input.taskId }),
);
