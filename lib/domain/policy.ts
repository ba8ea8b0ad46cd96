// For every event: who may write it, in which state, and which of its fields are free text. `admit`
// holds every way in to this table, and an event or field without an entry does not compile.
import type { Command, EventData, EventOf, EventType } from './model';
import {
  mayFinishRun,
  mayReportOnAttempt,
  mayRequestApproval,
  mayRewind,
  maySaveCheckpoint,
  mayStartAttempt,
  mayTell,
  mayUpdateRun,
  mayWithdraw,
} from './run-conditions';
import type { Condition } from './run-conditions';

export type Writer =
  /** Any member, who thereby begins a stream. */
  | 'founder'
  | 'member'
  /** Whoever drives the run now. */
  | 'owner'
  /** Whoever drives it or once did: content follows its event, and may do so after a take-over. */
  | 'driver'
  /** A signed-in person, never a token. */
  | 'person'
  /** Only the server, as the result of a decision. */
  | 'server';

/** Secrets are redacted from `text`, with all that it holds. What is `exact` is never rewritten. */
export type Use = 'text' | 'exact' | { [field: string]: Use };

export interface Policy<T extends EventType> {
  writer: Writer | ((event: EventOf<T>) => Writer);
  /** The record in the stream that it is about. */
  about?: (data: EventData<T>) => ['attempt' | 'checkpoint' | 'approval' | 'artifact', string];
  when?: Condition<EventOf<T>>;
  /** A decision made offline arrives as this event, and must still be one that a terminal may make. */
  decision?: (event: EventOf<T>) => Command;
  fields: { [Field in keyof EventData<T>]-?: Use };
}

const each =
  (use: Use) =>
  <Field extends string>(...fields: Field[]): Record<Field, Use> =>
    Object.fromEntries(fields.map((field) => [field, use])) as Record<Field, Use>;
const [text, exact] = [each('text'), each('exact')];

const source = exact('tool', 'ref');
const provider = exact('name', 'model');
const plan = {
  hash: 'exact',
  provider,
  fallback: provider,
  stages: { ...exact('name', 'artifacts', 'backTo'), provider },
} as const;
const ofAttempt = ({ attemptId }: { attemptId: string }): ['attempt', string] => [
  'attempt',
  attemptId,
];
const ofApproval = ({ approvalId }: { approvalId: string }): ['approval', string] => [
  'approval',
  approvalId,
];
const ofCheckpoint = ({ checkpointId }: { checkpointId: string }): ['checkpoint', string] => [
  'checkpoint',
  checkpointId,
];
const log = {
  writer: 'owner',
  about: ofAttempt,
  fields: { attemptId: 'exact', text: 'text' },
} as const;

