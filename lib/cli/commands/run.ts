import type { Command } from 'commander';
import { addModeOptions } from '../runs/mode-options';
import type { Options } from '../runs/run-flow';
import { action } from '../terminal';

export function register(program: Command): void {
  const command = program
    .command('run')
    .description("run a profile's stages as a pipeline, with a checkpoint after each")
    .argument('[profile]', 'its name in .waypost/agents')
    .argument('[task]', 'what it should do, in quotes');
  addModeOptions(command)
    .option('--task <id>', 'the task that this run belongs to')
    .option('--worktree', 'work in a git work tree and branch of its own')
    .option(
      '--restore <ref>',
      'run nothing: put the files back as they were before a run, or at a checkpoint',
    )
    .option('-y, --yes', 'with --restore: do not ask')
    .examples(
      'waypost run feature "Add a --dry-run flag"',
      'waypost run fix-test "The checkout test fails" --hybrid --worktree',
      'waypost run --restore last',
    )
    .action(
      action(
        async (context, profile: string | undefined, task: string | undefined, options: Options) =>
          (await import('../runs/run-flow')).run(context, profile, task, options),
      ),
    );
}
