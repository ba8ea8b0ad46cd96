// What events add up to. The journal and the server store these same records, made by the same
// `evolve`. A field that does not apply is absent.
import { z } from 'zod';
import { answersSchema } from './asks';
import { collaborationEvents as shared } from './collaboration-events';
import { commitId, runCommitSchema } from './git';
import { runEvents } from './run-events';
import { askSchema, signalSchema, subagentSchema, tokensSchema, toolCallSchema } from './turns';
import * as v from './values';

/** `seq` is the position of the event that created the record; sort by it, not by time. */
const base = { id: z.string(), stream: z.string(), seq: v.count };
const made = { ...base, by: v.creditSchema, at: v.time };

const savedFiles = z.object({ checkpointId: v.id, id: v.gitId, tree: v.gitId });

/** Why work went back: a request for changes, or a failed attempt and what a person said of it. */
const cause = { attemptId: v.id.optional(), commentId: v.id.optional() };
const roundSchema = z.object({
  ...made,
  ...cause,
  approvalId: v.id.optional(),
  /** From 2: the first pass through the stages is round 1. */
  number: v.count,
  from: v.name,
  to: v.name,
  /** Which of its stage's `loops` a failure used. */
  loop: v.count.optional(),
});

export const runSchema = runEvents['run.started'].extend({
  ...base,
  status: v.runStatusSchema,
  pauseReason: v.pauseReasonSchema.optional(),
  /** The runner has said that it is no longer there, until it resumes. */
  runnerLeft: z.literal(true).optional(),
  epoch: v.count,
  /** The account behind the token that started the run. */
  personId: z.string().optional(),
  /** Everyone whom the server knows to have driven it, the present owner last. See `driverOf`. */
  drivers: z.array(z.string()).optional(),
  /** An imported run that a runner has taken up under a server: its history is over. */
  takenUp: z.literal(true).optional(),
  /** The verified name behind `person`. */
  account: v.name.optional(),
  stageCount: v.count,
  stagesDone: v.count,
  currentStage: v.name.optional(),
  /** Each time that the work went back, but for a request that ran only its own stage again. */
  rounds: z.array(roundSchema).optional(),
  /** Those that pause it. */
  openApprovalIds: z.array(v.id),
  openAskIds: z.array(v.id).optional(),
  /** The messages that have not reached its agent, oldest first. */
  unheardIds: z.array(v.id).optional(),
  lastCheckpointId: v.id.optional(),
  /** The newest checkpoint that has a snapshot, and that snapshot. */
  lastSnapshot: savedFiles.optional(),
  /** While that is a fine save: the newest that is not. */
  beforeFine: savedFiles.optional(),
  /** How many turns a conversation has had, and the attempt of the latest. */
  turnCount: v.count.optional(),
  lastTurnId: v.id.optional(),
  /** A conversation that has changed no file, and has recorded nothing but its turns. */
  empty: z.literal(true).optional(),
  /** When a conversation began the turn in which it stopped being empty, or else its latest. */
  workFrom: v.time.optional(),
  /** The latest attempt that ran a test command. */
  lastTestId: v.id.optional(),
  /** The last `run.signalled`. */
  signal: z.object({ activity: signalSchema, asks: askSchema.optional(), at: v.time }).optional(),
  /** By model, the tokens of the attempts that reported no cost, and how many attempts had any. */
  tokens: z.array(tokensSchema).optional(),
  meteredCount: v.count.optional(),
  /** Sums of what was reported. */
  usage: v.usageSchema.optional(),
  /** Attempts by a model that reported no cost. Above zero, the sum is only a lower bound. */
  unknownCosts: v.count,
  error: v.text.optional(),
  /** The commits that carry its work, oldest first. `commit` is the one that it began on. */
  commits: z.array(runCommitSchema).optional(),
  /** Those that once did, and were amended, rebased, squashed or dropped. */
  replacedCommits: z.array(commitId).optional(),
  pullRequests: z
    .array(runEvents['run.linked'].extend({ number: v.count, by: v.creditSchema, at: v.time }))
    .optional(),
  removedPullRequests: z.array(v.name).optional(),
  /** Until its status next changes. */
  dismissed: z.object({ by: v.creditSchema, at: v.time }).optional(),
  /** Asked for, until a runner takes the run up. Its comment, if any, has the same id. */
  retry: z
    .object({ ...made, via: z.enum(['web', 'terminal']), backTo: v.name.optional() })
    .optional(),
  /** Why a worker gave up, until the run is retried or resumed. */
  stalled: z.object({ reason: v.text, at: v.time }).optional(),
  abortedBy: v.creditSchema.optional(),
  /** When its agent was stopped. */
  abortHeardAt: v.time.optional(),
  startedAt: v.time,
  updatedAt: v.time,
  endedAt: v.time.optional(),
});

