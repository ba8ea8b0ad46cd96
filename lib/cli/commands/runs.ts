import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatAgo } from '@/lib/domain/format';
import { personOf } from '@/lib/domain/identity';
import type { Run, RunStatus } from '@/lib/domain/model';
import type { Activity } from '@/lib/domain/presence';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { fetchSteps, listWithOlder } from '@/lib/local/work/older';
import { activitiesOf } from '@/lib/local/work/runs/activity';
import { noticeDeadRunners } from '@/lib/local/work/runs/dead-runners';
import { summarizeRun, type RunSummary } from '@/lib/local/work/runs/describe-run';
import { catchUp } from '@/lib/local/work/runs/find-run';
import { runStatusWords, shownStatus, statusCell } from '../runs/status';
import { takesText } from '../sessions/text';
import { action, colours, positiveInteger, screenWidth, table, type Context } from '../terminal';
import { registerRunExport } from './export';

const STATUSES: RunStatus[] = ['running', 'paused', 'completed', 'failed', 'aborted'];
/** A narrower terminal gets fewer columns, so that each run keeps to one line. */
const ROOMY = 120;
const RUN = 'an id, a unique prefix, or "last"';
const NO_RUNS =
  'No runs yet. Ask a connected agent for a change, or start a pipeline: waypost run <profile> "<task>"';

function lazily(name: 'show' | 'remove' | 'abort' | 'finish'): ReturnType<typeof action> {
  return action(async (context, reference: string, options: never) =>
    (await import('../runs/manage-runs'))[name](context, reference, options),
  );
}

function trueOrFalse(value: string): boolean {
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  throw new InvalidArgumentError('It must be true or false.');
}

function progressWords({ turnCount, stageCount, stagesDone }: RunSummary): string {
  const parts = [
    stageCount > 0 && `${stagesDone}/${stageCount}`,
    turnCount && plural(turnCount, 'turn'),
  ];
  return parts.filter(Boolean).join(', ');
}

/** `paused (needs approval)` as `needs approval`. */
const briefly = (status: string): string => /\((.*)\)/.exec(status)?.[1] ?? status;

function runTable(runs: (RunSummary & Pick<Run, 'account'> & { activity?: Activity })[]): string {
  const paint = colours();
  const isNarrow = screenWidth() < ROOMY;
  const rows = runs.map((run) => [
    shortId(run.id),
    run.agent,
    statusCell(
      shownStatus(run),
      paint,
      isNarrow ? briefly(runStatusWords(run)) : runStatusWords(run),
    ),
    progressWords(run),
    oneLine(personOf(run), 24),
    oneLine(run.branch ?? '', 24),
    formatAgo(run.startedAt),
    oneLine(run.title, 80),
  ]);
  const headings = [
    'ID',
    'PROFILE/AGENT',
    'STATUS',
    'STAGES',
    'PERSON',
    'BRANCH',
    'STARTED',
    'TASK',
  ];
  const leftOut = isNarrow ? ['PROFILE/AGENT', 'STAGES'] : [];
  const fit = <T>(row: T[]): T[] =>
    row.filter((_, index) => !leftOut.includes(headings[index] ?? ''));
  return table(rows.map(fit), fit(headings));
}

async function list(
  context: Context,
  options: { status?: RunStatus; profile?: string; agent?: string; limit: number },
): Promise<void> {
  const { workspace } = context;
  const { journal } = workspace;
  const { status, profile, agent = profile, limit } = options;
  const away = await catchUp(workspace);
  noticeDeadRunners(workspace);
  const where = { status, agent, kind: profile && 'pipeline' };
  const here = journal.list('run', { where, order: 'newest', limit: limit + 1 });
  const { records: found, warning } = await listWithOlder(workspace, 'run', here, {
    filter: where,
    limit: limit + 1,
    away,
  });
  if (warning) context.warn(warning);
  else if (away) context.warn(`${away} This is what was known here before.`);
  const shown = found.slice(0, limit);
  await fetchSteps(workspace, shown);
  const activities = await activitiesOf(workspace, shown);
  const runs = shown.map((run) => ({
    ...summarizeRun(workspace, run),
    account: run.account,
    activity: activities.get(run.id),
  }));
  const none = status || agent ? 'No runs match.' : NO_RUNS;
  context.result(runs, () => (runs.length > 0 ? runTable(runs) : none));
  if (found.length > limit && !context.json)
    context.info('There are more. Raise --limit to see them.');
}

export function register(program: Command): void {
  const runs = program.command('runs').description('list, show, abort and delete runs');
  runs
    .command('list')
    .alias('ls')
    .description('list runs, newest first')
    .addOption(new Option('--status <status>', 'only the runs with this status').choices(STATUSES))
    .addOption(new Option('--profile <name>', "only this profile's pipelines").conflicts('agent'))
    .option('--agent <name>', "only this agent's runs; a profile's name works too")
    .option('--limit <number>', 'show at most this many', positiveInteger, 20)
    .examples('waypost runs list --status paused --limit 5')
    .action(action(list));
  runs
    .command('show')
    .description("show a run's stages, attempts and decisions, or a conversation's turns")
    .argument('<run>', RUN)
    .option('--stages [true|false]', 'show the history of each stage', trueOrFalse, true)
    .option('--artifacts', 'list the artifacts')
    .option('--turn <number>', 'show all of one turn of a conversation', positiveInteger)
    .option(
      '--stage <name>',
      'show all of one stage: each attempt with its prompt, tool calls and answer',
    )
    .examples('waypost runs show last --artifacts', 'waypost runs show last --turn 3')
    .action(lazily('show'));
  runs
    .command('delete')
    .description('remove a run, its logs and its artifacts from this machine')
    .argument('<run>', RUN)
    .option('-f, --force', 'do not ask')
    .examples('waypost runs delete 4bf7d4e0 --force')
    .action(lazily('remove'));
  runs
    .command('abort')
    .description('end a run for good, and stop its runner')
    .argument('<run>', RUN)
    .option('--reason <text>', 'why, for the team')
    .examples('waypost runs abort 4bf7d4e0 --reason "Wrong branch"')
    .action(lazily('abort'));
  runs
    .command('finish')
    .description('end a session')
    .argument('<run>', `a session's name, ${RUN}`)
    .option('--failed', 'record that it did not reach its goal')
    .examples('waypost runs finish last')
    .action(lazily('finish'));
  for (const [name, description] of Object.entries({
    link: 'link a run to a pull request',
    unlink: 'take a pull request off a run',
  })) {
    runs
      .command(name)
      .description(description)
      .argument('<run>', RUN)
      .argument('<pull-request>', "its address, or its number in the run's repository")
      .examples(
        `waypost runs ${name} last https://github.com/acme/shop/pull/12`,
        `waypost runs ${name} last 12`,
      )
      .action(
        action(async (context, reference: string, address: string) =>
          (await import('../runs/manage-runs')).link(context, reference, address, {
            remove: name === 'unlink',
          }),
        ),
      );
  }
  takesText(runs.command('note'))
    .description("put a note on a run's timeline, and in its brief")
    .argument('<run>', RUN)
    .argument('<text>', 'the text, or - to read stdin')
    .examples('waypost runs note last "The flaky test is unrelated"')
    .action(
      action(async (context, reference: string, text: string) =>
        (await import('../runs/manage-runs')).note(context, reference, text),
      ),
    );
  registerRunExport(runs);
}
