import { decidersOf, shortcutOf } from '@/lib/domain/approval-rules';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Price, Run, Usage } from '@/lib/domain/model';
import { costOf, describeCost, hasCost, type Spender } from '@/lib/domain/prices';
import { titleOf } from '@/lib/domain/run-words';

/** A page's title. A conversation's is short, since its goal stands below in full. */
export function headingOf(run: Run): string {
  return titleOf(run, run.turnCount ? 80 : undefined);
}

export function tokensOf(usage: Usage | undefined): string | undefined {
  const { inputTokens, outputTokens, totalTokens } = usage ?? {};
  const figure = (count: number | undefined): string => count?.toLocaleString('en-US') ?? 'unknown';
  if (inputTokens === undefined && outputTokens === undefined)
    return totalTokens?.toLocaleString('en-US');
  return `${figure(inputTokens)} in, ${figure(outputTokens)} out`;
}

/** Nothing for a run or an attempt that used no model. */
export function costText(spender: Spender, prices: readonly Price[]): string | undefined {
  const cost = costOf(spender, prices);
  return hasCost(cost) ? describeCost(cost) : undefined;
}

/** "Ada approved “plan”", or nothing while the approval is open. */
export function outcomeOf(approval: Approval): string | undefined {
  const { decision, stage, status } = approval;
  const isBudget = approval.kind === 'budget';
  if (isBudget && status === 'cancelled') return 'The request for more budget was withdrawn';
  const what = isBudget ? ' more budget' : stage ? ` “${stage}”` : '';
  if (!decision)
    return status === 'cancelled' ? `The request to review${what} was withdrawn` : undefined;
  const name = nameOf(decision.by);
  if (decision.choice === 'abort')
    return `${name} ${isBudget ? 'stopped the run at its budget' : 'aborted the run'}`;
  if (decision.choice === 'request_changes')
    return `${name} requested changes${what && ` to${what}`}${decision.backTo ? `: back to “${decision.backTo}”` : ''}`;
  switch (shortcutOf(approval)) {
    case 'bypass':
      return `${name} bypassed the approval${what && ` of${what}`} from a terminal`;
    case 'withoutServer':
      return `${name} approved${what} with no server, which is not a review`;
    case 'imported':
      return `${name} approved${what} before the import, which is not a review here`;
    case undefined:
      return `${decidersOf(approval)} approved${what}${decision.via === 'terminal' ? ' in a terminal' : ''}`;
  }
}
