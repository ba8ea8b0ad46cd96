import { relative } from 'node:path';
import { Argument, type Command } from 'commander';
import { formatAgo, formatDuration } from '@/lib/domain/format';
import { oneLine, plainText, plural } from '@/lib/domain/text';
import { findAnywhere } from '@/lib/local/work/older';
import type { Range, StepView } from '@/lib/local/work/sessions/read';
import { logStep, setStepText, startStep, type StepResult } from '@/lib/local/work/sessions/steps';
import { commandOf, printedExcerpt, takesText, textArgument, withRange } from '../sessions/text';
import { action, table, type Context } from '../terminal';

const SUMMARY_CHARS = 400;
const ARTIFACTS_SHOWN = 20;

type Address = [session: string, phase: string, step: string];

const addressOf = (...[session, phase, step]: [...Address, ...unknown[]]) => ({
  session,
  phase,
  step,
});

function stepCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument('<session>', 'a name such as 20260610-rate-limit; the first write opens it')
    .argument('<phase>', 'any short label, such as 7 or build')
    .argument('<step>', 'any short label, such as 7.3 or tests');
}

function report(
  context: Context,
  { run, stage, attemptId, folder }: StepResult,
  text = 'ok',
): void {
  const value = { id: run.id, session: run.name, step: stage, attemptId, folder };
  context.result(value, plainText(text));
}

function describeStep(view: StepView): string {
  const sizes = [
    `input ${plural(view.inputChars, 'character')}`,
    `output ${plural(view.outputChars, 'character')}`,
    `log ${plural(view.logLines, 'line')}`,
  ];
  const unshown = view.artifacts.length - ARTIFACTS_SHOWN;
  const took = view.durationMs === undefined ? '' : `, took ${formatDuration(view.durationMs)}`;
  return table([
    ['Step', `${view.phase}/${view.step} of ${view.session}`],
    ['Status', `${view.status}${view.attempts > 1 ? `, attempt ${view.attempts}` : ''}`],
    ['Agent', view.agent],
    ['Started', view.startedAt && `${formatAgo(view.startedAt)}${took}`],
    ['Summary', oneLine(view.summary ?? '', SUMMARY_CHARS)],
    ['Texts', sizes.join(', ')],
    ...view.artifacts
      .slice(0, ARTIFACTS_SHOWN)
      .map((path, index) => [index ? '' : 'Artifacts', path]),
    ...(unshown > 0 ? [['', `and ${unshown} more`]] : []),
  ]);
}

function registerEnding(step: Command, name: 'done' | 'fail', description: string): void {
  takesText(stepCommand(step, name, description))
    .argument('<summary>', 'the step in a line')
    .argument('[artifacts...]', "files in the session's artifacts folder to link")
    .action(
      action(async (context, ...args: [...Address, summary: string, artifacts: string[]]) => {
        const { finishStep } = await import('@/lib/local/work/sessions/finish-step');
        const summary = await textArgument(args[3]);
        const ending = { summary, artifacts: args[4], failed: name === 'fail' };
        const result = await finishStep(context.workspace, addressOf(...args), ending);
        if (result.warning) context.warn(result.warning);
        report(context, result, `${result.stage} ${ending.failed ? 'failed' : 'done'}`);
      }),
    );
}

export function register(program: Command): void {
  const step = program
    .command('step')
    .description("report a session's steps, and read them back")
    .examples(
      'waypost step start 20260610-rate-limit 7 7.3 developer "Add the limiter"',
      'waypost step log 20260610-rate-limit 7 7.3 "Bucket written"',
      'waypost step done 20260610-rate-limit 7 7.3 "Limiter in" tasks/142/code-plan.md',
      'waypost step view 20260610-rate-limit 7 7.3 full',
    );

  takesText(stepCommand(step, 'start', 'start a step; starting it again is a retry'))
    .argument('<agent>', 'the agent that does the step')
    .argument('<summary>', 'the step in a line')
    .option('--task <id>', 'tie the session to this task')
    .action(
      action(async (context, ...args: [...Address, string, string, { task?: string }]) => {
        const { workspace } = context;
        const [, , , agent, summary, { task }] = args;
        const taskId =
          task === undefined ? undefined : (await findAnywhere(workspace, 'task', task)).id;
        const start = { agent, summary: await textArgument(summary), taskId };
        const result = await startStep(workspace, addressOf(...args), start);
        const folder = relative(process.cwd(), result.folder) || '.';
        report(context, result, `${result.stage} started in ${folder}`);
      }),
    );

  const texts = {
    input: "set the step's input: a few words and paths",
    log: "add a line to the step's log",
    output: "set the step's result: a few words and paths",
  };
  for (const part of ['input', 'log', 'output'] as const) {
    takesText(stepCommand(step, part, texts[part]))
      .argument('<text>', 'the text, or - to read stdin')
      .action(
        action(async (context, ...args: [...Address, text: string]) => {
          const [address, text] = [addressOf(...args), await textArgument(args[3])];
          const result = await (part === 'log'
            ? logStep(context.workspace, address, text)
            : setStepText(context.workspace, address, part, text));
          report(context, result);
        }),
      );
  }

  registerEnding(step, 'done', 'finish a step');
  registerEnding(step, 'fail', 'end a step that did not work');

  withRange(stepCommand(step, 'view', "show a step's facts, or with `full` its texts too"), 8000)
    .addArgument(new Argument('[full]', 'include the input, output and log').choices(['full']))
    .action(
      action(async (context, ...args: [...Address, full: string | undefined, range: Range]) => {
        const { viewStep } = await import('@/lib/local/work/sessions/read');
        const [session, phase, name, full, range] = args;
        const options = { ...range, full: full !== undefined };
        const view = await viewStep(context.workspace, addressOf(...args), options);
        const words = ['step', 'view', session, phase, name, 'full'];
        const { text, truncated = false, nextOffset } = view;
        context.result(view, () => {
          if (text === undefined)
            return `${describeStep(view)}\n\nIts texts: ${commandOf(...words)}`;
          const piece = printedExcerpt({ text, truncated, nextOffset }, words);
          return range.offset ? piece : `${describeStep(view)}\n\n${piece}`;
        });
      }),
    );
}
