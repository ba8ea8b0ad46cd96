import type { Command } from 'commander';
import { findRun } from '@/lib/local/work/runs/find-run';
import { addModeOptions } from '../runs/mode-options';
import type { ResumeOptions } from '../runs/resume-flow';
import { action, type Context } from '../terminal';

async function resume(
  context: Context,
  reference: string,
  options: ResumeOptions,
): Promise<number | void> {
  const run = await findRun(context.workspace, reference, 'act');
  if (run.kind === 'session') {
    const code = options.takeOver
      ? await (await import('../runs/session-take-over')).takeSessionOver(context, run, options)
      : 0;
    await (await import('./brief')).printBrief(context, { reference: run.id });
    return code;
  }
  const { resumePipeline } = await import('../runs/resume-flow');
  return resumePipeline(context, run, options);
}

export function register(program: Command): void {
  const command = program
    .command('resume')
    .description("go on at a pipeline's first unfinished stage, or print a session's brief")
    .argument('<run>', 'an id, a unique prefix, or "last"');
  addModeOptions(command)
    .option('--no-interactive', 'turn the saved --interactive off')
    .option('--no-streaming', 'turn the saved --streaming off')
    .option('--no-auto-continue', 'turn the saved --auto-continue off')
    .option('--from <stage>', 'run this stage and the later ones again')
    .option('--take-over', "bring a teammate's run and its files here, and stop their runner")
    .option('-y, --yes', 'with --from or --take-over: change the files without asking')
    .option('--keep-files', 'with --from or --take-over: leave the files as they are')
    .option('--switch', "on another branch: have git switch to the run's")
    .option('--this-branch', 'on another branch: move the run to it')
    .examples(
      'waypost resume last',
      'waypost resume 4bf7d4e0 --from implement',
      'waypost resume 4bf7d4e0 --take-over',
    )
    .action(action(resume));
}
