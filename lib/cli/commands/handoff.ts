import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { formatAgo } from '@/lib/domain/format';
import { countUnanswered } from '@/lib/domain/handoff/answers';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { matchReference, resolveReference } from '@/lib/local/store/workspace/references';
import { pushHandoff, readHandoffFile } from '@/lib/local/work/handoffs/push';
import type { HandoffOptions } from '@/lib/local/work/handoffs/record';
import { answerQuestion, commentOnHandoff } from '@/lib/local/work/handoffs/review';
import { writeHandoff } from '@/lib/local/work/handoffs/write';
import { fetchOlder, listWithOlder } from '@/lib/local/work/older';
import { handoffWithLocalWords } from '@/lib/local/work/sessions/turn-words';
import { readSections, withSectionFlags, type SectionFlags } from '../handoffs/input';
import { describeHandoff, describePointers, handoffJson, printSaved } from '../handoffs/print';
import { pullLatest, resolveOrPull } from '../sessions/latest';
import { takesText, textArgument } from '../sessions/text';
import { action, positiveInteger, table, type Context } from '../terminal';

const REFERENCE = 'an id, a unique prefix, or "last"';

function withPlace(command: Command): Command {
  return command
    .option('--task <id>', 'the task that it is about (default: the claimed one)')
    .option('--session <name>', 'the session or run that it ends (default: the open one)')
    .option('--no-memory', 'propose no lessons');
}

/** A path is from the current folder, or else from the workspace's root, as handoffs cite it. */
function fileFor(context: Context, typed: string): string {
  const path = typed.replaceAll('\\', '/');
  const candidates = [resolve(typed), resolve(path), resolve(context.workspace.root, path)];
  return candidates.find((candidate) => existsSync(candidate)) ?? resolve(typed);
}

/** The handoff that a reference or a file stands for. A file may never have been pushed. */
async function find(
  context: Context,
  reference: string,
): Promise<Pick<Handoff, 'pointers'> & { handoff?: Handoff }> {
  const { workspace } = context;
  const file = fileFor(context, reference);
  const isId = matchReference(workspace, 'handoff', reference).length > 0;
  const isPath = existsSync(file) || /[./\\]/.test(reference);
  const cited = !isId && existsSync(file) ? readHandoffFile(workspace, file).path : reference;
  if (!isId && isPath && cited && !workspace.journal.latest('handoff', { where: { path: cited } }))
    await fetchOlder(workspace, cited, ['handoff']);
  const byPath =
    isId || existsSync(file)
      ? undefined
      : workspace.journal.latest('handoff', { where: { path: reference } });
  if (isId || byPath || !isPath) {
    const handoff = byPath ?? (await resolveOrPull(context, 'handoff', reference));
    return { handoff, pointers: handoff.pointers };
  }
  const { parsed, path } = readHandoffFile(workspace, file);
  const where = path ? { path } : { markdown: parsed.markdown };
  return { handoff: workspace.journal.latest('handoff', { where }), pointers: parsed.pointers };
}

async function list(context: Context): Promise<void> {
  const { workspace } = context;
  const away = await pullLatest(context);
  const here = workspace.journal.list('handoff', { order: 'newest' });
  const { records, warning } = await listWithOlder(workspace, 'handoff', here, { away });
  if (warning) context.warn(warning);
  const handoffs = records.map((handoff) => ({
    id: handoff.id,
    title: handoff.title,
    status: handoff.status,
    path: handoff.path,
    by: handoff.by.name,
    account: handoff.by.account,
    createdAt: handoff.at,
    openQuestions: countUnanswered(handoff),
    pickedUpBy: handoff.pickedUp?.by.name ?? null,
    pickedUpByAccount: handoff.pickedUp?.by.account,
    automatic: handoff.automatic ?? false,
  }));
  context.result(handoffs, () => {
    if (handoffs.length === 0) return 'No handoffs. Write one: waypost handoff write <slug>';
    const rows = handoffs.map((row) => [
      shortId(row.id),
      oneLine(`${row.title}${row.automatic ? ' (automatic)' : ''}`, 80),
      oneLine(row.status, 30),
      row.openQuestions || '',
      row.pickedUpBy ? nameOf({ name: row.pickedUpBy, account: row.pickedUpByAccount }) : '',
      `${formatAgo(row.createdAt)} by ${nameOf({ name: row.by, account: row.account })}`,
    ]);
    return table(rows, ['ID', 'TITLE', 'STATUS', 'QUESTIONS', 'PICKED UP BY', 'WRITTEN']);
  });
}

