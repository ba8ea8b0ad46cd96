// The public routes beyond sync: one-request checkpoints, and reading.
import { z } from 'zod';
import { LIMITS } from '@/lib/domain/model/limits';
import { costSchema } from '@/lib/domain/model/prices';
import * as records from '@/lib/domain/model/records';
import { signalSchema } from '@/lib/domain/model/turns';
import * as v from '@/lib/domain/model/values';
import { changesQuerySchema } from './sync';

export const nothingSchema = z.object({});

const inlineArtifactSchema = z
  .strictObject({
    path: v.path,
    text: z.string().optional().describe('The content as text. Secrets in it are redacted.'),
    base64: z.base64().optional().describe('The content as bytes.'),
  })
  .refine(
    ({ text, base64 }) => (text === undefined) !== (base64 === undefined),
    'give either "text" or "base64"',
  );

// Strict, because a misspelt "approval" must not pass for a checkpoint that needs none.
export const checkpointRequestSchema = z
  .strictObject({
    message: v.text.trim().min(1),
    run: v.id.optional().describe("The run to add to. Without it, the agent's open session."),
    agent: v.name.optional().describe("Without it, the token's name."),
    title: v.text.optional().describe('The title of a session that this opens.'),
    branch: v.name.optional(),
    commit: v.name.optional(),
    note: z.strictObject(v.noteSchema.partial().shape).optional(),
    artifacts: z.array(inlineArtifactSchema).max(100).optional(),
    approval: z
      .union(
        [z.boolean(), z.strictObject({ question: v.text.optional() })],
        'expected true, false or { "question": "…" }',
      )
      .optional()
      .describe('Pauses the session until a person decides.'),
    finish: z.enum(['completed', 'failed']).optional().describe('Ends the session.'),
    key: v.name
      .optional()
      .describe(
        'A repeat with the same key adds nothing. An `Idempotency-Key` header does the same.',
      ),
  })
  .refine(
    ({ approval, finish }) => !(approval && finish),
    'A session cannot ask for approval and finish at once.',
  );
export type CheckpointRequest = z.infer<typeof checkpointRequestSchema>;

export const checkpointResponseSchema = z.object({
  id: v.id,
  runId: v.id,
  approvalId: v.id.optional(),
  url: z.string().describe("The run's page."),
});
export type CheckpointResponse = z.infer<typeof checkpointResponseSchema>;

export const summaryQuerySchema = changesQuerySchema.pick({ after: true, wait: true });

export const summaryResponseSchema = z.object({
  changed: z.array(z.object({ stream: v.id, type: z.string() })),
  more: z.boolean().describe('The list is not whole: anything may have changed.'),
  cursor: v.count,
  generation: z.string(),
});

// A list's query is strict too: a misspelt filter must not pass for one that matched everything.
const pageQuery = {
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().max(100).optional().describe("An earlier answer's `next`."),
};

const next = z.string().optional().describe('The `cursor` of the next page, if there is one.');

const moment = z
  .union([z.iso.date(), v.time], 'expected a date such as 2026-06-10, or a time with its zone')
  .transform((text) => new Date(Math.max(0, Date.parse(text))));

export const runsQuerySchema = z.strictObject({
  status: v.runStatusSchema.optional(),
  kind: records.runSchema.shape.kind.optional(),
  live: z
    .literal('true')
    .transform(() => true)
    .optional()
    .describe(
      'Only runs whose agent or runner is at work now, or is there and waits for a person.',
    ),
  agent: v.name.optional(),
  person: v.name.optional(),
  branch: v.name.optional(),
  taskId: v.id.optional(),
  commit: v.name
    .optional()
    .describe(
      'A commit that the run began on, or that carries its work: its id, or the beginning.',
    ),
  pullRequest: v.name.optional().describe("A linked pull request's address, or `#12`."),
  path: v.path.optional().describe('A file that the run changed.'),
  from: moment.optional().describe('Started at or after this.'),
  to: moment.optional().describe('Started before this.'),
  ...pageQuery,
});