export const stageSchema = z.object({
  ...base,
  name: v.name,
  phase: v.name.optional(),
  step: v.name.optional(),
  index: v.count,
  /** `waiting` has done its work and has an open approval. */
  status: z.enum(['pending', 'running', 'waiting', 'completed', 'failed', 'skipped']),
  attempts: v.count,
  lastAttemptId: v.id.optional(),
  /** The checkpoint and the approval of the last attempt. A new attempt clears both. */
  checkpointId: v.id.optional(),
  approvalId: v.id.optional(),
  /** The approval that sent the stage back, until the stage is approved. */
  reworkOf: v.id.optional(),
  /** In its place, when a failure sent the stage back. */
  reworkFor: z.object(cause).optional(),
  /** The approval that it had before the work went back past it. */
  earlierApprovalId: v.id.optional(),
  /** For a stage that loops: its failures in a row, and how often one has gone back. */
  failures: v.count.optional(),
  loopsUsed: v.count.optional(),
});

export const attemptSchema = z.object({
  ...runEvents['attempt.started'].omit({ budgeted: true }).shape,
  ...runEvents['attempt.finished'].omit({ attemptId: true }).shape,
  ...base,
  status: z.enum(['running', ...v.attemptOutcomeSchema.options]),
  number: v.count,
  calls: z.array(toolCallSchema).optional(),
  /** Calls that were more than a turn lists. */
  callsLeftOut: v.count.optional(),
  subagents: z.array(subagentSchema).optional(),
  tokens: z.array(tokensSchema).optional(),
  logChars: v.count,
  logLines: v.count,
  startedAt: v.time,
  endedAt: v.time.optional(),
});

export const logChunkSchema = z.object({
  ...base,
  attemptId: v.id,
  /** Characters and line breaks of the log before this chunk. */
  offset: v.count,
  line: v.count,
  text: z.string(),
  at: v.time,
});

export const artifactSchema = runEvents['artifact.saved'].extend({
  ...made,
  stage: v.name.optional(),
  withheld: v.name.optional(),
});

export const gateSchema = runEvents['gate.recorded'].extend({ ...made, stage: v.name.optional() });

export const checkpointSchema = runEvents['checkpoint.saved'].extend({
  ...made,
  stage: v.name.optional(),
  /** The run's previous checkpoint with a snapshot: what this one's changes count from. */
  previousId: v.id.optional(),
  listing: v.blobHash.optional(),
  baseListing: v.blobHash.optional(),
  /** A fine save whose files are no longer kept. What it changed is still known. */
  thinned: z.literal(true).optional(),
});

const answerSchema = z.object({
  by: v.creditSchema,
  userId: z.string().optional(),
  via: z.enum(['web', 'terminal']),
  at: v.time,
  comment: v.text.optional(),
});

