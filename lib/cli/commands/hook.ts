import { Option, type Command } from 'commander';
import type { GlobalOptions } from '../terminal/context';
import { hook } from './plain-hook';

export function register(program: Command): void {
  program
    .command('hook')
    .description("take one event from an agent's hooks, as JSON on stdin")
    .argument(
      '[agent]',
      "claude, codex, gemini or cursor; with `guard` before it, the guards' hook",
    )
    .addOption(new Option('--watch <conversation>').hideHelp())
    .addOption(new Option('--background').hideHelp())
    // A newer Waypost may have written the line that calls this one.
    .allowUnknownOption()
    .allowExcessArguments()
    .addHelpText(
      'after',
      '\n`waypost connect` installs it. It always exits with 0; `waypost doctor` shows its faults.',
    )
    .action(async (agent: string = '', { watch }: { watch?: string }, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      if (agent === 'guard') {
        const { guardHook } = await import('./guard-hook');
        return guardHook(command.args[1] ?? '', undefined, options.workspace);
      }
      if (!watch) return hook(agent, options);
      const { watchTurn } = await import('@/lib/local/agents/hooks/watcher');
      await watchTurn(agent, watch, { dir: options.workspace, by: options.by });
    });
}
