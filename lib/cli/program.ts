import type { Command } from 'commander';
import { subcommandTerm, WaypostCommand } from './terminal/command';

interface CommandModule {
  register(program: Command, create: typeof createProgram): void;
}

/** In the order of `--help`. Only the module of the command that was typed is loaded. */
const GROUPS: Record<string, [names: string, load: () => Promise<CommandModule>][]> = {
  'Get started:': [
    ['join', () => import('./commands/join')],
    ['connect disconnect', () => import('./commands/connect')],
    ['init', () => import('./commands/init')],
    ['run', () => import('./commands/run')],
    ['serve', () => import('./commands/serve')],
  ],
  'Every day:': [
    ['status', () => import('./commands/status')],
    ['inbox', () => import('./commands/inbox')],
    ['logs', () => import('./commands/logs')],
    ['open', () => import('./commands/open')],
  ],
  'Pipelines:': [
    ['resume', () => import('./commands/resume')],
    ['worker', () => import('./commands/worker')],
    ['runs', () => import('./commands/runs')],
    ['approve reject', () => import('./commands/approve')],
  ],
  'Merging:': [
    ['blame', () => import('./commands/blame')],
    ['verify review', () => import('./commands/verify')],
  ],
  'Checkpoints:': [
    ['checkpoint', () => import('./commands/checkpoint')],
    ['space', () => import('./commands/space')],
  ],
  'Sessions, tasks and handoffs:': [
    ['ask answer', () => import('./commands/ask')],
    ['step', () => import('./commands/step')],
    ['artifact', () => import('./commands/artifact')],
    ['gate', () => import('./commands/gate')],
    ['metrics', () => import('./commands/metrics')],
    ['brief', () => import('./commands/brief')],
    ['task', () => import('./commands/task')],
    ['note', () => import('./commands/note')],
    ['handoff', () => import('./commands/handoff')],
    ['lesson', () => import('./commands/lesson')],
  ],
  'Agents:': [
    ['tell', () => import('./commands/tell')],
    ['prompts', () => import('./commands/prompts')],
    ['guard', () => import('./commands/guard')],
    ['hook', () => import('./commands/hook')],
    ['mcp', () => import('./commands/mcp')],
    ['doctor', () => import('./commands/doctor')],
  ],
  'Team and server:': [
    ['login logout link unlink', () => import('./commands/login')],
    ['sync', () => import('./commands/sync')],
    ['import export', () => import('./commands/import')],
    ['admin', () => import('./commands/admin')],
    ['completion', () => import('./commands/completion')],
  ],
};

const OPTIONS_WITH_VALUE = new Set(['-w', '--workspace', '--by', '--project']);

export function commandName(args: string[]): string | undefined {
  return args.find(
    (arg, index) => !arg.startsWith('-') && !OPTIONS_WITH_VALUE.has(args[index - 1] ?? ''),
  );
}

/** The program with the command that `args` names, or with every command if they name none. */
export async function createProgram(args: string[] = []): Promise<Command> {
  const program = new WaypostCommand('waypost')
    .description("Checkpoints for AI coding agents, and the team's approval of their work.")
    .version(process.env.WAYPOST_VERSION ?? 'dev', '-V, --version', 'print the version')
    .option('-w, --workspace <dir>', 'use the workspace in this folder')
    .option('--json', 'print one JSON value on stdout')
    .option('--by <name>', 'act as this agent (or WAYPOST_AGENT)')
    .option('--project <name>', "use this project instead of the workspace's")
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .showHelpAfterError('Add --help for the usage and examples.')
    .helpOption('-h, --help', 'show the help')
    .exitOverride();
  program.headings = Object.keys(GROUPS);

  const name = commandName(args) ?? '';
  const modules = Object.entries(GROUPS).flatMap(([heading, entries]) =>
    entries.map(([names, load]) => ({ heading, names: names.split(' '), load })),
  );
  const typed = modules.filter(({ names }) => names.includes(name));
  for (const { heading, load } of typed.length > 0 ? typed : modules) {
    (await load()).register(program.commandsGroup(heading), createProgram);
  }
  return program;
}