export const POLICY: { [T in EventType]: Policy<T> } = {
  'run.started': {
    writer: 'founder',
    fields: {
      ...exact('kind', 'agent', 'name', 'taskId', 'authority', 'owner', 'person', 'machine'),
      ...exact('branch', 'commit', 'client', 'conversation', 'review', 'mode'),
      // An address may hold a password.
      ...text('title', 'remote'),
      ...{ plan, source },
    },
  },
  'run.updated': {
    // Anyone may put a run under the project's rules.
    writer: ({ data }) => (Object.keys(data).join() === 'authority' ? 'member' : 'owner'),
    when: mayUpdateRun,
    fields: { ...exact('taskId', 'branch', 'commit', 'authority'), title: 'text', source },
  },
  'run.paused': { writer: 'owner', fields: exact('reason') },
  'run.resumed': { writer: 'owner', fields: exact('mode') },
  'run.rewound': {
    writer: 'owner',
    when: mayRewind,
    fields: exact('stage', 'attemptId', 'retryId'),
  },
  'run.finished': {
    writer: 'owner',
    when: mayFinishRun,
    fields: { status: 'exact', error: 'text' },
  },
  'run.aborted': { writer: 'member', fields: text('reason') },
  'run.dismissed': { writer: 'person', fields: {} },
  'run.retried': { writer: 'server', fields: { comment: 'text', backTo: 'exact' } },
  'run.stalled': { writer: 'owner', fields: text('reason') },
  'run.taken_over': { writer: 'server', fields: exact('owner', 'person', 'machine', 'epoch') },
  'run.signalled': { writer: 'owner', fields: { activity: 'exact', asks: exact('kind', 'tool') } },
  'run.told': { writer: 'member', when: mayTell, fields: text('body') },
  'run.heard': { writer: 'owner', fields: exact('commentIds', 'approvalIds', 'votesOf', 'abort') },
  'run.committed': { writer: 'driver', fields: { commits: exact('id', 'at'), replaced: 'exact' } },
  'run.linked': { writer: 'member', fields: exact('url', 'found') },
  'run.unlinked': { writer: 'member', fields: exact('url') },

  'attempt.started': {
    writer: 'owner',
    when: mayStartAttempt,
    fields: {
      ...exact('stage', 'phase', 'step', 'turn', 'reason', 'agent', 'reflogStart', 'budgeted'),
      ...text('summary', 'input'),
    },
  },
  'attempt.updated': {
    writer: 'owner',
    about: ofAttempt,
    when: mayReportOnAttempt,
    fields: { attemptId: 'exact', ...text('input', 'output') },
  },
  'attempt.told': {
    writer: 'owner',
    about: ofAttempt,
    when: mayReportOnAttempt,
    fields: {
      attemptId: 'exact',
      ...text('prompt', 'answer'),
      calls: exact('id', 'tool', 'kind', 'at', 'status', 'paths', 'subagent'),
      subagents: exact('id', 'type', 'at', 'endedAt'),
    },
  },
  'attempt.metered': {
    writer: 'owner',
    about: ofAttempt,
    when: mayReportOnAttempt,
    fields: exact('attemptId', 'tokens'),
  },
  'attempt.logged': log,
  'log.appended': log,
  'attempt.finished': {
    writer: 'owner',
    about: ofAttempt,
    when: mayReportOnAttempt,
    fields: {
      ...exact('attemptId', 'status', 'exitCode', 'tree', 'durationMs', 'provider', 'usage'),
      ...exact('reflogEnd', 'continued'),
      ...text('summary', 'output', 'error', 'extra'),
    },
  },

  'artifact.saved': {
    writer: ({ data }) => (data.edit ? 'server' : 'owner'),
    fields: exact('path', 'blob', 'bytes', 'attemptId', 'inWorkspace', 'edit'),
  },
  'artifact.withheld': {
    writer: 'driver',
    about: ({ artifactId }) => ['artifact', artifactId],
    fields: exact('artifactId', 'reason'),
  },
  'gate.recorded': {
    writer: 'owner',
    // A pipeline's gate is named by its command.
    fields: { ...exact('result', 'attemptId', 'task', 'tree'), ...text('name', 'evidence') },
  },
  'checkpoint.saved': {
    // Words alone are a remark on the timeline. Files and attempts are a report on the work.
    writer: ({ data }) => (data.snapshot || data.attemptId ? 'owner' : 'member'),
    when: maySaveCheckpoint,
    fields: {
      ...exact('kind', 'attemptId', 'fine', 'commentId', 'snapshot', 'handoffId', 'footing'),
      ...exact('atPrompt'),
      git: {
        ...exact('branch', 'commit', 'merging', 'base', 'made', 'aside', 'reflog', 'own', 'step'),
        ...exact('sparse'),
        ...exact('brought', 'entered'),
        moves: exact('kind'),
      },
      surroundings: { ...exact('hidden', 'seal'), rules: exact('path', 'hides') },
      ...text('message', 'note', 'extra'),
    },
  },
  'checkpoint.shared': {
    writer: 'driver',
    about: ofCheckpoint,
    fields: exact('checkpointId', 'listing', 'baseListing'),
  },
  'checkpoint.thinned': {
    // A token deletes nothing on the server. It may only say that files will never come.
    writer: ({ data }) => (data.shared ? 'server' : 'driver'),
    fields: exact('checkpointIds', 'shared'),
  },

  'approval.requested': {
    writer: 'owner',
    about: ofCheckpoint,
    when: mayRequestApproval,
    fields: {
      ...exact('kind', 'checkpointId', 'stage', 'sinceCheckpointId', 'guards'),
      ...exact('editable', 'receipts', 'goesBack'),
      ...text('question', 'choices', 'questions'),
      hashed: exact('path', 'before', 'after'),
      call: exact('tool', 'paths', 'folder', 'branch'),
    },
  },
  'approval.voted': {
    writer: 'server',
    about: ofApproval,
    fields: { approvalId: 'exact', comment: 'text' },
  },
  'approval.decided': {
    writer: 'member',
    about: ofApproval,
    // A bypass needs the project's rules, so it is never taken on trust.
    decision: ({ id: key, data }) => ({ ...data, type: 'approval.decide', key, bypass: false }),
    fields: {
      ...exact('approvalId', 'choice', 'bypass', 'counted', 'imported', 'backTo'),
      ...text('comment', 'answers'),
    },
  },
  'approval.timed_out': { writer: 'owner', about: ofApproval, fields: exact('approvalId') },
  'approval.withdrawn': {
    writer: 'owner',
    about: ofApproval,
    when: mayWithdraw,
    fields: { approvalId: 'exact', reason: 'text' },
  },

  'task.created': {
    writer: 'founder',
    fields: { ...text('title', 'body'), ...exact('status', 'ref'), source },
  },
  'task.updated': {
    writer: 'member',
    fields: { ...text('title', 'body'), status: 'exact', source },
  },
  'task.claimed': {
    writer: 'member',
    decision: ({ id: key, stream: taskId, data }) => ({ ...data, type: 'task.claim', key, taskId }),
    fields: exact('holder', 'owner', 'reassigned'),
  },
  'task.released': {
    writer: 'member',
    decision: ({ id: key, stream: taskId, data }) => ({
      ...data,
      type: 'task.release',
      key,
      taskId,
    }),
    fields: exact('holder'),
  },

  'handoff.written': {
    writer: 'founder',
    fields: {
      ...text('title', 'status', 'markdown', 'goal', 'questions', 'nextActions', 'resumePrompt'),
      ...exact('path', 'branch', 'automatic', 'runId', 'taskId', 'checkpointId'),
      ...{ pointers: exact('path'), wordless: { pointers: exact('path') }, source },
    },
  },
  'handoff.answered': { writer: 'member', fields: { question: 'exact', answer: 'text' } },
  'handoff.picked_up': {
    writer: 'member',
    decision: ({ id: key, stream: handoffId }) => ({ type: 'handoff.pick_up', key, handoffId }),
    fields: {},
  },

  'lesson.proposed': {
    writer: 'founder',
    fields: {
      ...text('headline', 'why', 'applyWhere'),
      ...exact('category', 'personal', 'authority', 'owner', 'handoffId'),
      source,
    },
  },
  'lesson.decided': {
    writer: 'member',
    decision: ({ id: key, stream: lessonId, data }) => ({
      ...data,
      type: 'lesson.decide',
      key,
      lessonId,
    }),
    fields: exact('accepted', 'personal'),
  },
  'lesson.applied': { writer: 'member', fields: exact('path') },

  'comment.added': {
    writer: 'member',
    fields: {
      ...text('body', 'note'),
      ...exact('subject', 'anchor', 'approvalId', 'replyTo'),
      extra: exact('fromCheckpointId', 'artifactId'),
    },
  },
  'comment.edited': {
    writer: 'server',
    fields: { ...text('body', 'note'), ...exact('subject', 'commentId', 'copyId') },
  },
  'comment.deleted': {
    writer: 'server',
    fields: exact('subject', 'commentId', 'copyId', 'earlierNoteId'),
  },
  'subject.deleted': { writer: 'server', fields: exact('subject') },
};

/** Nothing for an event from a newer version. */
export function policyOf({ type }: { type: string }): Policy<EventType> | undefined {
  return Object.hasOwn(POLICY, type) ? (POLICY[type as EventType] as Policy<EventType>) : undefined;
}
