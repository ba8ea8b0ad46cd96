import { isAsk } from './asks';
import { lastOfEach } from './collections';
import { nameOf, presentDriver } from './identity';
import type { Approval, ApprovalRule, Choice, Role, Run } from './model';
import { listed, plural } from './text';

const DEFAULT_RULE: ApprovalRule = {
  stage: '*',
  approvers: [],
  role: 'member',
  required: 1,
  forbidSelf: false,
  forbidBypass: false,
};

const RANK: Record<Role, number> = { viewer: 0, member: 1, admin: 2 };

export function hasRole(role: Role, needed: Role): boolean {
  return RANK[role] >= RANK[needed];
}

/** In `approvers`, where an empty list would mean anyone. */
export const NOBODY = '';

function ruleNamed(rules: readonly ApprovalRule[], name?: string): ApprovalRule {
  return (
    rules.find((rule) => rule.stage === name) ??
    rules.find((rule) => rule.stage === '*') ??
    DEFAULT_RULE
  );
}

/** The rule that is met only by meeting both. */
export function bothRules(a: ApprovalRule, b: ApprovalRule): ApprovalRule {
  const inBoth = a.approvers.filter((id) => b.approvers.includes(id));
  const isEitherOpen = a.approvers.length === 0 || b.approvers.length === 0;
  const reminders = [a, b].flatMap(({ remindAfterMinutes }) => remindAfterMinutes ?? []);
  return {
    stage: a.stage,
    approvers: isEitherOpen ? [...a.approvers, ...b.approvers] : inBoth[0] ? inBoth : [NOBODY],
    role: hasRole(a.role, b.role) ? a.role : b.role,
    required: Math.max(a.required, b.required),
    forbidSelf: a.forbidSelf || b.forbidSelf,
    forbidBypass: a.forbidBypass || b.forbidBypass,
    ...(reminders.length > 0 && { remindAfterMinutes: Math.min(...reminders) }),
  };
}

/** The name of the rule that an approval must meet to count at the merge. */
export const MERGE = '(merge)';

/** The name of the rule for who may grant a run more budget. */
export const BUDGET = '(budget)';

/**
 * With no rule of that name, the strictest of all in every respect, since a laptop chooses what a
 * stage is called. Where rules name too few of the same people, anyone whom one names will do.
 */
export function mergeRule(projectRules: readonly ApprovalRule[]): ApprovalRule {
  const rules = projectRules.filter(({ stage }) => stage !== BUDGET);
  const own = rules.find(({ stage }) => stage === MERGE);
  const all = rules.reduce(bothRules, DEFAULT_RULE);
  const named = [...new Set(rules.flatMap(({ approvers }) => approvers))];
  const canBeMet = all.approvers.filter((id) => id !== NOBODY).length >= all.required;
  const strictest = { ...all, approvers: canBeMet ? all.approvers : named };
  return { ...(own ?? strictest), stage: MERGE, forbidBypass: true };
}

/** Only a rule under a guard's own name allows a bypass: `*` may be older than any guard. */
export function ruleOfGuard(rules: readonly ApprovalRule[], name: string): ApprovalRule {
  const rule = ruleNamed(rules, name);
  return rule.stage === name && name !== '*' ? rule : { ...rule, forbidBypass: true };
}

/**
 * An `--interactive` pause is its own runner's question, so the project's rules leave it alone, as
 * they do an agent's question. A client's own prompt is for the person whose machine it is on.
 */
export function ruleFor(
  rules: readonly ApprovalRule[],
  { kind, stage, guards }: Pick<Approval, 'kind' | 'stage' | 'guards'>,
): ApprovalRule {
  if (kind === 'interactive') return DEFAULT_RULE;
  if (kind === 'question' || kind === 'prompt') return { ...DEFAULT_RULE, forbidBypass: true };
  if (kind === 'merge') return mergeRule(rules);
  if (kind === 'budget') return ruleNamed(rules, BUDGET);
  if (kind !== 'guard') return ruleNamed(rules, stage);
  return (guards ?? ['*']).map((name) => ruleOfGuard(rules, name)).reduce(bothRules);
}

/** Why this person may not answer at all, with a yes or a no. */
export function whyNotAnswerer(
  person: { userId: string; role: Role },
  { kind }: Pick<Approval, 'kind'>,
  run: Run,
): string | undefined {
  if (!hasRole(person.role, 'member'))
    return `Viewers cannot ${isAsk({ kind }) ? 'answer an agent' : 'decide on a pause'}.`;
  return kind === 'prompt' && person.userId !== presentDriver(run)
    ? `Only ${run.account ?? run.person} can answer their own agent's prompt.`
    : undefined;
}

/** Why this person may not approve, or nothing if they may. Pages show it beside the button. */
export function whyNotApprover(
  person: { userId: string; role: Role },
  rule: ApprovalRule,
  run: Run,
  what = 'this stage',
): string | undefined {
  if (!hasRole(person.role, 'member')) return 'Viewers cannot decide on a pause.';
  if (!hasRole(person.role, rule.role)) return `Only an admin may approve ${what}.`;
  if (rule.approvers.length > 0 && !rule.approvers.includes(person.userId)) {
    return `You are not one of the people who may approve ${what}.`;
  }
  if (rule.forbidSelf && [run.personId, ...(run.drivers ?? [])].includes(person.userId)) {
    return 'This project does not let you approve your own run.';
  }
  return undefined;
}

