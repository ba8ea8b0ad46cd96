import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import type { Lesson } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { resolveReference } from '@/lib/local/store/workspace/references';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { decideLesson } from '@/lib/local/work/lessons/decide';
import { proposeLessons, type Proposal } from '@/lib/local/work/lessons/propose';
import { readLesson } from '../handoffs/input';
import { describeProposals } from '../handoffs/print';
import { pullLatest, resolveOrPull } from '../sessions/latest';
import { takesText, textArgument } from '../sessions/text';
import { action, refusalError, table, type Context } from '../terminal';

function lessonJson({ stream: _, seq: _seq, owner: _owner, by, at, ...lesson }: Lesson): object {
  return { ...lesson, by: by.name, account: by.account, createdAt: at };
}

async function chosen(context: Context, references: string[]): Promise<Lesson[]> {
  const { journal, id: owner } = context.workspace;
  if (references.length === 1 && references[0] === 'all') {
    const waiting = journal.list('lesson', { where: { status: 'proposed', owner } });
    if (waiting.length > 0) return waiting;
    throw new WaypostError(
      'not_found',
      'No lesson of this workspace is waiting.',
      'See what there is: waypost lesson list',
    );
  }
  const lessons: Lesson[] = [];
  for (const reference of references)
    lessons.push(await resolveOrPull(context, 'lesson', reference));
  return lessons;
}

function outcomeOf({ id, status, appliedTo, headline }: Lesson): string {
  const added = appliedTo
    ? `Added to ${appliedTo}`
    : 'Accepted; the workspace that proposed it adds it';
  return oneLine(`${status === 'rejected' ? 'Rejected' : added}: ${shortId(id)} ${headline}`, 160);
}

/** One refusal does not keep the other lessons from being decided. */
async function decide(
  context: Context,
  references: string[],
  choice: { accepted: boolean; personal?: true },
): Promise<void> {
  const { workspace } = context;
  await context.settings();
  const decided: Lesson[] = [];
  let refusal: WaypostError | undefined;
  for (const lesson of await chosen(context, references)) {
    const outcome = await decideLesson(workspace, lesson, choice);
    if (outcome.ok) decided.push(resolveReference(workspace, 'lesson', lesson.id));
    else
      refusal ??= refusalError({
        ...outcome,
        message: `${shortId(lesson.id)}: ${outcome.message}`,
      });
  }
  if (decided.length > 0)
    context.result(decided.map(lessonJson), decided.map(outcomeOf).join('\n'));
  if (refusal) throw refusal;
}

export function register(program: Command): void {
  const lesson = program
    .command('lesson')
    .description('propose [LEARN] entries for MEMORY.md, which a person then accepts')
    .examples(
      'waypost lesson propose "Drain the queue before a restart" --category ops --why "Jobs were lost"',
      'waypost lesson accept 4bf7d4e0',
      'waypost lesson reject all',
    );

  takesText(lesson.command('propose'))
    .description('propose a lesson, unless it is known already')
    .argument('<headline>', 'one line, or - to read a whole [LEARN] entry from stdin')
    .option('--category <word>', 'such as workflow or env (default: general)')
    .option('--why <text>', 'what makes it less than obvious')
    .option('--apply-where <text>', 'where it will help')
    .option('--personal', 'propose it for the personal file, as it is about this machine')
    .action(
      action(async (context, text: string, options: Partial<Proposal>) => {
        await context.settings();
        const typed = await textArgument(text);
        const isTagged = /^\s*\[LEARN/i.test(typed);
        const given = readLesson(options.category && !isTagged ? `[LEARN] ${typed}` : typed);
        const proposals = await proposeLessons(context.workspace, [{ ...given, ...options }]);
        const [proposed] = proposals.proposed;
        const value = proposed ? lessonJson(proposed) : { id: null, ...proposals.skipped[0] };
        context.result(value, describeProposals(context, proposals).join('\n'));
      }),
    );

  lesson
    .command('list')
    .alias('ls')
    .description('list lessons, newest first')
    .addOption(
      new Option('--status <status>', 'only the lessons with this status').choices([
        'proposed',
        'accepted',
        'rejected',
      ]),
    )
    .action(
      action(async (context, { status }: { status?: string }) => {
        await pullLatest(context);
        await applyAcceptedLessons(context.workspace);
        const lessons = context.workspace.journal.list('lesson', {
          where: { status },
          order: 'newest',
        });
        const rows = lessons.map(({ id, status, category, headline, personal, appliedTo }) => [
          ...[shortId(id), status, category, oneLine(headline, 100)],
          appliedTo ?? (personal ? 'personal' : ''),
        ]);
        const headings = ['ID', 'STATUS', 'CATEGORY', 'LESSON', 'FILE'];
        context.result(
          lessons.map(lessonJson),
          rows.length > 0 ? table(rows, headings) : 'No lessons.',
        );
      }),
    );

  const IDS = 'ids, "last", or "all" for those that this workspace has waiting';
  lesson
    .command('accept')
    .description('as a person, accept lessons (with a server: on the dashboard)')
    .argument('<ids...>', IDS)
    .option('--personal', 'put them in the personal file instead of MEMORY.md')
    .action(
      action((context, ids: string[], { personal }: { personal?: true }) =>
        decide(context, ids, { accepted: true, personal }),
      ),
    );

  lesson
    .command('reject')
    .description('turn lessons down')
    .argument('<ids...>', IDS)
    .action(action((context, ids: string[]) => decide(context, ids, { accepted: false })));
}
