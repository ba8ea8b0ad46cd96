import {
  choiceMeant,
  hasRole,
  qualifyingVotes,
  ruleFor,
  terminalMayApprove,
  whyNotAnswerer,
  whyNotApprover,
} from './approval-rules';
import type { RoleOf, Vote } from './approval-rules';
import { isAsk } from './asks';
import { whyUnseen } from './edits';
import { stageForChanges, waysBackFromPause } from './going-back';
import { nameOf } from './identity';
import type {
  Approval,
  ApprovalRule,
  Choice,
  Command,
  CommandOf,
  Credit,
  Draft,
  LedgerReader,
  Refusal,
  Role,
  Run,
} from './model';
import { stoppedAt, whyNotRetriable, whyNotRetrier } from './retry';
import { isOpen } from './run-state';
import { holdsClaim, isClosed } from './tasks';
import { whyNotTeller, type TellersOf } from './telling';

/**
 * Who asks. `terminal` is an agent's token on the server, or anyone at a workspace's own journal:
 * an agent shares its person's laptop, so the two cannot be told apart.
 */
export type Principal =
  | { kind: 'person'; userId: string; role: Role }
  /** `driver` is whom a token stands for. */
  | { kind: 'terminal'; driver?: string };

export interface DecideContext {
  principal: Principal;
  rules: readonly ApprovalRule[];
  roleOf: RoleOf;
  tellersOf?: TellersOf;
}

/** For a decision that a terminal makes with no server to ask. */
export const OFFLINE: DecideContext = {
  principal: { kind: 'terminal' },
  rules: [],
  roleOf: () => undefined,
};

/** No event means that things already are as the command wants them. */
export type Verdict = { ok: true; event?: Draft } | Refusal;

const DID: Record<Choice, string> = {
  approve: 'approved',
  request_changes: 'requested changes',
  abort: 'aborted the run',
};

function refuse(code: Refusal['code'], message: string, hint?: string): Refusal {
  return { ok: false, code, message, hint };
}

function lost(by: Pick<Credit, 'name' | 'account'>, did: string, at: string): Refusal {
  const message = `${nameOf(by)} already ${did}.`;
  return { ok: false, code: 'lost', message, winner: { name: by.name, did, at } };
}

function missing(ledger: LedgerReader, what: string, id: string): Refusal {
  return ledger.get('tombstone', id)
    ? refuse('gone', `This ${what} was deleted.`)
    : refuse('not_found', `There is no ${what} ${id.slice(0, 8)}.`);
}

/** Says who answered an approval that is no longer open. */
export function alreadyDecided(approval: Approval): Refusal {
  const { decision, withdrawn } = approval;
  if (decision) {
    const did = isAsk(approval) && decision.choice !== 'abort' ? 'answered' : DID[decision.choice];
    return lost({ name: nameOf(decision.by) }, did, decision.at);
  }
  return isAsk(approval)
    ? refuse('lost', withdrawn ?? 'The agent no longer waits for this.')
    : refuse('lost', 'This approval was withdrawn: its run has ended or gone back.');
}

/** What is wrong with an answer, whoever gives it. */
function whyIncomplete(
  approval: Approval,
  { choice, comment, answers = [] }: CommandOf<'approval.decide'>,
): Refusal | undefined {
  const { kind, questions = [] } = approval;
  // A no from a phone is one tap.
  if (choice === 'request_changes' && !isAsk(approval) && kind !== 'budget' && !comment?.trim()) {
    return refuse('invalid', 'A request for changes needs a comment.', 'Say what should change.');
  }
  if (choice !== 'approve') return undefined;
  if (kind === 'question' && !comment?.trim()) {
    return refuse('invalid', 'A question needs an answer.', 'Pick a choice, or write one.');
  }
  return answers.length !== questions.length || answers.some((answer) => !answer.trim())
    ? refuse('invalid', 'Each question needs one answer.')
    : undefined;
}

function whyNotBack(
  run: Run,
  approval: Approval,
  { choice, backTo }: CommandOf<'approval.decide'>,
): Refusal | undefined {
  if (backTo === undefined) return undefined;
  if (approval.kind === 'budget') {
    return refuse(
      'invalid',
      'The run asks for more budget, so there is no work to send back.',
      'Approve to grant more. Any no ends the run.',
    );
  }
  if (choice !== 'request_changes' || isAsk(approval) || !run.plan) {
    return refuse('invalid', "Only a request for changes at a pipeline's pause goes to a stage.");
  }
  if (stageForChanges(run, approval, backTo)) return undefined;
  const names = waysBackFromPause(run, approval)?.stages.map(({ name }) => name);
  return refuse(
    'invalid',
    `The work cannot go back to "${backTo}".`,
    names
      ? `Name the stage that waits or an earlier one: ${names.join(', ')}.`
      : `An older Waypost on ${run.machine} asked, and it can only run the same stage again. Name no stage.`,
  );
}

