import type { Command } from 'commander';
import { action, positiveInteger, type Context } from '../terminal';

const DEFAULT_MAX_RUNS = 2;

async function work(context: Context, options: { maxRuns: number }): Promise<void> {
  await (await import('../runs/worker-flow')).runWorker(context, options);
}

export function register(program: Command): void {
  program
    .command('worker')
    .description("carry this machine's runs on when someone answers or retries")
    .option(
      '--max-runs <n>',
      'carry at most this many runs at once',
      positiveInteger,
      DEFAULT_MAX_RUNS,
    )
    .examples('waypost worker', 'waypost worker --max-runs 4', 'waypost worker --workspace ~/shop')
    .action(action(work));
}
