import type { ReactNode } from 'react';
import { Votes } from '@/components/runs/decision/votes';
import { ruleFor } from '@/lib/domain/approval-rules';
import type { Approval } from '@/lib/domain/model';
import { tallyOf } from '@/lib/domain/review';
import { describeRule } from '@/lib/server/features/accounts/approval-rules';
import type { Member } from '@/lib/server/features/accounts/members';
import type { AskView } from './ask-view';

interface Props {
  view: AskView;
  ask: Approval;
  members: Member[];
}

/** Whose yes a guarded call needs, and whose it has. */
export function GuardRule({ view: { run, access }, ask, members }: Props): ReactNode {
  const rule = ruleFor(access.project.rules, ask);
  const byId = new Map(members.map((member) => [member.id, member]));
  const tally = tallyOf(ask, run, rule, (userId) => byId.get(userId)?.role);
  return (
    <div className="flex flex-col gap-1.5 text-xs">
      <p className="text-muted">
        Rule: {describeRule(rule, members).join(' · ')}. A yes covers this one call.
      </p>
      <Votes {...tally} required={rule.required} />
    </div>
  );
}