function registerReview(handoff: Command): void {
  takesText(handoff.command('answer'))
    .description('answer an open question; the answer appears in the next brief')
    .argument('<ref>', REFERENCE)
    .argument('<question>', 'its number, such as 1 or Q1', (value) =>
      positiveInteger(value.replace(/^q/i, '')),
    )
    .argument('<text>', 'the text, or - to read stdin')
    .action(
      action(async (context, reference: string, number: number, text: string) => {
        const found = await resolveOrPull(context, 'handoff', reference);
        answerQuestion(context.workspace, found, number, await textArgument(text));
        context.result({ id: found.id, question: number }, 'ok');
      }),
    );

  takesText(handoff.command('comment'))
    .description('comment on a handoff')
    .argument('<ref>', REFERENCE)
    .argument('<text>', 'the text, or - to read stdin')
    .action(
      action(async (context, reference: string, text: string) => {
        const found = await resolveOrPull(context, 'handoff', reference);
        commentOnHandoff(context.workspace, found, await textArgument(text));
        context.result({ id: found.id }, 'ok');
      }),
    );

  handoff
    .command('pick-up')
    .description('tell the team that you are going on from a handoff, and bring its files here')
    .argument('<ref>', REFERENCE)
    .option('-y, --yes', 'bring the files without asking')
    .option('--no-files', 'leave the files here as they are')
    .examples('waypost handoff pick-up last', 'waypost handoff pick-up 4bf7d4e0 -y')
    .action(
      action(async (context, reference: string, options: { yes?: boolean; files: boolean }) =>
        (await import('../handoffs/pick-up')).pickUp(context, reference, options),
      ),
    );
}

export function register(program: Command): void {
  const handoff = program
    .command('handoff')
    .description('write the note that the next agent starts from, and review one')
    .examples(
      'waypost handoff write rate-limit --goal "Limit requests per token" \\',
      '  --pointer "src/limit.ts:42 — the bucket" --question "Return 429?" --next "Cover bursts"',
      'waypost handoff write rate-limit < sections.md',
      'waypost handoff push notes/2026-06-10_rate-limit.md',
      'waypost handoff check last',
    );

  withPlace(withSectionFlags(handoff.command('write')))
    .description('write a handoff from your words, the plan, git and the notes, with a snapshot')
    .argument('[slug]', "for the file's name (default: the plan's title)")
    .action(
      action(async (context, slug: string | undefined, flags: SectionFlags & HandoffOptions) => {
        await context.settings();
        const { task, session, memory } = flags;
        const askSlug = context.canPrompt
          ? () => context.ask('There is no plan to name this handoff after. Its slug:')
          : undefined;
        const request = {
          ...(await readSections(context, flags)),
          slug,
          task,
          session,
          memory,
          askSlug,
        };
        const written = await writeHandoff(context.workspace, request);
        printSaved(context, 'Saved handoff', written, written.plan?.path ?? '(none)');
      }),
    );

  withPlace(handoff.command('push'))
    .description('record a Markdown file that a person or an agent wrote, with a snapshot')
    .argument('<file>', 'the Markdown file')
    .action(
      action(async (context, file: string, options: HandoffOptions) => {
        await context.settings();
        const pushed = await pushHandoff(context.workspace, fileFor(context, file), options);
        printSaved(context, pushed.unchanged ? 'Already pushed as' : 'Pushed handoff', pushed);
      }),
    );

  handoff
    .command('list')
    .alias('ls')
    .description('list handoffs, newest first')
    .action(action(list));

  handoff
    .command('show')
    .description("print a handoff, with the reviewers' answers and comments")
    .argument('<ref>', `${REFERENCE}; or its file`)
    .action(
      action(async (context, reference: string) => {
        const { workspace } = context;
        await pullLatest(context);
        const { handoff: known } = await find(context, reference);
        const found = handoffWithLocalWords(
          workspace,
          known ?? resolveReference(workspace, 'handoff', reference),
        );
        const comments = workspace.journal.list('comment', { stream: found.id });
        const said = comments.map(({ id, body, by, at }) => ({ id, body, by: by.name, at }));
        context.result({ ...handoffJson(found), comments: said }, () =>
          describeHandoff(found, comments),
        );
      }),
    );

  handoff
    .command('check')
    .description('say whether each file pointer is unchanged, moved, changed or gone')
    .argument('<ref>', `${REFERENCE}; or its file`)
    .action(
      action(async (context, reference: string) => {
        const found = await find(context, reference);
        if (found.handoff) await fetchOlder(context.workspace, found.handoff.id, ['handoff']);
        const { checkPointers } = await import('@/lib/local/work/handoffs/check');
        const checked = await checkPointers(context.workspace, found.pointers, found.handoff);
        const pointers = checked.map((pointer) => ({ ...pointer, line: pointer.line ?? null }));
        context.result({ id: found.handoff?.id ?? null, pointers }, () =>
          describePointers(checked),
        );
      }),
    );

  registerReview(handoff);
}
