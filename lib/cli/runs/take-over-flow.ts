import { commandsAhead, commandsBehind } from '@/lib/domain/concerns/commands';
import { personOf } from '@/lib/domain/identity';
import type { Run } from '@/lib/domain/model';
import { firstUnfinished } from '@/lib/domain/next-action';
import { REDACTED } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { planInFile, planToResume } from '@/lib/local/runner/resume';
import {
  commitsTakenBack,
  fetchArtifacts,
  fetchRunFiles,
  takeOver,
} from '@/lib/local/runner/take-over';
import type { FetchedFiles } from '@/lib/local/runner/take-over';
import { previewRestore } from '@/lib/local/snapshots/restore/restore';
import { gitInfo } from '@/lib/local/store/workspace/git';
import { firstOf, showPath } from '../snapshots/paths';
import type { Context } from '../terminal';
import { commandLines } from './review-lines';

export interface TakeOverOptions {
  from?: string;
  yes?: boolean;
  keepFiles?: boolean;
}

function showCommands(context: Context, run: Run, from?: string): void {
  const { workspace } = context;
  const inFile = planInFile(workspace.root, run);
  const plan = typeof inFile === 'string' ? planToResume(run) : inFile;
  const next = from
    ? plan.stages.findIndex(({ name }) => name === from)
    : firstUnfinished(workspace.journal, run);
  const commands = commandsAhead(plan, next);
  context.info(
    commands.length > 0 ? 'It may run these on this machine:' : 'It has no commands left to run.',
  );
  for (const line of commandLines(commands)) context.info(line);
  const behind = commands.length > 0 ? commandsBehind(plan, next) : [];
  if (behind.length > 0) context.info('If the work is sent back, also these:');
  for (const line of commandLines(behind)) context.info(line);
  if (commands.some(({ text }) => text.includes(REDACTED))) {
    context.warn(`A secret was replaced by ${REDACTED} above, so that command may fail here.`);
  }
}

async function showFiles(
  context: Context,
  run: Run,
  { id, withheld }: FetchedFiles,
): Promise<void> {
  const { workspace } = context;
  const { changes } = await previewRestore(workspace, id, {});
  if (changes.length === 0) context.info("The files here already match the run's.");
  else {
    context.info(
      `It changes ${plural(changes.length, 'file')} here (\`waypost checkpoint undo\` changes them back):`,
    );
    const lines = changes.map(({ action, path }) => `  ${action.padEnd(9)}  ${showPath(path)}`);
    context.info(firstOf(lines, false).join('\n'));
  }
  if (withheld.length > 0)
    context.info(`These were withheld, and stay on ${oneLine(run.machine)}:`);
  for (const { path, reason } of withheld) context.info(`  ${oneLine(`${path} (${reason})`)}`);
  const { commit } = gitInfo(workspace.root);
  if (commit && run.commit && commit !== run.commit) {
    context.warn(
      `The run started on commit ${shortId(run.commit)}, and this clone is on ${shortId(commit)}.`,
    );
    const undone = await commitsTakenBack(
      workspace,
      run,
      changes.map(({ path }) => path),
    );
    if (undone.length === 0) return;
    context.warn(
      `The run's files lack the changes of ${plural(undone.length, 'newer commit')}. A stage that commits them would revert:`,
    );
    context.info(
      firstOf(
        undone.map((line) => `  ${oneLine(line, 100)}`),
        false,
      ).join('\n'),
    );
    context.info(
      `To keep those: waypost checkpoint restore ${shortId(id)} merges the run's work, and a take-over with --keep-files then has it approved again.`,
    );
  }
}

/** Shows what a take-over means for this machine, and asks. Undefined if the answer is no. */
export async function takeOverWithPreview(
  context: Context,
  run: Run,
  options: TakeOverOptions,
): Promise<Run | undefined> {
  const { workspace } = context;
  const { from, yes, keepFiles } = options;
  const files = keepFiles ? undefined : await fetchRunFiles(workspace, run, from);
  context.info(
    oneLine(
      `Run ${shortId(run.id)} is with ${personOf(run)} on ${run.machine}. ${run.agent}: ${run.title}`,
      400,
    ),
  );
  showCommands(context, run, from);
  if (files) await showFiles(context, run, files);
  for (const problem of await fetchArtifacts(workspace, run)) context.warn(problem);
  if (!(await context.confirm('Take the run over?', { yes, flag: '--yes' }))) return undefined;
  return takeOver(workspace, run, { from, withFiles: files !== undefined });
}