const cost = costSchema
  .optional()
  .describe("By the project's prices of now. Absent where no model worked.");

export const listedRunSchema = records.runSchema.extend({
  listedAt: v.time.describe('`startedAt`, but never later than the server first heard of the run.'),
  lastSeenAt: v.time.optional().describe('The last sign of its runner or agent.'),
  activity: z
    .enum([...signalSchema.options, 'ended'])
    .optional()
    .describe("What a conversation's agent is doing now."),
  cost,
});

export const pricedAttemptSchema = records.attemptSchema.extend({ cost });

export const runsResponseSchema = z.object({ runs: z.array(listedRunSchema), next });

export const runResponseSchema = z.object({
  run: listedRunSchema,
  stages: z.array(records.stageSchema),
  attempts: z.array(pricedAttemptSchema),
  gates: z.array(records.gateSchema),
  artifacts: z.array(records.artifactSchema),
  checkpoints: z.array(records.checkpointSchema),
  approvals: z.array(records.approvalSchema),
  comments: z.array(records.commentSchema),
});

export const logQuerySchema = z.object({
  offset: z.coerce.number().int().min(0).max(LIMITS.logChars).default(0).describe('Characters.'),
});

export const logResponseSchema = z.object({
  text: z.string(),
  nextOffset: v.count,
  more: z.boolean().describe('The server already has more.'),
  running: z.boolean().describe('The attempt is still going, so more may come.'),
});

export const tasksQuerySchema = z.strictObject({
  status: v.taskStatusSchema.optional(),
  ...pageQuery,
});

const listedTaskSchema = records.taskSchema.extend({
  lastSeenAt: v.time.optional().describe("The last sign of the claim's holder."),
});

export const tasksResponseSchema = z.object({ tasks: z.array(listedTaskSchema), next });

export const taskResponseSchema = z.object({
  task: listedTaskSchema,
  comments: z.array(records.commentSchema),
});

export const handoffsQuerySchema = z.strictObject(pageQuery);

export const handoffsResponseSchema = z.object({ handoffs: z.array(records.handoffSchema), next });

export const handoffResponseSchema = z.object({
  handoff: records.handoffSchema,
  comments: z.array(records.commentSchema),
});

export const lessonsQuerySchema = z.strictObject({
  status: records.lessonSchema.shape.status.optional(),
  ...pageQuery,
});

export const lessonsResponseSchema = z.object({ lessons: z.array(records.lessonSchema), next });

export const approvalsQuerySchema = z.strictObject({
  status: records.approvalSchema.shape.status.default('open'),
  ...pageQuery,
});

export const approvalsResponseSchema = z.object({
  approvals: z.array(records.approvalSchema),
  next,
});

export const approvalQuerySchema = z.object({
  wait: changesQuerySchema.shape.wait.describe('Seconds to wait while the approval is open.'),
});

export const approvalResponseSchema = z.object({ approval: records.approvalSchema });

export const searchKindSchema = z.enum([
  ...v.subjectSchema.options,
  'note',
  'comment',
  'artifact',
  'path',
  'commit',
  'turn',
  'command',
  'pull_request',
]);
export type SearchKind = z.infer<typeof searchKindSchema>;

export const searchQuerySchema = z.strictObject({
  q: z.string().max(LIMITS.pathChars),
  kind: searchKindSchema.optional(),
  ...pageQuery,
});

export const searchHitSchema = z.object({
  kind: searchKindSchema,
  id: z
    .string()
    .describe('The record that matched. For a path, its checkpoint. For a command, its turn.'),
  subject: v.subjectSchema,
  stream: v.id.describe('The run, task, handoff or lesson that it is in.'),
  title: z.string().describe("That run's, task's, handoff's or lesson's title."),
  snippet: z.string(),
  at: v.time,
});
export type SearchHit = z.infer<typeof searchHitSchema>;

export const searchResponseSchema = z.object({ hits: z.array(searchHitSchema), next });
