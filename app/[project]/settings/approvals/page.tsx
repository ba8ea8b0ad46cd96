import type { ReactNode } from 'react';
import { MergeRule } from '@/components/settings/merge-rule';
import { Row, Rows } from '@/components/settings/rows';
import { RuleEditor } from '@/components/settings/rule-editor';
import { Shortfall } from '@/components/settings/shortfall';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { BUDGET, MERGE } from '@/lib/domain/approval-rules';
import { describeRule, ruleNames } from '@/lib/server/features/accounts/approval-rules';
import { listMembers } from '@/lib/server/features/accounts/members';
import { can } from '@/lib/server/features/accounts/permissions';
import { listTargets } from '@/lib/server/features/notifications/targets';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from '../props';
import { removeApprovalRule } from './actions';

export const metadata = { title: 'Approval rules' };

const isOfStage = ({ stage }: { stage: string }): boolean => stage !== '*' && stage !== BUDGET;

export default async function ApprovalRulesPage({ params }: SettingsProps): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { id, slug } = access.project;
  const rules = access.project.rules.filter(({ stage }) => stage !== MERGE);
  const isAdmin = can(access, 'admin');
  const [members, { stages, guards }, targets] = await Promise.all([
    listMembers(id),
    ruleNames(access.project),
    listTargets(id),
  ]);
  const editor = { project: slug, members, stages: [...stages, ...guards] };
  const fallback = rules.some(({ stage }) => stage !== '*') ? 'Every other stage' : 'Every stage';
  const remindsNobody =
    rules.some((rule) => rule.remindAfterMinutes) &&
    !targets.some(({ enabled, topics }) => enabled && topics.includes('approval.reminder'));

  return (
    <>
      <Card
        flush
        title="Approval rules"
        description="The server checks them on every approval, also for runs that are waiting already."
        actions={isAdmin && <RuleEditor {...editor} />}
      >
        <Rows label="Approval rules">
          {rules
            .toSorted((a, b) => Number(a.stage === '*') - Number(b.stage === '*'))
            .map((rule) => {
              const isOfGuard = guards.includes(rule.stage) && !stages.includes(rule.stage);
              const title = (
                <>
                  {isOfStage(rule)
                    ? `${isOfGuard ? 'Guard' : 'Stage'} ${rule.stage}`
                    : rule.stage === '*'
                      ? fallback
                      : 'More budget'}
                  {isOfStage(rule) &&
                    !isOfGuard &&
                    stages.length > 0 &&
                    !stages.includes(rule.stage) && <Badge>No recent pause has this name</Badge>}
                  <Shortfall rule={rule} members={members} />
                </>
              );
              return (
                <Row
                  key={rule.stage}
                  title={title}
                  detail={describeRule(rule, members).join(' · ')}
                >
                  {isAdmin && <RuleEditor {...editor} rule={rule} />}
                  {isAdmin && (
                    <ConfirmDialog
                      trigger="Remove"
                      triggerProps={{ size: 'sm' }}
                      title="Remove this rule?"
                      confirmLabel="Remove rule"
                      action={removeApprovalRule.bind(null, slug, { stage: rule.stage })}
                    >
                      Runs that are waiting then follow the rule that is left for their stage, or
                      the default.
                    </ConfirmDialog>
                  )}
                </Row>
              );
            })}
          {!rules.some(({ stage }) => stage === '*') && (
            <Row
              title={
                <>
                  {fallback} <Badge>Default</Badge>
                </>
              }
              detail="1 approval from any member · bypass allowed"
            />
          )}
        </Rows>
      </Card>
      <MergeRule project={slug} rules={access.project.rules} members={members} isAdmin={isAdmin} />
      {remindsNobody && (
        <Notice tone="warning" title="Reminders have nowhere to go.">
          <Link className="link" href={`/${slug}/settings/notifications`}>
            Add a notification target
          </Link>{' '}
          that takes overdue approvals.
        </Notice>
      )}
      <p className="text-muted">
        A stage asks for approval when its profile says{' '}
        <code className="font-mono text-xs">approval: true</code>. Whatever the rule, any member can
        request changes or abort.
      </p>
    </>
  );
}