export const approvalSchema = runEvents['approval.requested'].extend({
  ...made,
  status: z.enum(['open', 'approved', 'changes_requested', 'aborted', 'cancelled']),
  timedOutAt: v.time.optional(),
  /** Why an ask was cancelled, if its agent said. */
  withdrawn: v.name.optional(),
  /** When the answer reached the agent. A guard's yes is then used up. */
  heardAt: v.time.optional(),
  votesHeardAt: v.time.optional(),
  /** Since the last edit. */
  votes: z.array(answerSchema),
  /** Oldest first. A yes covers the last `blob` of each path, in place of the checkpoint's file. */
  edits: z
    .array(
      answerSchema.omit({ comment: true }).extend({
        ...runEvents['artifact.saved'].pick({ path: true, blob: true, inWorkspace: true }).shape,
        artifactId: v.id,
        /** The votes that it set aside. */
        cleared: z.array(answerSchema),
      }),
    )
    .optional(),
  decision: answerSchema
    .extend({
      choice: v.choiceSchema,
      /** The position of the event that decided it. */
      seq: v.count.optional(),
      answers: answersSchema.optional(),
      bypass: z.boolean().optional(),
      /** The earlier stage that a request for changes went to. */
      backTo: v.name.optional(),
      counted: z.array(z.string()).optional(),
      /** An approval that no server weighed, which is no review. */
      withoutServer: z.literal(true).optional(),
      /** With `withoutServer`: another server weighed it, by an archive's word. */
      imported: z.literal(true).optional(),
    })
    .optional(),
});

export const taskSchema = shared['task.created'].extend({
  ...made,
  status: v.taskStatusSchema,
  claim: z
    .object({
      eventId: v.id,
      holder: v.name,
      owner: v.name.optional(),
      account: v.name.optional(),
      /** Given by someone else, so that it is no sign of its holder. */
      assigned: z.literal(true).optional(),
      at: v.time,
    })
    .optional(),
  lastNoteId: v.id.optional(),
  commentCount: v.count,
  updatedAt: v.time,
});

export const commentSchema = shared['comment.added'].extend({
  ...made,
  via: z.enum(['web', 'terminal']),
  /** A message to the run's agent. */
  toAgent: z.literal(true).optional(),
  /** When it reached the agent. */
  heardAt: v.time.optional(),
  /** The account that may edit and delete it. */
  authorId: v.id.optional(),
  editedAt: v.time.optional(),
  /** Its place is kept, and its `body` says that it was deleted. */
  deletedAt: v.time.optional(),
});

export const handoffSchema = shared['handoff.written'].omit({ wordless: true }).extend({
  ...made,
  answers: z.array(
    z.object({
      question: v.count,
      answer: v.text,
      by: v.creditSchema,
      at: v.time,
      /** Set for an answer given on the web. */
      userId: z.string().optional(),
    }),
  ),
  pickedUp: z.object({ by: v.creditSchema, at: v.time }).optional(),
});

export const lessonSchema = shared['lesson.proposed'].extend({
  ...made,
  status: z.enum(['proposed', 'accepted', 'rejected']),
  decided: z.object({ by: v.creditSchema, at: v.time }).optional(),
  appliedTo: v.path.optional(),
});

export const tombstoneSchema = z.object({ ...made, subject: v.subjectSchema });

export type Run = z.infer<typeof runSchema>;
export type Round = z.infer<typeof roundSchema>;
export type Stage = z.infer<typeof stageSchema>;
export type Attempt = z.infer<typeof attemptSchema>;
export type LogChunk = z.infer<typeof logChunkSchema>;
export type Artifact = z.infer<typeof artifactSchema>;
export type Gate = z.infer<typeof gateSchema>;
export type Checkpoint = z.infer<typeof checkpointSchema>;
export type Approval = z.infer<typeof approvalSchema>;
export type Task = z.infer<typeof taskSchema>;
export type Comment = z.infer<typeof commentSchema>;
export type Handoff = z.infer<typeof handoffSchema>;
export type Lesson = z.infer<typeof lessonSchema>;
export type Tombstone = z.infer<typeof tombstoneSchema>;

export interface Records {
  run: Run;
  stage: Stage;
  attempt: Attempt;
  log: LogChunk;
  artifact: Artifact;
  gate: Gate;
  checkpoint: Checkpoint;
  approval: Approval;
  task: Task;
  comment: Comment;
  handoff: Handoff;
  lesson: Lesson;
  tombstone: Tombstone;
}
export type Kind = keyof Records;
