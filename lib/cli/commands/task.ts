import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { formatAgo } from '@/lib/domain/format';
import type { Task, TaskStatus } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { CLOSED_TASK_STATUSES, isClosed, OPEN_TASK_STATUSES } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import { resolveReference } from '@/lib/local/store/workspace/references';
import { findWithRelated, listWithOlder } from '@/lib/local/work/older';
import { commentOnTask } from '@/lib/local/work/tasks/notes';
import {
  addTask,
  claimState,
  taskDetail,
  timelineOf,
  updateTask,
} from '@/lib/local/work/tasks/tasks';
import type { TaskFields } from '@/lib/local/work/tasks/tasks';
import { describeClaim, describeTask } from '../sessions/describe-task';
import { pullLatest, resolveOrPull } from '../sessions/latest';
import { takesText, textArgument } from '../sessions/text';
import { action, refusalError, table, type Context } from '../terminal';

const claims = (): Promise<typeof import('@/lib/local/work/tasks/claims')> =>
  import('@/lib/local/work/tasks/claims');

const statusOption = (description: string): Option =>
  new Option('--status <status>', description).choices([
    ...OPEN_TASK_STATUSES,
    ...CLOSED_TASK_STATUSES,
  ]);

/** Prints the task as it now stands. */
function report(context: Context, { id }: Task, text: string, extra = {}): void {
  const { workspace } = context;
  const task = resolveReference(workspace, 'task', id);
  const value = context.json && { ...taskDetail(workspace, task), ...extra };
  context.result(value, oneLine(`${text} ${shortId(id)}: ${oneLine(task.title, 100)}`));
}

async function list(
  context: Context,
  options: { status?: TaskStatus; open?: boolean; mine?: boolean },
): Promise<void> {
  const { workspace } = context;
  const away = await pullLatest(context);
  const status = options.status ?? (options.open ? OPEN_TASK_STATUSES : undefined);
  const where = { status, 'claim.holder': options.mine ? workspace.actor.name : undefined };
  const here = workspace.journal.list('task', { where, order: 'newest' });
  // Every journal has all open tasks.
  const { records, warning } = (
    options.status ? isClosed({ status: options.status }) : !options.open
  )
    ? await listWithOlder(workspace, 'task', here, { filter: { status: options.status }, away })
    : { records: here };
  if (warning) context.warn(warning);
  const listed = records.filter(
    (task) => !options.mine || task.claim?.holder === workspace.actor.name,
  );
  const tasks = listed.map((task) => ({
    id: task.id,
    title: task.title,
    status: task.status,
    claimedBy: task.claim?.holder ?? null,
    claim: isClosed(task) ? undefined : claimState(workspace, task),
    ref: task.ref,
    updatedAt: task.updatedAt,
  }));
  context.result(tasks, () => {
    if (tasks.length === 0) return 'No tasks. Add one: waypost task add "<title>"';
    const rows = tasks.map(({ id, status, title, claim, updatedAt }) => [
      ...[shortId(id), status, oneLine(title, 80)],
      claim && describeClaim(claim),
      formatAgo(updatedAt),
    ]);
    return table(rows, ['ID', 'STATUS', 'TITLE', 'CLAIMED BY', 'UPDATED']);
  });
}

async function claim(context: Context, reference: string): Promise<void> {
  const { workspace } = context;
  const task = await resolveOrPull(context, 'task', reference);
  const outcome = await (await claims()).claimTask(workspace, task);
  if (!outcome.ok) {
    const held =
      outcome.winner && claimState(workspace, resolveReference(workspace, 'task', task.id));
    if (!held) throw refusalError(outcome);
    const elsewhere = held.holder === workspace.actor.name ? ', from another machine or clone' : '';
    const how = workspace.link
      ? "on the task's page"
      : `with: waypost task reassign ${shortId(task.id)} <name>`;
    const message = `${describeClaim(held)} already holds this task${elsewhere}.`;
    throw new WaypostError(
      'conflict',
      message,
      `Take another task. A person can reassign this one ${how}`,
    );
  }
  // A claim that the server agreed to earlier stays confirmed while the server is away.
  const { confirmed = outcome.confirmed } =
    claimState(workspace, resolveReference(workspace, 'task', task.id)) ?? {};
  const holder = workspace.actor.name;
  report(context, task, `${holder} holds the claim${confirmed ? '' : ', not confirmed,'} on`, {
    confirmed,
  });
  if (confirmed) return;
  context.warn(
    `The claim is not confirmed. ${outcome.why ?? ''} Someone else may hold it; the next sync settles that. Notes still save.`,
  );
}

