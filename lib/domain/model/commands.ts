// Decisions: changes that only one side can win.
import { z } from 'zod';
import { answersSchema } from './asks';
import * as v from './values';

/** Becomes the id of the resulting event, so sending a command twice decides once. */
const key = v.id;

export const commandSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('approval.decide'),
    key,
    approvalId: v.id,
    choice: v.choiceSchema,
    comment: v.text.optional(),
    answers: answersSchema.optional(),
    bypass: z.boolean().optional(),
    /** The stage that a request for changes goes to. */
    backTo: v.name.optional(),
    /** The artifact of the latest edit that the reader saw. A yes needs it, once there is one. */
    seenEdit: v.id.optional(),
  }),
  z.object({ type: z.literal('run.tell'), key, runId: v.id, body: v.text.min(1) }),
  z.object({
    type: z.literal('run.retry'),
    key,
    runId: v.id,
    /** `stoppedAt` of the run as the sender saw it, so that a later failure is not retried unread. */
    stoppedAt: v.time,
    comment: v.text.optional(),
    backTo: v.name.optional(),
  }),
  z.object({ type: z.literal('run.abort'), key, runId: v.id, reason: v.text.optional() }),
  z.object({
    type: z.literal('run.take_over'),
    key,
    runId: v.id,
    /** The epoch that the caller saw. */
    epoch: v.count,
    owner: v.name,
    person: v.name,
    machine: v.name,
  }),
  z.object({
    type: z.literal('task.claim'),
    key,
    taskId: v.id,
    holder: v.name,
    owner: v.name.optional(),
  }),
  z.object({ type: z.literal('task.release'), key, taskId: v.id, holder: v.name.optional() }),
  z.object({ type: z.literal('task.reassign'), key, taskId: v.id, holder: v.name }),
  z.object({ type: z.literal('handoff.pick_up'), key, handoffId: v.id }),
  z.object({
    type: z.literal('lesson.decide'),
    key,
    lessonId: v.id,
    accepted: z.boolean(),
    personal: z.boolean().optional(),
  }),
  z.object({ type: z.literal('subject.delete'), key, subject: v.subjectSchema, id: v.id }),
]);
export type Command = z.infer<typeof commandSchema>;
export type CommandOf<T extends Command['type']> = Extract<Command, { type: T }>;
export type UnkeyedCommand = { [T in Command['type']]: Omit<CommandOf<T>, 'key'> }[Command['type']];

export const roleSchema = z.enum(['viewer', 'member', 'admin']);
export type Role = z.infer<typeof roleSchema>;

export const approvalRuleSchema = z.object({
  /** A stage's or a guard's name, or `*` for every approval that has no rule of its own. */
  stage: v.name,
  /** Ids of the accounts that may approve. Empty means anyone with `role`. */
  approvers: z.array(z.string()).max(200),
  role: z.enum(['member', 'admin']),
  required: z.int().min(1).max(20),
  forbidSelf: z.boolean(),
  forbidBypass: z.boolean(),
  remindAfterMinutes: z.int().positive().optional(),
});
export type ApprovalRule = z.infer<typeof approvalRuleSchema>;

export const refusalSchema = z.object({
  ok: z.literal(false),
  /** `lost`: someone else was first, which is an ordinary result. */
  code: z.enum(['lost', 'forbidden', 'not_found', 'gone', 'invalid']),
  message: z.string(),
  hint: z.string().optional(),
  winner: z.object({ name: z.string(), did: z.string(), at: v.time }).optional(),
});
export type Refusal = z.infer<typeof refusalSchema>;
