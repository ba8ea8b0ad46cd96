import type { ReactNode } from 'react';
import { removeApprovalRule } from '@/app/[project]/settings/approvals/actions';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { MERGE, mergeRule } from '@/lib/domain/approval-rules';
import type { ApprovalRule } from '@/lib/domain/model';
import { describeRule } from '@/lib/server/features/accounts/approval-rules';
import type { Member } from '@/lib/server/features/accounts/members';
import { Row, Rows } from './rows';
import { RuleEditor } from './rule-editor';
import { Shortfall } from './shortfall';

interface Props {
  project: string;
  rules: readonly ApprovalRule[];
  members: Member[];
  isAdmin: boolean;
}

export function MergeRule({ project, rules, members, isAdmin }: Props): ReactNode {
  const rule = mergeRule(rules);
  const isSet = rules.some(({ stage }) => stage === MERGE);
  const title = (
    <>
      {isSet ? 'Set for this project' : 'The strictest of the rules above'}
      {!isSet && <Badge>Default</Badge>}
      <Shortfall rule={rule} members={members} />
    </>
  );
  return (
    <Card
      flush
      title="Merge rule"
      description="What an approval must meet to count for “waypost verify”, whatever its stage is called."
    >
      <Rows label="Merge rule">
        <Row title={title} detail={describeRule(rule, members).join(' · ')}>
          {isAdmin && <RuleEditor project={project} members={members} stages={[]} rule={rule} />}
          {isAdmin && isSet && (
            <ConfirmDialog
              trigger="Reset"
              triggerProps={{ size: 'sm' }}
              title="Reset the merge rule?"
              confirmLabel="Reset rule"
              action={removeApprovalRule.bind(null, project, { stage: MERGE })}
            >
              It becomes the strictest of the other rules again, also for approvals that were given
              already.
            </ConfirmDialog>
          )}
        </Row>
      </Rows>
    </Card>
  );
}
