import type { Command } from 'commander';
import { plainText } from '@/lib/domain/text';
import { openInBrowser } from '@/lib/local/system/browser';
import { findPage, NAMED_PAGES } from '@/lib/local/work/runs/find-page';
import { action, type Context } from '../terminal';

async function open(
  context: Context,
  reference: string | undefined,
  options: { browser: boolean },
): Promise<void> {
  const url = await findPage(context.workspace, reference);
  const tries = options.browser && Boolean(process.stdout.isTTY);
  const opened = tries && (await openInBrowser(url));
  if (tries && !opened) context.info('No browser could be started. Open this address:');
  context.result({ url, opened }, plainText(url));
}

export function register(program: Command): void {
  program
    .command('open')
    .description('open a run, checkpoint, task or handoff on the dashboard')
    .argument(
      '[ref]',
      `an id, a unique prefix, "last", or one of ${NAMED_PAGES.join(', ')} (default: the project)`,
    )
    .option('--no-browser', 'only print the address, as it does with no terminal')
    .examples('waypost open', 'waypost open last', 'waypost open 4bf7d4e0 --no-browser')
    .action(action(open));
}
