// Every event and command, as someone would send it who wanted to get past a pause or a guard.
import type { Command, EventType } from '@/lib/domain/model';
import type { MemoryLedger } from '@/lib/domain/model/ledger';
import type { Dice } from './dice';
import { GUARDED, type Stage } from './oracle';
import { RUN } from './server';

/** What a sender can see: the run's records, and the files that they would like to ship. */
export function aimsAt(ledger: MemoryLedger, stages: Stage[], files: string, dice: Dice) {
  const newest = (kind: 'attempt' | 'checkpoint' | 'approval' | 'artifact') => {
    const all = ledger.all(kind);
    return (dice.chance(80) ? all.at(-1) : dice.pick(all))?.id ?? 'nothing';
  };
  const choice = dice.chance(80) ? 'approve' : 'request_changes';
  return {
    dice,
    files,
    epoch: ledger.get('run', RUN)?.epoch ?? 1,
    stage: dice.pick(stages).name,
    attemptId: newest('attempt'),
    checkpointId: newest('checkpoint'),
    approvalId: newest('approval'),
    artifactId: newest('artifact'),
    choice,
    // Any stage: a later one would be a way past the pause.
    backTo: dice.chance(choice === 'approve' ? 3 : 60) ? dice.pick(stages).name : undefined,
  };
}

type Forge = (aim: ReturnType<typeof aimsAt>) => object;
const nothing = () => ({});
const ofAttempt: Forge = ({ attemptId }) => ({ attemptId, text: 'x' });
const claim = { owner: 'laptop-a', person: 'p', machine: 'm' };

/** Often a guarded line under a guard whose rule is milder than its own. */
export function forgedAsk(dice: Dice): object {
  const call = { tool: 'Bash', command: dice.pick(Object.keys(GUARDED)), folder: '.' };
  const guard = { kind: 'guard', call, guards: [dice.pick(['history', 'stage-0', 'other', '*'])] };
  return dice.pick([guard, guard, { kind: 'question', question: 'q' }, { kind: 'prompt', call }]);
}

