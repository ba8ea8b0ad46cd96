import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import { Facts } from '@/components/ui/facts';
import { describeBudget } from '@/lib/domain/budget';
import type { Approval } from '@/lib/domain/model';
import { isDone } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { DecisionFrame } from '../decision/decision-frame';
import { Answered } from '../decision/answered';
import { WhileOpen } from '../decision/decision-area';
import type { RunView } from '../run-view';
import { costText, tokensOf } from '../wording';
import { BudgetForm } from './budget-form';

interface BudgetPanelProps {
  view: RunView;
  approval: Approval;
  obstacle: string | undefined;
  votes: ReactNode;
  /** Whether an answer takes effect at once. */
  listener: ReactNode;
}

/** Stands in for a review's panel when the question is only about spending. */
export function BudgetPanel(props: BudgetPanelProps): ReactNode {
  const { view, approval, obstacle, votes, listener } = props;
  const { run, stages, access, mayWrite } = view;
  const amount = describeBudget(run.plan?.budget ?? {});
  const next = stages.find((stage) => !isDone(stage));
  return (
    <DecisionFrame
      icon={Coins}
      title="The run asks for more budget"
      askedAt={approval.at}
      listener={listener}
    >
      <div className="flex flex-col gap-3 px-4 py-3">
        <p className="text-base wrap-anywhere">{oneLine(approval.question ?? '', 500)}</p>
        <Facts
          facts={{
            'Cost so far': costText(run, access.project.prices),
            Tokens: tokensOf(run.usage),
            'Next stage': next && oneLine(next.name, 80),
          }}
        />
        <p className="text-muted">
          A yes grants the same budget again, counted from now. It approves none of the run’s files.
        </p>
      </div>
      <div className="flex flex-col gap-2 border-t bg-subtle px-4 py-3">
        <div className="text-xs empty:hidden">
          <WhileOpen>{votes}</WhileOpen>
        </div>
        {mayWrite ? (
          <BudgetForm amount={amount} obstacle={obstacle} />
        ) : (
          <>
            <Answered />
            <p className="text-muted">{obstacle} Ask an admin for the member role.</p>
          </>
        )}
      </div>
    </DecisionFrame>
  );
}
