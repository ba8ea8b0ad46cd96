// A profile's cap on what a run's agents spend, and the question that is asked at it.
import { letsRunGoOn } from './approval-rules';
import { formatUsd } from './format';
import type { Approval, Attempt, Budget, Cost, Price, Run } from './model';
import { addCosts, costOf, describeCost, priceOf } from './prices';
import { oneLine, plural } from './text';

const NOTHING: Cost = { isEstimate: false, isPartial: false };

/** Such as `$5.00 or 2,000,000 tokens`. */
export function describeBudget({ usd, tokens }: Budget): string {
  return [usd !== undefined && formatUsd(usd), tokens !== undefined && plural(tokens, 'token')]
    .filter(Boolean)
    .join(' or ');
}

interface Spent {
  cost: Cost;
  tokens: number;
}

function spentIn(attempts: readonly Attempt[], prices: readonly Price[]): Spent {
  return {
    cost: attempts.map((attempt) => costOf(attempt, prices)).reduce(addCosts, NOTHING),
    tokens: attempts.reduce((sum, { usage }) => sum + (usage?.totalTokens ?? 0), 0),
  };
}

function describeSpent({ cost, tokens }: Spent, budget: Budget): string {
  const showsTokens = tokens > 0 && (budget.tokens !== undefined || cost.isPartial);
  const showsCost = !!cost.usd && (budget.usd !== undefined || !showsTokens);
  const figures = [showsCost && describeCost(cost), showsTokens && plural(tokens, 'token')];
  return figures.filter(Boolean).join(' and ') || 'an unknown amount';
}

/** Why an attempt cannot be held against the budget, if it cannot. */
function whyUnmeasured(
  { stage, status, usage, tokens = [] }: Attempt,
  budget: Budget,
  prices: readonly Price[],
): string | undefined {
  const name = `"${oneLine(stage, 60)}"`;
  if (usage?.totalTokens === undefined)
    return `${name} ${status === 'completed' ? 'reported no' : 'ended before it reported its'} tokens`;
  if (budget.usd === undefined || usage.costUsd !== undefined) return undefined;
  const unpriced = tokens.find(({ model }) => !priceOf(model, prices));
  if (!unpriced) return undefined;
  return unpriced.model ? `${oneLine(unpriced.model, 60)} has no price` : `${name} names no model`;
}

export interface Spending {
  attempts: readonly Attempt[];
  /** Oldest first. */
  approvals: readonly Approval[];
  prices: readonly Price[];
}

/**
 * What to ask before an agent starts again, or nothing while the budget lasts. Each yes starts the
 * count afresh. Spending that cannot be measured may be any amount, so it asks too.
 */
export function budgetQuestion(
  run: Run,
  { attempts, approvals, prices }: Spending,
): string | undefined {
  const { budget, stages = [] } = run.plan ?? {};
  if (!budget) return undefined;
  const prompts = new Set(stages.flatMap(({ name, run }) => (run === undefined ? name : [])));
  const all = attempts.filter(({ stage, status }) => prompts.has(stage) && status !== 'skipped');
  const grant = approvals.findLast((each) => each.kind === 'budget' && letsRunGoOn(run, each));
  const counted = all.filter(({ seq }) => seq > (grant?.seq ?? 0));
  const spent = spentIn(counted, prices);
  const { usd = Infinity, tokens = Infinity } = budget;
  // Sums of cents miss a round figure by a hair.
  const isUsedUp = (spent.cost.usd ?? 0) + 1e-9 >= usd || spent.tokens >= tokens;
  const doubt = counted.map((attempt) => whyUnmeasured(attempt, budget, prices)).find(Boolean);
  if (!isUsedUp && !doubt) return undefined;

  const total = grant && describeSpent(spentIn(all, prices), budget);
  const since = total ? ` since the last yes (${total} in all)` : '';
  const figures = `Spent ${describeSpent(spent, budget)}${since}, of a budget of ${describeBudget(budget)}`;
  return isUsedUp ? `${figures}.` : `${figures}. What is left is unknown: ${doubt}.`;
}
