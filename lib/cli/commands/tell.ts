import type { Command } from 'commander';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { isConversation } from '@/lib/domain/turns';
import { findListener, tellAgent } from '@/lib/local/work/runs/tell';
import { takesText, textArgument } from '../sessions/text';
import { action, refusalError, type Context } from '../terminal';

function whenItArrives(run: Run): string {
  if (isConversation(run)) return 'Its agent gets it at its next tool call or turn.';
  if (run.kind === 'session')
    return "Its agent gets it when it next calls one of Waypost's MCP tools.";
  const hasAgent = run.plan?.stages.some((stage) => stage.run === undefined);
  return hasAgent
    ? 'An agent gets it at its next tool call, or with the next prompt stage.'
    : 'It has no prompt stage, so only an agent that one of its commands starts can get it.';
}

async function tell(context: Context, reference: string, text: string): Promise<void> {
  const { workspace } = context;
  const body = await textArgument(text);
  const run = await findListener(workspace, reference);
  const outcome = await tellAgent(workspace, run, body);
  if (!outcome.ok) throw refusalError(outcome);
  const { confirmed, why } = outcome;
  if (why) context.warn(`The agent gets nothing until the server has allowed it. ${why}`);
  const id = shortId(run.id);
  context.result(
    { id: run.id, confirmed },
    confirmed ? `Sent to run ${id}. ${whenItArrives(run)}` : `Kept for run ${id}.`,
  );
}

export function register(program: Command): void {
  takesText(program.command('tell'))
    .description("send a message to a run's agent")
    .argument('<run>', 'an id, a unique prefix, or "last"')
    .argument('<text>', 'the text, or - to read stdin')
    .examples('waypost tell last "Leave the migrations alone"')
    .action(action(tell));
}
