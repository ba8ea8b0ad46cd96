// Events of tasks, handoffs and lessons, each in a stream of its own, and those of any stream.
import { z } from 'zod';
import * as v from './values';

/** The fields of a handoff that may quote a conversation. */
export const handoffWordsSchema = z.object({
  markdown: v.text,
  goal: v.text.optional(),
  pointers: z.array(v.pointerSchema).max(1000),
  questions: z.array(v.text).max(1000),
  nextActions: z.array(v.text).max(1000),
  resumePrompt: v.text.optional(),
});

const commentChange = z.object({
  subject: v.subjectSchema,
  commentId: v.id,
  /** On a run: the checkpoint that is a copy of this note on its task. */
  copyId: v.id.optional(),
});

export const collaborationEvents = {
  'task.created': z.object({
    title: v.text.min(1),
    body: v.text.optional(),
    status: v.taskStatusSchema.optional(),
    /** The id that another tracker showed, such as `T12`. */
    ref: v.name.optional(),
    source: v.sourceSchema.optional(),
  }),
  'task.updated': z.object({
    title: v.text.min(1).optional(),
    body: v.text.optional(),
    status: v.taskStatusSchema.optional(),
    source: v.sourceSchema.optional(),
  }),
  'task.claimed': z.object({
    holder: v.name,
    /** The claiming workspace: two machines may well use the same agent name. */
    owner: v.name.optional(),
    reassigned: z.boolean().optional(),
  }),
  'task.released': z.object({ holder: v.name }),

  'handoff.written': z.object({
    title: v.text,
    /** The author's own word: `in_progress`, `paused`, `ready-to-merge` or free text. */
    status: v.text,
    ...handoffWordsSchema.shape,
    path: v.path.optional(),
    branch: v.name.optional(),
    /** What stands in for those fields where words are not kept. Empty if they quote none. */
    wordless: handoffWordsSchema.partial().optional(),
    /** Written by a hook, so kept out of the inbox. */
    automatic: z.boolean().optional(),
    runId: v.id.optional(),
    taskId: v.id.optional(),
    /** The checkpoint that holds the files as they were. */
    checkpointId: v.id.optional(),
    source: v.sourceSchema.optional(),
  }),
  /** `question` counts from 0. */
  'handoff.answered': z.object({ question: v.count, answer: v.text.min(1) }),
  'handoff.picked_up': z.object({}),

  'lesson.proposed': z.object({
    category: v.name,
    headline: v.text.min(1),
    why: v.text.optional(),
    applyWhere: v.text.optional(),
    /** About one machine, so it belongs in a personal file. */
    personal: z.boolean().optional(),
    authority: v.authoritySchema,
    /** The workspace that appends it once it is accepted. */
    owner: v.name,
    handoffId: v.id.optional(),
    source: v.sourceSchema.optional(),
  }),
  'lesson.decided': z.object({ accepted: z.boolean(), personal: z.boolean().optional() }),
  'lesson.applied': z.object({ path: v.path }),

  'comment.added': z.object({
    subject: v.subjectSchema,
    body: v.text.min(1),
    note: v.noteSchema.optional(),
    anchor: v.anchorSchema.optional(),
    approvalId: v.id.optional(),
    replyTo: v.id.optional(),
    extra: v.extra.optional(),
  }),
  /** Both also take the old text out of the earlier events, wherever those are stored. */
  'comment.edited': commentChange.extend({ body: v.text.min(1), note: v.noteSchema.optional() }),
  'comment.deleted': commentChange.extend({
    /** The task's latest note without this one. */
    earlierNoteId: v.id.optional(),
  }),
  /** Purges the stream and leaves a tombstone. */
  'subject.deleted': z.object({ subject: v.subjectSchema }),
};
