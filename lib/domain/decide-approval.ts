// Answers to pauses and asks.
import {
  choiceMeant,
  qualifyingVotes,
  ruleFor,
  terminalMayApprove,
  whyNotAnswerer,
  whyNotApprover,
} from './approval-rules';
import type { Vote } from './approval-rules';
import { isAsk } from './asks';
import { whyUnseen } from './edits';
import { stageForChanges, waysBackFromPause } from './going-back';
import { nameOf } from './identity';
import type {
  Approval,
  ApprovalRule,
  Choice,
  CommandOf,
  Draft,
  LedgerReader,
  Refusal,
  Run,
} from './model';
import { lost, missing, refuse, type DecideContext, type Verdict } from './verdict';

const DID: Record<Choice, string> = {
  approve: 'approved',
  request_changes: 'requested changes',
  abort: 'aborted the run',
};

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

export function decideApproval(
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
        "Answer an agent's own prompt in it, or in the browser.";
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
