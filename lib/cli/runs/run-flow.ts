import { messageOf, WaypostError } from '@/lib/domain/errors';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { loadProfile } from '@/lib/local/runner/profiles/load-profile';
import { startRun } from '@/lib/local/runner/start';
import { cleanUpRuns } from '@/lib/local/work/runs/delete-run';
import { pipelinesHere } from '@/lib/local/work/runs/home';
import { runsInTurn, snapshotBeforeRun } from '@/lib/local/work/runs/restore-target';
import { resolveOrPull } from '../sessions/latest';
import { restoreWithPreview } from '../snapshots/restore-flow';
import { EXIT, type Context } from '../terminal';
import type { RunOptions } from './mode-options';
import { operate } from './operate';

export interface Options extends RunOptions {
  task?: string;
  worktree?: boolean;
  restore?: string;
  yes?: boolean;
}

async function restore(context: Context, reference: string, { yes }: Options): Promise<number> {
  const { workspace, json } = context;
  const target = (await snapshotBeforeRun(workspace, reference)) ?? reference;
  const undoing = { beforeRun: true, runsInTurn: runsInTurn(workspace) };
  const result = await restoreWithPreview(workspace, target, { yes, json, ...undoing });
  return result ? EXIT.done : EXIT.failed;
}

async function start(
  context: Context,
  name: string,
  typed: string | undefined,
  options: Options,
): Promise<number> {
  const { workspace } = context;
  const settings = await context.settings();
  const profile = loadProfile(workspace.root, name);
  for (const warning of profile.warnings) context.warn(warning);
  const parent =
    options.task === undefined ? undefined : await resolveOrPull(context, 'task', options.task);
  const task = typed ?? [parent?.title, parent?.body].filter(Boolean).join('\n\n');

  try {
    const removed = cleanUpRuns(workspace, settings);
    if (removed > 0) {
      const days = plural(settings.execution.stages.cleanupAfterDays, 'day');
      context.info(`Removed ${plural(removed, 'run')} that ended more than ${days} ago.`);
    }
  } catch (error) {
    context.warn(`Old runs could not be cleaned up. ${messageOf(error)}`);
  }
  const [other, ...more] = options.worktree ? [] : pipelinesHere(workspace);
  if (other) {
    const others =
      more.length > 0
        ? `, and so ${more.length > 1 ? 'are' : 'is'} ${plural(more.length, 'other')}`
        : '';
    context.warn(
      `Run ${shortId(other.id)} (${oneLine(`${other.agent}: ${other.title}`, 60)}) is under way in this workspace${others}. The two will work on the same files, and approving either lets both runs' changes go ahead. To keep them apart, add --worktree.`,
    );
  }
  if (options.verbose) context.info(`Profile:   ${profile.file}`);
  const request = { profile, task, taskId: parent?.id, flags: options, worktree: options.worktree };
  return operate(context, await startRun(workspace, settings, request), options, 'Run');
}

export function run(
  context: Context,
  name: string | undefined,
  task: string | undefined,
  options: Options,
): Promise<number> {
  const usage = 'Use: waypost run <profile> "<task>", or: waypost run --restore <ref>';
  if (options.restore !== undefined) {
    if (name === undefined) return restore(context, options.restore, options);
    throw new WaypostError(
      'usage',
      '--restore only puts files back, so it takes no profile or task.',
      usage,
    );
  }
  if (name === undefined || (task === undefined && options.task === undefined)) {
    throw new WaypostError(
      'usage',
      `The ${name === undefined ? 'profile and the task are' : 'task is'} missing.`,
      usage,
    );
  }
  return start(context, name, task, options);
}
