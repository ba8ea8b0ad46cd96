import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatAgo } from '@/lib/domain/format';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { listSnapshots, type ListOptions } from '@/lib/local/snapshots/read';
import { finishOrUndo, unfinishedRestore } from '@/lib/local/snapshots/restore/last-restore';
import { saveManualCheckpoint } from '@/lib/local/work/checkpoints/manual';
import { reasonLines, showPath, workspacePaths } from '../snapshots/paths';
import { withProgress } from '../snapshots/progress';
import type { PruneFlags } from '../snapshots/removal';
import type { FlowOptions } from '../snapshots/restore-flow';
import { action, colours, positiveInteger, table, type Context } from '../terminal';

/** Says what is wrong with the settings, and that a restore was cut short. */
async function warnings(context: Context): Promise<void> {
  await context.settings();
  const restore = await unfinishedRestore(context.workspace);
  if (restore) context.warn(`A restore stopped half way. ${finishOrUndo(restore)}`);
}

async function save(
  context: Context,
  message: string,
  { allowEmpty }: { allowEmpty?: boolean },
): Promise<void> {
  await warnings(context);
  const { id, filesChanged, skipped } = await withProgress(context, (onProgress) =>
    saveManualCheckpoint(context.workspace, message, { allowEmpty, onProgress }),
  );
  const lines = id
    ? [
        `${colours().green('✔')} Checkpoint saved: ${shortId(id)}`,
        `  Message: ${oneLine(message, 200)}`,
        `  Files changed: ${filesChanged}`,
      ]
    : ['No changes since the last checkpoint. To save one anyway, add --allow-empty.'];
  const text = [...lines, ...reasonLines('Skipped:', skipped)].join('\n');
  context.result({ id, message, filesChanged, skipped }, text);
}

async function list(context: Context, typed: string[], options: ListOptions): Promise<void> {
  await warnings(context);
  const paths = workspacePaths(context.workspace.root, typed);
  // A person must see the saves of a killed turn. A script takes the first entry for `last`.
  const fine = options.fine ?? (!context.json && 'unfinished');
  const checkpoints = await listSnapshots(context.workspace, { ...options, paths, fine });
  context.result(checkpoints, () => {
    if (checkpoints.length === 0 && paths.length > 0) {
      const why = typed.some((path) => /[*?]/.test(path))
        ? 'Name files or folders: patterns are not expanded.'
        : 'Ignored files are in none.';
      return `No checkpoint changed ${typed.map(showPath).join(' or ')}. ${why}`;
    }
    if (checkpoints.length === 0) {
      return 'No checkpoints yet. Save one with: waypost checkpoint save "<message>"';
    }
    const rows = checkpoints.map(({ shortId: text, createdAt, kind, message, fineSaves }) => [
      { text, colour: colours().cyan },
      // Swedish happens to write local time as 2026-12-24 07:30:00.
      new Date(createdAt).toLocaleString('sv'),
      formatAgo(createdAt),
      kind === 'fine' ? '↳ fine' : kind,
      oneLine(message, 200) + (fineSaves ? ` (+${plural(fineSaves, 'fine save')})` : ''),
    ]);
    const isFolded = checkpoints.some(({ fineSaves }) => fineSaves);
    const more = isFolded
      ? '\n\nTo see the saves within turns: waypost checkpoint list --fine'
      : '';
    return table(rows, ['ID', 'SAVED', '', 'KIND', 'MESSAGE']) + more;
  });
}

/** Commander drops the `--` that ends the references, so count what came after it. */
function splitAtDashes(words: string[]): { references: string[]; paths: string[] } {
  const dashes = process.argv.indexOf('--');
  const at = dashes === -1 ? words.length : words.length - (process.argv.length - dashes - 1);
  return { references: words.slice(0, at), paths: words.slice(at) };
}

async function diff(
  context: Context,
  words: string[],
  { stat }: { stat?: boolean },
  command: Command,
): Promise<void> {
  const { references, paths } = splitAtDashes(words);
  if (references.length > 2)
    command.error('error: give at most two checkpoints; paths go after --');
  await warnings(context);
  const { workspace, json } = context;
  const [from, to] = references;
  const { printDiff } = await import('../snapshots/print-diff');
  await printDiff(workspace, {
    from,
    to,
    paths: workspacePaths(workspace.root, paths),
    stat,
    json,
  });
}

