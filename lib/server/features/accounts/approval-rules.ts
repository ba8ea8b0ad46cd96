// Stores a project's approval rules. `decide` enforces them.
import { BUDGET, eligibleApprovers, MERGE, mergeRule } from '@/lib/domain/approval-rules';
import { PAUSE_KINDS } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import { formatDuration } from '@/lib/domain/format';
import { WAYS_ROUND } from '@/lib/domain/guards/ways-round';
import type { Approval, ApprovalRule } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { audit, type Author } from '../audit/record';
import { settleApprovals } from '../intake/settle';
import { rescheduleReminders } from '../notifications/reminder-schedule';
import { listMembers, type Member } from './members';
import type { Project } from './projects';

const MAX_RULES = 100;

const NAMED_SCOPES = new Map([
  [MERGE, 'merges'],
  [BUDGET, 'budgets'],
  ['*', 'every stage'],
]);
const scope = (stage: string): string => NAMED_SCOPES.get(stage) ?? `stage ${stage}`;

export function describeRule(rule: ApprovalRule, members: readonly Member[]): string[] {
  const names = eligibleApprovers(rule, members).map(({ name }) => name);
  const who = rule.approvers.length > 0 ? names.join(', ') || 'nobody' : `any ${rule.role}`;
  const remindMs = (rule.remindAfterMinutes ?? 0) * 60_000;
  return [
    `${plural(rule.required, 'approval')} from ${who}`,
    ...(rule.forbidSelf ? ['not your own run'] : []),
    rule.forbidBypass ? 'no bypass' : 'bypass allowed',
    ...(remindMs ? [`reminder after ${formatDuration(remindMs)}`] : []),
  ];
}

/** What a rule could apply by: the stages and guards that have asked lately, and the project's guards. */
export async function ruleNames({
  id: projectId,
  guards,
}: Project): Promise<Record<'stages' | 'guards', string[]>> {
  const recent = { orderBy: { at: 'desc' }, take: 200 } as const;
  const [pauses, calls] = await Promise.all([
    db().approval.findMany({
      where: { projectId, kind: { in: [...PAUSE_KINDS] } },
      select: { stage: true },
      ...recent,
    }),
    db().approval.findMany({
      where: { projectId, kind: 'guard' },
      select: { data: true },
      ...recent,
    }),
  ]);
  const named = [
    ...calls.flatMap(({ data }) => (JSON.parse(data) as Approval).guards ?? []),
    ...guards.flatMap(({ name }) => [name, WAYS_ROUND.name]),
  ];
  const sorted = (names: string[]): string[] => [...new Set(names)].sort();
  return { stages: sorted(pauses.flatMap(({ stage }) => stage ?? [])), guards: sorted(named) };
}

async function lockRules(tx: Tx, projectId: string): Promise<ApprovalRule[]> {
  return JSON.parse((await lockProject(tx, projectId)).approvalRules);
}

async function store(tx: Tx, projectId: string, rules: ApprovalRule[]): Promise<void> {
  const approvalRules = JSON.stringify(rules.toSorted((a, b) => a.stage.localeCompare(b.stage)));
  await tx.project.update({ where: { id: projectId }, data: { approvalRules } });
  await rescheduleReminders(tx, projectId, rules);
}

interface RuleEdit {
  rule: ApprovalRule;
  /** The stage of the rule that was edited. A new rule never overwrites another. */
  replaces?: string;
  /** That rule as the person saw it. */
  seen?: ApprovalRule;
}

function edited(rules: ApprovalRule[], { rule, replaces, seen }: RuleEdit): ApprovalRule {
  if (!seen) return rule;
  const stored =
    replaces === MERGE ? mergeRule(rules) : rules.find(({ stage }) => stage === replaces);
  if (stored) return { ...stored, ...changesOf(stored, rule, seen) };
  const message = `Someone has removed or renamed the rule for ${scope(seen.stage)}.`;
  throw new WaypostError('gone', message, 'Nothing was saved. Add it again if you still want it.');
}

export async function saveRule(projectId: string, edit: RuleEdit, by: Author): Promise<void> {
  const { replaces } = edit;
  await transaction(async (tx) => {
    const rules = await lockRules(tx, projectId);
    const rule = edited(rules, edit);
    const others = rules.filter((old) => old.stage !== replaces);
    if (others.some(({ stage }) => stage === rule.stage)) {
      const message = `There is a rule for ${scope(rule.stage)} already.`;
      throw new WaypostError('conflict', message, 'Edit that one.');
    }
    if (others.length >= MAX_RULES) {
      throw new WaypostError('conflict', `A project has at most ${MAX_RULES} rules.`);
    }
    const members = await listMembers(projectId, tx);
    const eligible = eligibleApprovers(rule, members).length;
    if (rule.approvers.length > 0 && eligible < rule.required) {
      throw new WaypostError(
        'invalid',
        `This needs ${plural(rule.required, 'approval')}, but only ${eligible} of the people named may approve.`,
        'Name more people, or require fewer approvals.',
      );
    }
    await store(tx, projectId, [...others, rule]);
    if (replaces !== undefined && replaces !== rule.stage) {
      await audit(tx, projectId, by, 'rule.removed', `Removed the rule for ${scope(replaces)}`);
    }
    const summary = `Set the rule for ${scope(rule.stage)}: ${describeRule(rule, members).join('; ')}`;
    await audit(tx, projectId, by, 'rule.saved', summary);
  });
  await settleApprovals(projectId);
}

export async function removeRule(projectId: string, stage: string, by: Author): Promise<void> {
  await transaction(async (tx) => {
    const rules = await lockRules(tx, projectId);
    const others = rules.filter((rule) => rule.stage !== stage);
    if (others.length === rules.length) return;
    await store(tx, projectId, others);
    await audit(tx, projectId, by, 'rule.removed', `Removed the rule for ${scope(stage)}`);
  });
  await settleApprovals(projectId);
}
