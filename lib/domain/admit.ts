// Holds an event to the policy, whichever way it comes in.
import { isCommentChange } from './comment-changes';
import { decide } from './decide';
import { OFFLINE } from './verdict';
import { driverOf } from './identity';
import type { LedgerReader, Run, Subject, WaypostEvent } from './model';
import { getIn } from './model/ledger';
import { LIMITS } from './model/limits';
import { policyOf, type Writer } from './policy';
import { shortId } from './references';

/** `superseded` events are stored, as history, and change no record. */
export type Admission =
  { status: 'accepted' } | { status: 'superseded' | 'rejected' | 'gone'; reason: string };

/** How an event reaches a journal. On the server, its `origin` says who sent it. */
export interface Door {
  by: 'command' | 'spool' | 'import';
  workspace: string;
}

const ACCEPTED: Admission = { status: 'accepted' };
const SUBJECTS: readonly Subject[] = ['run', 'task', 'handoff', 'lesson'];

const rejected = (reason: string): Admission => ({ status: 'rejected', reason });

export function subjectOf(event: WaypostEvent): Subject {
  if (event.type === 'comment.added' || event.type === 'subject.deleted' || isCommentChange(event))
    return event.data.subject;
  const noun = event.type.slice(0, event.type.indexOf('.'));
  return noun === 'task' || noun === 'handoff' || noun === 'lesson' ? noun : 'run';
}

/** An imported run that no server has the say over. */
export const isImportedHistory = (run: Run | undefined): boolean =>
  run?.source !== undefined && run.authority === 'local';

function found(ledger: LedgerReader, subject: Subject, stream: string): Admission {
  const holder = SUBJECTS.filter((kind) => ledger.get(kind, stream)).at(0);
  if (!holder) return ACCEPTED;
  return holder === subject
    ? { status: 'superseded', reason: `This ${subject} exists already.` }
    : rejected(`The id ${stream} belongs to a ${holder}. Give the ${subject} one of its own.`);
}

function asOwner(run: Run, event: WaypostEvent, writer: Writer, door?: Door): Admission {
  const overtaken = {
    status: 'superseded',
    reason: `${run.person} took the run over on ${run.machine}.`,
  } as const;
  const next =
    run.kind === 'pipeline'
      ? `Take it over first: waypost resume ${shortId(run.id)} --take-over`
      : 'Leave a note on it, or open a session of your own.';
  const stranger = rejected(
    `Only its owner reports on run ${shortId(run.id)}, and that is ${run.account ?? run.person} on ${run.machine}. ${next}`,
  );
  const { epoch = run.epoch } = event;
  if (epoch < run.epoch) return overtaken;
  if (door) {
    // A journal does not know which workspaces drove a run before.
    return run.owner === door.workspace || (writer === 'driver' && run.epoch > 1)
      ? ACCEPTED
      : stranger;
  }
  const sender = driverOf(event.origin) ?? '';
  const { drivers = [sender] } = run;
  if (!drivers.includes(sender) || epoch > run.epoch) return stranger;
  if (writer === 'driver' || drivers.at(-1) === sender) return ACCEPTED;
  // A sender that names the present epoch has heard of the take-over.
  return event.epoch === undefined ? overtaken : stranger;
}

function asWriter(event: WaypostEvent, writer: Writer, run?: Run, door?: Door): Admission {
  if (run && door?.by === 'import') {
    return run.source
      ? ACCEPTED
      : rejected('This run is here already, and was not imported. It stays as it is.');
  }
  if (
    door?.by === 'spool' &&
    event.type === 'approval.decided' &&
    event.data.choice === 'approve'
  ) {
    return rejected(
      'A sandboxed command cannot approve. Answer in your own terminal or in the browser.',
    );
  }
  if (run && (writer === 'owner' || writer === 'driver')) return asOwner(run, event, writer, door);
  if (writer !== 'server' && (writer !== 'person' || event.origin?.via === 'web')) return ACCEPTED;
  // An archive brings a run's whole past, with what another server wrote.
  if (!run || !isImportedHistory(run) || event.type === 'subject.deleted')
    return rejected(`Only the server writes "${event.type}".`);
  // This copy of the run is in no other journal, so its taker has no rival.
  if (event.type === 'run.taken_over' && door?.by === 'command') return ACCEPTED;
  return asOwner(run, event, 'owner', door);
}

/** Whether a well-formed event may change the records. */
export function admit(ledger: LedgerReader, event: WaypostEvent, door?: Door): Admission {
  const policy = policyOf(event);
  if (!policy) return ACCEPTED;
  const { stream } = event;
  const subject = subjectOf(event);
  const exists = ledger.get(subject, stream) !== undefined;
  if (!exists && ledger.get('tombstone', stream)) {
    return { status: 'gone', reason: `This ${subject} was deleted.` };
  }
  const writer = typeof policy.writer === 'function' ? policy.writer(event) : policy.writer;
  if (writer === 'founder') return found(ledger, subject, stream);
  const run = subject === 'run' ? ledger.get('run', stream) : undefined;
  const allowed = asWriter(event, writer, run, door);
  if (allowed.status !== 'accepted') return allowed;
  if (!exists)
    return rejected(`${door ? 'This workspace' : 'The server'} has no ${subject} ${stream}.`);

  const about = policy.about?.(event.data);
  if (about && !getIn(ledger, stream, ...about))
    return rejected(`This run has no ${about.join(' ')}.`);
  if (event.type === 'log.appended' || event.type === 'attempt.logged') {
    const kept = ledger.get('attempt', event.data.attemptId)?.logChars ?? 0;
    if (kept + event.data.text.length > LIMITS.logChars) {
      return rejected(`The server keeps ${LIMITS.logChars} characters of one log.`);
    }
  }
  const broken = run && policy.when?.(ledger, event, run);
  // What a runner did before it heard of an abort is history.
  if (broken)
    return { status: run.status === 'aborted' ? 'superseded' : 'rejected', reason: broken };
  // An imported decision is marked as made without a server, and lets nothing go ahead.
  if (!policy.decision || (run && door?.by === 'import')) return ACCEPTED;
  const verdict = decide(ledger, policy.decision(event), OFFLINE);
  if (verdict.ok) return ACCEPTED;
  const reason = [verdict.message, verdict.hint].filter(Boolean).join(' ');
  return verdict.code === 'lost'
    ? { status: 'superseded', reason: verdict.message }
    : rejected(reason);
}
