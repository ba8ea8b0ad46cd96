import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { eligibleApprovers, shortfallOf } from '@/lib/domain/approval-rules';
import type { ApprovalRule } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import type { Member } from '@/lib/server/features/accounts/members';

/** Marks a rule that the team is too small to meet. */
export function Shortfall({ rule, members }: { rule: ApprovalRule; members: Member[] }): ReactNode {
  if (!shortfallOf(rule, members)) return null;
  const eligible = eligibleApprovers(rule, members).length;
  return (
    <Badge tone="warning">
      {eligible < rule.required
        ? `Cannot be met: ${plural(eligible, 'person', 'people')} may approve`
        : 'Cannot be met for an approver’s own run'}
    </Badge>
  );
}
