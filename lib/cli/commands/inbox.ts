import { Option, type Command } from 'commander';
import { plural } from '@/lib/domain/text';
import { readInbox } from '@/lib/local/work/runs/inbox';
import { formatWaiting } from '../runs/show-inbox';
import { action, type Context } from '../terminal';

async function showInbox(
  context: Context,
  options: { all?: boolean; local?: boolean },
): Promise<void> {
  const inbox = await readInbox(context.workspace, options);
  const { source, items, others, problem } = inbox;
  if (problem) context.warn(`${problem.message} This is only what this machine knows of.`);
  const none = `Nothing is waiting ${source === 'server' ? 'for you' : 'on this machine'}.`;
  context.result(inbox, () => (items.length > 0 ? formatWaiting(items) : none));
  if (!context.workspace.link && !options.local && !context.json) {
    const { howToJoin } = await import('@/lib/local/store/settings/server');
    const { offer, hint } = await howToJoin(context.workspace);
    if (offer) context.info(`Your team's inbox is not here yet. ${hint}`);
  }
  if (others > 0 && !context.json)
    context.info(
      `${plural(others, 'more waits', 'more wait')} for other people: waypost inbox --all`,
    );
}

export function register(program: Command): void {
  program
    .command('inbox')
    .description('list what needs you, oldest first, each with its next step')
    .addOption(new Option('--all', 'include what waits for other people').conflicts('local'))
    .option('--local', 'list what this machine knows of, without asking the server')
    .examples('waypost inbox', 'waypost inbox --json')
    .action(action(showInbox));
}