async function restore(
  context: Context,
  reference: string,
  typed: string[],
  options: FlowOptions,
): Promise<number> {
  await context.settings();
  const { workspace, json } = context;
  const paths = workspacePaths(workspace.root, typed);
  const theirs =
    workspace.link &&
    (await (await import('@/lib/local/work/carry/find')).teammatesCheckpoint(workspace, reference));
  if (theirs) {
    const { carryWithPreview } = await import('../snapshots/carry-flow');
    const { state, text, brought } = await carryWithPreview(context, theirs, {
      ...options,
      paths,
      goesBack: true,
    });
    if (brought) context.result({ ...brought, dryRun: options.dryRun ?? false }, text);
    else context.info(text);
    return state === 'brought' || state === 'offered' ? 0 : 1;
  }
  const { restoreWithPreview } = await import('../snapshots/restore-flow');
  const result = await restoreWithPreview(workspace, reference, { ...options, paths, json });
  return result || options.dryRun ? 0 : 1;
}

async function undo(context: Context, options: FlowOptions): Promise<number> {
  await context.settings();
  const { undoWithPreview } = await import('../snapshots/restore-flow');
  const result = await undoWithPreview(context.workspace, { ...options, json: context.json });
  return result || options.dryRun ? 0 : 1;
}

function wholeNumber(value: string): number {
  if (/^\d{1,9}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 0 up.');
}

export function register(program: Command): void {
  const checkpoint = program
    .command('checkpoint')
    .description("save, compare and restore the workspace's files")
    .addHelpText(
      'after',
      '\nA reference is an id, a unique prefix of one, "last" or "latest".\nWith ^ after it, it means the files as they were before that checkpoint\'s changes.',
    )
    .examples(
      'waypost checkpoint save "Before refactoring"',
      'waypost checkpoint diff --stat',
      'waypost checkpoint restore last',
    );

  checkpoint
    .command('save')
    .description('save the files as they are now')
    .argument('<message>', 'what this point is')
    .option('--allow-empty', 'save even if nothing has changed')
    .examples('waypost checkpoint save "Before refactoring"')
    .action(action(save));

  checkpoint
    .command('list')
    .description('list checkpoints, newest first')
    .usage('[options] [-- <path>...]')
    .argument('[paths...]', 'only the checkpoints that changed these')
    .option('-n, --limit <count>', 'show at most this many', positiveInteger, 20)
    .option('--all', 'include those of other work trees')
    .option('--fine', 'include the fine saves within turns')
    .examples('waypost checkpoint list -n 5', 'waypost checkpoint list -- src/app.ts')
    .action(action(list));

  checkpoint
    .command('diff')
    .description('show what changed since a checkpoint, or between two')
    .usage('[options] [from] [to] [-- <path>...]')
    .argument('[refs...]', 'one or two checkpoints (default: from "last" to the working files)')
    .option('--stat', 'list the files instead of printing a patch')
    .examples(
      'waypost checkpoint diff --stat',
      'waypost checkpoint diff abc1 def6 -- src',
      'waypost checkpoint diff last > change.patch',
    )
    .action(action(diff));

  checkpoint
    .command('restore')
    .description('save the present files, then put back those of a checkpoint')
    .argument('<ref>', "the checkpoint; a teammate's is fetched, and merged into the files here")
    .argument('[paths...]', 'only these files and folders')
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .examples(
      'waypost checkpoint restore last --dry-run',
      "waypost checkpoint restore 'abc1^' -y -- src/app.ts",
    )
    .action(action(restore));

  checkpoint
    .command('undo')
    .description('take back the latest restore')
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .examples('waypost checkpoint undo -y')
    .action(action(undo));

  checkpoint
    .command('delete')
    .description('delete one checkpoint, or all that nothing needs')
    .argument('[ref]', 'the checkpoint')
    .option('-y, --yes', 'do not ask')
    .examples('waypost checkpoint delete abc1', 'waypost checkpoint delete -y')
    .action(
      action(async (context, reference: string | undefined, options: { yes?: boolean }) =>
        (await import('../snapshots/removal')).deleteCheckpoints(context, reference, options),
      ),
    );

  checkpoint
    .command('prune')
    .description('thin old fine saves, and free the space that no checkpoint uses')
    .option('--keep <count>', 'also delete all but the newest checkpoints', wholeNumber)
    .option('--older-than <days>', 'also delete checkpoints older than this', wholeNumber)
    .option('--dry-run', 'only show what would be deleted')
    .addOption(new Option('--background').hideHelp())
    .examples('waypost checkpoint prune', 'waypost checkpoint prune --older-than 30 --keep 20')
    .action(
      action(async (context, options: PruneFlags) =>
        (await import('../snapshots/removal')).pruneCheckpoints(context, options),
      ),
    );
}