function whyNotFromTerminal(
  { kind }: Approval,
  { forbidBypass }: ApprovalRule,
  bypass?: boolean,
): Refusal | undefined {
  if (!bypass || kind === 'question') {
    return refuse(
      'forbidden',
      `A person must ${kind === 'question' ? 'answer' : 'approve'} this in the browser: an agent shares this terminal.`,
      forbidBypass
        ? 'Open the run page.'
        : 'Open the run page, or use --bypass, which is recorded and shown to the team.',
    );
  }
  return forbidBypass
    ? refuse('forbidden', 'This project forbids --bypass here.', 'Approve it in the browser.')
    : undefined;
}

function decideApproval(
  ledger: LedgerReader,
  command: CommandOf<'approval.decide'>,
  { principal, rules, roleOf }: DecideContext,
): Verdict {
  const { approvalId, choice, comment, answers, backTo, key: id } = command;
  const approval = ledger.get('approval', approvalId);
  const run = approval && ledger.get('run', approval.stream);
  if (!approval || !run) return missing(ledger, 'approval', approvalId);
  if (approval.status !== 'open') return alreadyDecided(approval);
  // Even a no puts words before the agent, so a prompt takes neither from anyone else.
  const stranger =
    principal.kind === 'person'
      ? whyNotAnswerer(principal, approval, run)
      : approval.kind === 'prompt' &&
        !terminalMayApprove(run, approval) &&
        "Answer a client's own prompt in it, or in the browser.";
  if (stranger) return refuse('forbidden', stranger);
  const incomplete = whyIncomplete(approval, command) ?? whyNotBack(run, approval, command);
  if (incomplete) return incomplete;
  const rule = ruleFor(rules, approval);
  const decided = (how?: { bypass?: true; counted?: string[] }): Verdict => ({
    ok: true,
    event: {
      id,
      type: 'approval.decided',
      stream: run.id,
      data: {
        approvalId,
        choice: choiceMeant(approval, choice),
        comment,
        ...(answers && { answers }),
        ...(backTo && { backTo }),
        ...how,
      },
    },
  });

  // Sending work back or stopping it lets nothing go ahead, so only approving is guarded.
  if (choice !== 'approve') return decided();
  const unseen = whyUnseen(approval, command.seenEdit);
  if (unseen) return unseen;
  if (principal.kind === 'terminal') {
    if (terminalMayApprove(run, approval)) return decided();
    return whyNotFromTerminal(approval, rule, command.bypass) ?? decided({ bypass: true });
  }

  const obstacle = whyNotApprover(principal, rule, run);
  if (obstacle)
    return refuse('forbidden', obstacle, 'Ask someone whom the rule names, under Settings, Rules.');
  const votes = qualifyingVotes(approval, run, rule, roleOf);
  const others = votes.filter((vote) => vote.userId !== principal.userId);
  const counted = [...others.flatMap(({ userId }) => userId ?? []), principal.userId];
  if (counted.length >= rule.required) return decided({ counted });
  if (others.length < votes.length) return { ok: true };
  const data = { approvalId, comment };
  return { ok: true, event: { id, type: 'approval.voted', stream: run.id, data } };
}

function decideRun(
  ledger: LedgerReader,
  command: CommandOf<'run.abort' | 'run.take_over'>,
): Verdict {
  const { runId: stream, key: id } = command;
  const run = ledger.get('run', stream);
  if (!run) return missing(ledger, 'run', stream);
  if (run.status === 'aborted') {
    return lost(run.abortedBy ?? { name: 'Someone' }, DID.abort, run.endedAt ?? run.updatedAt);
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

/** After a change of rules or roles, the votes may be enough: as if the last of them answered now. */
export function settlement(
  ledger: LedgerReader,
  approvalId: string,
  key: string,
  { rules, roleOf }: Omit<DecideContext, 'principal'>,
): { event: Draft; vote: Vote } | undefined {
  const approval = ledger.get('approval', approvalId);
  const run = approval && ledger.get('run', approval.stream);
  const vote = run && qualifyingVotes(approval, run, ruleFor(rules, approval), roleOf).at(-1);
  const role = vote?.userId && roleOf(vote.userId);
  if (!vote?.userId || !role) return undefined;
  const principal = { kind: 'person', userId: vote.userId, role } as const;
  // An edit clears the votes, so each that stands is for the latest version.
  const seenEdit = approval?.edits?.at(-1)?.artifactId;
  const command = {
    type: 'approval.decide',
    key,
    approvalId,
    choice: 'approve',
    seenEdit,
  } as const;
  const verdict = decideApproval(ledger, command, { principal, rules, roleOf });
  return verdict.ok && verdict.event ? { event: verdict.event, vote } : undefined;
}
