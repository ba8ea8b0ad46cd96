import type { Command } from 'commander';
import { SETTINGS_FILE } from '@/lib/local/store/settings';
import { action } from '../terminal';
import type { Options } from './join-flow';

export function register(program: Command): void {
  program
    .command('join')
    .description("join the team's project, with a code that you confirm in the browser")
    .argument('[url]', `the project's address (default: the one in ${SETTINGS_FILE})`)
    .option('-y, --yes', 'answer yes to every question')
    .option('--share-files', 'send file contents, so that reviewers see diffs')
    .option('--no-share-files', 'send only the paths that changed')
    .option('--no-connect', 'connect no agent')
    .option('--no-save', `do not name the project in ${SETTINGS_FILE}`)
    .option('--no-browser', 'print the address of the code, and open nothing')
    .examples('waypost join', 'waypost join https://waypost.example.com/shop')
    .action(
      action(async (context, typed: string | undefined, options: Options) =>
        (await import('./join-flow')).join(context, typed, options),
      ),
    );
}
