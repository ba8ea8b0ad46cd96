import type { Command } from 'commander';
import type { ModeFlags } from '@/lib/local/runner/mode';

export interface RunOptions extends ModeFlags {
  verbose?: boolean;
  /** False under `--no-wait`. */
  wait?: boolean;
}

/** The flags that `run` and `resume` share. */
export function addModeOptions(command: Command): Command {
  return command
    .option('--resumable', 'save checkpoints even if the settings turn them off')
    .option('--interactive', 'pause after every stage')
    .option('--streaming', "show each stage's output as it comes")
    .option('--hybrid', 'both --interactive and --streaming')
    .option('--auto-continue', "skip the pauses of --interactive, but not a stage's own approval")
    .option('--verbose', 'show the profile, settings and paths in use')
    .option('--no-wait', 'at a pause, exit with 3 instead of waiting')
    .option('--no-checkpoint', 'take no snapshots of the files');
}
