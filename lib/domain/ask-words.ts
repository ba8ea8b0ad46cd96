// The one wording of an ask, for pages, messages, tables and summaries. None of it is cut or escaped.
import {
  decidersOf,
  ruleFor,
  shortcutWords,
  whyNotAnswerer,
  whyNotApprover,
  type Vote,
} from './approval-rules';
import type { Approval, ApprovalRule, Role, Run } from './model';
import { listed } from './text';

type Asked = Omit<Approval, 'stream' | 'seq'>;

/** "the guard force-push". */
export function guardWords({ guards = [] }: Pick<Approval, 'guards'>): string {
  return `the ${guards.length > 1 ? 'guards' : 'guard'} ${listed(guards)}`;
}

export function askHeadline(ask: Asked, agent: string): string {
  const [waits, asks] = ask.status === 'open' ? ['waits', 'asks'] : ['waited', 'asked'];
  if (ask.kind === 'guard') return `${agent} ${waits} at ${guardWords(ask)}`;
  return `${agent} ${ask.kind === 'question' ? `${asks} a question` : `${waits} at its prompt`}`;
}

/** The question, the command line, or the tool with the files that it would write. */
export function askText({ question, call, questions }: Asked): string {
  if (questions?.length) return questions.map((each) => each.question).join('\n');
  if (!call) return question ?? '';
  return (
    call.command ?? [call.tool, call.paths?.join(', ') || call.input].filter(Boolean).join(' ')
  );
}

/** A guard's yes is "allowed", so that it is not read as the approval of a run's files. */
export function askOutcome(ask: Asked): string {
  const { kind, status, decision, questions, timedOutAt } = ask;
  if (status === 'open') return timedOutAt ? 'No answer yet' : 'Waiting';
  if (!decision) return 'Withdrawn';
  const [yes, no] =
    kind === 'question' || questions ? ['Answered', 'Declined'] : ['Allowed', 'Refused'];
  const did = { approve: yes, request_changes: no, abort: 'Aborted' }[decision.choice];
  return `${did} by ${decidersOf(ask)}${shortcutWords(ask)}`;
}

/** Those whose yes would count now and is not given yet, for a pause as for an ask. */
export function whoCanAnswer<P extends { userId: string; role: Role }>(
  people: readonly P[],
  approval: Approval,
  run: Run,
  rules: readonly ApprovalRule[],
): P[] {
  if (approval.status !== 'open') return [];
  const rule = ruleFor(rules, approval);
  return people.filter(
    (person) =>
      !(whyNotAnswerer(person, approval, run) ?? whyNotApprover(person, rule, run)) &&
      !approval.votes.some(({ via, userId }) => via === 'web' && userId === person.userId),
  );
}

/** Why a yes from someone who may answer would add nothing. `votes` are those that qualify. */
export function whyNotYes(
  person: { userId: string; role: Role },
  rule: ApprovalRule,
  run: Run,
  votes: readonly Vote[],
): string | undefined {
  const hasVoted = votes.some(({ userId }) => userId === person.userId);
  return hasVoted && votes.length < rule.required
    ? 'You have allowed it. Someone else must too.'
    : whyNotApprover(person, rule, run, 'this call');
}
