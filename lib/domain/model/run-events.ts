// Events in a run's stream. One that creates a record (an attempt, artifact, gate, checkpoint or
// approval) gives it the event's own id.
import { z } from 'zod';
import { answersSchema, askFields } from './asks';
import { hashedChangesSchema } from './evidence';
import { checkpointGitSchema, commitId, runCommitSchema } from './git';
import { LIMITS } from './limits';
import { footingSchema, surroundingsSchema } from './surroundings';
import { askSchema, signalSchema, subagentSchema, tokensSchema, toolCallSchema } from './turns';
import * as v from './values';

export const runEvents = {
  'run.started': z.object({
    kind: z.enum(['pipeline', 'session']),
    agent: v.name,
    /** The task as typed, or what a session is about. */
    title: v.text,
    /** A session's name, such as `20260610-rate-limit`. */
    name: v.name.optional(),
    taskId: v.id.optional(),
    authority: v.authoritySchema,
    /** The workspace that drives the run. */
    owner: v.name,
    person: v.name,
    machine: v.name,
    branch: v.name.optional(),
    commit: v.name.optional(),
    /** The repository's address on its git host, without credentials. */
    remote: v.path.optional(),
    /** The client whose hooks feed this session, and its id for the conversation. */
    client: v.name.optional(),
    conversation: v.name.optional(),
    /** It did no work, and only puts a branch's commits before reviewers. */
    review: z.literal(true).optional(),
    plan: v.planSchema.optional(),
    mode: v.modeSchema.optional(),
    source: v.sourceSchema.optional(),
  }),
  'run.updated': z.object({
    title: v.text.optional(),
    taskId: v.id.optional(),
    branch: v.name.optional(),
    commit: v.name.optional(),
    /** Authority can pass to the server, and never back. */
    authority: z.literal('server').optional(),
    source: v.sourceSchema.optional(),
  }),
  'run.paused': z.object({ reason: v.pauseReasonSchema }),
  'run.resumed': z.object({ mode: v.modeSchema.optional() }),
  /** This stage and the later ones run again: a person asked, or this attempt's failure loops back. */
  'run.rewound': z.object({
    stage: v.name,
    attemptId: v.id.optional(),
    /** The retry that asked for it. */
    retryId: v.id.optional(),
  }),
  'run.finished': z.object({ status: z.enum(['completed', 'failed']), error: v.text.optional() }),
  'run.aborted': z.object({ reason: v.text.optional() }),
  /** A person took a failed or disconnected run out of the inbox. */
  'run.dismissed': z.object({}),
  /** A person asks the run's machine to try again, or to go back to `backTo`. A comment makes a message. */
  'run.retried': z.object({ comment: v.text.optional(), backTo: v.name.optional() }),
  /** A worker cannot carry the run on, and has stopped trying. */
  'run.stalled': z.object({ reason: v.text }),
  'run.taken_over': z.object({ owner: v.name, person: v.name, machine: v.name, epoch: v.count }),
  /** What a conversation's agent is doing now. */
  'run.signalled': z.object({ activity: signalSchema, asks: askSchema.optional() }),
  /** A message to the run's agent. It makes a comment. */
  'run.told': z.object({ body: v.text.min(1) }),
  /** These comments, these approvals' answers, or the abort have reached the agent. */
  'run.heard': z.object({
    commentIds: z.array(v.id).max(LIMITS.heardAtOnce).optional(),
    approvalIds: z.array(v.id).max(LIMITS.heardAtOnce).optional(),
    /** The comments that came with the votes on these approvals. */
    votesOf: z.array(v.id).max(LIMITS.heardAtOnce).optional(),
    abort: z.literal(true).optional(),
  }),
  /** These commits carry its work, and those no longer do. */
  'run.committed': z.object({
    commits: z.array(runCommitSchema).max(LIMITS.commits),
    replaced: z.array(commitId).max(LIMITS.commits).optional(),
  }),
  /** A pull request's address. One that was `found` in an output never undoes a removal. */
  'run.linked': z.object({ url: v.name, found: z.literal(true).optional() }),
  'run.unlinked': z.object({ url: v.name }),

  'attempt.started': z.object({
    /** A pipeline stage's name, or a session's `<phase>/<step>`. */
    stage: v.name,
    phase: v.name.optional(),
    step: v.name.optional(),
    /** Set for a conversation's turn: its number, from 1. */
    turn: v.count.min(1).optional(),
    reason: v.attemptReasonSchema.optional(),
    agent: v.name.optional(),
    summary: v.text.optional(),
    input: v.text.optional(),
    /** The length of the work tree's reflog: commits from here to `reflogEnd` are the run's. */
    reflogStart: v.count.optional(),
    /** Its runner has held it against the plan's budget. */
    budgeted: z.literal(true).optional(),
  }),
  'attempt.updated': z.object({
    attemptId: v.id,
    input: v.text.optional(),
    output: v.text.optional(),
  }),
  /** Adds to an attempt's story. All of a turn's words travel in this event: see `keepChosen`. */
  'attempt.told': z.object({
    attemptId: v.id,
    prompt: v.text.optional(),
    answer: v.text.optional(),
    calls: z.array(toolCallSchema).max(LIMITS.calls).optional(),
    subagents: z.array(subagentSchema).max(LIMITS.calls).optional(),
  }),
  /** All of an attempt's tokens so far, in place of the last such report. It may follow the end. */
  'attempt.metered': z.object({ attemptId: v.id, tokens: z.array(tokensSchema).max(LIMITS.calls) }),
  /** A session's `step log`. Unlike a process's output, teammates' journals pull it. */
  'attempt.logged': z.object({ attemptId: v.id, text: z.string().max(LIMITS.logChunkChars) }),
  /** A piece of a process's output, with its colours. */
  'log.appended': z.object({ attemptId: v.id, text: z.string().max(LIMITS.logChunkChars) }),
  'attempt.finished': z.object({
    attemptId: v.id,
    status: v.attemptOutcomeSchema,
    summary: v.text.optional(),
    output: v.text.optional(),
    error: v.text.optional(),
    exitCode: z.int().optional(),
    /** After an approval: the files as it left them, for whoever takes the run over. */
    tree: v.gitId.optional(),
    reflogEnd: v.count.optional(),
    durationMs: v.count.optional(),
    /** Set when a model did the work, so that a missing cost counts as unknown. */
    provider: v.name.optional(),
    usage: v.usageSchema.optional(),
    /** The agent went on in the session of the stage's last attempt, and `input` is only what was new. */
    continued: z.literal(true).optional(),
    extra: v.extra.optional(),
  }),

  'artifact.saved': z.object({
    path: v.path,
    blob: v.blobHash,
    bytes: v.count,
    attemptId: v.id.optional(),
    /** It is the workspace's file of that path, and not only one in `WAYPOST_ARTIFACTS`. */
    inWorkspace: z.literal(true).optional(),
    /** A person wrote it in the browser at this pause, in place of that version. */
    edit: z.object({ approvalId: v.id, replaces: v.id }).optional(),
  }),
  /** The content stays on the machine that made it. */
  'artifact.withheld': z.object({ artifactId: v.id, reason: v.name }),

  'gate.recorded': z.object({
    name: v.name,
    result: z.enum(['pass', 'fail']),
    attemptId: v.id.optional(),
    task: v.name.optional(),
    /** Present when Waypost ran the check; without it the result is the agent's word. */
    evidence: z
      .object({
        command: v.text,
        exitCode: z.int(),
        durationMs: v.count,
        /** The end of the output. */
        log: v.text,
      })
      .optional(),
    /** The files that it ran on: a snapshot's `tree`. */
    tree: v.gitId.optional(),
  }),

  'checkpoint.saved': z.object({
    kind: v.checkpointKindSchema,
    message: v.text,
    attemptId: v.id.optional(),
    /** A save within a turn, which folds under it. */
    fine: z.literal(true).optional(),
    /** Saved only to go with a client's own prompt. */
    atPrompt: z.literal(true).optional(),
    note: v.noteSchema.optional(),
    /** The comment on the run's task that this note is a copy of. */
    commentId: v.id.optional(),
    snapshot: v.snapshotRefSchema.optional(),
    /** Set with a snapshot that was taken in a git repository. */
    git: checkpointGitSchema.optional(),
    handoffId: v.id.optional(),
    /** Said once for a run: at its start if it can pause, or else with its first review. */
    footing: footingSchema.optional(),
    /** Set when a person is to decide on it. */
    surroundings: surroundingsSchema.optional(),
    extra: v.extra.optional(),
  }),
  /** The snapshot's file list is on the server: `listing` is the blob of its top folder. */
  'checkpoint.shared': z.object({
    checkpointId: v.id,
    listing: v.blobHash,
    /** The same for its footing's base. */
    baseListing: v.blobHash.optional(),
  }),
  /** The files of these fine saves are gone. Only the server says so of those that are `shared`. */
  'checkpoint.thinned': z.object({
    checkpointIds: z.array(v.id).max(LIMITS.thinnedAtOnce),
    shared: z.literal(true).optional(),
  }),

  'approval.requested': z.object({
    kind: v.approvalKindSchema,
    checkpointId: v.id,
    stage: v.name.optional(),
    question: v.text.optional(),
    /** What the reviewer saw last time, so that a page can show only what is new. */
    sinceCheckpointId: v.id.optional(),
    /** The artifacts whose edits the run's machine would write. */
    editable: z.array(v.id).max(LIMITS.documents).optional(),
    /** The run's machine will say when the reviewers' words have reached an agent. */
    receipts: z.literal(true).optional(),
    /** The run's machine can take a request for changes to an earlier stage. */
    goesBack: z.literal(true).optional(),
    /** `merge`: the changes that its diff cannot show. */
    hashed: hashedChangesSchema.optional(),
    ...askFields,
  }),
  /** One of several approvals that a rule requires. */
  'approval.voted': z.object({ approvalId: v.id, comment: v.text.optional() }),
  'approval.decided': z.object({
    approvalId: v.id,
    choice: v.choiceSchema,
    /** For a question, the answer. */
    comment: v.text.optional(),
    answers: answersSchema.optional(),
    bypass: z.boolean().optional(),
    /** The stage that a request for changes goes to, in place of the plan's choice. */
    backTo: v.name.optional(),
    /** The accounts whose approvals met the rule. */
    counted: z.array(z.string()).optional(),
    /** An archive's word that the server which it came from granted this. */
    imported: z.literal(true).optional(),
  }),
  /** Nobody answered in time. The approval stays open. */
  'approval.timed_out': z.object({ approvalId: v.id }),
  /** The agent no longer waits for an ask, as when its prompt was answered in the terminal. */
  'approval.withdrawn': z.object({ approvalId: v.id, reason: v.name.optional() }),
};
