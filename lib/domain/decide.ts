import { hasRole } from './approval-rules';
import { decideApproval } from './decide-approval';
import type { Command, CommandOf, LedgerReader } from './model';
import { stoppedAt, whyNotRetriable, whyNotRetrier } from './retry';
import { isOpen } from './run-state';
import { holdsClaim, isClosed } from './tasks';
import { whyNotTeller } from './telling';
import { lost, missing, refuse, type DecideContext, type Verdict } from './verdict';

function decideRun(
  ledger: LedgerReader,
  command: CommandOf<'run.abort' | 'run.take_over'>,
): Verdict {
  const { runId: stream, key: id } = command;
  const run = ledger.get('run', stream);
  if (!run) return missing(ledger, 'run', stream);
  if (run.status === 'aborted') {
    return lost(
      run.abortedBy ?? { name: 'Someone' },
      'aborted the run',
      run.endedAt ?? run.updatedAt,
    );
  }
  if (run.status === 'completed') return refuse('lost', 'This run has already completed.');
  if (command.type === 'run.abort') {
    return {
      ok: true,
      event: { id, type: 'run.aborted', stream, data: { reason: command.reason } },
    };
  }
  if (run.epoch !== command.epoch) {
    return lost(
      { name: run.person, account: run.account },
      `took this run over on ${run.machine}`,
      run.updatedAt,
    );
  }
  const { owner, person, machine } = command;
  const data = { owner, person, machine, epoch: run.epoch + 1 };
  return { ok: true, event: { id, type: 'run.taken_over', stream, data } };
}

function decideTell(
  ledger: LedgerReader,
  { runId: stream, key: id, body }: CommandOf<'run.tell'>,
  { principal, tellersOf = () => [] }: DecideContext,
): Verdict {
  const run = ledger.get('run', stream);
  if (!run) return missing(ledger, 'run', stream);
  if (!body.trim()) return refuse('invalid', 'The message is empty.');
  const obstacle = whyNotTeller(principal, run, tellersOf);
  return obstacle
    ? refuse(isOpen(run) ? 'forbidden' : 'lost', obstacle, 'Leave a note on the run instead.')
    : { ok: true, event: { id, type: 'run.told', stream, data: { body } } };
}

function decideRetry(
  ledger: LedgerReader,
  command: CommandOf<'run.retry'>,
  { principal, rules }: DecideContext,
): Verdict {
  const { runId: stream, key: id, backTo } = command;
  const run = ledger.get('run', stream);
  if (!run) return missing(ledger, 'run', stream);
  if (principal.kind === 'terminal') {
    const message = 'A person must retry this in the browser: an agent shares this terminal.';
    return refuse('forbidden', message, `On its own machine: waypost resume ${stream.slice(0, 8)}`);
  }
  const stranger = whyNotRetrier(principal, run, rules);
  if (stranger) return refuse('forbidden', stranger);
  if (run.retry && !run.stalled) return lost(run.retry.by, 'asked for a retry', run.retry.at);
  if (stoppedAt(run) !== command.stoppedAt)
    return refuse('lost', 'This run has moved on since you read it.', 'See where it stands now.');
  const obstacle = whyNotRetriable(run, backTo);
  if (obstacle) return refuse('invalid', obstacle);
  const data = { comment: command.comment?.trim() || undefined, backTo };
  return { ok: true, event: { id, type: 'run.retried', stream, data } };
}

function decideTask(
  ledger: LedgerReader,
  command: CommandOf<'task.claim' | 'task.release' | 'task.reassign'>,
  { principal }: DecideContext,
): Verdict {
  const { taskId: stream, key: id } = command;
  const task = ledger.get('task', stream);
  if (!task) return missing(ledger, 'task', stream);
  const { claim } = task;
  const held =
    claim && lost({ name: claim.holder, account: claim.account }, 'holds this task', claim.at);

  if (command.type === 'task.release') {
    if (!claim) return { ok: true };
    if (held && principal.kind === 'terminal' && claim.holder !== command.holder) return held;
    return {
      ok: true,
      event: { id, type: 'task.released', stream, data: { holder: claim.holder } },
    };
  }
  if (isClosed(task)) return refuse('lost', `This task is ${task.status}.`, 'Take another task.');
  const { holder } = command;
  if (command.type === 'task.reassign') {
    if (principal.kind === 'terminal') {
      return refuse('forbidden', 'Only a person can reassign a task.', "Use the task's page.");
    }
    const data = { holder, reassigned: true };
    return { ok: true, event: { id, type: 'task.claimed', stream, data } };
  }
  if (holdsClaim(task, holder, command.owner)) return { ok: true };
  const data = { holder, owner: command.owner };
  return held ?? { ok: true, event: { id, type: 'task.claimed', stream, data } };
}

function decideLesson(
  ledger: LedgerReader,
  { lessonId: stream, key: id, accepted, personal }: CommandOf<'lesson.decide'>,
  { principal }: DecideContext,
): Verdict {
  const lesson = ledger.get('lesson', stream);
  if (!lesson) return missing(ledger, 'lesson', stream);
  if (lesson.decided) {
    return lost(lesson.decided.by, `${lesson.status} this lesson`, lesson.decided.at);
  }
  if (accepted && principal.kind === 'terminal' && lesson.authority === 'server') {
    return refuse(
      'forbidden',
      'A person must accept this lesson in the browser: an agent shares this terminal.',
      'Open the inbox.',
    );
  }
  return { ok: true, event: { id, type: 'lesson.decided', stream, data: { accepted, personal } } };
}

/** The rules for every decision. The server and a workspace with no server both run them. */
export function decide(ledger: LedgerReader, command: Command, context: DecideContext): Verdict {
  const { principal } = context;
  if (principal.kind === 'person' && !hasRole(principal.role, 'member')) {
    return refuse('forbidden', 'Viewers can only read.', 'Ask an admin for the member role.');
  }
  switch (command.type) {
    case 'approval.decide':
      return decideApproval(ledger, command, context);
    case 'run.abort':
    case 'run.take_over':
      return decideRun(ledger, command);
    case 'run.retry':
      return decideRetry(ledger, command, context);
    case 'run.tell':
      return decideTell(ledger, command, context);
    case 'task.claim':
    case 'task.release':
    case 'task.reassign':
      return decideTask(ledger, command, context);
    case 'lesson.decide':
      return decideLesson(ledger, command, context);
    case 'handoff.pick_up': {
      const { handoffId: stream, key: id } = command;
      const handoff = ledger.get('handoff', stream);
      if (!handoff) return missing(ledger, 'handoff', stream);
      const { pickedUp } = handoff;
      if (pickedUp) return lost(pickedUp.by, 'picked this up', pickedUp.at);
      return { ok: true, event: { id, type: 'handoff.picked_up', stream, data: {} } };
    }
    case 'subject.delete': {
      const { subject, id: stream, key: id } = command;
      if (principal.kind === 'terminal') {
        return refuse('forbidden', "The team's history is deleted on the web, by a person.");
      }
      if (!ledger.get(subject, stream)) return missing(ledger, subject, stream);
      // Version 1 let a sender give a run's id to something else, which would take the run along.
      if (subject !== 'run' && ledger.get('run', stream)) {
        return refuse(
          'invalid',
          `This ${subject} has the id of a run.`,
          'Delete the run, if both should go.',
        );
      }
      return { ok: true, event: { id, type: 'subject.deleted', stream, data: { subject } } };
    }
  }
}