/** On a linked run, only the browser can approve anything but the terminal's own pause. */
export function terminalMayApprove(run: Run, approval: Approval): boolean {
  // A prompt's answer comes with a token only as an archive's history.
  if (approval.kind === 'prompt') return !!run.source && run.authority === 'local';
  return run.authority === 'local' || approval.kind === 'interactive';
}

/** At its budget a run has no work to send back, so any no stops it. */
export function choiceMeant({ kind }: Pick<Approval, 'kind'>, choice: Choice): Choice {
  return kind === 'budget' && choice !== 'approve' ? 'abort' : choice;
}

/** A member's role as it is now. */
export type RoleOf = (userId: string) => Role | undefined;

export type Vote = Approval['votes'][number];

/** The votes of people who may approve under the rule and the memberships of this moment. */
export function qualifyingVotes(
  { votes }: Approval,
  run: Run,
  rule: ApprovalRule,
  roleOf: RoleOf,
): Vote[] {
  const qualifying = votes.filter(({ via, userId = '' }) => {
    // A vote that came through a token is an archive's history.
    const role = via === 'web' && roleOf(userId);
    return role && !whyNotApprover({ userId, role }, rule, run);
  });
  return lastOfEach(qualifying, ({ userId = '' }) => userId);
}

/** Those whose yes settled an approval, each once. */
export function approversOf({ votes, decision }: Pick<Approval, 'votes' | 'decision'>): Vote[] {
  if (decision?.choice !== 'approve') return [];
  if (decision.via !== 'web') return [decision];
  const counted = votes.filter(({ userId = '' }) => decision.counted?.includes(userId) ?? true);
  const all = counted.some(({ userId }) => userId === decision.userId)
    ? counted
    : [...counted, decision];
  return lastOfEach(all, ({ userId, by }) => userId ?? by.name);
}

/** "Ada and Ben": who answered it. Of those who voted, only the ones who counted are named. */
export function decidersOf(approval: Pick<Approval, 'votes' | 'decision'>): string {
  const { decision } = approval;
  const answers = decision && decision.choice !== 'approve' ? [decision] : approversOf(approval);
  return listed(answers.map(({ by }) => nameOf(by)));
}

/** Whether people approved files, signed in. A bypass, a pause of `--interactive` and a terminal's yes are no review. */
export function isReview({ status, kind, decision }: Approval): boolean {
  if (kind === 'interactive' || kind === 'budget' || isAsk({ kind })) return false;
  return status === 'approved' && decision?.via === 'web';
}

/** Whether a pause or an ask is behind the run. Once it has a server, a yes given without one lapses. */
export function letsRunGoOn(run: Run, approval: Approval): boolean {
  const { status, kind, decision } = approval;
  if (status !== 'approved' || kind === 'interactive') return false;
  return (
    run.authority === 'local' ||
    decision?.via === 'web' ||
    (!!decision?.bypass && !decision.withoutServer)
  );
}

/** The ways in which a pause ends in a yes that is no review. */
export const SHORTCUTS = {
  bypass: 'Bypassed',
  withoutServer: 'Approved with no server',
  imported: 'Imported approval',
} as const;
export type Shortcut = keyof typeof SHORTCUTS;

export function shortcutOf({ decision }: Pick<Approval, 'decision'>): Shortcut | undefined {
  if (decision?.choice !== 'approve') return undefined;
  if (decision.imported) return decision.bypass ? 'bypass' : 'imported';
  if (decision.withoutServer) return 'withoutServer';
  return decision.bypass ? 'bypass' : undefined;
}

/** Each once. */
export function shortcutsIn(approvals: readonly Approval[]): Shortcut[] {
  return [...new Set(approvals.flatMap((approval) => shortcutOf(approval) ?? []))];
}

/** What follows "approved by Ada" in a terminal. */
export function shortcutWords(approval: Pick<Approval, 'decision'>): string {
  const shortcut = shortcutOf(approval);
  const words = {
    bypass: ' with --bypass',
    withoutServer: ' with no server',
    imported: ' before the import',
  };
  return shortcut ? words[shortcut] : '';
}

export function eligibleApprovers<Member extends { id: string; role: Role }>(
  rule: ApprovalRule,
  members: readonly Member[],
): Member[] {
  const isNamed = (id: string): boolean =>
    rule.approvers.length === 0 || rule.approvers.includes(id);
  return members.filter(({ id, role }) => hasRole(role, rule.role) && isNamed(id));
}

/** Why the team is too small for a rule, if it is. */
export function shortfallOf(
  rule: ApprovalRule,
  members: readonly { id: string; role: Role }[],
): string | undefined {
  const count = eligibleApprovers(rule, members).length;
  const may = `${count === 0 ? 'nobody' : `only ${plural(count, 'person', 'people')}`} may approve`;
  const needs = `This needs ${plural(rule.required, 'approval')}, and ${may}`;
  if (count < rule.required) return `${needs}.`;
  return rule.forbidSelf && count === rule.required
    ? `${needs}: too few for a run of their own.`
    : undefined;
}
