import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { oneLine, plural } from '@/lib/domain/text';
import { setDiskBudget } from '@/lib/local/store/workspace/disk-budget';
import { cleanUpFor, keepToBudget, type CleanUp } from '@/lib/local/work/space/budget';
import { spaceUse, type SpaceUse } from '@/lib/local/work/space/usage';
import { describeUse, isOverBudget } from '@/lib/local/work/space/wording';
import { action, parseSize, table, type Context } from '../terminal';

interface Flags {
  budget?: number | 'none';
  dryRun?: boolean;
  yes?: boolean;
  background?: boolean;
}

const REMEDIES = `To stop saving a file, list it in .waypostignore.
To delete old checkpoints: waypost checkpoint prune --older-than 30`;
const NO_BUDGET = 'To have old automatic saves deleted by themselves: waypost space --budget 5GB';
const OVER_BUDGET =
  'That is over the budget, which spares named checkpoints and whatever is unsent, unfinished or needed.';

function describe(use: SpaceUse): string {
  const { here, costliestFiles, repositories, budget } = use;
  const parts = [
    ['Snapshots', formatBytes(here.snapshots)],
    ['Artifacts', formatBytes(here.artifacts)],
    ['Journal and other', formatBytes(here.other)],
  ];
  const files = costliestFiles.map(({ path, bytes, versions }) => [
    formatBytes(bytes),
    String(versions),
    oneLine(path, 100),
  ]);
  const folders = repositories.map(({ folder, data, bytes }) => [
    formatBytes(bytes),
    oneLine(folder && existsSync(folder) ? folder : `${data} (its folder is gone)`, 200),
  ]);
  return [
    `Waypost uses ${describeUse(use)}.${isOverBudget(use) ? `\n${OVER_BUDGET}` : ''}`,
    table(parts),
    files.length > 0 && table(files, ['STORED', 'VERSIONS', 'FILE']),
    folders.length > 1 && table(folders, ['STORED', 'REPOSITORY']),
    budget ? REMEDIES : `${REMEDIES}\n${NO_BUDGET}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const describeCleanUp = ({ saves, freedBytes }: CleanUp): string =>
  `${plural(saves, 'automatic save')} (${formatBytes(freedBytes)})`;

/** Undefined if the person declined. */
async function applyBudget(
  context: Context,
  budget: number,
  { dryRun, yes }: Flags,
): Promise<CleanUp | undefined> {
  const { workspace } = context;
  const plan = await cleanUpFor(workspace, budget, { dryRun: true });
  if (dryRun) return plan;
  const question = `A budget of ${formatBytes(budget)} deletes ${describeCleanUp(plan)} now. Set it?`;
  if (plan.saves > 0 && !(await context.confirm(question, { yes, flag: '--yes' })))
    return undefined;
  setDiskBudget(workspace.home, budget);
  return plan.saves > 0 ? cleanUpFor(workspace, budget) : plan;
}

async function space(context: Context, flags: Flags): Promise<number | void> {
  const { workspace } = context;
  const { budget, dryRun } = flags;
  if (flags.background) return keepToBudget(workspace);
  if (dryRun && typeof budget !== 'number') {
    const hint = 'Name one: waypost space --budget 5GB --dry-run';
    throw new WaypostError('usage', '--dry-run needs a budget to try.', hint);
  }
  if (budget === 'none') setDiskBudget(workspace.home, undefined);
  let cleanUp: CleanUp | undefined;
  if (typeof budget === 'number') {
    cleanUp = await applyBudget(context, budget, flags);
    if (!cleanUp) {
      context.info('Nothing was changed.');
      return 1;
    }
    for (const problem of cleanUp.problems) context.warn(`Left as it is: ${problem}`);
  }
  const use = await spaceUse(workspace);
  const done = cleanUp && `${dryRun ? 'Would delete' : 'Deleted'} ${describeCleanUp(cleanUp)}.\n\n`;
  context.result({ ...use, cleanUp }, `${done ?? ''}${describe(use)}`);
}

/** Whoever types `5` does not mean five bytes, which would take every automatic save. */
function parseBudget(value: string): number | 'none' {
  if (/^\d{1,6}(\.\d+)?$/.test(value))
    throw new InvalidArgumentError('It needs a unit, as in 500MB or 20GB.');
  return parseSize(value);
}

export function register(program: Command): void {
  program
    .command('space')
    .description("show what Waypost stores, or set this machine's disk budget")
    .option(
      '--budget <size>',
      'delete old automatic saves to stay under this, or "none"',
      parseBudget,
    )
    .option('--dry-run', 'only show what that budget would delete')
    .option('-y, --yes', 'delete without asking')
    .addOption(new Option('--background').hideHelp())
    .examples('waypost space', 'waypost space --budget 5GB')
    .action(action(space));
}
