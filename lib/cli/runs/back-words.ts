// What the terminal says about where a request for changes goes.
import { waysBackFromPause } from '@/lib/domain/going-back';
import type { Approval, Run } from '@/lib/domain/model';
import { oneLine, shellWord } from '@/lib/domain/text';

/** For a request that names no stage, where the profile names none either and the stage is a command. */
export function noAgentWarning(run: Run, approval: Approval): string | undefined {
  const planned = run.plan?.stages.find(({ name }) => name === approval.stage);
  if (planned?.run === undefined || planned.backTo) return undefined;
  const agent = waysBackFromPause(run, approval)?.stages.findLast(({ isAgent }) => isAgent)?.name;
  const cause = `The feedback will reach no agent: "${oneLine(planned.name)}" is a command, which runs again with it in $WAYPOST_FEEDBACK.`;
  if (!agent) return cause;
  const name = oneLine(agent);
  return `${cause} To send work back to the agent, use \`reject --to ${shellWord(name)}\`, or give the stage "backTo: ${name}".`;
}
