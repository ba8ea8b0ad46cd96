import { expect, it } from 'vitest';
import { budgetQuestion } from './budget';
import type { Approval, Attempt, Budget, Price, Run } from './model';
import { tokensOfUsage } from './tokens';

const usage = { model: 'house', inputTokens: 1e6, outputTokens: 0, totalTokens: 1e6 };
const metered = { status: 'completed', usage, tokens: tokensOfUsage(usage) } as const;
const PRICES = [{ model: 'house', input: 2, output: 2 }];

function ask(
  budget: Budget,
  attempts: Partial<Attempt>[],
  { prices = [] as Price[], approvals = [] as object[], authority = 'local' } = {},
) {
  const stages = [{ name: 'work' }, { name: 'test', run: 'true' }];
  return budgetQuestion({ authority, plan: { budget, stages } } as Run, {
    attempts: attempts.map(
      (each, index) => ({ stage: 'work', seq: index + 1, ...each }) as Attempt,
    ),
    approvals: approvals as Approval[],
    prices,
  });
}

it('counts estimates, and asks at the cap and not below it', () => {
  expect(ask({ usd: 4.01 }, [metered, metered], { prices: PRICES })).toBeUndefined();
  expect(ask({ usd: 4 }, [metered, metered], { prices: PRICES })).toBe(
    'Spent $4.00 (est.), of a budget of $4.00.',
  );
  expect(ask({ usd: 9, tokens: 1e6 }, [metered], { prices: PRICES })).toContain('1,000,000 tokens');
});

it('needs no price for a cap on tokens, and no figures from a command stage', () => {
  expect(ask({ tokens: 2e6 }, [metered, { stage: 'test', status: 'failed' }])).toBeUndefined();
});

it.each([
  [metered, 'house has no price'],
  [{ status: 'completed', provider: 'command' }, '"work" reported no tokens'],
  [{ status: 'interrupted' }, '"work" ended before it reported its tokens'],
] as const)('asks when a cost is unknown: %j', (attempt, why) => {
  expect(ask({ usd: 100 }, [attempt])).toContain(why);
});

it('counts afresh only from a yes to a budget that still stands', () => {
  const yes = { kind: 'budget', status: 'approved', seq: 2, decision: { via: 'terminal' } };
  const after = (approval: object, authority = 'local') =>
    ask({ tokens: 10 }, [metered], { approvals: [approval], authority });
  expect(after(yes)).toBeUndefined();
  expect(after({ ...yes, kind: 'stage' })).toBeDefined();
  expect(after(yes, 'server')).toBeDefined();
});
