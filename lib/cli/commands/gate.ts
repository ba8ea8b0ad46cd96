import { Argument, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { formatDuration } from '@/lib/domain/format';
import { plainText } from '@/lib/domain/text';
import { recordGate } from '@/lib/local/work/sessions/gates';
import { commandOf } from '../sessions/text';
import { action, colours, EXIT, positiveInteger, type Context } from '../terminal';

interface GateOptions {
  task?: string;
  timeout?: number;
  verbose?: boolean;
}

const FAILURE_LINES = 20;
const FAILURE_CHARS = 2000;

function mark(result: 'pass' | 'fail', name: string): string {
  const { green, red } = colours();
  return result === 'pass' ? `${green('✔')} ${name} passed` : `${red('✘')} ${name} failed`;
}

async function run(
  context: Context,
  session: string,
  name: string,
  words: string[],
  { task, timeout, verbose }: GateOptions,
): Promise<number> {
  const [first, second] = words;
  if (!first) {
    const hint = `Put it after two dashes: ${commandOf('gate', session, 'run', name)} -- npm test`;
    throw new WaypostError('usage', 'There is no command to run.', hint);
  }
  const { runGate } = await import('@/lib/local/work/sessions/run-gate');
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  context.progress(`Running ${name}…`);
  const { gate, log, warning } = await runGate(context.workspace, session, {
    name,
    task,
    // One quoted argument is a line for the shell, so that it can have pipes.
    command: second === undefined ? first : words,
    cwd: context.options.workspace || context.options.project ? undefined : process.cwd(),
    timeoutMs: timeout,
    signal: stop.signal,
    onOutput: verbose ? (text) => process.stderr.write(plainText(text)) : undefined,
  }).finally(() => context.progress(''));
  if (warning) context.warn(warning);

  const { exitCode, durationMs = 0, log: output = '' } = gate.evidence ?? {};
  const end = plainText(output).trimEnd().split('\n').slice(-FAILURE_LINES).join('\n');
  const lines = [
    gate.result === 'fail' && !verbose && end.slice(-FAILURE_CHARS),
    `${mark(gate.result, gate.name)} (exit code ${exitCode}, ${formatDuration(durationMs)})`,
    `Its output: ${commandOf('artifact', 'read', session, log.path)}`,
  ];
  context.result({ ...gate, logPath: log.path }, lines.filter(Boolean).join('\n'));
  return gate.result === 'pass' ? EXIT.done : EXIT.failed;
}

export function register(program: Command): void {
  program
    .command('gate')
    .description('run a check and keep the evidence, or report the result of one')
    .usage(
      '<session> pass|fail <name> [task]\n       waypost gate <session> run <name> -- <command>...',
    )
    .argument('<session>', "the session's name")
    .addArgument(
      new Argument('<result>', 'how it went, or `run` to find out').choices([
        'pass',
        'fail',
        'run',
      ]),
    )
    .argument('<name>', "the gate's name")
    .argument('[rest...]', 'the task that it is for; with `run`, the command')
    .option('--task <label>', 'the task that it is for')
    .option('--timeout <ms>', 'with `run`: fail after this long', positiveInteger)
    .option('--verbose', 'with `run`: show the output as it comes')
    .examples(
      'waypost gate 20260610-rate-limit run tests -- npm test',
      'waypost gate 20260610-rate-limit pass review task-142',
    )
    .action(
      action(
        async (
          context,
          ...args: [string, 'pass' | 'fail' | 'run', string, string[], GateOptions]
        ) => {
          const [session, result, name, rest, options] = args;
          if (result === 'run') return run(context, session, name, rest, options);
          if (rest.length > 1) {
            const hint = `To run a command: ${commandOf('gate', session, 'run', name, '--', ...rest)}`;
            throw new WaypostError(
              'usage',
              `\`${result}\` takes a name and at most one task.`,
              hint,
            );
          }
          const task = rest[0] ?? options.task;
          const gate = await recordGate(context.workspace, session, { name, result, task });
          context.result(gate, `${mark(result, gate.name)} (reported, not run)`);
        },
      ),
    );
}
