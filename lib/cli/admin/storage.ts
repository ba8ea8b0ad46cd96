import { InvalidArgumentError, type Command } from 'commander';
import { formatBytes } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import { parseSize, positiveInteger, table } from '../terminal';
import { chosenProjects, onInstallation, projectNamed, server, subcommand } from './installation';

const HOUR_MS = 60 * 60_000;
const MOST_DAYS = 36_500;

function parseDays(value: string): number | 'forever' {
  if (value === 'forever') return value;
  if (/^[1-9]\d*$/.test(value) && Number(value) <= MOST_DAYS) return Number(value);
  throw new InvalidArgumentError(
    `It must be a number of days from 1 to ${MOST_DAYS}, or "forever".`,
  );
}

interface PolicyOptions {
  keepDays?: number | 'forever';
  quota?: number | 'none';
}

function registerPolicy(admin: Command): void {
  subcommand(admin, 'storage <project>', "show or set a project's retention and quota")
    .option('--keep-days <days>', 'delete finished work after this long, or "forever"', parseDays)
    .option('--quota <size>', 'the most that its blobs may hold, or "none"', parseSize)
    .examples('waypost admin storage shop --keep-days 180 --quota 50GB')
    .action(
      onInstallation(async (context, slug: string, { keepDays, quota }: PolicyOptions) => {
        const { readPolicy, readUsage, savePolicy } = await server();
        const { id } = await projectNamed(slug);
        const policy = await readPolicy(id);
        if (keepDays) policy.retentionDays = keepDays === 'forever' ? null : keepDays;
        if (quota) policy.quotaBytes = quota === 'none' ? null : quota;
        if (keepDays || quota) await savePolicy(id, policy);
        const usage = await readUsage(id);
        const { retentionDays, quotaBytes } = policy;
        const rows = [
          ['Keeps finished work', retentionDays ? plural(retentionDays, 'day') : 'forever'],
          ['Quota', quotaBytes ? formatBytes(quotaBytes) : 'none'],
          [
            'In use',
            `${formatBytes(usage.bytes)} in ${plural(usage.blobs, 'blob')}, ${plural(usage.runs, 'run')}`,
          ],
        ];
        context.result({ project: slug, ...policy, usage }, table(rows));
      }),
    );
}

function registerPrune(admin: Command): void {
  subcommand(admin, 'prune', 'apply retention, thin and collect now, in --project or all')
    .option('--dry-run', 'only show what would be deleted')
    .option('--grace <hours>', 'spare blobs that were used this lately', positiveInteger, 24)
    .action(
      onInstallation(async (context, { dryRun, grace }: { dryRun?: true; grace: number }) => {
        const { collectBlobs, collectStrays, applyRetention, sweepDeletions, thinFineSaves } =
          await server();
        const options = { dryRun, graceMs: grace * HOUR_MS };
        const projects = [];
        for (const { id, slug } of await chosenProjects(context)) {
          const { run: runs, task: tasks, handoff: handoffs } = await applyRetention(id, options);
          const thinned = await thinFineSaves(id, options);
          const collected = await collectBlobs(id, options);
          if (collected.postponed)
            context.warn(`The blobs of ${slug} are in use. Run this again later.`);
          projects.push({ project: slug, runs, tasks, handoffs, thinned, ...collected });
        }
        if (!dryRun && !context.options.project) await sweepDeletions({ all: true });
        const strayObjects = context.options.project ? 0 : await collectStrays(options);
        const rows = projects.map(({ project, runs, tasks, handoffs, thinned, blobs, bytes }) => [
          project,
          ...[runs, tasks, handoffs].map(({ length }) => length),
          thinned,
          blobs,
          formatBytes(bytes),
        ]);
        const lines = [
          dryRun ? 'Would remove, besides the blobs that only these runs need:' : 'Removed:',
          table(rows, ['PROJECT', 'RUNS', 'TASKS', 'HANDOFFS', 'FINE SAVES', 'BLOBS', 'SIZE']),
          ...(strayObjects > 0 ? [`And ${plural(strayObjects, 'unfinished upload')}.`] : []),
        ];
        context.result({ dryRun: Boolean(dryRun), projects, strayObjects }, lines.join('\n'));
      }),
    );
}

export function registerStorage(admin: Command): void {
  registerPolicy(admin);
  registerPrune(admin);
}
