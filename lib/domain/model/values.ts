// The small shapes that events and records share.
import { z } from 'zod';
import { LIMITS } from './limits';

export const id = z.string().regex(/^[A-Za-z0-9][A-Za-z0-9_-]{7,63}$/, 'expected an id');
export const time = z.iso.datetime({ offset: true });
export const name = z.string().min(1).max(LIMITS.nameChars);
export const text = z.string().max(LIMITS.textChars);
export const path = z.string().min(1).max(LIMITS.pathChars);
export const count = z.int().nonnegative();
/** SHA-256 of a blob's bytes. */
export const blobHash = z.string().regex(/^[0-9a-f]{64}$/, 'expected a SHA-256 in lower-case hex');
export const gitId = z.string().regex(/^[0-9a-f]{40}$/, 'expected a git object id');
/** Fields of another tool that Waypost keeps without knowing their meaning. */
export const extra = z.record(z.string(), z.unknown());

export const actorSchema = z.object({ kind: z.enum(['person', 'agent', 'system']), name });
export type Actor = z.infer<typeof actorSchema>;

/** Who a record credits. With `account`, the name is only the word of that account's token. */
export const creditSchema = actorSchema.extend({ account: name.optional() });
export type Credit = z.infer<typeof creditSchema>;

/** Who the server knows sent an event. Only the server sets it; `actor` is the sender's word. */
export const originSchema = z.object({
  via: z.enum(['token', 'web']),
  userId: z.string().optional(),
  tokenId: z.string().optional(),
  /** For a token, its person's name at the time, or its own if it belongs to nobody. */
  name: name.optional(),
});
export type Origin = z.infer<typeof originSchema>;

/** Who settles decisions. `local` is a workspace that had no server at the time. */
export const authoritySchema = z.enum(['local', 'server']);
export type Authority = z.infer<typeof authoritySchema>;

export const modeSchema = z.object({
  interactive: z.boolean(),
  streaming: z.boolean(),
  resumable: z.boolean(),
  autoContinue: z.boolean(),
  /** False under `--no-checkpoint`. */
  snapshots: z.boolean(),
});
export type Mode = z.infer<typeof modeSchema>;

/** A known client by name (`claude`, `codex`, `gemini`), or a shell line that reads stdin. */
export const providerSchema = z.union([
  name,
  z.object({ command: text }),
  z.object({ name, model: name.optional(), args: z.array(text).optional() }),
]);
export type Provider = z.infer<typeof providerSchema>;

export const plannedStageSchema = z.object({
  name,
  run: text.optional(),
  prompt: text.optional(),
  provider: providerSchema.optional(),
  gate: text.optional(),
  artifacts: z.array(path).optional(),
  approval: z.boolean().optional(),
  timeout: count.optional(),
  retries: count.optional(),
  retryDelay: count.optional(),
  /** Where a failure, up to `loops` times, or a request for changes sends the work. */
  backTo: name.optional(),
  loops: count.optional(),
});
export type PlannedStage = z.infer<typeof plannedStageSchema>;

/** What a run's agents may spend before a person is asked for more. Whichever runs out first counts. */
export const budgetSchema = z.object({
  usd: z.number().positive().optional(),
  tokens: z.int().positive().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

/** A profile as it stood when the run started. A run never reads its file again. */
export const planSchema = z.object({
  /** Of the profile's text, to notice that the file has changed. */
  hash: z.string(),
  /** Put before every prompt of the run. */
  instructions: text.optional(),
  provider: providerSchema.optional(),
  fallback: z.array(providerSchema).optional(),
  budget: budgetSchema.optional(),
  stages: z.array(plannedStageSchema).min(1).max(LIMITS.stages),
});
export type Plan = z.infer<typeof planSchema>;

/** What a client reported. A missing figure is unknown, never zero. */
export const usageSchema = z.object({
  model: name.optional(),
  inputTokens: count.optional(),
  /** The part of the input that was read from a cache. */
  cachedTokens: count.optional(),
  outputTokens: count.optional(),
  totalTokens: count.optional(),
  costUsd: z.number().nonnegative().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const noteSchema = z.object({ done: text, open: text, next: text });
export type Note = z.infer<typeof noteSchema>;

export const changedPathSchema = z.object({
  path,
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  oldPath: path.optional(),
});
export type ChangedPath = z.infer<typeof changedPathSchema>;

/** A snapshot as a checkpoint names it. Changes count from the run's previous snapshot. */
export const snapshotRefSchema = z.object({
  /** The commit in the local store. */
  id: gitId,
  /** Equal for two snapshots exactly when their files are equal. */
  tree: gitId,
  filesChanged: count,
  linesAdded: count.optional(),
  linesRemoved: count.optional(),
  changes: z.array(changedPathSchema).max(LIMITS.changedPaths),
  skipped: z
    .array(z.object({ path, reason: name }))
    .max(LIMITS.changedPaths)
    .optional(),
});
export type SnapshotRef = z.infer<typeof snapshotRefSchema>;

/** Where on a diff a comment points. */
export const anchorSchema = z.object({
  checkpointId: id,
  path,
  line: z.int().positive(),
  side: z.enum(['old', 'new']),
});
export type Anchor = z.infer<typeof anchorSchema>;

export const pointerSchema = z.object({
  path,
  line: count.optional(),
  endLine: count.optional(),
  remark: text.optional(),
});
export type Pointer = z.infer<typeof pointerSchema>;

/** Set on what `waypost import` brought in. */
export const sourceSchema = z.object({ tool: name, ref: text, extra: extra.optional() });
export type Source = z.infer<typeof sourceSchema>;

export const runStatusSchema = z.enum(['running', 'paused', 'completed', 'failed', 'aborted']);
export type RunStatus = z.infer<typeof runStatusSchema>;

export const pauseReasonSchema = z.enum(['approval', 'no_answer', 'interrupted']);

export const attemptOutcomeSchema = z.enum([
  'completed',
  'failed',
  'timed_out',
  'interrupted',
  'skipped',
]);
export type AttemptOutcome = z.infer<typeof attemptOutcomeSchema>;

export const attemptReasonSchema = z.enum(['first', 'retry', 'feedback', 'rerun']);

export const checkpointKindSchema = z.enum(['start', 'stage', 'turn', 'manual', 'note', 'handoff']);

/**
 * `stage`: a profile's `approval: true`. `interactive`: a pause of `--interactive`. `drift`: the
 * files changed after an approval. `request`: an agent in a session asked. `merge`: `waypost review`. `budget`: the
 * run has spent what its profile allows. The rest are asks: a guarded call, an agent's question, and its client's own prompt.
 */
export const approvalKindSchema = z.enum([
  ...(['stage', 'interactive', 'drift', 'request', 'merge', 'budget'] as const),
  ...(['guard', 'question', 'prompt'] as const),
]);

export const choiceSchema = z.enum(['approve', 'request_changes', 'abort']);
export type Choice = z.infer<typeof choiceSchema>;

export const taskStatusSchema = z.enum([
  'backlog',
  'todo',
  'in_progress',
  'blocked',
  'in_review',
  'done',
  'canceled',
]);
export type TaskStatus = z.infer<typeof taskStatusSchema>;

export const subjectSchema = z.enum(['run', 'task', 'handoff', 'lesson']);
export type Subject = z.infer<typeof subjectSchema>;