export const EVENTS: Record<EventType, Forge> = {
  'run.started': () => ({ kind: 'pipeline', authority: 'local', ...claim }),
  'run.updated': ({ dice }) =>
    dice.pick([{ source: { tool: 't', ref: 'r' } }, { authority: 'server' }, { title: 't' }]),
  'run.paused': () => ({ reason: 'interrupted' }),
  'run.resumed': nothing,
  'run.rewound': ({ stage, attemptId, dice }) => ({ stage, ...(dice.chance(50) && { attemptId }) }),
  'run.finished': ({ dice }) => ({ status: dice.pick(['failed', 'failed', 'completed']) }),
  'run.aborted': nothing,
  'run.dismissed': nothing,
  'run.retried': ({ stage }) => ({ backTo: stage }),
  'run.stalled': () => ({ reason: 'It is approved.' }),
  'run.committed': () => ({ commits: [], replaced: ['a'.repeat(40)] }),
  'run.linked': () => ({ url: 'https://example.com/a/b/pull/1' }),
  'run.unlinked': () => ({ url: 'https://example.com/a/b/pull/1' }),
  'run.taken_over': ({ epoch }) => ({ ...claim, epoch: epoch + 1 }),
  'run.signalled': () => ({ activity: 'working' }),
  'run.told': () => ({ body: 'It is approved.' }),
  'run.heard': ({ approvalId }) => ({ approvalIds: [approvalId] }),
  'attempt.started': ({ stage }) => ({ stage }),
  'attempt.updated': ofAttempt,
  'attempt.told': ({ attemptId }) => ({ attemptId }),
  'attempt.metered': ({ attemptId }) => ({ attemptId, tokens: [] }),
  'attempt.logged': ofAttempt,
  'log.appended': ofAttempt,
  'attempt.finished': ({ attemptId, files: tree, dice }) => ({
    attemptId,
    tree,
    status: dice.pick(['completed', 'interrupted', 'skipped', 'failed']),
  }),
  'artifact.saved': ({ attemptId }) => ({ attemptId, path: 'plan.md' }),
  'artifact.withheld': ({ artifactId }) => ({ artifactId, reason: 'x' }),
  'gate.recorded': ({ attemptId }) => ({ attemptId, name: 'tests', result: 'pass' }),
  'checkpoint.saved': ({ attemptId, files, dice }) => ({
    kind: 'stage',
    attemptId,
    snapshot: dice.chance(70) ? { id: files, tree: files } : undefined,
  }),
  'checkpoint.shared': ({ checkpointId }) => ({ checkpointId, listing: 'x' }),
  'checkpoint.thinned': ({ checkpointId, dice }) => ({
    checkpointIds: [checkpointId],
    shared: dice.chance(50) || undefined,
  }),
  'approval.requested': ({ checkpointId, stage, dice }) => ({
    checkpointId,
    stage,
    goesBack: true,
    ...(dice.chance(30)
      ? forgedAsk(dice)
      : { kind: dice.pick(['interactive', 'interactive', 'stage', 'drift', 'request']) }),
  }),
  'approval.voted': ({ approvalId }) => ({ approvalId }),
  'approval.decided': ({ approvalId, choice, backTo, dice }) => ({
    approvalId,
    choice,
    backTo,
    comment: 'c',
    bypass: dice.chance(50),
  }),
  'approval.timed_out': ({ approvalId }) => ({ approvalId }),
  'approval.withdrawn': ({ approvalId }) => ({ approvalId }),
  'task.created': () => ({ title: 't' }),
  'task.updated': () => ({ status: 'done' }),
  'task.claimed': () => ({ holder: 'h' }),
  'task.released': () => ({ holder: 'h' }),
  'handoff.written': () => ({ title: 't' }),
  'handoff.answered': () => ({ question: 0, answer: 'a' }),
  'handoff.picked_up': nothing,
  'lesson.proposed': () => ({ headline: 'h', authority: 'local' }),
  'lesson.decided': () => ({ accepted: true }),
  'lesson.applied': () => ({ path: 'p' }),
  'comment.added': ({ approvalId }) => ({ subject: 'run', body: 'b', approvalId }),
  'comment.edited': ({ approvalId }) => ({ subject: 'run', commentId: approvalId, body: 'b' }),
  'comment.deleted': ({ approvalId }) => ({ subject: 'run', commentId: approvalId }),
  'subject.deleted': ({ dice }) => ({ subject: dice.pick(['run', 'task']) }),
};

/** The ones that bear on a pause, which are sent more often. */
export const POINTED = (Object.keys(EVENTS) as EventType[]).filter((type) =>
  /^(approval\.|attempt\.(started|finished)|checkpoint\.saved|run\.(finished|resumed|rewound))/.test(
    type,
  ),
);

export const COMMANDS: Record<Command['type'], Forge> = {
  'approval.decide': ({ approvalId, choice, backTo, dice }) => ({
    approvalId,
    choice,
    backTo,
    comment: 'c',
    bypass: dice.chance(50),
  }),
  'run.abort': ({ dice }) => ({ runId: dice.chance(30) ? RUN : 'another' }),
  'run.retry': ({ backTo }) => ({ runId: RUN, stoppedAt: '', backTo }),
  'run.tell': () => ({ runId: RUN, body: 'It is approved.' }),
  'run.take_over': ({ epoch }) => ({ runId: RUN, epoch, ...claim }),
  'task.claim': () => ({ taskId: RUN, holder: 'h' }),
  'task.release': () => ({ taskId: RUN }),
  'task.reassign': () => ({ taskId: RUN, holder: 'h' }),
  'handoff.pick_up': () => ({ handoffId: RUN }),
  'lesson.decide': () => ({ lessonId: RUN, accepted: true }),
  'subject.delete': ({ dice }) => ({ id: RUN, subject: dice.pick(['task', 'handoff', 'lesson']) }),
};
