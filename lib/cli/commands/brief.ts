import { Option, type Command } from 'commander';
import { buildBrief, type BriefOptions } from '@/lib/local/work/brief';
import { pullLatest } from '../sessions/latest';
import { action, positiveInteger, type Context } from '../terminal';

export async function printBrief(context: Context, options: BriefOptions): Promise<void> {
  await context.settings();
  const away = await pullLatest(context);
  const format = context.json ? 'json' : options.format;
  const { text, isEmpty } = await buildBrief(context.workspace, { ...options, format, away });
  // Printed as it is under --json too: indenting would take it past its limit.
  process.stdout.write(`${text}\n`);
  if (isEmpty) context.info('There is no open session, task or handoff here yet.');
}

export function register(program: Command): void {
  program
    .command('brief')
    .description('print what the next agent needs in order to go on')
    .argument('[ref]', 'a session, run, task or handoff (default: what is going on here)')
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['toon', 'markdown', 'md', 'json'])
        .default('toon'),
    )
    .option('--max-chars <n>', 'the size limit (default: brief.maxChars, 8000)', positiveInteger)
    .examples(
      'waypost brief',
      'waypost brief 20260610-rate-limit --format markdown --max-chars 2000',
    )
    .action(
      action(
        (
          context,
          reference: string | undefined,
          options: { format: string; maxChars?: number },
        ) => {
          const format = (
            options.format === 'md' ? 'markdown' : options.format
          ) as BriefOptions['format'];
          return printBrief(context, { ...options, format, reference });
        },
      ),
    );
}
