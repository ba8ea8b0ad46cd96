// What pages and the terminal call a run and its parts.
import { CLIENT_NAMES, CLIENTS } from './clients';
import type { Approval, Run } from './model';
import { oneLine } from './text';

/** A run's `agent` holds a pipeline's profile or a session's agent. This heads a list of both. */
export const PROFILE_OR_AGENT = 'Profile or agent';

export const agentLabel = ({ kind }: Pick<Run, 'kind'>): string =>
  kind === 'pipeline' ? 'Profile' : 'Agent';

export function titleOf(run: Pick<Run, 'title' | 'name' | 'agent' | 'kind'>, max = 140): string {
  return oneLine(run.title, max) || run.name || `${run.agent} ${run.kind}`;
}

/** For an agent's own prompt that has not come to the dashboard. */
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
