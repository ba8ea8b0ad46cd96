import { decidersOf, shortcutOf } from '@/lib/domain/approval-rules';
import { CLIENT_NAMES, CLIENTS } from '@/lib/domain/clients';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Price, Run, Usage } from '@/lib/domain/model';
import { costOf, describeCost, hasCost, type Spender } from '@/lib/domain/prices';
import { oneLine } from '@/lib/domain/text';

export function titleOf(run: Pick<Run, 'title' | 'name' | 'agent' | 'kind'>, max = 140): string {
  return oneLine(run.title, max) || run.name || `${run.agent} ${run.kind}`;
}

/** A page's title. A conversation's is short, since its goal stands below in full. */
export function headingOf(run: Run): string {
  return titleOf(run, run.turnCount ? 80 : undefined);
}

/** For a client's own prompt that has not come to the dashboard. */
export function whereToAnswer({ client, agent, machine }: Run): string {
  const known = CLIENT_NAMES.find((name) => name === client);
  return `Answer it in ${known ? CLIENTS[known].label : agent} on ${machine}`;
}

/** What an approval asks, in a line. */
export function askOf({ kind, stage, question }: Approval): string {
  if (kind === 'drift') return 'The files changed after they were approved';
  if (kind === 'interactive') return stage ? `Go on after “${stage}”?` : 'Go on?';
  if (kind === 'merge') return 'Review what this branch adds to the approved work';
  if (kind === 'budget') return `More budget? ${oneLine(question ?? '', 300).replace(/\.$/, '')}`;
  if (kind === 'stage' && stage) return `Review the “${stage}” stage`;
  return oneLine(question ?? '', 140) || 'The agent asks for a decision';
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
