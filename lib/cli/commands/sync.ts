import { Option, type Command } from 'commander';
import { plural } from '@/lib/domain/text';
import { failedUploads } from '@/lib/local/sync/status';
import { runSender, syncNow, type AfterPull } from '@/lib/local/sync/sync';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { describeLeftOver } from '../runs/left-over';
import { action } from '../terminal';

const linkCommits: AfterPull = async (workspace) =>
  (await import('@/lib/local/work/shipping/link-commits')).linkCommits(workspace);

export function register(program: Command): void {
  program
    .command('sync')
    .description("send this workspace's work, and fetch the team's")
    .option('--retry', 'also offer the events that were rejected, or that wait for a teammate')
    .addOption(new Option('--background').hideHelp())
    .examples('waypost sync    # at the end of a CI job, so that nothing is left behind')
    .action(
      action(async (context, options: { retry?: boolean; background?: boolean }) => {
        const { workspace } = context;
        if (options.background) return runSender(workspace, applyAcceptedLessons, linkCommits);
        const result = await syncNow(workspace, {
          retryRejected: options.retry,
          afterPull: () => applyAcceptedLessons(workspace).then(() => linkCommits(workspace)),
        });
        const refused = workspace.journal.outbox
          .refused()
          .filter(({ state }) => state !== 'superseded');
        const uploads = failedUploads(workspace);
        for (const line of describeLeftOver(refused, uploads)) context.warn(line);
        context.result(
          { ...result, refused: refused.length, failedUploads: uploads.length },
          `Sent ${plural(result.pushed, 'event')} and ${plural(result.uploaded, 'upload')}, received ${plural(result.pulled, 'event')}.`,
        );
      }),
    );
}
