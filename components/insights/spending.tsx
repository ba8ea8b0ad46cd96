import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { hasCost } from '@/lib/domain/prices';
import { PROFILE_OR_AGENT } from '@/lib/domain/run-words';
import { plural } from '@/lib/domain/text';
import type { Insights } from '@/lib/server/features/queries/insights';
import { BarTable } from './bar-table';
import { cost, count, tokens } from './figures';
import type { Series } from './series';

type SpendingProps = Insights & { project: string };

const NAMED_MODELS = 5;

/** Says what the costs leave out. */
export function CostGaps({ project, totals, unpriced }: SpendingProps): ReactNode {
  const { unknownCosts } = totals;
  if (!totals.cost.isPartial) return null;
  const more = unpriced.length - NAMED_MODELS;
  const models = unpriced.slice(0, NAMED_MODELS).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const attempts = plural(unknownCosts, 'turn or stage', 'turns or stages');
  return (
    <Notice title="Some costs are unknown.">
      {unknownCosts > 0 && `${attempts} gave neither a cost nor tokens. `}
      {unknownCosts === 0 && !models && 'Some tokens came with no model’s name.'}
      {models && (
        <>
          There is no price for {models}.{' '}
          <Link className="link" href={`/${project}/settings/prices`}>
            Set prices
          </Link>
        </>
      )}
    </Notice>
  );
}

const COST: Series[] = [{ name: 'Cost', tone: 'accent' }];
const SUBJECTS = [
  ['person', 'Person'],
  ['agent', PROFILE_OR_AGENT],
  ['model', 'Model'],
  ['task', 'Task'],
] as const;

export function SpendingTables({ project, spentBy, totals }: SpendingProps): ReactNode {
  if (!hasCost(totals.cost)) return null;
  return SUBJECTS.map(([subject, heading]) => (
    <Card
      key={subject}
      flush
      title={`By ${heading.toLowerCase()}`}
      aria-label={`By ${heading.toLowerCase()}`}
    >
      <BarTable
        label={`Turns, tokens and cost by ${heading.toLowerCase()}`}
        headings={[heading, 'Turns', 'Tokens', 'Cost']}
        series={COST}
        rows={spentBy[subject].map((share) => ({
          name: share.name,
          href: share.taskId && `/${project}/tasks/${share.taskId}`,
          parts: [share.cost.usd ?? 0],
          figures: [
            count(share.turns),
            tokens(share),
            // On a phone a long cost wraps, to leave room for the name.
            <span key="cost" className="block max-sm:min-w-22 max-sm:whitespace-normal">
              {cost(share)}
            </span>,
          ],
        }))}
      />
    </Card>
  ));
}