export function register(program: Command): void {
  const task = program
    .command('task')
    .description('add, claim and discuss tasks')
    .examples(
      'waypost task add "Limit requests per token"',
      'waypost task claim 4bf7d4e0 --by developer',
      'waypost task comment 4bf7d4e0 "checkpoint: done limiter; open tests; next cover bursts"',
      'waypost task list --open --project shop',
    );
  const about = (name: string, description: string): Command =>
    task
      .command(name)
      .description(description)
      .argument('<id>', 'an id, a unique prefix, or "last"');

  takesText(task.command('add'))
    .description('add a task')
    .argument('<title>', 'what is to be done, in quotes')
    .option('--body <text>', 'a longer description, or - to read stdin')
    .addOption(statusOption('its status (default: todo)'))
    .action(
      action(async (context, title: string, options: TaskFields) => {
        const body = options.body && (await textArgument(options.body));
        report(context, addTask(context.workspace, { ...options, title, body }), 'Added');
      }),
    );

  task
    .command('list')
    .alias('ls')
    .description('list tasks, newest first')
    .addOption(statusOption('only the tasks with this status'))
    .option('--open', 'only the tasks that are neither done nor canceled')
    .option('--mine', 'only the tasks that you hold')
    .action(action(list));

  about('show', 'show a task: its latest note, then its comments, runs and handoffs').action(
    action(async (context, reference: string) => {
      const away = await pullLatest(context);
      const { workspace } = context;
      const task = await findWithRelated(workspace, 'task', reference, away);
      const detail = taskDetail(workspace, task);
      context.result(detail, () => describeTask(detail, timelineOf(workspace, task)));
    }),
  );

  about('claim', 'take a task; of several who ask at once, one gets it').action(action(claim));

  about('release', 'give up your claim').action(
    action(async (context, reference: string) => {
      const found = await resolveOrPull(context, 'task', reference);
      const outcome = await (await claims()).releaseTask(context.workspace, found);
      if (!outcome.ok)
        throw refusalError({
          hint: 'Only its holder can release it. A person can reassign it.',
          ...outcome,
        });
      report(context, found, 'Released', { confirmed: outcome.confirmed });
    }),
  );

  about('reassign', 'as a person, give the claim to someone else (with a server: on the dashboard)')
    .argument('<name>', 'the new holder')
    .action(
      action(async (context, reference: string, name: string) => {
        const found = await resolveOrPull(context, 'task', reference);
        (await claims()).reassignTask(context.workspace, found, name);
        report(context, found, `${name} now holds`);
      }),
    );

  for (const [name, status] of [
    ['done', 'done'],
    ['cancel', 'canceled'],
  ] as const) {
    about(name, `mark a task as ${status}`).action(
      action(async (context, reference: string) => {
        const found = await resolveOrPull(context, 'task', reference);
        const holder = found.claim?.holder;
        if (holder && holder !== context.workspace.actor.name) {
          context.warn(`${holder} holds this task, and may still be working on it.`);
        }
        report(context, updateTask(context.workspace, found, { status }), `Marked as ${status}`);
      }),
    );
  }

  about('edit', "change a task's title, description or status")
    .option('--title <text>', 'the new title')
    .option('--body <text>', 'the new description, or - to read stdin')
    .addOption(statusOption('the new status'))
    .action(
      action(async (context, reference: string, fields: TaskFields) => {
        if (Object.keys(fields).length === 0) {
          throw new WaypostError(
            'usage',
            'There is nothing to change.',
            'Add --title, --body or --status.',
          );
        }
        const found = await resolveOrPull(context, 'task', reference);
        report(context, updateTask(context.workspace, found, fields), 'Changed');
      }),
    );

  takesText(about('comment', 'comment on a task; "checkpoint: done …; open …; next …" is a note'))
    .argument('<text>', 'the text, or - to read stdin')
    .action(
      action(async (context, reference: string, text: string) => {
        const found = await resolveOrPull(context, 'task', reference);
        const { comment } = await commentOnTask(context.workspace, found, await textArgument(text));
        const { id, body, note } = comment;
        context.result({ id, body, note, taskId: found.id }, 'ok');
      }),
    );
}
